//! Rules between the parts of a pod: its containers, their mounts and ports, and its annotations.

use foldhash::{HashMap, HashSet};

use super::Validator;
use crate::checks::faults::invalid;
use crate::checks::read::{entries, integer, integer_or, is_placeholder, items, known, text, text_or, word};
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

impl Validator<'_> {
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
        let templates = self.object.at(&["spec", "volumeClaimTemplates"]).filter(|templates| !templates.is_null());
        let claims = templates.map_or(Some([].as_slice()), Node::as_list);
        let claims = claims.and_then(|claims| by_name(claims.iter(), &["metadata", "name"]));
        let (Some(volumes), Some(claims)) = (by_name(items(pod, "volumes").iter(), &["name"]), claims) else { return };
        for container in containers(pod) {
            let (mounts, devices) = (items(container, "volumeMounts"), items(container, "volumeDevices"));
            for (node, name) in mounts.iter().chain(devices).filter_map(|mount| word(mount, "name")) {
                if !volumes.contains_key(name) && !claims.contains_key(name) {
                    let finding = invalid(format_args!("names the volume `{name}`, which the pod does not have"));
                    // Bounds the work of suggesting in a pod with very many volumes.
                    let known = items(pod, "volumes").iter().take(100).map(|volume| volume.text_at(&["name"]));
                    self.faults.add(node, finding.suggest(name, known));
                }
            }
            let taken = |key| mounts.iter().filter_map(move |mount| Some(word(mount, key)?.1)).collect::<HashSet<_>>();
            let taken = devices.first().map(|_| [("name", taken("name")), ("devicePath", taken("mountPath"))]);
            for device in devices {
                for (key, taken) in taken.iter().flatten() {
                    if let Some((node, _)) = word(device, key).filter(|(_, text)| taken.contains(text)) {
                        self.faults.add(node, invalid("is also in `volumeMounts`"));
                    }
                }
                let Some((node, name)) = word(device, "name").filter(|(_, it)| !claims.contains_key(it)) else {
                    continue;
                };
                let is_claim =
                    |volume| ["persistentVolumeClaim", "ephemeral"].iter().any(|it| present(volume, it).is_some());
                if volumes.get(name).is_some_and(|volume| !is_claim(volume)) {
                    self.faults.add(node, invalid("has to name a volume that is a claim"));
                }
            }
        }
    }

    fn host_ports(&mut self, pod: &Node) {
        let on_host = is_true(pod, "hostNetwork");
        let ports = || items(pod, "containers").iter().flat_map(|container| items(container, "ports"));
        for port in ports().filter(|_| on_host) {
            if let (Some(host @ 1..), Some(own)) =
                (integer_or(port, "hostPort", 0), integer_or(port, "containerPort", 0))
                && host != own
            {
                self.faults.add_on_field(port, "hostPort", invalid("has to equal `containerPort` with `hostNetwork`"));
            }
        }
        // Only a Pod itself gets its host ports filled in.
        let is_filled = on_host && self.kind() == "Pod";
        self.distinct_host_ports(ports(), is_filled);
        for container in items(pod, "initContainers") {
            self.distinct_host_ports(items(container, "ports").iter(), is_filled);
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
        let sysctls = pod.at(&["securityContext", "sysctls"]).map_or([].as_slice(), Node::items);
        for (node, name) in sysctls.iter().filter_map(|sysctl| word(sysctl, "name")).filter(|_| self.minor >= 29) {
            let name = name.replace('/', ".");
            let is_ipc = ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|it| name.starts_with(it));
            let shared = if name.starts_with("net.") { "hostNetwork" } else { "hostIPC" };
            if (is_ipc || name.starts_with("net.")) && is_true(pod, shared) {
                self.faults
                    .add(node, invalid(format_args!("cannot be set with `{shared}`, as it would change the host")));
            }
        }
    }

    fn resource_claims(&mut self, pod: &Node) {
        let Some(claims) = by_name(items(pod, "resourceClaims").iter(), &["name"]) else { return };
        let uses = containers(pod).filter_map(|container| container.at(&["resources", "claims"])).flat_map(Node::items);
        for (node, _) in uses.filter_map(|claim| word(claim, "name")).filter(|(_, name)| !claims.contains_key(name)) {
            self.faults.add(node, invalid("is not among the pod's `resourceClaims`"));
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
        let (Some(metadata), Some(spec)) = (pod.get("metadata"), pod.get("spec")) else { return };
        let mut names = None;
        for entry in entries(metadata, "annotations").filter(|entry| !is_placeholder(&entry.key.text)) {
            let (key, Some(value)) = (entry.key.text.as_str(), known(&entry.value)) else { continue };
            let is_profile = matches!(value, "runtime/default" | "unconfined") || value.starts_with("localhost/");
            let is_seccomp = key == "seccomp.security.alpha.kubernetes.io/pod" || key.starts_with(CONTAINER_SECCOMP);
            if let Some(container) = key.strip_prefix(APP_ARMOR) {
                let names = names.get_or_insert_with(|| by_name(containers(spec), &["name"]));
                if names.as_ref().is_some_and(|names| !names.contains_key(container)) {
                    self.faults.add_on_key(entry, invalid("names a container that the pod does not have"));
                }
            }
            if !is_profile
                && ((key.starts_with(APP_ARMOR) && !value.is_empty()) || (is_seccomp && value != "docker/default"))
            {
                let fault = "has to be `runtime/default`, `unconfined` or `localhost/PROFILE`";
                self.faults.add(&entry.value, invalid(fault));
            }
            if key == "controller.kubernetes.io/pod-deletion-cost" && value.parse::<i32>().is_err() {
                self.faults.add(&entry.value, invalid("has to be a whole number"));
            }
        }
    }
}
