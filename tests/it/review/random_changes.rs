//! Random trees with random edits. The oracle renders every kustomization before and after.
//!
//! `KRENDER_TREES=0..2000` gives other seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::Value;

use super::repository::{Repository, config_map};

const FOLDERS: [&str; 7] = ["lib", "lib/inner", "part", "apps/a", "apps/b", "build", "apps/b/eu"];
const FLAGS: &str = "--load-restrictor LoadRestrictionsNone --format json";

/// Writes a file that `folder` can name, in it or elsewhere or behind a link, and gives that name.
fn input(repository: &Repository, rng: &mut Rng, folder: &str, name: &str, text: &str) -> String {
    let (up, apart) = ("../".repeat(folder.split('/').count()), format!("common/{}-{name}", folder.replace('/', "-")));
    match rng.u8(..40) {
        0 => return name.to_owned(),
        1..8 => repository.link(&format!("{folder}/{name}"), &format!("{up}{apart}")),
        8..14 => {
            repository.write(&apart, text);
            return format!("{up}{apart}");
        }
        _ => {
            repository.write(&format!("{folder}/{name}"), text);
            return name.to_owned();
        }
    }
    repository.write(&apart, text);
    name.to_owned()
}

fn write_tree(repository: &Repository, rng: &mut Rng) {
    for (index, folder) in FOLDERS.into_iter().enumerate() {
        let (own, up) = (format!("own{index}"), "../".repeat(folder.split('/').count()));
        let patch = |key: &str| config_map(&own, "v1").replace("key:", &format!("{key}:"));
        let mut resources = vec![input(repository, rng, folder, "map.yaml", &config_map(&own, "v1"))];
        let mut text = String::new();
        let base = rng.choice(&FOLDERS[..index]).filter(|base| **base != "part");
        match (base, rng.u8(..4)) {
            (Some(base), 0) => {
                repository.link(&format!("links/{own}"), &format!("../{base}"));
                resources.push(format!("{up}links/{own}"));
            }
            (Some(base), 1 | 2) => resources.push(format!("{up}{base}")),
            _ => {}
        }
        if folder == "part" {
            text += "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";
        } else if index > 2 && rng.u8(..4) == 0 {
            text += &format!("components: [{up}part]\n");
        }
        let copy = format!(
            "source: {{name: {own}, fieldPath: data.key}}\ntargets: [{{select: {{name: {own}}}, fieldPaths: [data.v1], options: {{create: true}}}}]"
        );
        let fields = [
            ("patches: [{path: @}]", "patch.yaml", patch("patched")),
            ("configMapGenerator: [{name: made#, files: [text=@]}]", "notes.txt", "v1\n".to_owned()),
            ("secretGenerator: [{name: made#, envs: [@]}]", "secret.env", "KEY=v1\n".to_owned()),
            ("replacements: [{path: @}]", "copy.yaml", copy),
            (
                "commonAnnotations: {a: b}\nconfigurations: [@]",
                "fields.yaml",
                "commonAnnotations: [{path: v1, create: true}]".to_owned(),
            ),
            (
                "transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: @}']",
                "late.yaml",
                patch("late"),
            ),
        ];
        for (field, name, content) in fields {
            if rng.u8(..3) == 0 {
                let field = field.replace('#', &index.to_string());
                text += &(field.replace('@', &input(repository, rng, folder, name, &content)) + "\n");
            }
        }
        text += &format!("namePrefix: v1{index}-\nresources: [{}]\n", resources.join(", "));
        repository.write(&format!("{folder}/kustomization.yaml"), &text);
    }
}

