//! `build`'s flags, and where its output goes.

use std::fs;
use std::process::Stdio;

use crate::support::{command, config_map, krender, run, tree};

fn two_resources() -> tempfile::TempDir {
    let resources = config_map("b") + "  namespace: one\n---\n" + &config_map("a");
    tree([
        ("app/kustomization.yaml", "resources: [r.yaml]"),
        ("app/r.yaml", &resources),
        ("broken/kustomization.yaml", "a: b"),
    ])
}

#[test]
fn flags_stand_before_the_subcommand_or_on_either_side_of_the_path() {
    let folder = two_resources();
    let expected = krender(&folder, &["build", "--enable-managedby-label", "--reorder", "none", "app"]).output();
    assert!(expected.contains("managed-by: kustomize-v5.8.1"));
    for arguments in [
        &["build", "app", "--enable-managedby-label=true", "--reorder=none"][..],
        &["--reorder", "none", "--enable-managedby-label", "build", "--enable-helm=false", "--", "app"],
    ] {
        assert_eq!(krender(&folder, arguments).output(), expected);
    }
    krender(&folder, &["build", "--reorder", "sideways", "app"]).fails_with(&["sideways"]);
    krender(&folder, &["build", "app", "app"]).fails_with(&["--out-dir"]);
    krender(&folder, &["build", "--allow", "unmatched-pach", "app"]).fails_with(&["did you mean `unmatched-patch`"]);
}

