use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn what_was_created_is_unchanged_and_then_pruned() {
    let example = repository("examples/created-then-applied");
    kubectl("create", &build(&example, "--save-config").ok()).ok();
    let plain = build(&example, "").ok();
    let applied = kubectl("apply", &plain);
    assert_eq!(applied.stderr, "");
    assert_eq!(applied.ok(), "serviceaccount/build-robot unchanged\nconfigmap/build-settings unchanged\n");

    kubectl("delete", &plain).ok();
    kubectl("create", &build(&example, "--save-config").ok()).ok();
    kubectl("apply", &plain.replace("  legacy-cache: \"true\"\n", "")).ok();
    assert_eq!(kubectl("get configmap build-settings -o json", "").json()["data"], json!({"parallelism": "4"}));

    kubectl("delete", &plain).ok();
    kubectl("create", &plain).ok();
    assert!(kubectl("apply", &plain).stderr.contains("is missing the"), "the example must show the fault");
}

#[test]
fn the_annotation_is_kubectls_byte_for_byte() {
    let awkward = r#"
apiVersion: v1
kind: ConfigMap
metadata:
  name: awkward
  namespace: default
  annotations: {Z: "<a> & \u2028\u2029", a10: "\"\\\t\n\r\b\f\x01/", a9: "é😀", kubectl.kubernetes.io/last-applied-configuration: old}
  labels: {}
data: {é: null, z: "1:30", date: 2001-01-01}
numbers: [1.0, 1.50, 1e3, -0.0, 1e20, 1e21, 0.000001, 1e-7, 9223372036854775807, 9223372036854775808, 0x10, 017, yes, true]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: stray-namespace, namespace: default}
"#;
    let inputs = fs::read_dir(repository("tests/apply-inputs")).unwrap().map(|entry| entry.unwrap().path());
    let inputs = inputs.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap());
    // Other names than in the tests that store these objects.
    let inputs = inputs.map(|text| text.replacen("\n  name: ", "\n  name: saved-", 1));
    let manifest = inputs.chain([awkward.to_owned()]).collect::<Vec<_>>().join("---\n");

    let ours = build_manifest(&manifest, "--save-config").ok();
    let plain = build_manifest(&manifest, "").ok();
    let mut compared = 0;
    for (ours, plain) in ours.split("\n---\n").zip(plain.split("\n---\n")) {
        let ours: Value = serde_yaml::from_str(&format!("{ours}\n")).unwrap();
        let theirs = kubectl("apply --dry-run=client --validate=false -o json", &format!("{plain}\n")).json();
        let annotation = |object: &Value| object["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap().to_owned();
        assert_eq!(annotation(&ours), annotation(&theirs));
        compared += 1;
    }
    assert_eq!(compared, 37);
}

#[test]
fn the_annotation_is_left_out_exactly_where_the_server_would_refuse_it() {
    let manifest = |size| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: big, namespace: default}}\ndata: {{a: {}}}\n",
            "x".repeat(size)
        )
    };
    let empty = r#"{"apiVersion":"v1","data":{"a":""},"kind":"ConfigMap","metadata":{"annotations":{},"name":"big","namespace":"default"}}"#;
    let largest = 262_144 - LAST_APPLIED.len() - empty.len() - 1;
    for (size, fits) in [(largest, true), (largest + 1, false)] {
        assert_eq!(kubectl("apply --dry-run=server", &manifest(size)).succeeded, fits);
        let run = build_manifest(&manifest(size), "--save-config");
        assert_eq!(run.stderr.contains("--server-side"), !fits);
        assert_eq!(run.stdout.contains(LAST_APPLIED), fits);
        kubectl("create --dry-run=server", &run.ok()).ok();
    }
}
