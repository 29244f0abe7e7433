//! The cases of `testdata/`: kustomize's bytes, and our own messages.

use rayon::prelude::*;

use crate::support::{ALLOW_SLIPS, folders, krender, repository};

#[test]
fn every_case_gives_its_recorded_result() {
    for suite in ["testdata/cases", "testdata/beyond"] {
        folders(suite).par_iter().for_each(|case| {
            let folder = repository(suite).join(case);
            let run = krender(&folder, &["build", ALLOW_SLIPS]);
            if folder.join("refused").exists() {
                return run.fails_with(&["error"]);
            }
            assert_eq!(run.output(), std::fs::read_to_string(folder.join("expected.yaml")).unwrap(), "{case}");
        });
    }
}

/// What `build --strict` says of the cases that kustomize does or does not refuse. Other checks have their own tests.
fn messages(suite: &str, refused: bool) -> String {
    let others = "--allow=not-validated,always-configured,missing-field,unknown-field,wrong-type,unknown-api,invalid-name,invalid-value";
    let cases =
        folders(suite).into_par_iter().filter(|case| repository(suite).join(case).join("refused").exists() == refused);
    let said = cases.map(|case| (krender(repository(suite).join(&case), &["build", "--strict", others]).stderr, case));
    let without_summary = |stderr: &str| {
        let summaries = ["error: `--strict` fails", "error: kustomize would lose", "error: the build fails on"];
        stderr[..summaries.iter().find_map(|summary| stderr.find(summary)).unwrap_or(stderr.len())].to_owned()
    };
    said.filter(|(stderr, _)| !stderr.is_empty())
        .map(|(stderr, case)| format!("## {case}\n{}\n", without_summary(&stderr)))
        .collect()
}

#[test]
fn errors() {
    insta::assert_snapshot!(messages("testdata/cases", true));
}

#[test]
fn findings() {
    insta::assert_snapshot!(messages("testdata/cases", false));
}

#[test]
fn warnings_about_kustomize() {
    insta::assert_snapshot!(messages("testdata/beyond", false));
}

#[test]
fn the_examples_are_silent_under_strict() {
    for overlay in ["staging", "production"] {
        let run = krender(repository("examples/shop/overlays"), &["build", "--strict", overlay]);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    }
}
