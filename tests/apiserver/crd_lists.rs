use std::fs;

use serde_json::Value;

use crate::harness::*;

/// Checks that our merge gives what the server's does when a second manager applies the patch.
fn assert_merges_alike(base: &str, patch: &str, flags: &str, field: &str) {
    kubectl("apply --server-side --field-manager base", base).ok();
    let theirs =
        kubectl("apply --server-side --field-manager patch --force-conflicts --dry-run=server -o json", patch).json();
    kubectl("delete", base).ok();

    let kustomization = "resources: [base.yaml]\npatches: [{path: patch.yaml}]\n";
    let root = tree(&[("kustomization.yaml", kustomization), ("base.yaml", base), ("patch.yaml", patch)]);
    // By way of the server, so that both have its defaults.
    let ours = |flags: &str| -> Value { kubectl("create --dry-run=server -o json", &build(&root, flags).ok()).json() };
    assert_eq!(ours(&format!("--merge-crd-lists {flags}")).pointer(field).unwrap(), theirs.pointer(field).unwrap());
    assert_ne!(ours("").pointer(field), theirs.pointer(field), "the case must need the flag");
}

#[test]
fn the_example_merges_as_on_the_server() {
    let example = repository("examples/custom-resource-patch");
    let read = |name| fs::read_to_string(example.join(name)).unwrap();
    install_crd(&read("base/crd.yaml"));
    let crds = format!("--crds {}", example.join("base").display());
    assert_merges_alike(&read("base/pipeline.yaml"), &read("overlay/longer-build.yaml"), &crds, "/spec");
}

#[test]
fn every_kind_of_list_merges_as_on_the_server() {
    let crd = repository("tests/apply-inputs/more/crd.yaml");
    install_crd(&fs::read_to_string(&crd).unwrap());
    let object = |spec| {
        format!("apiVersion: example.com/v1\nkind: Gadget\nmetadata: {{name: lists, namespace: default}}\nspec: {spec}")
    };
    let base = object(
        "
  ports: [{port: 53, name: dns}, {port: 53, protocol: UDP, name: dns-udp}, {port: 80, name: web}, {port: 443}]
  tags: [a, b, c]
  routes: [{host: a}, {host: b}]
  zones: {east: {parts: [{name: a, size: 1, tags: [x]}, {name: b, size: 2}]}}",
    );
    for patch in [
        "{ports: [{port: 53, protocol: UDP, name: renamed}]}",
        "{ports: [{port: 53, protocol: TCP, name: by-its-default}, {port: 8080}]}",
        "{ports: [{port: 8080}, {port: 443, name: tls}, {port: 8443}, {port: 80}]}",
        "{ports: [{port: 9}], tags: [d, b], routes: [{host: c}]}",
        "{ports: []}",
        "{zones: {east: {parts: [{name: a, tags: [z]}, {name: c}]}, west: {parts: [{name: d}]}}}",
    ] {
        assert_merges_alike(&base, &object(patch), &format!("--crds {}", crd.display()), "/spec");
    }
}

#[test]
fn built_in_lists_newer_than_kustomizes_schema_merge_too() {
    let template = |spec| {
        format!(
            "apiVersion: v1\nkind: PodTemplate\nmetadata: {{name: gated, namespace: default}}\ntemplate: {{spec: {spec}}}"
        )
    };
    let base = template("{containers: [{name: a, image: a}], schedulingGates: [{name: first}, {name: second}]}");
    assert_merges_alike(&base, &template("{schedulingGates: [{name: third}]}"), "", "/template/spec");

    let policy = |spec| {
        format!(
            "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: a}}\nspec: {spec}"
        )
    };
    let base = policy(
        "{matchConstraints: {resourceRules: [{apiGroups: [a], apiVersions: [v1], operations: [CREATE], resources: [b]}]},
          validations: [{expression: 'true'}], variables: [{name: a, expression: '1'}, {name: b, expression: '2'}]}",
    );
    assert_merges_alike(&base, &policy("{variables: [{name: b, expression: '3'}]}"), "", "/spec");
}
