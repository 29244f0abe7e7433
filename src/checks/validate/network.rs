//! Rules across the fields of Services, Ingresses and network policies.

use super::Validator;
use crate::checks::faults::invalid;
use crate::checks::read::{integer, items, known, word};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::net;
use crate::kube::printed::present;
use crate::yaml::Node;

const NODE_PORTS: std::ops::RangeInclusive<i64> = 30000..=32767;

impl Validator<'_> {
    pub(super) fn service(&mut self, service: &Node) {
        let Some(spec) = service.get("spec") else { return };
        self.cluster_addresses(spec);
        self.node_ports(spec);
    }

    fn cluster_addresses(&mut self, spec: &Node) {
        let addresses = items(spec, "clusterIPs");
        if let (Some((_, single)), Some(first)) = (word(spec, "clusterIP"), addresses.first())
            && known(first).is_some_and(|first| first != single)
        {
            self.faults.add(first, invalid("has to equal `clusterIP`"));
        }
        let is_ipv4 = |node| known(node).and_then(net::lenient_ip).map(|address| address.is_ipv4());
        if let [first, second] = addresses
            && (first.text() == "None" || (is_ipv4(first).is_some() && is_ipv4(first) == is_ipv4(second)))
        {
            self.faults.add(second, invalid("has to be of the other IP family than the first"));
        }
    }

    fn node_ports(&mut self, spec: &Node) {
        if matches!(spec.text_at(&["type"]), "NodePort" | "LoadBalancer") {
            let ports = items(spec, "ports").iter().filter_map(|port| port.get("nodePort"));
            for port in ports.chain(spec.get("healthCheckNodePort")) {
                if integer(port).is_some_and(|number| number != 0 && !NODE_PORTS.contains(&number)) {
                    let finding = Diagnostic::finding(code::UNUSUAL_NODE_PORT, "is not from 30000 to 32767");
                    let note =
                        "a cluster refuses it unless its `--service-node-port-range` is wider; a dry run does not";
                    self.faults.add(port, finding.note(note));
                }
            }
        }
    }

    pub(super) fn ingress(&mut self, ingress: &Node) {
        let annotation = ingress.at(&["metadata", "annotations", "kubernetes.io/ingress.class"]);
        if let (Some(annotation), Some(class)) = (annotation, ingress.at(&["spec", "ingressClassName"]))
            && known(annotation).zip(known(class)).is_some_and(|(old, new)| old != new || self.minor < 27)
        {
            let finding = invalid("conflicts with `spec.ingressClassName`").at(annotation.span);
            self.faults.add(annotation, finding.related(class.span, "the class").hint("remove the annotation"));
        }
    }

    pub(super) fn port_range(&mut self, port: &Node) {
        if let (Some(end), Some(_)) = (present(port, "endPort"), word(port, "port")) {
            self.faults.add(end, invalid("cannot be set when `port` is a name"));
        }
    }

    pub(super) fn ip_block(&mut self, block: &Node) {
        let Some(outer) = word(block, "cidr").and_then(|(_, text)| net::lenient_cidr(text)) else { return };
        for node in items(block, "except") {
            let inner = known(node).and_then(net::lenient_cidr);
            if inner.is_some_and(|inner| !outer.contains(inner.address) || inner.prefix <= outer.prefix) {
                self.faults.add(node, invalid("has to be a smaller range within `cidr`"));
            }
        }
    }
}
