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

/// `--nocapture` shows the figures by kind.
#[test]
fn the_server_and_diff_agree_on_updates() {
    let mut script = std::process::Command::new(repository("scripts/kube-tables/mutate_updates.py"));
    let output = script.args(["--updates=3000", "--bin", env!("CARGO_BIN_EXE_krender")]).output().unwrap();
    println!("{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    assert!(output.status.success());
}

/// `--nocapture` shows the figures by family of rules.
#[test]
fn the_server_and_check_agree_on_admission() {
    let mut script = std::process::Command::new(repository("scripts/kube-tables/random_admission.py"));
    let output = script.args(["--bin", env!("CARGO_BIN_EXE_krender")]).output().unwrap();
    println!("{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    assert!(output.status.success());
}

#[test]
fn pulled_crds_serve_check() {
    install_riddles();
    let root = tree(&[("kustomization.yaml", "resources: [a.yaml]"), ("a.yaml", &cel_cases::object(true))]);
    assert!(krender(&root, "check --strict").succeeded);
    krender(&root, "crds pull").ok();
    assert!(krender(&root, "check --strict").stderr.contains("rule 0."));
}

#[test]
fn no_way_of_applying_puts_a_placeholder_over_a_real_value() {
    let sealed = "ENC[AES256_GCM,data:a,iv:a,tag:b,type:str]";
    let secret = |rest: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: sealed, namespace: default}}\nstringData:\n  password: {rest}\n"
        )
    };
    let sync = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a, namespace: flux-system}, \
                spec: {interval: 1h, prune: true, path: ./app, decryption: {provider: sops}, \
                sourceRef: {kind: GitRepository, name: flux-system}}}";
    let root = tree(&[]);
    for (folder, text) in [("cluster", sync), ("app", &secret(&format!("{sealed}\nsops:\n  mac: {sealed}")))] {
        fs::create_dir(root.path().join(folder)).unwrap();
        fs::write(root.path().join(folder).join("a.yaml"), text).unwrap();
    }
    let built = krender(&root, "build --flux cluster").ok();
    kubectl("apply", &secret("real")).ok();
    for way in ["apply", "apply --validate=false", "apply --server-side --force-conflicts", "replace"] {
        let refusal = kubectl(way, &built);
        assert!(!refusal.succeeded && refusal.stderr.contains("do not apply"), "{way}: {}", refusal.stderr);
    }
    assert_eq!(kubectl("get secret sealed -o json", "").json()["data"]["password"], "cmVhbA==");
}
