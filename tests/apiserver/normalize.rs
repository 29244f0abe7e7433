use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::harness::*;

fn inputs(folder: &str) -> Vec<String> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Checks that each manifest stores the same object when normalized, and is `configured` for ever when not.
/// Gives what is still `configured` when normalized.
fn cure(manifests: &[String]) -> Vec<String> {
    let build_each = |flags| manifests.iter().map(|text| build_manifest(text, flags).ok()).collect::<Vec<_>>();
    let (plain, normalized) = (build_each(""), build_each("--normalize"));
    for (plain, normalized) in plain.iter().zip(&normalized) {
        assert_eq!(stored(plain), stored(normalized), "{normalized}");
    }
    let plain = plain.join("---\n");
    assert_eq!(changed_on_second_apply(&plain).len(), manifests.len());
    kubectl("delete", &plain).ok();
    changed_on_second_apply(&normalized.join("---\n"))
}

#[test]
fn every_known_cause_is_cured_unless_an_update_needs_it() {
    let manifests = inputs("tests/apply-inputs");
    assert_eq!(manifests.len(), 35);
    let left = cure(&manifests);
    let mut left: Vec<_> = left.iter().map(|line| line.split(['/', ' ']).nth(1).unwrap()).collect();
    left.sort();
    let empties = "empty-list empty-map empty-string empty-string-defaulted networkpolicy-empty-ingress";
    let zeros = "null-field null-map-value null-volume-source omitempty-false omitempty-zero";
    assert_eq!(left.join(" "), format!("{empties} {zeros} pdb-selector sprockets.example.com"));
}

/// A copy of `value` for each field in it and each empty value that fits there.
fn with_one_field_emptied(value: &Value) -> Vec<Value> {
    let mut copies = Vec::new();
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let zero = match child {
            Value::Object(_) => json!({}),
            Value::Array(_) => json!([]),
            Value::String(_) => json!(""),
            Value::Number(_) => json!(0),
            _ => json!(false),
        };
        let empties = if value.is_object() && key != "name" { vec![Value::Null, zero] } else { Vec::new() };
        for replacement in empties.into_iter().chain(with_one_field_emptied(child)) {
            copies.push(value.clone());
            *copies.last_mut().unwrap().pointer_mut(&format!("/{key}")).unwrap() = replacement;
        }
    }
    copies
}

#[test]
fn an_update_stores_the_same_whatever_it_empties() {
    let spec = json!({
        "paused": true, "minReadySeconds": 5, "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 2}},
        "template": {"metadata": {"labels": {"a": "b", "c": "d"}, "annotations": {"e": "f"}}, "spec": {
            "hostPID": true, "nodeName": "node", "nodeSelector": {"g": "h"}, "dnsPolicy": "Default",
            "tolerations": [{"key": "k", "operator": "Equal", "value": "v", "effect": "NoSchedule"}],
            "volumes": [{"name": "v", "emptyDir": {"medium": "Memory"}}],
            "containers": [{
                "name": "main", "image": "app:1", "args": ["a"], "stdin": true, "env": [{"name": "A", "value": "b"}],
                "resources": {"requests": {"cpu": "1"}},
                "livenessProbe": {"tcpSocket": {"port": 80}, "initialDelaySeconds": 9},
            }],
        }},
    });
    let specs = with_one_field_emptied(&spec);
    // `create` leaves no record of the manifest, as when someone else set the fields.
    for verb in ["create", "apply"] {
        let stream = |specs: &mut dyn Iterator<Item = &Value>| -> String {
            let object = |(index, spec): (usize, &Value)| {
                let mut spec = spec.clone();
                spec["selector"] = json!({"matchLabels": {"a": "b"}});
                let metadata = json!({"name": format!("emptied-{verb}-{index}")});
                format!(
                    "---\n{}\n",
                    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})
                )
            };
            specs.enumerate().map(object).collect()
        };
        kubectl(verb, &stream(&mut std::iter::repeat_n(&spec, specs.len()))).ok();
        let updated = |flags| {
            let built = build_manifest(&stream(&mut specs.iter()), flags).ok();
            // With `-o json`, one refusal would leave nothing printed.
            let said = kubectl("apply --dry-run=server", &built).stdout;
            let names: Vec<&str> = said.lines().map(|line| line.split(['/', ' ']).nth(1).unwrap()).collect();
            let is_taken = |document: &&str| names.iter().any(|name| document.contains(&format!("name: {name}\n")));
            let taken = Vec::from_iter(built.split("---\n").filter(is_taken)).join("---\n");
            let list = kubectl("apply --dry-run=server -o json", &taken).json();
            let named_spec = |item: &Value| (item["metadata"]["name"].clone(), item["spec"].clone());
            list["items"].as_array().unwrap().iter().map(named_spec).collect::<Vec<_>>()
        };
        let (plain, normalized) = (updated(""), updated("--normalize"));
        assert!(plain.len() > 50 && plain.len() == normalized.len(), "{} and {}", plain.len(), normalized.len());
        plain.iter().zip(&normalized).for_each(|(plain, normalized)| assert_eq!(plain, normalized));
    }
}

