//! The fields that kustomize 5.8.1 transforms when nothing is configured, gaps and slips included.
//!
//! A kind is written `Kind`, `Kind.group`, `Kind/version` or `Kind.group/version`, and `*` is any kind.
//! The targets of references are listed in the order in which kustomize follows them.

use std::borrow::Cow;

use super::{Config, NameReference};
use crate::diagnostic::source::Span;
use crate::kustomize::fieldspec::{FieldSpec, KindFilter, Specs, by_kind};

/// Kinds, and paths within each, all separated by spaces. A `+` before a path makes the field if it is missing.
type SpecRow = (&'static str, &'static str);

const TEMPLATE_LABELS: &[SpecRow] = &[
    ("Deployment StatefulSet.apps", "+spec/template/metadata/labels"),
    ("StatefulSet.apps", "+spec/volumeClaimTemplates[]/metadata/labels"),
    ("CronJob.batch", "+spec/jobTemplate/metadata/labels +spec/jobTemplate/spec/template/metadata/labels"),
    ("Job.batch ReplicationController/v1 DaemonSet ReplicaSet", "+spec/template/metadata/labels"),
    ("*", "+metadata/labels"),
];

const SELECTORS: &[SpecRow] = &[
    ("Service/v1 ReplicationController/v1", "+spec/selector"),
    ("Deployment StatefulSet.apps DaemonSet ReplicaSet", "+spec/selector/matchLabels"),
    (
        "Deployment.apps StatefulSet.apps",
        "spec/template/spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels \
         spec/template/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels \
         spec/template/spec/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels \
         spec/template/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels \
         spec/template/spec/topologySpreadConstraints/labelSelector/matchLabels",
    ),
    ("CronJob.batch", "spec/jobTemplate/spec/selector/matchLabels"),
    ("PodDisruptionBudget.policy Job.batch", "spec/selector/matchLabels"),
    (
        "NetworkPolicy.networking.k8s.io",
        "spec/podSelector/matchLabels spec/ingress/from/podSelector/matchLabels spec/egress/to/podSelector/matchLabels",
    ),
];

const ANNOTATIONS: &[SpecRow] = &[
    ("Deployment StatefulSet", "+spec/template/metadata/annotations"),
    ("CronJob.batch", "+spec/jobTemplate/metadata/annotations +spec/jobTemplate/spec/template/metadata/annotations"),
    ("Job.batch ReplicationController/v1 DaemonSet ReplicaSet", "+spec/template/metadata/annotations"),
    ("*", "+metadata/annotations"),
];

const NAMESPACE: &[SpecRow] = &[
    ("Namespace", "+metadata/name"),
    ("CustomResourceDefinition.apiextensions.k8s.io", "spec/conversion/webhook/clientConfig/service/namespace"),
    ("APIService.apiregistration.k8s.io", "+spec/service/namespace"),
];

const IMAGES: &str = "+containers[]/image +initContainers[]/image +volumes[]/image/reference";

const CONTAINER_VARS: &str = "containers/args containers/command containers/env/value containers/volumeMounts/mountPath \
    initContainers/args initContainers/command initContainers/env/value initContainers/volumeMounts/mountPath";

const OTHER_VARS: &[SpecRow] = &[
    ("Service", "spec/ports/port spec/ports/targetPort"),
    ("PersistentVolume", "spec/nfs/server"),
    ("Deployment", "spec/template/metadata/annotations"),
    ("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server"),
    ("CronJob", "spec/jobTemplate/spec/template/volumes/nfs/server"),
    ("Ingress", "spec/rules/host spec/tls/hosts spec/tls/secretName"),
    ("*", "metadata/labels metadata/annotations"),
];

const POD_OWNERS: &str = "Pod/v1 PodTemplate Deployment ReplicaSet DaemonSet StatefulSet Job CronJob";
const POD_RUNNERS: &str = "Pod StatefulSet Deployment ReplicationController CronJob Job DaemonSet";
const BINDINGS: &str = "RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io";
const SCALED: &[SpecRow] = &[("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")];
const NO_PODS: SpecRow = ("", "");

