//! What a feature gate or a newer Kubernetes allows is a warning, unless the settings decide.

use serde_json::Value;

use crate::support::{krender, tree};

/// `gated` for a warning that says what might allow the object, and `refused` for any other finding.
fn verdicts(object: &str, settings: &str) -> Vec<&'static str> {
    let files = [("kustomization.yaml", "resources: [a.yaml]"), ("a.yaml", object), ("krender.toml", settings)];
    let allowed = "--allow=always-configured,not-validated,newer-kube-version,selects-nothing";
    let run = krender(tree(files), &["check", "--format=json", allowed]);
    let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let verdict = |finding: &Value| {
        let is_open = ["unless the feature gate", "may have it"].iter().any(|it| finding.to_string().contains(it));
        if is_open && finding["level"] == "warning" { "gated" } else { "refused" }
    };
    report["findings"].as_array().unwrap().iter().map(verdict).collect()
}

fn pod(spec: &str, container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: a, {container}}}], {spec}}}}}"
    )
}

fn service(name: &str, spec: &str) -> String {
    format!("{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{ports: [{{port: 80}}], {spec}}}}}")
}

fn autoscaler(least: i32, metrics: &str) -> String {
    format!(
        "{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {{name: a}}, spec: {{minReplicas: {least}, \
         maxReplicas: 2, scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: a}}, metrics: [{metrics}]}}}}"
    )
}

const EXTERNAL: &str = "{type: External, external: {metric: {name: a}, target: {type: Value, value: '1'}}}";

#[test]
fn a_gated_value_is_a_warning_until_the_settings_decide() {
    let set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {updateStrategy: {type: Recreate}, \
               selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}";
    for (gate, first, object) in [
        ("HPAScaleToZero", 23, autoscaler(0, EXTERNAL)),
        ("RelaxedEnvironmentVariableValidation", 30, pod("", "env: [{name: 'a:b', value: c}]")),
        ("RelaxedDNSSearchValidation", 32, pod("dnsConfig: {searches: [_a.b]}", "")),
        ("PodLifecycleSleepActionAllowZero", 32, pod("", "lifecycle: {preStop: {sleep: {seconds: 0}}}")),
        ("PreferSameTrafficDistribution", 33, service("a", "trafficDistribution: PreferSameNode")),
        ("RelaxedServiceNameValidation", 34, service("1a", "")),
        ("TaintTolerationComparisonOperators", 35, pod("tolerations: [{key: a, operator: Gt, value: '-5'}]", "")),
        ("UserNamespacesHostNetworkSupport", 35, pod("hostUsers: false, hostNetwork: true", "")),
        ("StatefulSetRecreateStrategy", 37, set.to_owned()),
    ] {
        let with = |minor: u32, gates: &str| {
            verdicts(&object, &format!("kube-version = '1.{minor}'\nfeature-gates = {{ {gates} }}"))
        };
        assert_eq!(with(first, ""), ["gated"], "{gate}");
        assert_eq!(with(first, &format!("{gate} = true")), [""; 0], "{gate}");
        assert_eq!(with(first, &format!("{gate} = false")), ["refused"], "{gate}");
        assert!(!verdicts(&object, "").contains(&"refused"), "{gate}");
        if first > 23 {
            assert_eq!(with(first - 1, &format!("{gate} = true")), ["refused"], "{gate}");
        }
    }
}

#[test]
fn what_no_gate_allows_is_refused_once() {
    assert_eq!(verdicts(&autoscaler(-1, EXTERNAL), ""), ["refused"]);
    assert_eq!(verdicts(&autoscaler(0, ""), "feature-gates = { HPAScaleToZero = true }"), ["refused"]);
    assert_eq!(verdicts(&pod("", "env: [{name: 'a=b', value: c}]"), "kube-version = '1.30'"), ["refused"]);
}

#[test]
fn a_stranger_may_be_newer_but_a_near_miss_or_a_misplaced_field_is_not() {
    let kind = |kind: &str| format!("{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: a}}}}");
    for stranger in [pod("", "warpDrive: true"), pod("", "livenessProbe: {telepathy: {}}"), kind("Flotilla")] {
        assert_eq!(verdicts(&stranger, ""), ["gated"], "{stranger}");
        assert!(verdicts(&stranger, "kube-version = '1.34'").contains(&"refused"), "{stranger}");
    }
    for slip in [pod("", "imagePullPolcy: Always"), pod("imagePullPolicy: Always", ""), kind("Deploymnet")] {
        assert_eq!(verdicts(&slip, ""), ["refused"], "{slip}");
    }
    let policy = pod("", "imagePullPolicy: Weekly");
    assert_eq!([verdicts(&policy, ""), verdicts(&policy, "kube-version = '1.99'")], [["refused"], ["gated"]]);
}

#[test]
fn a_clusters_gates_come_before_those_of_the_file() {
    let settings = "feature-gates = { HPAScaleToZero = false }\n[[cluster]]\nflux = 'prod'\nfeature-gates = { HPAScaleToZero = true }";
    let object = autoscaler(0, EXTERNAL).replace("{name: a}, spec", "{name: a, namespace: default}, spec");
    let root = tree([("krender.toml", settings), ("prod/a.yaml", &object)]);
    assert!(!krender(root, &["check"]).stderr.contains("minReplicas"));
    let root = tree([("krender.toml", &*settings.replace("true", "false")), ("prod/a.yaml", &object)]);
    assert!(krender(root, &["check"]).stderr.contains("turns that off"));
    let root = tree([("krender.toml", "feature-gates = { HpaScaleToZero = true }")]);
    assert!(krender(root, &["check"]).stderr.contains("did you mean `HPAScaleToZero`"));
}
