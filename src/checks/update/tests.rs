//! One update for each rule. `scripts/kube-tables/mutate_updates.py` holds the same rules against a real server.

use super::{changes_nothing, refusals};
use crate::checks::admission::{Admission, Destination};
use crate::checks::validate;
use crate::diagnostic::source::{SourceName, Sources};
use crate::kube::Object;
use crate::kube::crds::Crds;
use crate::kube::printed::as_written;
use crate::options::FeatureGates;
use crate::targets::ApplyMethod::{self, ClientSide, Replace, ServerSide};
use crate::yaml::{Node, parse_config};

const PODS: &str = "template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: 'a:1'}]}}";
const CLAIM: &str = "accessModes: [ReadWriteOnce], storageClassName: fixed, resources: {requests: {storage: 1Gi}}";
const CRD: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: {
    group: example.com, names: {kind: Crate, plural: crates}, scope: Namespaced, versions: [{name: v1, served: true,
    storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object,
      x-kubernetes-validations: [{rule: '!has(oldSelf.label) || has(self.label)'}],
      properties: {
        label: {type: string},
        code: {type: string, maxLength: 2},
        zone: {type: string, default: north, x-kubernetes-validations: [{rule: self == oldSelf}]},
        disks: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object,
          properties: {name: {type: string}, size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}}
      }}}}}}]}}";

fn parsed(text: &str) -> Node {
    let source = Sources::default().add(SourceName::Label(String::new()), text.to_owned()).unwrap();
    as_written(&parse_config(&source, &mut Vec::new()).unwrap()).unwrap()
}

fn object(api_version: &str, kind: &str, rest: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, {rest}}}")
}

fn with_spec(api_version: &str, kind: &str, spec: &str) -> String {
    object(api_version, kind, &format!("spec: {{{spec}}}"))
}

fn workload(kind: &str, rest: &str) -> String {
    with_spec("apps/v1", kind, &format!("selector: {{matchLabels: {{app: a}}}}, {PODS}, {rest}"))
}

fn job(rest: &str) -> String {
    with_spec("batch/v1", "Job", &format!("{}, {rest}", PODS.replace("containers", "restartPolicy: Never, containers")))
}

fn judged<T>(old: &str, new: &str, method: ApplyMethod, judge: impl Fn(&Admission) -> T) -> T {
    let mut crds = Crds::default();
    crds.extend([&parsed(CRD)]);
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a,
        metadata: {name: fixed, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}";
    let destination = Destination {
        controller: None,
        crds: &crds,
        release: None,
        feature_gates: &FeatureGates::new(),
        storage_classes: &[parsed(class)],
    };
    judge(&Admission {
        old: Some(Object(&parsed(old))),
        new: Some(Object(&parsed(new))),
        method,
        destination: &destination,
    })
}

/// The code and the field of each refusal.
fn refused(old: &str, new: &str, method: ApplyMethod) -> String {
    let mut words = Vec::new();
    for finding in judged(old, new, method, refusals) {
        assert!(!finding.span.is_none() && !finding.message.contains("assigned by"), "{}", finding.message);
        words.push(format!("{} {}", finding.code.unwrap().name, finding.subject.as_ref().unwrap().field));
    }
    words.join(", ")
}

/// Each edit is a text, what replaces it, and the refusals of either kind of apply.
#[track_caller]
fn assert_edits(old: &str, edits: &[(&str, &str, &str)]) {
    for (from, to, wanted) in edits {
        assert!(old.contains(from), "{from}");
        for method in [ClientSide, ServerSide] {
            assert_eq!(refused(old, &old.replace(from, to), method), *wanted, "{from} to {to}, {method:?}");
        }
    }
}

#[test]
fn a_claim_grows_only_where_its_class_may_allow_it() {
    let claim = with_spec("v1", "PersistentVolumeClaim", CLAIM);
    let size = "refused-update spec.resources.requests.storage";
    assert_edits(
        &claim,
        &[
            ("1Gi", "500Mi", size),
            ("1Gi", "2Gi", size),
            ("1Gi", "1024Mi", ""),
            ("1Gi", "'${SIZE}'", ""),
            ("fixed", "other", "immutable-field spec.storageClassName"),
            ("fixed", "fixed, volumeMode: Filesystem, volumeName: pinned", ""),
        ],
    );
    assert_edits(&claim.replace("fixed", "unknown"), &[("1Gi", "2Gi", "")]);
    assert_edits(
        &claim.replace("storageClassName: fixed", "volumeMode: Filesystem"),
        &[
            ("1Gi", "2Gi", size),
            ("volumeMode: Filesystem", "storageClassName: fixed", ""),
            ("volumeMode: Filesystem", "storageClassName: other", "refused-update spec.storageClassName"),
        ],
    );
    assert_eq!(refused(&claim, &claim, Replace), "immutable-field spec.volumeName");
}

#[test]
fn a_default_that_stays_can_clash_with_the_new_values() {
    let old = workload("Deployment", "replicas: 1");
    let new = workload("Deployment", "strategy: {type: Recreate}");
    assert_eq!(refused(&old, &new, ServerSide), "refused-update spec.strategy.rollingUpdate");
    assert_eq!(refused(&old, &new, ClientSide), "");
    assert_eq!(refused(&old, &new, Replace), "");
    assert_edits(
        &workload("StatefulSet", "replicas: 1"),
        &[
            ("replicas: 1", "updateStrategy: {type: OnDelete}", "refused-update spec.updateStrategy.rollingUpdate"),
            ("replicas: 1", "podManagementPolicy: OrderedReady", ""),
            ("replicas: 1", "podManagementPolicy: Parallel", "immutable-field spec.podManagementPolicy"),
        ],
    );
}