/// The kind referred to, its referrers within pod specs, and its other referrers.
const NAME_REFERENCES: &[(&str, SpecRow, &[SpecRow])] = &[
    (
        "StorageClass.storage.k8s.io/v1",
        NO_PODS,
        &[
            ("PersistentVolume PersistentVolumeClaim", "spec/storageClassName"),
            ("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName"),
        ],
    ),
    ("ServiceAccount/v1", (POD_RUNNERS, "serviceAccountName"), &[(BINDINGS, "subjects")]),
    ("Role.rbac.authorization.k8s.io", NO_PODS, &[("RoleBinding.rbac.authorization.k8s.io", "roleRef/name")]),
    ("ClusterRole.rbac.authorization.k8s.io", NO_PODS, &[(BINDINGS, "roleRef/name")]),
    (
        "ConfigMap/v1",
        (
            POD_OWNERS,
            "volumes/configMap/name volumes/projected/sources/configMap/name \
             containers/env/valueFrom/configMapKeyRef/name containers/envFrom/configMapRef/name \
             initContainers/env/valueFrom/configMapKeyRef/name initContainers/envFrom/configMapRef/name",
        ),
        &[
            ("Node", "spec/configSource/configMap"),
            ("Role ClusterRole", "rules/resourceNames"),
            ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap"),
        ],
    ),
    (
        "Secret/v1",
        (
            POD_OWNERS,
            "volumes/secret/secretName volumes/projected/sources/secret/name imagePullSecrets/name \
             containers/env/valueFrom/secretKeyRef/name containers/envFrom/secretRef/name \
             initContainers/env/valueFrom/secretKeyRef/name initContainers/envFrom/secretRef/name",
        ),
        &[
            ("Ingress", r"spec/tls/secretName metadata/annotations/ingress.kubernetes.io\/auth-secret"),
            ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret"),
            ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret spec/tls/secretName"),
            ("ServiceAccount", "imagePullSecrets/name"),
            (
                "StorageClass",
                "parameters/secretName parameters/adminSecretName parameters/userSecretName parameters/secretRef",
            ),
            ("Role ClusterRole", "rules/resourceNames"),
            ("Service.serving.knative.dev/v1", "spec/template/spec/containers/env/valueFrom/secretKeyRef/name"),
            ("PersistentVolume", "spec/azureFile/secretName"),
        ],
    ),
    (
        "Service/v1",
        NO_PODS,
        &[
            ("StatefulSet.apps", "spec/serviceName"),
            ("Ingress", "spec/rules/http/paths/backend/serviceName spec/backend/serviceName"),
            ("Ingress", "spec/rules/http/paths/backend/service/name spec/defaultBackend/service/name"),
            ("APIService.apiregistration.k8s.io", "spec/service/name"),
            ("ValidatingWebhookConfiguration.admissionregistration.k8s.io", "webhooks/clientConfig/service"),
            ("MutatingWebhookConfiguration.admissionregistration.k8s.io", "webhooks/clientConfig/service"),
        ],
    ),
    ("PriorityClass.scheduling.k8s.io/v1", (POD_RUNNERS, "priorityClassName"), &[]),
    (
        "PersistentVolume/v1",
        NO_PODS,
        &[("PersistentVolumeClaim", "spec/volumeName"), ("ClusterRole", "rules/resourceNames")],
    ),
    ("PersistentVolumeClaim/v1", (POD_RUNNERS, "volumes/persistentVolumeClaim/claimName"), &[]),
    ("Deployment", NO_PODS, SCALED),
    ("StatefulSet", NO_PODS, SCALED),
    (
        "ValidatingAdmissionPolicy.admissionregistration.k8s.io",
        NO_PODS,
        &[("ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io", "spec/policyName")],
    ),
    // No resource has this group, so the reference is never followed.
    ("IngressClass.networking.k8s.io/v1/v1", NO_PODS, &[("Ingress", "spec/ingressClassName")]),
    ("ReplicaSet", NO_PODS, SCALED),
    ("ReplicationController", NO_PODS, SCALED),
];

fn kind_filter(text: &'static str) -> KindFilter {
    let (rest, version) = text.rsplit_once('/').unwrap_or((text, ""));
    let (kind, group) = rest.split_once('.').unwrap_or((rest, ""));
    let [group, version, kind] = [group, version, kind.trim_start_matches('*')].map(Cow::Borrowed);
    KindFilter { group, version, kind }
}

fn expand((kinds, paths): SpecRow, root_of: impl Fn(&str) -> &'static str + Copy) -> impl Iterator<Item = FieldSpec> {
    kinds.split_terminator(' ').map(kind_filter).flat_map(move |kinds| {
        paths.split_terminator(' ').map(move |path| {
            let full = [root_of(&kinds.kind), path.trim_start_matches('+')].concat().into();
            FieldSpec::new(kinds.clone(), full, path.starts_with('+'), Span::NONE)
        })
    })
}

fn rows(rows: &'static [SpecRow]) -> impl Iterator<Item = FieldSpec> {
    rows.iter().flat_map(|&row| expand(row, |_| ""))
}

fn in_pods(row: SpecRow) -> impl Iterator<Item = FieldSpec> {
    expand(row, |kind| match kind {
        "Pod" => "spec/",
        "PodTemplate" => "template/spec/",
        "CronJob" => "spec/jobTemplate/spec/template/spec/",
        _ => "spec/template/spec/",
    })
}

fn settled(specs: impl Iterator<Item = FieldSpec> + Send + 'static) -> Specs {
    Specs { is_settled: true, ..Specs::made_by(|| by_kind(&Vec::from_iter(specs))) }
}

pub(super) fn config() -> Config {
    let name = settled(rows(&[("*", "metadata/name")]));
    let pod_vars = in_pods(("Deployment StatefulSet CronJob DaemonSet Job Pod ReplicaSet", CONTAINER_VARS));
    let nfs_vars = in_pods(("Deployment DaemonSet Job Pod ReplicaSet", "volumes/nfs/server"));
    let reference = |&(target, pods, others): &(&'static str, SpecRow, &'static [SpecRow])| NameReference {
        target: kind_filter(target),
        referrers: in_pods(pods).chain(rows(others)).collect(),
    };
    Config {
        name_prefix: name.clone(),
        name_suffix: name,
        namespace: settled(rows(NAMESPACE)),
        common_labels: settled(rows(SELECTORS).chain(rows(TEMPLATE_LABELS))),
        labels: Specs::default(),
        template_labels: settled(rows(TEMPLATE_LABELS)),
        common_annotations: settled(rows(ANNOTATIONS)),
        var_reference: settled(pod_vars.chain(nfs_vars).chain(rows(OTHER_VARS))),
        images: settled(expand(("*", IMAGES), |_| "spec/").chain(expand(("*", IMAGES), |_| "spec/template/spec/"))),
        replicas: settled(rows(&[("Deployment StatefulSet ReplicaSet ReplicationController", "+spec/replicas")])),
        name_reference: NAME_REFERENCES.iter().map(reference).collect(),
    }
}