fn edit(repository: &Repository, rng: &mut Rng) {
    let walk = walkdir::WalkDir::new(&repository.top).min_depth(1).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b".git")).map(Result::unwrap);
    let paths: Vec<PathBuf> = entries.map(|entry| entry.into_path()).collect();
    let (Some(path), Some(other)) = (rng.choice(&paths), rng.choice(&paths)) else { return };
    let remove = || fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    // An edit that does not fit its path, such as new text for a folder, is no edit.
    let _ = match rng.u8(..12) {
        0..4 => fs::read_to_string(path).and_then(|text| fs::write(path, text.replace("v1", "v2"))),
        4 => remove(),
        5 => fs::rename(path, path.with_extension("yml")),
        6 => fs::rename(path, other),
        7 => fs::set_permissions(path, fs::Permissions::from_mode(0o755)),
        8 => fs::write(path.join("map.yaml"), config_map("added", "v1")),
        9 => fs::write(path.join("Kustomization"), "resources: [../lib]"),
        _ => {
            let twins = paths.iter().filter(|it| *it != path && it.extension() == path.extension());
            let twin = rng.choice(Vec::from_iter(twins)).unwrap_or(other).strip_prefix(&repository.top).unwrap();
            let up = "../".repeat(path.strip_prefix(&repository.top).unwrap().iter().count() - 1);
            remove().and_then(|()| symlink(Path::new(&up).join(twin), path))
        }
    };
}

/// Every folder's output, or `None` if it fails.
fn render_all(repository: &Repository) -> BTreeMap<String, Option<String>> {
    let mut options = krender::Options::default();
    (options.load_restrictor, options.jobs) = (krender::LoadRestrictor::None, 1.try_into().ok());
    let walk = walkdir::WalkDir::new(&repository.top).into_iter().filter_entry(|it| it.file_name() != ".git");
    let folders = walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_dir());
    let render = |folder: PathBuf| {
        let name = folder.strip_prefix(&repository.top).unwrap().to_str().unwrap().to_owned();
        (name, krender::build(&folder, &options).ok().map(|rendered| rendered.to_yaml()))
    };
    folders.map(render).collect()
}

fn names(list: &Value) -> BTreeSet<String> {
    list.as_array().unwrap().iter().map(|it| it.get("root").unwrap_or(it).as_str().unwrap().to_owned()).collect()
}

/// How many roots the edits changed.
fn holds_for(seed: u64) -> usize {
    let (repository, rng) = (Repository::empty(), &mut Rng::with_seed(seed));
    let run = |words: &str| {
        let run = repository.run(&format!("{words} {FLAGS}"));
        serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("seed {seed}: {words}: {}", run.stderr))
    };
    write_tree(&repository, rng);
    let way = rng.choice(["untracked", "staged", "committed"]).unwrap();
    if way != "untracked" {
        repository.write(".gitignore", rng.choice(["build/", "*.env\nlinks", "apps", "*"]).unwrap());
    }
    repository.git("add -Af");
    repository.git("commit -qm before");
    repository.git("tag before");
    let (old_roots, before) = (names(&run("list")), render_all(&repository));
    (0..rng.u8(1..4)).for_each(|_| edit(&repository, rng));
    if way != "untracked" {
        repository.git("add -Af");
    }
    if way == "committed" {
        repository.git("commit -qm after --allow-empty");
    }
    let (roots, after) = (names(&run("list")), render_all(&repository));
    let differs = |root: &&String| before.get(*root).cloned().flatten() != after.get(*root).cloned().flatten();

    let listed = names(&run("list --since before"));
    let checked = names(&run(if way == "staged" { "check --staged" } else { "check --since before" })["roots"]);
    for root in roots.iter().filter(differs) {
        assert!(listed.contains(root) && checked.contains(root), "seed {seed}: {root} in {listed:?} and {checked:?}");
    }
    let diff = run("diff --base before");
    for root in roots.union(&old_roots) {
        let entry = diff["roots"].as_array().unwrap().iter().find(|entry| entry["root"] == **root);
        let status = entry.map_or("unchanged", |entry| entry["status"].as_str().unwrap());
        let is_right =
            if differs(&root) { !["unchanged", "still-broken"].contains(&status) } else { status != "changed" };
        assert!(is_right, "seed {seed}: {root} is {status}");
    }
    roots.union(&old_roots).filter(differs).count()
}

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("KRENDER_TREES") else { return usual };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_root_whose_output_changes_is_reached() {
    let seeds = seeds(0..60);
    let changed: usize = seeds.clone().into_par_iter().map(holds_for).sum();
    println!("{changed} changed roots were reached, in {} trees", seeds.end - seeds.start);
    assert!(changed > 0);
}
