use crate::sandbox::{KRENDER, Sandbox, assert_has, text};

fn verify(sandbox: &Sandbox, arguments: &[&str]) -> (Option<i32>, String) {
    let output = sandbox.command(KRENDER).args(["verify", "repo"]).args(arguments).output().unwrap();
    (output.status.code(), text(&output.stdout) + &text(&output.stderr))
}

#[test]
fn the_examples_are_identical() {
    let sandbox = Sandbox::new();
    sandbox.copy_from_project("examples", "repo");
    for (arguments, expected) in
        [(&["--enable-helm"][..], " 0 different, 0 failing"), (&["--kustomize", "kubectl kustomize"], " 0 different")]
    {
        let (status, output) = verify(&sandbox, arguments);
        assert_eq!(status, Some(0), "{output}");
        assert_has(&output, &[expected, "krender took"]);
    }
}

#[test]
fn a_difference_is_shown_without_secret_values() {
    let sandbox = Sandbox::new();
    let generators =
        "configMapGenerator: [{name: c, literals: [a=one]}]\nsecretGenerator: [{name: s, literals: [k=abc]}]\n";
    sandbox.write("repo/kustomization.yaml", generators);
    sandbox.script("bin/other", "kustomize \"$@\" | sed 's/one/two/; s/YWJj/ZGVm/'");
    let (status, output) = verify(&sandbox, &["--kustomize", "other"]);
    assert_eq!(status, Some(1));
    assert_has(&output, &["-  a: two\n+  a: one\n", "-  k: ***\n+  k: ***\n", "0 identical, 1 different"]);
    assert!(!output.contains("YWJj") && !output.contains("ZGVm"));
}

#[test]
fn a_comparison_that_proves_nothing_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/kustomization.yaml", "resources: [missing.yaml]\n");
    for (program, message) in [(KRENDER, "is krender"), ("absent", "cannot run"), ("kustomize", "nothing was compared")]
    {
        let (status, output) = verify(&sandbox, &["--kustomize", program]);
        assert_eq!(status, Some(1));
        assert_has(&output, &[message]);
    }
}
