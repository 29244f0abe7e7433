//! Rules between the parts of a pod: its containers, their mounts and ports, and its annotations.

use foldhash::{HashMap, HashSet};

use super::Validator;
use crate::checks::faults::invalid;
use crate::checks::read::{entries, integer, integer_or, is_placeholder, items, known, text, text_or, word};
use crate::diagnostic::Diagnostic;
use crate::kube::crds::is_true;
use crate::kube::links::pods::containers;
use crate::kube::printed::present;
use crate::yaml::Node;

const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";

/// Items by name. `None` if a name is not yet known.
fn by_name<'a>(list: impl Iterator<Item = &'a Node>, path: &[&str]) -> Option<HashMap<&'a str, &'a Node>> {
    list.map(|item| Some((item.text_at(path), item)).filter(|(name, _)| !is_placeholder(name))).collect()
}

impl<'a> Validator<'a> {
    pub(super) fn pod(&mut self, pod: &Node) {
        let mut names: HashMap<&str, &Node> = HashMap::default();
        for (node, name) in containers(pod).filter_map(|container| word(container, "name")) {
            if let Some(first) = names.insert(name, node) {
                let finding = invalid("is also the name of an earlier container").at(node.span);
                self.faults.add(node, finding.related(first.span, "the earlier one"));
            }
        }
        for container in items(pod, "initContainers").iter().filter(|it| present(it, "restartPolicy").is_none()) {
            for key in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
                if let Some(value) = present(container, key) {
                    let finding = invalid("cannot be set in an init container that runs to its end");
                    self.faults.add(value, finding.hint("remove it, or make a sidecar with `restartPolicy: Always`"));
                }
            }
        }
        self.mounts(pod);
        self.host_ports(pod);
        self.sleeps(pod);
        self.host_sysctls(pod);
        if self.minor >= 34 {
            self.resource_claims(pod);
            self.pod_resources(pod);
        }
    }

    fn mounts(&mut self, pod: &Node) {
        let Some(volumes) = by_name(items(pod, "volumes").iter(), &["name"]) else { return };
        let Some(claims) = self.claim_templates() else { return };
        for container in containers(pod) {
            let devices = items(container, "volumeDevices");
            for mount in items(container, "volumeMounts").iter().chain(devices) {
                if let Some((node, name)) = word(mount, "name")
                    && !volumes.contains_key(name)
                    && !claims.contains_key(name)
                {
                    self.faults.add(node, unknown_volume(name, pod));
                }
            }
            self.devices_apart_from_mounts(container);
            for device in devices {
                if let Some((node, name)) = word(device, "name")
                    && !claims.contains_key(name)
                    && volumes.get(name).is_some_and(|volume| !is_claim(volume))
                {
                    self.faults.add(node, invalid("has to name a volume that is a claim"));
                }
            }
        }
    }

    /// Those of a StatefulSet, by name. `None` if they are not all known.
    fn claim_templates(&self) -> Option<HashMap<&'a str, &'a Node>> {
        let templates = match self.object.at(&["spec", "volumeClaimTemplates"]) {
            Some(templates) if !templates.is_null() => templates.as_list()?,
            _ => &[],
        };
        by_name(templates.iter(), &["metadata", "name"])
    }

    fn devices_apart_from_mounts(&mut self, container: &Node) {
        let devices = items(container, "volumeDevices");
        if devices.is_empty() {
            return;
        }
        for (device_key, mount_key) in [("name", "name"), ("devicePath", "mountPath")] {
            let mounted = items(container, "volumeMounts").iter().filter_map(|mount| word(mount, mount_key));
            let taken: HashSet<&str> = mounted.map(|(_, text)| text).collect();
            for device in devices {
                if let Some((node, text)) = word(device, device_key)
                    && taken.contains(text)
                {
                    self.faults.add(node, invalid("is also in `volumeMounts`"));
                }
            }
        }
    }

    fn host_ports(&mut self, pod: &Node) {
        let on_host = is_true(pod, "hostNetwork");
        let ports = items(pod, "containers").iter().flat_map(|container| items(container, "ports"));
        if on_host {
            for port in ports.clone() {
                self.port_on_host_network(port);
            }
        }
        // Only a Pod itself gets its host ports filled in.
        let is_filled = on_host && self.kind() == "Pod";
        self.distinct_host_ports(ports, is_filled);
        for container in items(pod, "initContainers") {
            self.distinct_host_ports(items(container, "ports").iter(), is_filled);
        }
    }

    fn port_on_host_network(&mut self, port: &Node) {
        if let Some(host @ 1..) = integer_or(port, "hostPort", 0)
            && let Some(own) = integer_or(port, "containerPort", 0)
            && host != own
        {
            self.faults.add_on_field(port, "hostPort", invalid("has to equal `containerPort` with `hostNetwork`"));
        }
    }

    fn distinct_host_ports<'n>(&mut self, ports: impl Iterator<Item = &'n Node>, is_filled: bool) {
        let mut taken = HashMap::default();
        for port in ports {
            let given = port.get("hostPort").filter(|number| integer(number) != Some(0) && !number.is_null());
            let Some(node) = given.or(port.get("containerPort").filter(|_| is_filled)) else { continue };
            if let (Some(number), Some(protocol), Some(address)) =
                (integer(node), text_or(port, "protocol", "TCP"), text(port, "hostIP"))
                && let Some(first) = taken.insert((number, protocol, address), node)
            {
                let finding = invalid("is a port of the host that the pod already takes").at(node.span);
                self.faults.add(node, finding.related(first.span, "here"));
            }
        }
    }

    fn sleeps(&mut self, pod: &Node) {
        let Some(grace @ 0..) = integer_or(pod, "terminationGracePeriodSeconds", 30) else { return };
        for hook in containers(pod).flat_map(|container| entries(container, "lifecycle")) {
            if let Some(seconds) = hook.value.at(&["sleep", "seconds"]).filter(|it| integer(it) > Some(grace)) {
                let fault = format!("is more than the pod's `terminationGracePeriodSeconds`, which is {grace}");
                self.faults.add(seconds, invalid(fault));
            }
        }
    }

    fn host_sysctls(&mut self, pod: &Node) {
        if self.minor < 29 {
            return;
        }
        for sysctl in pod.at(&["securityContext", "sysctls"]).map_or([].as_slice(), Node::items) {
            if let Some((node, name)) = word(sysctl, "name")
                && let Some(shared) = namespace_flag(name)
                && is_true(pod, shared)
            {
                self.faults
                    .add(node, invalid(format_args!("cannot be set with `{shared}`, as it would change the host")));
            }
        }
    }

    fn resource_claims(&mut self, pod: &Node) {
        let Some(claims) = by_name(items(pod, "resourceClaims").iter(), &["name"]) else { return };
        for container in containers(pod) {
            for claim in container.at(&["resources", "claims"]).map_or([].as_slice(), Node::items) {
                if let Some((node, name)) = word(claim, "name")
                    && !claims.contains_key(name)
                {
                    self.faults.add(node, invalid("is not among the pod's `resourceClaims`"));
                }
            }
        }
    }

    pub(super) fn projected_paths(&mut self, volume: &Node) {
        let sources = items(volume, "sources").iter().flat_map(Node::entries);
        let mut taken = HashMap::default();
        for (node, path) in sources.flat_map(|it| items(&it.value, "items")).filter_map(|item| word(item, "path")) {
            if let Some(first) = taken.insert(path, node) {
                let finding = invalid("is also the path of an earlier file").at(node.span);
                self.faults.add(node, finding.related(first.span, "the earlier one"));
            }
        }
    }

    /// `pod` is a Pod or a template for one.
    pub(super) fn pod_annotations(&mut self, pod: &Node) {
        let Some(metadata) = pod.get("metadata") else { return };
        let Some(spec) = pod.get("spec") else { return };
        let mut names = None;
        for entry in entries(metadata, "annotations").filter(|entry| !is_placeholder(&entry.key.text)) {
            let Some(value) = known(&entry.value) else { continue };
            if let Some(container) = entry.key.text.strip_prefix(APP_ARMOR)
                && let Some(names) = names.get_or_insert_with(|| by_name(containers(spec), &["name"]))
                && !names.contains_key(container)
            {
                self.faults.add_on_key(entry, invalid("names a container that the pod does not have"));
            }
            if let Some(fault) = annotation_fault(&entry.key.text, value) {
                self.faults.add(&entry.value, invalid(fault));
            }
        }
    }
}

