//! `build` prints kustomize's bytes, or refuses: exactly where they lose or garble what is written.

use std::fs;

use rayon::prelude::*;
use tempfile::TempDir;

use crate::support::{krender, tree};

const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: web, labels: {old: x}, annotations: {note: x}}
spec:
  containers:
  - name: main
    image: web:1.4
    env: [{name: MODE, value: safe}]
    ports: [{containerPort: 53, protocol: TCP, name: dns}]
";
const DELETE: &str = "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: web}, $patch: delete}'}]";
const KEYLESS: &str = "env: [{value: fast}]";

fn spec(fields: &str) -> String {
    format!("patches:\n- patch: |\n    {{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{{fields}}}}}\n")
}

fn container(fields: &str) -> String {
    spec(&format!("containers: [{{name: main, {fields}}}]"))
}

fn labels(pairs: &str) -> String {
    format!(
        "patches: [{{target: {{kind: Pod}}, patch: '{{kind: Pod, metadata: {{name: web, labels: {{{pairs}}}}}}}'}}]"
    )
}

fn operation(op: &str, path: &str, value: &str) -> String {
    format!("patches:\n- target: {{kind: Pod}}\n  patch: |\n    - {{op: {op}, path: {path}, value: {value}}}\n")
}

fn replacement(text: &str, path: &str) -> String {
    let target = format!("{{select: {{kind: Pod}}, fieldPaths: ['{path}'], options: {{create: true}}}}");
    format!(
        "configMapGenerator: [{{name: c, literals: [key={text}]}}]\n\
         replacements: [{{source: {{kind: ConfigMap, fieldPath: data.key}}, targets: [{target}]}}]"
    )
}

/// A pod in `base`, and an overlay of that at the top.
fn layers(base: &str, overlay: &str) -> TempDir {
    tree([
        ("base/pod.yaml", POD.to_owned()),
        ("base/bare.env", "A=1\rB=2\r".to_owned()),
        ("base/hidden.env", "# Settings\rA=1\r".to_owned()),
        ("base/remark.env", "# One\r# Two\nA=1\r\n".to_owned()),
        ("base/kustomization.yaml", format!("resources: [pod.yaml]\n{base}")),
        ("kustomization.yaml", format!("resources: [base]\n{overlay}")),
    ])
}

#[test]
fn a_slip_is_refused_until_it_is_allowed_or_its_object_is_gone() {
    let env = "spec.containers.0.env.[name=NEW].value";
    let cases = [
        ("lost-list-item", container(KEYLESS)),
        ("ignored-patch-item", container("ports: [{containerPort: 53, name: other}]")),
        ("ignored-patch-item", container("ports: [{containerPort: 53, name: null}]")),
        ("ignored-patch-item", container("env: [{name: A, value: one}, {name: A, value: two}]")),
        (
            "ignored-patch-item",
            spec("containers: [{name: main, image: new}, {name: main, env: [{name: A, value: a}]}]"),
        ),
        ("leaked-directive", container("volumeMounts: [{$patch: replace}, {mountPath: /a, name: a}]")),
        ("leaked-directive", spec("securityContext: {$retainKeys: [fsGroup], fsGroup: 2}")),
        ("null-became-text", labels("old: null")),
        ("null-became-text", labels("old: ")),
        ("null-became-text", operation("replace", "/metadata/annotations/note", "null")),
        ("text-changed-type", replacement("16", env)),
        ("text-changed-type", replacement("2024-01-01", env)),
        ("text-changed-type", replacement("16", "metadata.labels.size")),
        ("suffix-applied-twice", "images: [{name: web, tagSuffix: -fips}]".to_owned()),
    ];
    cases.par_iter().for_each(|(code, base)| {
        let folder = layers(base, "");
        krender(&folder, &["build"]).fails_with(&[&format!("error[{code}]"), ".yaml:", &format!("--allow {code}")]);
        assert!(krender(&folder, &["build", "--allow", code]).output().contains("kind: Pod"), "{base}");
        assert!(!krender(layers(base, DELETE), &["build"]).output().contains("kind: Pod"), "{base}");
    });
}

#[test]
fn what_loses_nothing_in_the_end_is_printed() {
    let suffix = "images: [{name: web, tagSuffix: -fips}]".to_owned();
    let port = container("ports: [{containerPort: 53, name: other}]");
    let twice = operation("add", "/spec/containers/0/env/-", "{name: MODE, value: last}");
    let cases = [
        (container(KEYLESS), operation("replace", "/spec/containers/0/env", "[{name: A, value: a}]")),
        (port.clone(), container("ports: [{containerPort: 53, protocol: TCP, name: third}]")),
        (port, container("ports: [{containerPort: 53, protocol: TCP, $patch: delete}]")),
        (container("ports: [{containerPort: 53, name: dns}]"), String::new()),
        (twice, container("image: new")),
        (spec("securityContext: {$retainKeys: [fsGroup]}"), spec("securityContext: null")),
        (spec("podSpecPatch: {volumes: [{$patch: delete, name: a}]}"), String::new()),
        (labels("old: null"), "labels: [{pairs: {old: new}}]".to_owned()),
        (labels("empty: "), String::new()),
        (labels("old: \"null\""), String::new()),
        (labels("old: null").replace("target: {kind: Pod}", "target: {kind: Job}"), String::new()),
        (replacement("16", "spec.priority"), String::new()),
        (replacement("16", "metadata.labels.size"), "labels: [{pairs: {size: large}}]".to_owned()),
        (suffix, "images: [{name: web, newTag: '2.0-fips'}]".to_owned()),
        ("---\n# Nothing more.\n---\n{}\n".to_owned(), String::new()),
        ("configMapGenerator: [{name: c, envs: [remark.env]}]".to_owned(), String::new()),
        (
            "configMapGenerator: [{name: c, envs: [bare.env]}]".to_owned(),
            "configMapGenerator: [{name: c, behavior: replace, literals: [A=1]}]".to_owned(),
        ),
    ];
    cases.par_iter().for_each(|(base, overlay)| {
        let run = krender(layers(base, overlay), &["build"]);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{base}\n{overlay}");
    });
}

