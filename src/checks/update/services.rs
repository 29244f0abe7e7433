//! What a Service keeps for as long as its type needs it.

use super::fields::FieldPair;
use super::refusal::Refusals;

pub(super) fn service(fields: &FieldPair, refusals: &mut Refusals) {
    let spec = fields.child("spec");
    let service_type = spec.child("type");
    let types = [service_type.old_text(), service_type.new_text()];
    if !types.contains(&"ExternalName") {
        addresses(&spec, refusals);
    }
    if types == ["LoadBalancer"; 2] {
        refusals.keep(&spec.child("loadBalancerClass"));
        health_check_port(&spec, refusals);
    }
}

fn addresses(spec: &FieldPair, refusals: &mut Refusals) {
    let address = spec.child("clusterIP");
    let was_headless = address.old_text() == "None";
    // An address that the manifest starts to name may be the one that the cluster chose, but `None` cannot be.
    if !was_headless && address.new_text() == "None" && !address.has_changed() {
        let hint = "give the headless Service another name, or delete this one first";
        refusals.refuse(&address, "cannot become `None`, since the Service has an address", hint);
    }
    refusals.keep(&address);

    let family = spec.child("ipFamilies").item(0);
    if !was_headless && family.old.is_some() && family.new.is_some() {
        refusals.keep(&family);
    }
}

/// The server allocates a port where the manifest names none, and keeps one that the manifest drops.
fn health_check_port(spec: &FieldPair, refusals: &mut Refusals) {
    let policy = spec.child("externalTrafficPolicy");
    let port = spec.child("healthCheckNodePort");
    if [policy.old_text(), policy.new_text()] == ["Local"; 2] && port.new.is_some() {
        refusals.keep_once_set(&port);
    }
}
