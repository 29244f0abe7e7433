//! Random clusters with random edits. The oracle is a whole `build` and a whole `check`, before and after.
//!
//! `KRENDER_TREES=0..2000` gives other seeds.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::Value;

use super::random_changes::seeds;
use super::random_cluster;
use super::repository::Repository;

/// The objects of each app that renders.
fn build_all(repository: &Repository) -> BTreeMap<String, Value> {
    let mut all = BTreeMap::new();
    for cluster in ["flux", "argo"] {
        for (id, app) in repository.run(&format!("build --cluster {cluster} --output-format json")).apps() {
            if app["status"] == "rendered" {
                all.insert(format!("{cluster}:{id}"), app["resources"].clone());
            }
        }
    }
    all
}

/// The code and the message of each error and warning, with an app that has it.
fn findings(check: &Value) -> BTreeSet<[String; 3]> {
    let mut found = BTreeSet::new();
    for finding in check["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] != "note") {
        for root in finding["roots"].as_array().unwrap() {
            found.insert([&finding["code"], &finding["message"], root].map(Value::to_string));
        }
    }
    found
}

/// How many apps and findings the edits changed.
fn holds_for(seed: u64) -> usize {
    let repository = Repository::empty();
    let rng = &mut Rng::with_seed(seed);
    let run = |words: &str| {
        let run = repository.run(&format!("{words} --format json"));
        serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("seed {seed}: {words}: {}", run.stderr))
    };
    random_cluster::write(&repository, rng);
    repository.commit();
    let before = build_all(&repository);
    let known = findings(&run("check"));
    for _ in 0..rng.u8(1..4) {
        random_cluster::edit(&repository, rng);
    }
    repository.git("add -A");
    let after = build_all(&repository);

    let check = run(if rng.bool() { "check --staged" } else { "check --since HEAD" });
    let new_findings = &findings(&run("check")) - &known;
    let missed = &new_findings - &findings(&check);
    assert!(missed.is_empty(), "seed {seed}: the gate lacks {missed:?}");

    let diff = run("diff --base HEAD");
    let compared = diff["roots"].as_array().unwrap();
    // An app is out of sight if what defines it fails, and that failure is shown in its place.
    let has_failure =
        compared.iter().any(|app| app["status"].as_str().unwrap().contains("broken") || app["status"] == "skipped");
    let mut changed = 0;
    for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let entry = compared.iter().find(|app| app["root"] == **name);
        let resources = entry.map_or(&[][..], |entry| entry["resources"].as_array().unwrap());
        let is_edited = resources.iter().any(|resource| resource["patch"] != Value::Array(Vec::new()));
        if before.get(name) == after.get(name) {
            assert!(!is_edited, "seed {seed}: {name} renders as before");
            continue;
        }
        changed += 1;
        let is_on_both_sides = before.contains_key(name) && after.contains_key(name);
        assert!(entry.is_some() || (has_failure && !is_on_both_sides), "seed {seed}: the diff lacks {name}");
        let is_checked = check["roots"].as_array().unwrap().iter().any(|root| root == name);
        assert!(is_checked || !after.contains_key(name), "seed {seed}: the gate passes over {name}");
    }
    changed + new_findings.len()
}

#[test]
fn every_changed_app_and_every_new_finding_is_reached() {
    let seeds = seeds(0..30);
    let changed: usize = seeds.clone().into_par_iter().map(holds_for).sum();
    println!("{changed} changed apps and new findings were reached, in {} trees", seeds.end - seeds.start);
    assert!(changed > 0);
}

#[test]
fn a_folder_that_is_edited_as_its_app_goes_is_checked_as_a_root() {
    let repository = Repository::example("flux");
    repository.write("apps/shop/kustomization.yaml", "resources: [namespace.yaml, web.yaml]\n");
    repository.commit();
    repository.git("rm -q clusters/prod/shop.yaml");
    repository.run("check --since HEAD").never_says("this fails `apps/shop`");
    repository.edit("apps/shop/kustomization.yaml", "web.yaml", "absent.yaml");
    repository.run("check --since HEAD --new-only").exits(1).says("`absent.yaml` does not exist");
}
