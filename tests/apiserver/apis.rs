use std::collections::BTreeSet;

use crate::harness::*;

#[test]
fn the_example_chart_applies_only_when_it_knows_the_version() {
    let example = repository("examples/removed-api");
    let refused = kubectl("apply", &build(&example, "--enable-helm").ok());
    assert!(!refused.succeeded);
    assert!(refused.stderr.contains(r#"no matches for kind "CronJob" in version "batch/v1beta1""#), "{refused:?}");
    assert!(refused.stderr.contains(r#"in version "policy/v1beta1""#), "{refused:?}");

    let strict = build(&example, "--enable-helm --strict").stderr;
    assert!(strict.contains("ledger/templates/cronjob.yaml") && strict.contains("use `batch/v1` CronJob"), "{strict}");

    for version in ["1.25", "v1.34.3-eks-123", "cluster"] {
        let flags = format!("--enable-helm --kube-version {version}");
        let applied = kubectl("apply", &build(&example, &flags).ok()).ok();
        assert!(applied.contains("cronjob.batch/") && applied.contains("poddisruptionbudget.policy/"), "{applied}");
    }
}

/// The version and the capabilities that a chart sees.
fn capabilities(chart_options: &str, flags: &str) -> (String, BTreeSet<String>) {
    let kustomization = format!("helmGlobals: {{chartHome: .}}\nhelmCharts: [{{name: probe, {chart_options}}}]");
    let root = tree(&[("kustomization.yaml", &kustomization)]);
    let chart = root.path().join("probe");
    std::fs::create_dir_all(chart.join("templates")).unwrap();
    let template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: probe}\ndata:\n  \
                    version: {{ .Capabilities.KubeVersion.Version }}\n  apis: {{ join \" \" .Capabilities.APIVersions }}\n";
    for (name, text) in [
        ("Chart.yaml", "{apiVersion: v2, name: probe, version: 1.0.0}"),
        ("values.yaml", "{}"),
        ("templates/a.yaml", template),
    ] {
        std::fs::write(chart.join(name), text).unwrap();
    }
    let output: serde_json::Value =
        serde_yaml::from_str(&build(&root, &format!("--enable-helm {flags}")).ok()).unwrap();
    let text = |key: &str| output["data"][key].as_str().unwrap().to_owned();
    (text("version"), text("apis").split(' ').map(str::to_owned).collect())
}

#[test]
fn the_table_agrees_with_the_cluster_which_adds_its_crds() {
    install_crd(
        "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: probes.example.com},
          spec: {group: example.com, scope: Cluster, names: {kind: Probe, plural: probes},
                 versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
    );
    let (version, mut asked) = capabilities("", "--kube-version cluster");
    assert_eq!(version, "v1.34.3");
    assert!(asked.contains("example.com/v1/Probe"));
    asked.retain(|api| !api.starts_with("example.com/"));
    assert_eq!(asked, capabilities("", "--kube-version 1.34").1);
    assert!(asked.contains("batch/v1/CronJob") && asked.contains("apps/v1/Scale"));
}

#[test]
fn a_charts_own_settings_still_count() {
    let (version, apis) = capabilities("kubeVersion: 1.30.1, apiVersions: [example.org/v1/Own]", "--kube-version 1.25");
    assert_eq!(version, "v1.30.1");
    assert!(apis.contains("example.org/v1/Own") && apis.contains("policy/v1/PodDisruptionBudget"));
}

#[test]
fn an_api_that_the_cluster_lacks_is_an_error() {
    let run =
        build_manifest("apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n", "--kube-version cluster");
    assert!(!run.succeeded && run.stdout.is_empty());
    assert!(run.stderr.contains("all.yaml:1") && run.stderr.contains("`batch/v1`"), "{run:?}");
}
