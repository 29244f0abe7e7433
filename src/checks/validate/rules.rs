//! Which struct has rules across its fields that the constraints table cannot state.

use super::Validator;
use crate::kube::types::Struct;
use crate::yaml::Node;

impl Validator<'_> {
    pub(super) fn across_fields(&mut self, node: &Node, structure: &Struct) {
        match structure.name {
            "meta/v1.ObjectMeta" => self.metadata(node),
            "core/v1.Namespace" => self.pod_security(node),
            "core/v1.Pod" | "core/v1.PodTemplateSpec" => self.pod_annotations(node),
            "core/v1.PodSpec" => self.pod(node),
            "core/v1.ProjectedVolumeSource" => self.projected_paths(node),
            "core/v1.ResourceRequirements" => self.requests_and_limits(node),
            "core/v1.ResourceFieldSelector" => self.divisor(node),
            "core/v1.ResourceQuotaSpec" => self.quota(node),
            "core/v1.LimitRangeItem" => self.limit_range(node),
            "core/v1.PersistentVolumeClaimSpec" => self.claim(node),
            "core/v1.PersistentVolumeSpec" => self.access_modes(node),
            "core/v1.ConfigMap" => self.config_map(node),
            "core/v1.Secret" => self.secret(node),
            "core/v1.Service" => self.service(node),
            "networking/v1.Ingress" => self.ingress(node),
            "networking/v1.NetworkPolicyPort" => self.port_range(node),
            "networking/v1.IPBlock" => self.ip_block(node),
            "core/v1.ReplicationControllerSpec" => self.replication_controller(node),
            "apps/v1.DeploymentSpec" => self.deployment(node),
            "apps/v1.DaemonSetSpec" => self.daemon_set(node),
            "apps/v1.StatefulSetSpec" | "apps/v1.ReplicaSetSpec" => self.selects_own_pods(node),
            "autoscaling/v2.HorizontalPodAutoscalerSpec" => self.scale_to_zero(node),
            "batch/v1.Job" => self.job_selector(node),
            "batch/v1.JobSpec" => self.job(node),
            "admissionregistration/v1.ValidatingWebhook" | "admissionregistration/v1.MutatingWebhook" => {
                self.review_versions(node, "admissionReviewVersions");
            }
            "admissionregistration/v1.RuleWithOperations" | "admissionregistration/v1.NamedRuleWithOperations" => {
                self.admission_rule(node);
            }
            "admissionregistration/v1.ValidatingAdmissionPolicyBindingSpec" => self.validation_actions(node),
            "apiextensions/v1.WebhookConversion" => self.review_versions(node, "conversionReviewVersions"),
            "apiextensions/v1.CustomResourceDefinition" => self.definition(node),
            "apiregistration/v1.APIService" => self.named_after_group(node, &["spec", "version"]),
            _ => {}
        }
    }
}
