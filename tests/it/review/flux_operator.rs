//! ResourceSets and FluxInstances.

use serde_json::{Value, json};

use super::repository::{Repository, config_map};

const HEAD: &str = "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nmetadata: {name: teams}\nspec:\n";
const PROVIDERS: &str = "apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSetInputProvider
metadata: {name: fixed-size, labels: {use: size}}
spec: {type: Static, defaultValues: {size: large}}
---
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSetInputProvider
metadata: {name: branches}
spec: {type: GitHubBranch, defaultValues: {size: small}}
";

fn cluster(spec: &str) -> Repository {
    let repository = Repository::empty();
    repository.write("cluster/set.yaml", &format!("{HEAD}{spec}"));
    repository.write("cluster/providers.yaml", PROVIDERS);
    repository.commit();
    repository
}

fn set(repository: &Repository, flags: &str) -> Value {
    repository.run(format!("build --flux cluster --output-format json {flags}").trim()).apps()["ResourceSet/flux-system/teams"].clone()
}

fn fields(app: &Value, pointer: &str) -> Value {
    app["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|object| object.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn each_object_is_a_template_for_each_set_of_inputs() {
    let repository = cluster(
        "  inputs: [{team: North Side, size: '2', extra: {a: b}}, {team: south, size: '3', extra: {}}]
  commonMetadata: {labels: {by: set}}
  resources:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shared}}
  - apiVersion: example.com/v1
    kind: Crate
    metadata: {name: << inputs.team | slugify >>, namespace: << inputs.provider.namespace >>}
    spec:
      size: << inputs.size | int >>
      kept: '{{ .Values }}'
      more: << inputs.extra | toYaml | nindent 4 >>
  - apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: only-<< inputs.size >>
      annotations:
        fluxcd.controlplane.io/reconcile: << if eq inputs.size \"3\" >>enabled<< else >>disabled<< end >>",
    );
    let app = set(&repository, "");
    assert_eq!(fields(&app, "/metadata/name"), json!(["shared", "north-side", "south", "only-3"]));
    let north = &app["resources"][1];
    assert_eq!(north["spec"], json!({"size": 2, "kept": "{{ .Values }}", "more": {"a": "b"}}));
    assert_eq!(north["metadata"], json!({"name": "north-side", "namespace": "flux-system", "labels": {"by": "set"}}));
    repository.edit("cluster/set.yaml", "inputs.size | int", "inputs.sise | int");
    repository.run("check --flux cluster").exits(1).says("sise").says("cluster/set.yaml");
}

#[test]
fn providers_give_inputs_and_a_stand_in_answers_for_a_service() {
    let template = "  resourcesTemplate: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: << inputs.branches.branch >>-<< inputs.branches.size >>-<< inputs.fixed_size.size >>}";
    let from =
        "  inputStrategy: {name: Permute}\n  inputsFrom: [{name: branches}, {selector: {matchLabels: {use: size}}}]\n";
    let repository = cluster(&format!("{from}{template}"));
    assert_eq!(set(&repository, "")["status"], "skipped");
    repository.write(
        "live.yaml",
        "kind: StandIn\nmetadata: {name: branches}\ninputs: [{branch: a}, {branch: b, size: tiny}]",
    );
    assert_eq!(
        fields(&set(&repository, "--clusters live.yaml"), "/metadata/name"),
        json!(["a-small-large", "b-tiny-large"])
    );
}

#[test]
fn an_input_that_goes_takes_its_objects_along() {
    let repository = cluster(
        "  inputs: [{team: north}, {team: south}]
  resources: [{apiVersion: v1, kind: Namespace, metadata: {name: << inputs.team >>}}]",
    );
    repository.edit("cluster/set.yaml", ", {team: south}", "");
    repository.run("check --flux cluster --since HEAD").exits(1).says("Namespace `south` is deleted");
    repository.git("checkout -q .");
    repository
        .append("cluster/set.yaml", "\n  commonMetadata: {annotations: {fluxcd.controlplane.io/prune: disabled}}");
    repository.commit();
    repository.edit("cluster/set.yaml", ", {team: south}", "");
    repository.run("diff --flux cluster --base HEAD").says("1 orphaned");
}

#[test]
fn an_instance_syncs_its_path_as_its_patches_say() {
    let repository = Repository::empty();
    repository.write(
        "cluster/instance.yaml",
        "apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata: {name: flux, namespace: flux-system}
spec:
  sync: {kind: GitRepository, url: 'https://git.example.com/fleet', ref: refs/heads/main, path: apps}
  kustomize:
    patches:
    - {target: {kind: Deployment}, patch: '- {op: add, path: /spec/replicas, value: 2}'}
    - {target: {kind: Kustomization}, patch: '- {op: add, path: /spec/targetNamespace, value: default}'}",
    );
    repository.write("apps/settings.yaml", &config_map("settings", "one"));
    repository.commit();
    let apps = repository.run("build --flux cluster --output-format json").exits(0).apps();
    assert_eq!(fields(&apps["Kustomization/flux-system/flux-system"], "/metadata/namespace"), json!(["default"]));
    repository.run("check --flux cluster --strict").exits(0);
}

#[test]
fn a_copy_of_what_only_the_cluster_has_is_not_called_empty() {
    let repository = cluster(
        "  resources:
  - apiVersion: v1
    kind: Secret
    metadata: {name: login, namespace: default, annotations: {fluxcd.controlplane.io/copyFrom: flux-system/login}}
    type: kubernetes.io/dockerconfigjson",
    );
    repository.run("check --flux cluster --strict").exits(0);
}
