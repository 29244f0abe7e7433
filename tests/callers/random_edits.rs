//! Random edits mean what kustomize's mean, and leave every other line alone.
//!
//! `KRENDER_EDIT_SEED` and `KRENDER_EDIT_CASES` choose other edits, and more of them for each tree.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_yaml::Value;
use similar::{ChangeTag, TextDiff};

use crate::sandbox::{KRENDER, Sandbox, config_map, succeed, text};

/// The flag under which `build` gives kustomize's bytes, whatever they lose.
const ALLOW_SLIPS: &str = include_str!("../../testdata/allow-slips").trim_ascii_end();

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const VALUES: [&str; 12] =
    ["v", "1.10", "yes", "a: b", "#x", "null", "0755", "it's", "a,b", "*x", "é {z}", "two\nlines"];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn on_the_examples_and_the_test_data() {
    let trees = ["examples", "testdata"].map(|tree| Path::new(PROJECT).join(tree));
    for tree in &trees {
        edit_at_random(tree, 80);
    }
}

#[test]
#[ignore = "the suites are no part of this repository, so `.ci/run` asks for this test where it has them"]
fn on_the_real_suites() {
    let conformance = Path::new(PROJECT).join("../shared/conformance");
    let suites = fs::read_dir(conformance.join("suites")).unwrap();
    for name in suites.map(|suite| suite.unwrap().file_name().into_string().unwrap()) {
        if let Some(suite) = name.strip_suffix(".jsonl").filter(|suite| suite.starts_with("real-")) {
            let folder = text(&succeed(Command::new(conformance.join("run")).args(["--where", suite])).stdout);
            edit_at_random(Path::new(folder.trim()), 15);
        }
    }
}

fn edit_at_random(tree: &Path, cases: u64) {
    let sandbox = Sandbox::new();
    succeed(sandbox.command("cp").arg("-R").arg(tree).arg("tree"));
    let mut files = sandbox.files_below("tree");
    files.retain(|file| file.ends_with("kustomization.yaml"));
    // kustomize refuses or misreads these, so its edit is no measure of ours.
    files.retain(|file| !file.ancestors().any(|folder| folder.ends_with("tree/beyond")));
    files.sort();
    let seed = (setting("KRENDER_EDIT_SEED", 1) + files.len() as u64).to_le_bytes().repeat(4);
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
    let (cases, mut changed, mut built) = (setting("KRENDER_EDIT_CASES", cases), 0, 0);
    for _ in 0..cases {
        let file = &files[rng.random_range(..files.len())];
        let Ok(original) = fs::read_to_string(file) else { continue };
        let Ok(parsed) = serde_yaml::from_str::<Value>(&original) else { continue };
        let (fields, edit) = random_edit(&mut rng, &parsed);
        let folder = file.parent().unwrap();
        fs::write(folder.join("added.yaml"), config_map("added")).unwrap();
        // These are other people's trees, so they get no network.
        let run = |program: &str, arguments: &[&str]| -> Output {
            let mut command = sandbox.command("unshare");
            command.args(["--net", "--map-root-user", program]).args(arguments).current_dir(folder).output().unwrap()
        };
        let words: Vec<&str> = ["edit"].into_iter().chain(edit.iter().map(String::as_str)).collect();
        let [ours, theirs] = [KRENDER, "kustomize"].map(|program| {
            // kustomize saves a fix whatever it does to the output.
            let unverified = (program == KRENDER && words[1] == "fix").then_some("--no-verify");
            let output = run(program, &Vec::from_iter(words.iter().copied().chain(unverified)));
            let edited = fs::read_to_string(file).unwrap();
            let outcome = output.status.success().then(|| {
                let build =
                    run(KRENDER, &["build", ALLOW_SLIPS, "--offline", "--load-restrictor=LoadRestrictionsNone"]);
                // An edit that changes nothing makes kustomize write the file in its own form.
                run("kustomize", &["edit", "remove", "label", "-i", "absent"]);
                (meaning(&fs::read_to_string(file).unwrap()), text(&build.stdout))
            });
            fs::write(file, &original).unwrap();
            (outcome, edited, text(&output.stderr))
        });
        let case = format!("{words:?} in {}\n{}{}\n{original}\nbecame\n{}", file.display(), ours.2, theirs.2, ours.1);
        assert!(!ours.2.contains("panicked") && (ours.0.is_some() || ours.1 == original), "{case}");
        if theirs.0.is_none() && ours.0.is_some() && theirs.2.contains("literal values must be") {
            // Another literal of the entry holds a second `=`, which stops only kustomize.
            continue;
        }
        assert_eq!(ours.0.as_ref().map(|it| &it.0), theirs.0.as_ref().map(|it| &it.0), "{case}");
        assert!(ours.0 == theirs.0, "the builds differ: {case}");
        assert_leaves_alone(&original, &ours.1, fields, &case);
        changed += u64::from(ours.1 != original);
        built += u64::from(ours.1 != original && ours.0.is_some_and(|(_, build)| !build.is_empty()));
    }
    eprintln!("{}: {cases} edits, {changed} changed the file, {built} of those build", tree.display());
    assert!(changed >= cases / 4);
}

/// The file without what no build can see. The order of images is left to the builds.
fn meaning(file: &str) -> Value {
    let mut file: Value = serde_yaml::from_str(file).unwrap();
    let sort = |list: Option<&mut Value>| {
        list.and_then(Value::as_sequence_mut).into_iter().for_each(|list| list.sort_by_key(|item| format!("{item:?}")))
    };
    sort(file.get_mut("images"));
    sort(file.get_mut("replicas"));
    let has_shared_options = file.get("generatorOptions").is_some();
    for field in ["configMapGenerator", "secretGenerator"] {
        for entry in file.get_mut(field).and_then(Value::as_sequence_mut).into_iter().flatten() {
            sort(entry.get_mut("literals"));
            sort(entry.get_mut("envs"));
            // kustomize copies them into the entry that it edits.
            entry.as_mapping_mut().filter(|_| has_shared_options).and_then(|entry| entry.remove("options"));
        }
    }
    file
}

