//! `build --out-dir` and `list`, and the same results on any number of threads.

use std::fs;

use rayon::prelude::*;

use crate::random_tree;
use crate::support::{ALLOW_SLIPS, config_map, folders, krender, repository, tree};

fn monorepo() -> tempfile::TempDir {
    tree([
        ("base/kustomization.yaml", "resources: [r.yaml]"),
        ("base/r.yaml", &config_map("a")),
        ("apps/one/kustomization.yml", "resources: [../../base]\nnamePrefix: one-"),
        ("apps/two/Kustomization", "resources: [../../base]\nnamePrefix: two-"),
        (".hidden/kustomization.yaml", "resources: []"),
        ("unused/kustomization.yaml", "kind: Component\nnamePrefix: x"),
        ("ignored/kustomization.yaml", "resources: []"),
        (".gitignore", "ignored/"),
    ])
}

#[test]
fn list_prints_the_top_level_roots() {
    let folder = monorepo();
    assert_eq!(krender(&folder, &["list"]).output(), ".hidden\napps/one\napps/two\n");
    assert_eq!(krender(&folder, &["list", "--include", "apps/**", "--exclude", "two"]).output(), "apps/one\n");
    assert_eq!(
        krender(folder.path().join("base"), &["list", "../apps", "--format", "json"]).output(),
        "[\"../apps/one\",\"../apps/two\"]\n"
    );
    let cycle = tree([("a/kustomization.yaml", "resources: [../b]"), ("b/kustomization.yaml", "resources: [../a]")]);
    assert_eq!(krender(cycle, &["list"]).output(), "a\n");
}

#[test]
fn a_failed_root_does_not_stop_the_others_and_one_cause_is_printed_once() {
    let folder = monorepo();
    assert_eq!(krender(&folder, &["build", "--all", "--out-dir", "out"]).stderr, "");
    fs::remove_dir_all(folder.path().join("out/.hidden")).unwrap();
    fs::write(folder.path().join("base/r.yaml"), "a: b: c").unwrap();
    let run = krender(&folder, &["build", "--all", "--out-dir", "out"]);
    run.fails_with(&["base/r.yaml:1", "this fails 2 roots: `apps/one`, `apps/two`"]);
    assert_eq!(run.stderr.matches("error:").count(), 1);
    assert!(folder.path().join("out/.hidden/rendered.yaml").exists());
    assert_eq!(fs::read_to_string(folder.path().join("out/apps/one/rendered.yaml")).unwrap(), config_map("one-a"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_outside_the_output_folder() {
    let folder = monorepo();
    let here = folder.path().join("apps/one");
    krender(&here, &["build", "--out-dir", "out", "../../base", "."]).output();
    assert!(here.join("out/base/rendered.yaml").exists() && here.join("out/rendered.yaml").exists());
    std::os::unix::fs::symlink("../../two", here.join("out/two")).unwrap();
    krender(&here, &["build", "--out-dir", "out", "../two"]).fails_with(&["is a link"]);
    assert!(
        !folder.path().join("apps/two/rendered.yaml").exists() && !folder.path().join("base/rendered.yaml").exists()
    );
}

#[test]
fn many_roots_at_once_give_the_recorded_bytes() {
    let (suite, cases) = (repository("testdata/cases"), folders("testdata/cases"));
    let runs = ["1", "4"].map(|jobs| {
        let out = tempfile::tempdir().unwrap();
        let flags = ["build", ALLOW_SLIPS, "--jobs", jobs, "--out-dir", out.path().to_str().unwrap()];
        let run = krender(&suite, &flags.into_iter().chain(cases.iter().map(String::as_str)).collect::<Vec<_>>());
        for case in &cases {
            let rendered = fs::read_to_string(out.path().join(case).join("rendered.yaml")).ok();
            assert_eq!(rendered, fs::read_to_string(suite.join(case).join("expected.yaml")).ok(), "{case}");
        }
        run
    });
    assert_eq!(runs[0], runs[1]);
}

#[test]
fn random_trees_give_the_same_on_one_thread_and_on_many() {
    (0..60).into_par_iter().for_each(|seed| {
        let folder = tempfile::tempdir().unwrap();
        random_tree::write(&random_tree::tree(seed), folder.path());
        let build =
            |jobs, flags: &[&str]| krender(&folder, &[&["build", "--jobs", jobs, random_tree::ROOT], flags].concat());
        let [one, many] = ["1", "8"].map(|jobs| (build(jobs, &[]), build(jobs, &[ALLOW_SLIPS])));
        assert_eq!(one, many, "seed {seed}");
    });
}

/// Large enough for the parallel steps and the indexes, with several faults of which the first has to win.
#[test]
fn a_large_build_gives_the_same_output_and_first_error_on_any_number_of_threads() {
    let resources: Vec<String> = (0..600)
        .map(|n| {
            config_map(&format!("n{n}")) + &format!("  labels: {{id: i{n}}}\ndata: {{pad: {}}}\n", "x".repeat(200))
        })
        .collect();
    let patch = |target: &str, op: &str| {
        format!(
            "- {{target: {{{target}}}, patch: '[{{\"op\": \"{op}\", \"path\": \"/data/hit\", \"value\": \"x\"}}]'}}\n"
        )
    };
    let targets =
        |n| [format!("name: n{n}"), format!("name: n{}.*", n + 100), format!("labelSelector: id=i{}", n + 200)];
    let patches: String = (0..40).flat_map(targets).map(|target| patch(&target, "add")).collect();
    for last in [String::new(), patch("kind: ConfigMap", "remove")] {
        let folder = tree([
            ("r.yaml", resources.join("---\n")),
            ("kustomization.yaml", format!("resources: [r.yaml]\nnameSuffix: -s\npatches:\n{patches}{last}")),
        ]);
        let [one, many] = ["1", "8"].map(|jobs| krender(&folder, &["build", "--jobs", jobs]));
        assert_eq!(one, many);
        if last.is_empty() {
            assert_eq!(one.output().matches("hit: x").count(), 120)
        } else {
            one.fails_with(&["`n40`"])
        }
    }
}
