//! The checks of `docs/validation.md` that need more than one object or file. `apply.rs` has those of one object.

use serde_json::{Value, json};

use crate::cel_cases;
use crate::support::{krender, tree};

/// The code, file and line of each finding of `check`, but for the notes that it has no schema or differs on apply.
fn findings(files: &[(&str, &str)], flags: &[&str]) -> Vec<String> {
    let arguments = [&["check", "--format=json", "--allow=not-validated,always-configured"], flags].concat();
    let run = krender(tree(files.iter().copied()), &arguments);
    let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let place = |it: &Value| format!("{} {}:{}", it["code"], it["file"], it["line"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(place).collect()
}

fn codes(objects: &str) -> Vec<String> {
    let found = findings(&[("kustomization.yaml", "resources: [all.yaml]"), ("all.yaml", objects)], &[]);
    found.iter().map(|finding| finding.split(' ').next().unwrap().to_owned()).collect()
}

/// A case is `# CODE: why`, and then an object a line.
#[test]
fn a_link_is_reported_only_on_evidence() {
    for case in include_str!("../validation/links.txt").split("\n\n") {
        let (code, objects) = (case[2..].split(':').next().unwrap(), Vec::from_iter(case.lines().skip(1)));
        assert_eq!(codes(&objects.join("\n---\n")), Vec::from_iter((code != "none").then_some(code)), "{case}");
    }
}

#[test]
fn cel_rules_come_out_as_on_the_server() {
    let said = |opposite| {
        let all = format!("{}---\n{}", cel_cases::crd(), cel_cases::object(opposite));
        let root = tree([("kustomization.yaml", "resources: [all.yaml]"), ("all.yaml", &all)]);
        krender(root, &["check", "--format=json", "--allow=always-configured"]).stdout
    };
    assert_eq!(serde_json::from_str::<Value>(&said(false)).unwrap()["findings"], json!([]));
    let refusals = said(true);
    for (index, rule) in cel_cases::rules().iter().enumerate() {
        assert!(refusals.contains(&format!("rule {index}.")), "{rule}\n{refusals}");
    }
}

fn crd(size: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: cogs.example.com}}, \
         spec: {{group: example.com, scope: Namespaced, names: {{kind: Cog, plural: cogs}}, versions: [{{name: v1, \
         served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{size: {size}}}}}}}}}]}}}}"
    )
}

const COG: &str = "apiVersion: example.com/v1\nkind: Cog\nmetadata: {name: a}\nsize: 9\n";
const SCHEMA: &str = r#"{"properties": {"size": {"type": "integer", "maximum": 5}}}"#;
const LISTED: (&str, &str) = ("app/kustomization.yaml", "resources: [cog.yaml]");

#[test]
fn a_rule_that_cannot_be_evaluated_is_counted() {
    let size = "{type: string, maxLength: 9, x-kubernetes-validations: [{rule: self == 'a'}]}";
    assert_eq!(codes(&format!("{}\n---\n{}", crd(size), COG.replace('9', "'${SIZE}'"))), ["unevaluated-rule"]);
}

#[test]
fn a_crd_anywhere_serves_every_root_and_a_roots_own_wins() {
    let (small, large) = (crd("{type: integer, maximum: 5}"), crd("{type: integer, maximum: 50}"));
    let mut files = vec![LISTED, ("app/cog.yaml", COG), ("docs/crd.yml", &small)];
    assert_eq!(findings(&files, &[]), ["invalid-value app/cog.yaml:4"]);
    files[0].1 = "resources: [cog.yaml, crd.yaml]";
    files.push(("app/crd.yaml", &large));
    assert_eq!(findings(&files, &[]), [""; 0]);
}

#[test]
fn json_schemas_come_from_folders_templates_and_comments() {
    let files = [LISTED, ("app/cog.yaml", COG), ("schemas/example.com/cog_v1.json", SCHEMA)];
    assert_eq!(findings(&files, &[]), [""; 0]);
    for crds in ["schemas", "schemas/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"] {
        assert_eq!(findings(&files, &["--crds", crds]), ["invalid-value app/cog.yaml:4"], "{crds}");
    }
    for (named, expected) in
        [("../cog.json", "invalid-value app/cog.yaml:5"), ("no.json", "unusable-schema app/cog.yaml:1")]
    {
        let commented = format!("# yaml-language-server: $schema={named}\n{COG}");
        assert_eq!(findings(&[LISTED, ("app/cog.yaml", &commented), ("cog.json", SCHEMA)], &[]), [expected]);
    }
}

#[test]
fn a_finding_is_at_the_last_writer_and_explain_takes_its_path() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: main\n";
    let (base, patch) = (format!("{pod}    image: app\n"), format!("{pod}    imagePullPolicy: always\n"));
    let files = [
        ("kustomization.yaml", "resources: [pod.yaml]\npatches: [{path: patch.yaml}]"),
        ("pod.yaml", &base),
        ("patch.yaml", &patch),
    ];
    assert_eq!(findings(&files, &[]), ["invalid-value patch.yaml:7"]);
    let root = tree(files);
    let said = krender(&root, &["check"]).stderr;
    let field = said.split('`').nth(1).unwrap();
    assert!(krender(&root, &["explain", ".", "Pod/a", field]).output().contains("patch.yaml:7"));
}

#[test]
fn what_a_chart_silently_drops_is_reported() {
    let entry = "helmCharts:\n- name: c\n  namespace: shop\n  valuesInline:\n    size: null\n    szie: 1\n";
    let files = [
        ("kustomization.yaml", entry),
        ("charts/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}"),
        ("charts/c/values.yaml", "size: small"),
        (
            "charts/c/templates/a.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: {{ .Values.size }}",
        ),
    ];
    let mut found = findings(&files, &["--enable-helm", "--helm-engine=builtin"]);
    found.sort();
    let expected = [("chart-without-namespace", 3), ("lost-null-value", 5), ("unused-value", 6)];
    assert_eq!(found, expected.map(|(code, line)| format!("{code} kustomization.yaml:{line}")));
}

/// kube-apiserver 1.34 accepts each of these.
#[test]
fn what_the_server_never_reads_is_no_finding() {
    let set = r#"{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}},
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
      template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, restartPolicy: x}],
        volumes: [{name: data, emptyDir: {}, secret: {}}, {name: data}, {name: b, emptyDir: {}, image: {reference: a}}]}}}}"#;
    assert_eq!(codes(set), [""; 0]);
    assert_eq!(codes(&set.replace("}, {name: data},", "}, {name: b},")), ["invalid-value"]);
    let crd = |schema: &str| {
        codes(&format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: as.b.c}}, spec: {{group: b.c, \
             scope: Cluster, names: {{kind: A, plural: as}}, versions: [{{name: v1, served: true, storage: true, \
             schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {schema}}}}}}}}}]}}}}"
        ))
    };
    assert_eq!(crd("{type: object, additionalProperties: {type: string, default: [1], colour: red}}"), [""; 0]);
    assert_eq!(crd("{type: boolean, items: text}"), [""; 0]);
    assert_eq!(crd("{type: string, default: [1], colour: red}"), ["unknown-field", "invalid-value"]);
}