#[test]
fn a_step_that_repairs_nothing_hides_nothing() {
    let suffix = "images: [{name: web, tagSuffix: -fips}]";
    krender(layers(suffix, "images: [{name: web, newName: other}]"), &["build"]).fails_with(&["suffix-applied-twice"]);
    let later = operation("add", "/spec/containers/0/env/-", "{name: OTHER, value: a}");
    krender(layers(&container(KEYLESS), &later), &["build"]).fails_with(&["lost-list-item"]);
    let extended = operation("add", "/spec/containers/0/env/-", "{name: MODE, value: '$(MODE):more'}");
    krender(layers(&extended, &container("image: new")), &["build"]).fails_with(&["lost-list-item"]);
}

#[test]
fn lines_that_are_never_read_are_refused() {
    for file in ["bare.env", "hidden.env"] {
        let folder = layers(&format!("configMapGenerator: [{{name: c, envs: [{file}]}}]"), "");
        krender(&folder, &["build"]).fails_with(&["error[env-line-ends]", &format!("{file}:1")]);
        let path = folder.path().join("base").join(file);
        fs::write(&path, format!("# krender: allow env-line-ends\n{}", fs::read_to_string(&path).unwrap())).unwrap();
        krender(&folder, &["build"]).output();
    }
    krender(layers("---\nnamespace: lost\n", ""), &["build"]).fails_with(&["error[ignored-content]"]);
    krender(layers("# krender: allow ignored-content\n---\nnamespace: lost\n", ""), &["build"]).output();
    krender(layers("---\nnamespace: lost # krender: allow ignored-content\n", ""), &["build"]).output();
}

#[test]
fn a_comment_allows_a_slip_with_no_flag() {
    let (patch, comment) = (container(KEYLESS), "# krender: allow lost-list-item");
    let wanted = krender(layers(&patch, ""), &["build", "--allow=lost-list-item"]).output();
    for commented in [
        format!("{} {comment}\n", patch.trim_end()),
        patch.replace("|\n", &format!("|\n    {comment}\n")),
        patch.replace("|\n", &format!("| {comment}\n")),
        patch.replace("- patch", &format!("{comment}\n- patch")),
    ] {
        assert_eq!(krender(layers(&commented, ""), &["build"]).output(), wanted, "{commented}");
    }
}

#[test]
fn nothing_is_written_and_other_commands_go_on() {
    let folder = layers(&container(KEYLESS), "");
    for flags in [&["-o", "file.yaml"][..], &["--out-dir", "out"], &["--all", "--out-dir", "out"]] {
        krender(&folder, &[&["build"], flags].concat()).fails_with(&["error[lost-list-item]"]);
    }
    assert!(!folder.path().join("file.yaml").exists() && !folder.path().join("out/rendered.yaml").exists());
    assert!(krender(&folder, &["explain", ".", "Pod/web"]).output().contains("env: []"));
    assert!(krender(&folder, &["images"]).output().contains("web:1.4"));
    let run = krender(&folder, &["diff", "base", "."]);
    assert_eq!((run.code, run.stderr.contains("error")), (Some(0), false), "{run:?}");
    krender(&folder, &["localize", ".", "copy"]).output();
    krender(&folder, &["edit", "fix"]).output();

    let mut options = krender::Options::default();
    assert_eq!(krender::build(folder.path(), &options).unwrap_err().code(), Some("lost-list-item"));
    options.allow.push("lost-list-item".to_owned());
    assert!(krender::build(folder.path(), &options).unwrap().to_yaml().contains("env: []"));
}

#[test]
fn an_app_renders_as_its_controller_will() {
    let folder = layers(&container(KEYLESS), "");
    let app = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web, namespace: flux-system}\n\
               spec: {interval: 1m, prune: true, path: ./base, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    fs::create_dir(folder.path().join("cluster")).unwrap();
    fs::write(folder.path().join("cluster/web.yaml"), app).unwrap();
    let run = krender(&folder, &["build", "--flux", "cluster"]);
    assert!(run.stderr.contains("warning[lost-list-item]") && run.output().contains("env: []"));
    let run = krender(&folder, &["check", "--flux", "cluster"]);
    assert!(
        run.code == Some(1) && format!("{}{}", run.stdout, run.stderr).contains("error[lost-list-item]"),
        "{run:?}"
    );
}

#[test]
fn leaked_api_versions_count_only_for_a_chart_that_looks() {
    let charts = "helmCharts:\n- {name: demo, releaseName: a, apiVersions: [own/v1]}\n- {name: demo, releaseName: b}\n";
    let build = |value: &str| {
        let template = format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {{{{ .Release.Name }}}}}}\ndata:\n  a: x{value}\n"
        );
        let folder = tree([
            ("kustomization.yaml", charts),
            ("charts/demo/Chart.yaml", "apiVersion: v2\nname: demo\nversion: 1.0.0\n"),
            ("charts/demo/values.yaml", "{}\n"),
            ("charts/demo/templates/a.yaml", &template),
        ]);
        krender(&folder, &["build", "--enable-helm", "--helm-engine=builtin", "--helm-api-versions=given/v1"])
    };
    build("{{ .Capabilities.APIVersions.Has \"given/v1\" }}").fails_with(&["error[api-versions-leak]"]);
    build("{{ randAlphaNum 16 }}").output();
}