#[test]
fn the_same_causes_are_cured_in_other_fields() {
    let manifests = fs::read_to_string(repository("tests/apply-inputs/more/built-in.yaml")).unwrap();
    let manifests: Vec<_> = manifests.split("\n---\n").map(str::to_owned).collect();
    assert_eq!(cure(&manifests), [""; 0]);
}

#[test]
fn a_custom_resource_is_cured_by_its_crd() {
    let read = |name| fs::read_to_string(repository("tests/apply-inputs/more").join(name)).unwrap();
    install_crd(&read("crd.yaml"));
    let plain = build_manifest(&read("custom.yaml"), "").ok();
    let flags = format!("--normalize --crds {}", repository("tests/apply-inputs/more/crd.yaml").display());
    let normalized = build_manifest(&plain, &flags).ok();
    assert_eq!(stored(&plain), stored(&normalized));
    assert_eq!(changed_on_second_apply(&plain).len(), 1);
    assert_eq!(changed_on_second_apply(&normalized), [""; 0]);
}

#[test]
fn the_example_is_cured() {
    let example = repository("examples/always-configured");
    assert_eq!(changed_on_second_apply(&build(&example, "").ok()).len(), 3);
    assert_eq!(changed_on_second_apply(&build(&example, "--normalize").ok()), [""; 0]);
}

#[test]
fn random_quantities_are_spelt_as_the_server_returns_them() {
    let pattern =
        r"\+?([0-9]{1,7}|[01]{1,12}|1024|2048|0)(\.[05]{0,4}|\.[0-9]{1,11})?(|n|u|m|k|M|G|Ki|Mi|Gi|Ti|[eE]-?[0-9])";
    let mut runner = TestRunner::deterministic();
    let quantities: String = (0..3000)
        .map(|index| format!("    a.io/q{index}: \"{}\"\n", pattern.new_tree(&mut runner).unwrap().current()))
        .collect();
    // The server rounds the first to a thousandth, and not the second.
    let rounded = format!(
        "apiVersion: v1\nkind: LimitRange\nmetadata: {{name: q}}\nspec:\n limits:\n - type: a.io/b\n   max:\n{quantities}"
    );
    let exact = format!(
        "apiVersion: resource.k8s.io/v1\nkind: ResourceSlice\nmetadata: {{name: q}}\nspec:\n driver: a.io\n allNodes: true\n \
         pool: {{name: p, generation: 1, resourceSliceCount: 1}}\n devices:\n{}",
        (quantities.lines().take(120).enumerate())
            .map(|(index, line)| format!(
                " - {{name: d{index}, capacity: {{q: {{value:{}}}}}}}\n",
                line.split_once(':').unwrap().1
            ))
            .collect::<String>()
    );
    for manifest in [rounded, exact] {
        let normalized: serde_json::Value =
            serde_yaml::from_str(&build_manifest(&manifest, "--normalize").ok()).unwrap();
        let returned = stored(&manifest);
        if let Some(limits) = returned["spec"]["limits"][0]["max"].as_object() {
            for (key, quantity) in limits {
                let written = quantities.lines().find(|line| line.contains(&format!("{key}:")));
                assert_eq!(&normalized["spec"]["limits"][0]["max"][key], quantity, "{written:?}");
            }
        }
        assert_eq!(normalized["spec"], returned["spec"]);
    }
}
