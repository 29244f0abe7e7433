use std::fs;

use crate::harness::*;

/// Each case's first line is `# CODE` or `# valid`. The first tier checks the code; this checks that it is right.
#[test]
fn the_server_agrees_with_every_validation_case() {
    install_crd(&fs::read_to_string(repository("tests/apply-inputs/more/crd.yaml")).unwrap());
    let cases = fs::read_to_string(repository("tests/apply-inputs/more/validation.yaml")).unwrap();
    for case in cases.split("\n---\n") {
        let verdict = kubectl("apply --dry-run=server", &build_manifest(case, "").ok());
        assert_eq!(verdict.succeeded, case.starts_with("# valid"), "{case}\n{}", verdict.stderr);
    }
}