/// No comment line is lost, and a line goes only if it is in one of the fields concerned.
fn assert_leaves_alone(before: &str, after: &str, fields: &str, case: &str) {
    let (before, after) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
    let is_tangled = before.iter().any(|line| line.starts_with('{') || line.contains(": *") || line.contains("- *"));
    let (mut field, mut in_block_scalar) = (String::new(), false);
    for change in TextDiff::from_slices(&before, &after).iter_all_changes().filter(|it| it.tag() != ChangeTag::Insert) {
        let line = change.value();
        if let Some((key, _)) = line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)) {
            (field, in_block_scalar) = (key.to_lowercase(), false);
        }
        in_block_scalar |= line.contains(" |");
        if change.tag() == ChangeTag::Delete && !after.contains(&line) {
            let is_comment = line.trim_start().starts_with('#') && !in_block_scalar;
            assert!(!is_comment || after.iter().any(|new| new.trim() == line.trim()), "`{line}` is lost: {case}");
            // A block scalar that ends the file gets a `-`, so that its value gains no line end.
            let is_concerned = fields.split(' ').any(|name| name == field) || after.contains(&&*format!("{line}-"));
            assert!(is_concerned || is_tangled, "`{line}` is changed: {case}");
        }
    }
}

/// An edit's words, and the fields that it may change. Most edits aim at something that the file has.
fn random_edit(rng: &mut TestRng, file: &Value) -> (&'static str, Vec<String>) {
    let (value, kind) = (VALUES[rng.random_range(..VALUES.len())], rng.random_range(0..29));
    let mut existing = |field: &str, inner: &str, otherwise: &str| {
        let keys = file[field].as_mapping().into_iter().flat_map(|map| map.keys());
        let items = file[field].as_sequence().into_iter().flatten();
        let items = items.map(|item| if inner.is_empty() { item } else { &item[inner] });
        let known: Vec<&str> = keys.chain(items).filter_map(Value::as_str).collect();
        if known.is_empty() || rng.random_ratio(1, 6) { otherwise } else { known[rng.random_range(..known.len())] }
            .to_owned()
    };
    let (image, map) = (existing("images", "name", "nginx"), existing("configMapGenerator", "name", "new"));
    let (label, annotation) = (existing("commonLabels", "", "on"), existing("commonAnnotations", "", "a.io/b"));
    let literal = file["configMapGenerator"][0]["literals"][0].as_str().and_then(|it| it.split('=').next());
    let (images, maps, secrets) = ("images imagetags", "configmapgenerator", "secretgenerator");
    let (fields, edit) = match kind {
        0 => ("namespace", format!("set|namespace|{value}")),
        1 => ("nameprefix", format!("set|nameprefix|{value}")),
        2 => ("namesuffix", format!("set|namesuffix|--|-{value}")),
        3 => (images, format!("set|image|{image}:1.10")),
        4 => (images, format!("set|image|{image}=example.org:5000/new:*|aaa={image}")),
        5 => (images, format!("set|image|{image}=*@sha256:abc")),
        6 => ("replicas", format!("set|replicas|{}=0", existing("replicas", "name", "web"))),
        7 => ("commonlabels", format!("set|label|{label}:{value}")),
        8 => ("commonannotations", format!("set|annotation|{annotation}:{value}")),
        9 => ("buildmetadata", "set|buildmetadata|managedByLabel".into()),
        10 => (maps, format!("set|configmap|{map}|--from-literal|{}={value}", literal.unwrap_or("k"))),
        11 => (maps, format!("set|configmap|{map}|--new-namespace|moved")),
        12 => ("resources bases", "add|resource|adde*.yaml".into()),
        13 => ("resources bases", format!("add|resource|--no-verify|{}", existing("resources", "", value))),
        14 => ("commonlabels", format!("add|label|{label}:{value}|k")),
        15 => ("labels", format!("add|label|-f|--without-selector|k:{value}|j:\"q\"")),
        16 => ("labels", format!("add|label|--without-selector|--include-templates|k:{value}")),
        17 => ("commonannotations", format!("add|annotation|--force|{annotation}:{value}")),
        18 => (maps, format!("add|configmap|{map}|--from-literal|k={value}|--from-file|f=added.yaml")),
        19 => (
            secrets,
            format!(
                "add|secret|{}|--from-file|added.yaml|--disableNameSuffixHash",
                existing("secretGenerator", "name", "s")
            ),
        ),
        20 => ("patches", "add|patch|--kind|Service|--patch|- op: add\n  path: /x\n  value: 1\n".into()),
        21 => ("transformers", "add|transformer|added.yaml".into()),
        22 | 23 => ("resources bases", format!("remove|resource|{}", existing("resources", "", "*.yaml"))),
        24 => ("commonlabels", format!("remove|label|{label}")),
        25 => ("commonannotations", format!("remove|annotation|-i|{annotation}")),
        26 => (maps, format!("remove|configmap|{map},absent")),
        27 => ("patches", format!("remove|patch|--path|{}", existing("patches", "path", "absent"))),
        _ => (
            "apiversion kind bases imagetags commonlabels labels patches patchesjson6902 patchesstrategicmerge resources \
             images configmapgenerator secretgenerator helmchartinflationgenerator",
            "fix".into(),
        ),
    };
    (fields, edit.split('|').map(str::to_owned).collect())
}