#[test]
fn a_failed_build_leaves_the_output_file_as_it_was() {
    let folder = two_resources();
    let expected = krender(&folder, &["build", "app"]).output();
    assert_eq!(krender(&folder, &["-o", "out.yaml", "build", "app"]).output(), "");
    krender(&folder, &["build", "broken", "-o", "out.yaml"]).fails_with(&["broken/kustomization.yaml:1:1"]);
    assert_eq!(fs::read_to_string(folder.path().join("out.yaml")).unwrap(), expected);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn a_folder_gets_one_file_per_resource_and_no_name_leads_out_of_it() {
    let folder = two_resources();
    fs::create_dir(folder.path().join("out")).unwrap();
    krender(&folder, &["build", "app", "-o", "out"]).output();
    assert_eq!(fs::read_to_string(folder.path().join("out/default_v1_configmap_a.yaml")).unwrap(), config_map("a"));
    assert!(folder.path().join("out/one_v1_configmap_b.yaml").exists());
    fs::write(folder.path().join("app/r.yaml"), config_map("x/../../escaped")).unwrap();
    krender(&folder, &["build", "app", "-o", "out"]).fails_with(&["cannot be written"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = tree([(
        "kustomization.yaml",
        format!("configMapGenerator: [{{name: a, literals: [a={}]}}]", "x".repeat(1 << 20)),
    )]);
    let mut child = command(&folder).arg("build").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn colour_is_only_for_those_who_ask() {
    let folder = two_resources();
    let is_coloured = |variables: &[(&str, &str)]| {
        run(command(&folder).args(["build", "broken"]).envs(variables.to_vec())).stderr.contains('\u{1b}')
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_the_folder_unless_the_restrictor_is_off() {
    let folder = tree([("app/kustomization.yaml", "resources: [linked/r.yaml]"), ("outside/r.yaml", &config_map("a"))]);
    std::os::unix::fs::symlink("../outside", folder.path().join("app/linked")).unwrap();
    krender(&folder, &["build", "app"]).fails_with(&["a link leads to `outside/r.yaml`", "LoadRestrictionsNone"]);
    assert_eq!(
        krender(&folder, &["build", "app", "--load-restrictor", "LoadRestrictionsNone"]).output(),
        config_map("a")
    );
}

#[test]
fn a_deprecated_field_gets_one_warning_however_often_it_is_used() {
    let folder = tree([
        ("kustomization.yaml", "bases: [a]"),
        ("a/kustomization.yaml", "bases: [b]"),
        ("a/b/kustomization.yaml", "resources: []"),
    ]);
    let plain = krender(&folder, &["build"]);
    assert_eq!((plain.code, plain.stderr.matches("`bases` is deprecated").count()), (Some(0), 1));
    krender(&folder, &["build", "--strict"]).fails_with(&["2 warnings"]);
    assert_eq!(krender(&folder, &["build", "--strict", "--allow", "deprecated-field"]).stderr, "");
}

#[test]
fn what_is_hard_to_see_in_a_file_is_named() {
    let build = |kustomization, other| krender(tree([("kustomization.yaml", kustomization), ("f", other)]), &["build"]);
    build("resources: [f]", "kind:\u{a0}A\nmetadata: {}").fails_with(&["no-break space"]);
    build("resources: [f]", "```yaml\nkind: A\n```").fails_with(&["Markdown"]);
    build("resources: [f]", "kind: A\nnote: |\n  one\u{2028}two\n").fails_with(&["U+2028"]);
    let run = build("configMapGenerator: [{name: a, envs: [f]}]", "A=1\rB=2\r");
    run.fails_with(&["[env-line-ends]", "bare CR"]);
}

#[test]
fn no_message_shows_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n";
    let patch = "resources: [r.yaml]\npatches:\n- target: {kind: Secret}\n  patch: |\n";
    for (kustomization, other) in [
        ("resources: [r.yaml]", format!("{secret}stringData:\n  a: hunter2\n  a: hunter2\n")),
        ("resources: [r.yaml]", format!("{secret}stringData:\n  a: |\n    x\n   name: hunter2\n")),
        ("resources: [r.yaml]", format!("{secret}stringData: {{a: \"hunter2\\q\"}}\n")),
        ("resources: [r.yaml]", format!("{secret}data:\n  a: *hunter2\n")),
        ("resources: [r.yaml]", format!("{secret}data:\n  a: b\n  hunter2\n")),
        ("resources: [r.yaml]", format!("{secret}stringData:\n  a: !!int hunter2\n")),
        ("resources: [r.yaml]", format!("{secret}extra:\n  a: b\n  \u{a0}hunter2\n")),
        (
            "resources: [r.yaml, r.yaml]",
            r#"{"kind": "Secret", "metadata": {"name": "s"}, "data": {"a": "hunter2"}}"#.to_owned(),
        ),
        ("secretGenerator: [{name: s, envs: [r.yaml]}]", "a=hunter2\na=hunter2\n".to_owned()),
        ("secretGenerator: [{name: s, literals: [hunter2]}]", String::new()),
        ("secretGenerator:\n- name: s\n  literals:\n  - a: hunter2\n", String::new()),
        ("secretGenerator:\n- name: s\n  literal: [a=hunter2]\n", String::new()),
        ("secretGenerator:\n- name: s\n  files:\n  - a=hunter2=\n", String::new()),
        (
            &format!("{patch}    - {{op: test, path: /data/a, value: hunter2}}"),
            format!("{secret}data: {{a: hunter2x}}"),
        ),
        (&format!("{patch}    - {{op: add, path: /data/a/b, value: hunter2}}"), format!("{secret}data:\n  a: hunter2")),
    ] {
        let run = krender(tree([("kustomization.yaml", kustomization), ("r.yaml", &other)]), &["build"]);
        run.fails_with(&[".yaml:"]);
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
    }
}

#[test]
fn a_space_that_is_none_is_named() {
    let named = |kustomization: &str, resource: &str| {
        let folder = tree([("kustomization.yaml", kustomization), ("a.yaml", resource)]);
        let run = krender(&folder, &["build", "--strict"]);
        run.fails_with(&[]);
        run.stderr.contains("U+00A0") || run.stderr.contains("U+202F")
    };
    let (listed, map) = ("resources:\n- a.yaml\n", config_map("a"));
    for odd in ["\u{a0}", "\u{202f}"] {
        for kustomization in
            ["resources:_\n- a.yaml", "resources:\n-_a.yaml", "resources:\n- a.yaml_", "resources_: []"]
        {
            assert!(named(&kustomization.replace('_', odd), &map), "{kustomization}");
        }
        for (good, bad) in [("kind: ", "kind:_"), ("name: ", "name:_"), ("  name", "__name"), ("data:", "data:_")] {
            assert!(named(listed, &map.replace(good, &bad.replace('_', odd))), "{bad}");
        }
        assert!(named(listed, &format!("{map}data:\n  key:{odd}value\n")));
        assert!(!named(listed, &format!("{map}data:\n  a: 5{odd}km\n  b: 1\n")));
    }
}
