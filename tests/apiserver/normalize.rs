use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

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
fn all_but_one_of_the_known_causes_are_cured() {
    let manifests = inputs("tests/apply-inputs");
    assert_eq!(manifests.len(), 35);
    assert_eq!(cure(&manifests), ["poddisruptionbudget.policy/pdb-selector configured"]);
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