fn unknown_volume(name: &str, pod: &Node) -> Diagnostic {
    // Bounds the work of suggesting in a pod with very many volumes.
    let known = items(pod, "volumes").iter().take(100).map(|volume| volume.text_at(&["name"]));
    invalid(format_args!("names the volume `{name}`, which the pod does not have")).suggest(name, known)
}

fn is_claim(volume: &Node) -> bool {
    present(volume, "persistentVolumeClaim").is_some() || present(volume, "ephemeral").is_some()
}

/// The field by which a pod shares, with its host, the namespace that a sysctl belongs to.
fn namespace_flag(sysctl: &str) -> Option<&'static str> {
    let name = sysctl.replace('/', ".");
    if name.starts_with("net.") {
        return Some("hostNetwork");
    }
    let is_ipc = ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|start| name.starts_with(start));
    is_ipc.then_some("hostIPC")
}

fn annotation_fault(key: &str, value: &str) -> Option<&'static str> {
    if key == "controller.kubernetes.io/pod-deletion-cost" && value.parse::<i32>().is_err() {
        return Some("has to be a whole number");
    }
    let is_seccomp = key == "seccomp.security.alpha.kubernetes.io/pod" || key.starts_with(CONTAINER_SECCOMP);
    let needs_profile = (key.starts_with(APP_ARMOR) && !value.is_empty()) || (is_seccomp && value != "docker/default");
    let is_profile = matches!(value, "runtime/default" | "unconfined") || value.starts_with("localhost/");
    (needs_profile && !is_profile).then_some("has to be `runtime/default`, `unconfined` or `localhost/PROFILE`")
}
