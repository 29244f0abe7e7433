//! Random trees, rendered by krender and by the real kustomize.
//!
//! `KRENDER_TREES=0..5000 scripts/test-tier2 differential` runs more than the usual sample.

#[path = "../random_tree/mod.rs"]
mod random_tree;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

/// The flag under which `build` gives kustomize's bytes, whatever they lose.
const ALLOW_SLIPS: &str = include_str!("../../testdata/allow-slips").trim_ascii_end();

/// kustomize's exit status and output. They are kept between runs, since it takes a hundred times as long.
fn kustomize(folder: &Path, tree: impl Hash) -> (i32, Vec<u8>) {
    let mut hasher = DefaultHasher::new();
    tree.hash(&mut hasher);
    let record = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kustomize-5.8.1/{:x}", hasher.finish()));
    let bytes = std::fs::read(&record).unwrap_or_else(|_| {
        let output = Command::new("kustomize").args(["build", random_tree::ROOT]).current_dir(folder).output();
        let output = output.expect("kustomize is on PATH");
        let bytes = [vec![output.status.code().expect("kustomize was not killed") as u8], output.stdout].concat();
        std::fs::create_dir_all(record.parent().unwrap()).unwrap();
        std::fs::write(record.with_extension("part"), &bytes).unwrap();
        std::fs::rename(record.with_extension("part"), &record).unwrap();
        bytes
    });
    (i32::from(bytes[0]), bytes[1..].to_vec())
}

/// Whether kustomize built the tree, or how the two differ.
fn compare(seed: u64) -> Result<bool, String> {
    let (tree, folder) =
        (random_tree::tree(seed), tempfile::Builder::new().prefix(&format!("tree-{seed}-")).tempdir().unwrap());
    random_tree::write(&tree, folder.path());
    let (status, expected) = kustomize(folder.path(), &tree);
    let ours = Command::new(env!("CARGO_BIN_EXE_krender"))
        .args(["build", ALLOW_SLIPS, random_tree::ROOT])
        .current_dir(&folder)
        .output()
        .unwrap();
    let says_kustomize_fails = String::from_utf8_lossy(&ours.stderr).contains("[kustomize-refuses]");
    let difference = match (status, ours.status.code()) {
        (0, Some(0)) if ours.stdout != expected => "the output differs",
        (0, Some(0)) if says_kustomize_fails => "krender wrongly says that kustomize fails",
        (0, Some(0)) | (1.., Some(1)) => return Ok(status == 0),
        (1.., Some(0)) if says_kustomize_fails => return Ok(false),
        (_, Some(0)) => "only kustomize fails",
        (_, Some(1)) => "only krender fails",
        _ => "krender crashes",
    };
    Err(format!("{}: {difference}", folder.keep().display()))
}

#[test]
fn random_trees_render_as_in_kustomize() {
    let range = std::env::var("KRENDER_TREES").unwrap_or_else(|_| "0..200".to_owned());
    let (start, end) = range.split_once("..").expect("KRENDER_TREES is a range of seeds, such as 0..5000");
    let outcomes: Vec<_> = (start.parse::<u64>().unwrap()..end.parse().unwrap()).into_par_iter().map(compare).collect();
    let built = outcomes.iter().filter(|outcome| **outcome == Ok(true)).count();
    let differences: Vec<&str> =
        outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).map(String::as_str).collect();
    println!("{} trees: {built} built alike, {} differ", outcomes.len(), differences.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(built * 2 >= outcomes.len(), "the generator makes too few trees that build");
}
