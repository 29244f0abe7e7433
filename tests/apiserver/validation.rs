use std::fs;

use crate::cel_cases;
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

/// The tests share one server.
fn install_riddles() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| install_crd(&cel_cases::crd()));
}

#[test]
fn the_server_agrees_with_every_cel_case() {
    install_riddles();
    kubectl("create --dry-run=server", &cel_cases::object(false)).ok();
    let refusal = kubectl("create --dry-run=server", &cel_cases::object(true)).stderr;
    (0..cel_cases::rules().len()).for_each(|index| assert!(refusal.contains(&format!("rule {index}.")), "{refusal}"));
}

/// CI also gives the script the objects of real repositories, where it has them.
#[test]
fn the_server_and_check_agree_on_mutants() {
    let mut script = std::process::Command::new(repository("scripts/kube-tables/mutate.py"));
    let output = script.args(["--mutants=1500", "--bin", env!("CARGO_BIN_EXE_krender")]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
fn pulled_crds_serve_check() {
    install_riddles();
    let root = tree(&[("kustomization.yaml", "resources: [a.yaml]"), ("a.yaml", &cel_cases::object(true))]);
    assert!(krender(&root, "check --strict").succeeded);
    krender(&root, "crds pull").ok();
    assert!(krender(&root, "check --strict").stderr.contains("rule 0."));
}