#[test]
fn a_service_keeps_its_address() {
    let service = with_spec("v1", "Service", "type: ClusterIP, ports: [{port: 80}]");
    assert_edits(
        &service,
        &[
            ("type: ClusterIP", "clusterIP: None", "refused-update spec.clusterIP"),
            ("type: ClusterIP", "clusterIP: 10.0.0.7", ""),
            ("ClusterIP", "ExternalName, externalName: example.com", ""),
        ],
    );
    assert_edits(
        &service.replace("type: ClusterIP", "clusterIP: None"),
        &[("clusterIP: None", "type: ClusterIP", ""), ("None", "10.0.0.7", "immutable-field spec.clusterIP")],
    );
    assert_edits(&service.replace("ClusterIP", "LoadBalancer"), &[("LoadBalancer", "ClusterIP", "")]);
}

#[test]
fn only_a_suspended_job_can_be_moved_to_other_nodes() {
    let template = "immutable-field spec.template";
    let moved = "nodeSelector: {a: b}, containers";
    assert_edits(
        &job("suspend: false"),
        &[
            ("containers", moved, template),
            ("'a:1'", "'a:1', imagePullPolicy: IfNotPresent", ""),
            ("containers", "hostnameOverride: gated, containers", ""),
            ("suspend: false", "completions: 1, backoffLimit: 2", ""),
            ("suspend: false", "completions: 2", "immutable-field spec.completions"),
        ],
    );
    assert_edits(&job("suspend: true"), &[("containers", moved, ""), ("a:1", "a:2", template)]);
}

#[test]
fn a_pod_takes_only_a_new_image_and_more_tolerations() {
    assert_edits(
        &with_spec("v1", "Pod", "tolerations: [{key: a}], containers: [{name: a, image: 'a:1'}]"),
        &[
            ("'a:1'", "a", ""),
            ("{key: a}", "{key: b}, {key: a}", ""),
            ("{key: a}", "{key: b}", "refused-update spec.tolerations"),
            ("'a:1'", "'a:1', args: [b]", "immutable-field spec.containers"),
        ],
    );
}

#[test]
fn frozen_data_is_compared_as_it_is_stored() {
    assert_edits(
        &object("v1", "Secret", "immutable: true, stringData: {a: hi}"),
        &[
            ("stringData: {a: hi}", "data: {a: aGk=}", ""),
            ("a: hi", "a: ho", "immutable-field data"),
            ("a: hi", "a: 'ENC[a]'", ""),
            ("true", "false", "immutable-field immutable"),
        ],
    );
}

#[test]
fn a_crd_keeps_the_version_that_it_stored() {
    assert_edits(
        CRD,
        &[("name: v1", "name: v2", "refused-update spec.versions"), ("maxLength: 2", "maxLength: 3", "")],
    );
}

#[test]
fn rules_see_the_old_value_of_fields_and_of_keyed_items() {
    assert_edits(
        &with_spec("example.com/v1", "Crate", "label: a, disks: [{name: a, size: 5}, {name: b, size: 1}]"),
        &[
            ("label: a", "label: a, zone: north", ""),
            ("label: a", "label: a, zone: south", "immutable-field spec.zone"),
            ("label: a", "label: a, zone: '${ZONE}'", ""),
            ("label: a, ", "", "refused-update spec"),
            ("size: 5", "size: 4", "refused-update spec.disks[0].size"),
            ("{name: a, size: 5}, ", "", ""),
        ],
    );
}

#[test]
fn an_invalid_value_that_stays_is_no_fault_and_hides_no_rule() {
    let old = with_spec("example.com/v1", "Crate", "label: a, code: long");
    assert_edits(&old, &[("label: a, ", "", "refused-update spec")]);
    let faults = |admission: &Admission| {
        let kind = admission.destination.crds.kind_of(admission.new.unwrap().0).unwrap();
        validate::custom(admission, &kind, true).len()
    };
    assert_eq!(judged(&old, &old.replace("label: a", "label: b"), ServerSide, faults), 0);
    assert_eq!(judged(&old, &old.replace("long", "longer"), ServerSide, faults), 1);
}

#[test]
fn another_spelling_changes_nothing() {
    let deployment = workload("Deployment", "paused: false");
    let claim = with_spec("v1", "PersistentVolumeClaim", CLAIM);
    let custom = with_spec("example.com/v1", "Crate", "label: a");
    for (old, from, to, is_same) in [
        (&deployment, "paused: false", "replicas: 1, strategy: {type: RollingUpdate}", true),
        (&deployment, "'a:1'", "'a:1', resources: {}, env: []", true),
        (&deployment, "paused: false", "replicas: 0", false),
        (&deployment, "a:1", "${IMAGE}", false),
        (&claim, "1Gi", "1024Mi", true),
        (&claim, "1Gi", "1G", false),
        (&custom, "label: a", "label: a, zone: north", true),
        (&custom, "label: a", "label: b", false),
    ] {
        assert_eq!(judged(old, &old.replace(from, to), ServerSide, changes_nothing), is_same, "{to}");
    }
}
