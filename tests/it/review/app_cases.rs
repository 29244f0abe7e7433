//! The cases of `testdata/apps`, which the second tier also runs with helm.

use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use super::repository::Repository;

fn sorted(objects: &Value) -> Vec<String> {
    let mut texts = Vec::from_iter(objects.as_array().unwrap().iter().cloned().map(|mut object| {
        object.sort_all_objects();
        object.to_string()
    }));
    texts.sort();
    texts
}

fn compare(index: &Path, engine: &str) {
    let case: Value = serde_json::from_slice(&std::fs::read(index).unwrap()).unwrap();
    let texts = |key: &str| case[key].as_array().into_iter().flatten().map(|text| text.as_str().unwrap());
    let (tool, entry) = (case["tool"].as_str().unwrap(), case["entry"].as_str().unwrap());
    let mut words = format!("build --{tool} {entry} --output-format json --offline {engine}");
    words.extend(texts("flags").map(|flag| format!(" {flag}")));
    words.extend(texts("repo_urls").map(|url| format!(" --repo-url={url}")));

    let run = Repository::copy_of(&index.with_extension("")).run(&words);
    let (found, wanted) = (run.apps(), case["apps"].as_object().unwrap());
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(wanted.keys()), "{}: {}", index.display(), run.stderr);
    for (id, wanted) in wanted.iter().filter(|(_, wanted)| *wanted != "any") {
        let (app, place) = (&found[id], format!("{id} of {}", index.display()));
        if wanted.is_array() {
            assert_eq!(app["status"], "rendered", "{place}: {}", app["reason"]);
            assert_eq!(sorted(&app["resources"]), sorted(wanted), "{place}");
        } else {
            assert_eq!(app["status"], if wanted.get("error").is_some() { "failed" } else { "skipped" }, "{place}");
            assert!(app["reason"].is_string(), "{place}");
        }
    }
    run.exits(found.values().any(|app| app["status"] == "failed").into());
}

#[test]
fn each_cluster_renders_as_recorded() {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/apps")).min_depth(2).max_depth(2);
    let indexes = Vec::from_iter(files.into_iter().map(|it| it.unwrap().into_path()).filter(|path| path.is_file()));
    assert!(indexes.len() > 30);
    indexes.par_iter().for_each(|index| compare(index, super::HELM_ENGINE));
}
