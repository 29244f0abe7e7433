//! Changes the files of a tree one at a time, and compares what we say with what kustomize renders.
//!
//! `KRENDER_TREE` names a tree to use instead of `examples`, and `KRENDER_STRIDE=N` takes only every Nth file of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use crate::repository::{Repository, Run};

const FLAGS: &str = "--enable-helm --load-restrictor LoadRestrictionsNone";

fn tree() -> (Repository, Vec<String>) {
    let examples = || Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let repository = Repository::copy_of(&env::var_os("KRENDER_TREE").map_or_else(examples, PathBuf::from));
    let stride = env::var("KRENDER_STRIDE").map_or(1, |stride| stride.parse().unwrap());
    let files =
        repository.git("ls-files -z").stdout.split_terminator('\0').step_by(stride).map(str::to_owned).collect();
    (repository, files)
}

/// A root's documents by kind, namespace and name, unless it fails.
fn kustomize(repository: &Repository, root: &str) -> Option<BTreeMap<[String; 3], Value>> {
    let run = Run::of(repository.command("kustomize").args(["build", root]).args(FLAGS.split(' ')));
    let object = |document: &str| {
        let object: Value = serde_yaml::from_str(&format!("{}\n", document.trim_end())).unwrap();
        ([&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]].map(text), object)
    };
    (run.status == 0).then(|| run.stdout.split("\n---\n").filter(|it| !it.is_empty()).map(object).collect())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[test]
fn no_root_that_notices_a_missing_file_is_missed() {
    let (repository, files) = tree();
    let roots = repository.run("list").stdout;
    let render = || Vec::from_iter(roots.lines().map(|root| kustomize(&repository, root)));
    let (before, mut noticed) = (render(), 0);
    for file in &files {
        fs::remove_file(repository.top.join(file)).unwrap();
        let listed = repository.run("list --since HEAD").exits(0);
        for (root, _) in roots.lines().zip(before.iter().zip(render())).filter(|(_, (old, new))| *old != new) {
            let is_gone = Path::new(file).with_extension("") == Path::new(root).join("kustomization");
            assert!(is_gone || listed.lines().contains(&root), "{root} reads {file}");
            noticed += 1;
        }
        repository.git("reset -q --hard");
    }
    assert!(noticed > 0);
}

#[test]
fn diff_names_the_resources_that_differ_in_kustomizes_output() {
    let (repository, files) = tree();
    let mut compared = 0;
    for file in &files {
        // Another last digit changes a port, a version, a size or a name, and leaves the syntax alone.
        let Ok(mut content) = fs::read_to_string(repository.top.join(file)) else { continue };
        let Some(at) = content.rfind(|c: char| c.is_ascii_digit()).or(content.rfind(char::is_alphabetic)) else {
            continue;
        };
        let listed = repository.run(&format!("list --affected-by {file}")).stdout;
        let before = Vec::from_iter(listed.lines().map(|root| kustomize(&repository, root)));
        let last = content.remove(at);
        content.insert(at, if last == '7' { '8' } else { '7' });
        repository.write(file, &content);
        let diff = repository.run(&format!("diff --base HEAD --format json {FLAGS}")).json();
        for (root, old) in listed.lines().zip(before) {
            let ours = diff["roots"].as_array().unwrap().iter().find(|it| it["root"] == root).unwrap();
            let (Some(old), new) = (old, kustomize(&repository, root)) else { continue };
            let Some(new) = new else {
                assert_eq!(ours["status"], "broken", "{root} after {file}");
                continue;
            };
            let differing = old.keys().chain(new.keys()).filter(|id| old.get(*id) != new.get(*id)).cloned();
            let ids =
                |it: &Value| ["name", "previousName"].map(|name| [&it["kind"], &it["namespace"], &it[name]].map(text));
            let named = ours["resources"].as_array().unwrap().iter().flat_map(ids).filter(|id| !id[2].is_empty());
            let named = BTreeSet::from_iter(named);
            assert_eq!(named, BTreeSet::from_iter(differing), "{root} after {file}");
            compared += named.len();
        }
        repository.git("reset -q --hard");
    }
    println!("{compared} changed resources agree, over {} files", files.len());
    assert!(compared > 0);
}
