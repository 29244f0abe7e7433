//! The Pod Security Standards, by level and version. A forbidden value is told under the server's name for its check.

use crate::admission::nodes::{entries, items};
use crate::kube::printed::is_placeholder;
use crate::yaml::Node;

const DEFAULT_CAPABILITIES: &str =
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";
const RESTRICTED_VOLUMES: &str =
    "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret";
/// Each list with the release that first allows it.
const SAFE_SYSCTLS: [(u32, &str); 5] = [
    (
        0,
        "kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies net.ipv4.ping_group_range \
         net.ipv4.ip_unprivileged_port_start",
    ),
    (27, "net.ipv4.ip_local_reserved_ports"),
    (
        29,
        "net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl \
         net.ipv4.tcp_keepalive_probes",
    ),
    (32, "net.ipv4.tcp_rmem net.ipv4.tcp_wmem"),
    (37, "net.ipv4.tcp_slow_start_after_idle net.ipv4.tcp_notsent_lowat"),
];
const SELINUX_TYPES: [(u32, &str); 2] =
    [(0, "container_t container_init_t container_kvm_t"), (31, "container_engine_t")];
const PROFILE_TYPES: &str = "RuntimeDefault Localhost";
const HANDLERS: [&[&str]; 5] = [
    &["livenessProbe"],
    &["readinessProbe"],
    &["startupProbe"],
    &["lifecycle", "postStart"],
    &["lifecycle", "preStop"],
];

/// `baseline` or `restricted`, as one release defines it.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    pub(super) is_restricted: bool,
    pub(super) minor: u32,
}

pub(super) struct Breach<'a> {
    /// The forbidden value, or the container that lacks a setting.
    pub(super) node: &'a Node,
    pub(super) missing: Option<&'static str>,
    pub(super) message: String,
}

impl Breach<'_> {
    pub(super) fn identity(&self) -> (*const Node, Option<&'static str>) {
        (self.node, self.missing)
    }
}

impl Standard {
    pub(super) fn breaches(self, pod: &Node) -> Vec<Breach<'_>> {
        let Some(spec) = pod.get("spec") else { return Vec::new() };
        let mut audit = PodAudit { standard: self, spec, owner: "pod".to_owned(), breaches: Vec::new() };
        audit.host_namespaces();
        audit.volumes();
        audit.sysctls();
        audit.annotations(pod);
        audit.security_context(spec);
        for list in ["initContainers", "containers", "ephemeralContainers"] {
            for container in items(spec, &[list]) {
                audit.owner = format!("container \"{}\"", container.text_at(&["name"]));
                audit.security_context(container);
                audit.container(container);
                if self.is_restricted {
                    audit.demands(container);
                }
            }
        }
        audit.breaches
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

struct PodAudit<'a> {
    standard: Standard,
    spec: &'a Node,
    /// The pod or the container that is being looked at, as a message names it.
    owner: String,
    breaches: Vec<Breach<'a>>,
}

impl<'a> PodAudit<'a> {
    fn is_since(&self, minor: u32) -> bool {
        self.standard.minor >= minor
    }

    fn is_restricted_since(&self, minor: u32) -> bool {
        self.standard.is_restricted && self.is_since(minor)
    }

    /// The same, for what means nothing on Windows.
    fn restricts_linux_since(&self, minor: u32) -> bool {
        self.is_restricted_since(minor) && !(self.is_since(25) && self.spec.text_at(&["os", "name"]) == "windows")
    }

    /// In a user namespace of its own, a pod's root is not the node's.
    fn has_own_users(&self) -> bool {
        self.is_since(35) && self.spec.get("hostUsers").is_some_and(|value| value.text() != "true")
    }

    fn is_allowed_by_now(&self, word: &str, table: &[(u32, &str)]) -> bool {
        table.iter().any(|&(since, words)| self.is_since(since) && is_among(word, words))
    }

    fn forbid(&mut self, node: &'a Node, message: String) {
        if !is_placeholder(node.text()) {
            self.breaches.push(Breach { node, missing: None, message });
        }
    }

    /// Forbids the values of one field of a `securityContext` that fail a test.
    fn allow_only(&mut self, holder: &'a Node, check: &str, path: &[&str], is_allowed: impl Fn(&str) -> bool) {
        let Some(value) = holder.get("securityContext").and_then(|context| context.at(path)) else { return };
        if !is_allowed(value.text()) {
            let setting = format!("securityContext.{}={}", path.join("."), value.text());
            self.forbid(value, format!("{check} ({} must not set {setting})", self.owner));
        }
    }

    fn host_namespaces(&mut self) {
        for field in ["hostNetwork", "hostPID", "hostIPC"] {
            if let Some(value) = self.spec.get(field).filter(|value| value.text() == "true") {
                self.forbid(value, format!("host namespaces ({field}=true)"));
            }
        }
    }

    fn volumes(&mut self) {
        for volume in items(self.spec, &["volumes"]) {
            let name = volume.text_at(&["name"]);
            for source in volume.entries() {
                let ty = source.key.text.as_str();
                if self.standard.is_restricted && !is_among(ty, RESTRICTED_VOLUMES) {
                    self.forbid(&source.value, format!("restricted volume types (volume \"{name}\" uses \"{ty}\")"));
                } else if ty == "hostPath" {
                    self.forbid(&source.value, format!("hostPath volumes (volume \"{name}\")"));
                }
            }
        }
    }

    fn sysctls(&mut self) {
        for name in items(self.spec, &["securityContext", "sysctls"]).iter().filter_map(|sysctl| sysctl.get("name")) {
            if !self.is_allowed_by_now(name.text(), &SAFE_SYSCTLS) {
                self.forbid(name, format!("forbidden sysctls ({})", name.text()));
            }
        }
    }

    /// Profiles were chosen by annotations before they had fields.
    fn annotations(&mut self, pod: &'a Node) {
        for annotation in entries(pod, &["metadata", "annotations"]) {
            let key = annotation.key.text.as_str();
            let profile = annotation.value.text();
            let is_confined = profile == "runtime/default" || profile.starts_with("localhost/");
            let check = if key.starts_with("container.apparmor.security.beta.kubernetes.io/") {
                (!is_confined && !profile.is_empty()).then_some("forbidden AppArmor profile")
            } else if !self.is_since(19) && self.is_seccomp_annotation(key) {
                (!is_confined && profile != "docker/default").then_some("seccompProfile")
            } else {
                None
            };
            if let Some(check) = check {
                self.forbid(&annotation.value, format!("{check} (annotation {key}=\"{profile}\")"));
            }
        }
    }

    fn is_seccomp_annotation(&self, key: &str) -> bool {
        let mut containers = ["initContainers", "containers"].iter().flat_map(|list| items(self.spec, &[list]));
        match key.strip_prefix("container.seccomp.security.alpha.kubernetes.io/") {
            Some(name) => containers.any(|container| container.text_at(&["name"]) == name),
            None => key == "seccomp.security.alpha.kubernetes.io/pod",
        }
    }

    /// What the pod and each container may set alike.
    fn security_context(&mut self, holder: &'a Node) {
        let is_profile = |ty: &str| is_among(ty, PROFILE_TYPES);
        self.allow_only(holder, "forbidden AppArmor profile", &["appArmorProfile", "type"], is_profile);
        self.allow_only(holder, "hostProcess", &["windowsOptions", "hostProcess"], |it| it != "true");
        let selinux_type = holder.text_at(&["securityContext", "seLinuxOptions", "type"]);
        let is_container_type = self.is_allowed_by_now(selinux_type, &SELINUX_TYPES);
        self.allow_only(holder, "seLinuxOptions", &["seLinuxOptions", "type"], |_| is_container_type);
        for field in ["user", "role"] {
            self.allow_only(holder, "seLinuxOptions", &["seLinuxOptions", field], str::is_empty);
        }
        // The restricted check takes the place of the baseline's, even for a pod that it then lets be.
        if self.restricts_linux_since(19) || (self.is_since(19) && !self.standard.is_restricted) {
            self.allow_only(holder, "seccompProfile", &["seccompProfile", "type"], is_profile);
        }
        if self.standard.is_restricted && !self.has_own_users() {
            self.allow_only(holder, "runAsNonRoot != true", &["runAsNonRoot"], |it| it != "false");
            if self.is_since(23) {
                self.allow_only(holder, "runAsUser=0", &["runAsUser"], |it| it != "0");
            }
        }
    }

    fn container(&mut self, container: &'a Node) {
        self.allow_only(container, "privileged", &["privileged"], |it| it != "true");
        if self.standard.is_restricted || !self.has_own_users() {
            self.allow_only(container, "procMount", &["procMount"], |it| it == "Default");
        }
        if self.restricts_linux_since(8) {
            self.allow_only(container, "allowPrivilegeEscalation != false", &["allowPrivilegeEscalation"], |it| {
                it != "true"
            });
        }
        if self.restricts_linux_since(22) {
            self.capabilities(container, "unrestricted capabilities", "NET_BIND_SERVICE");
        } else if !self.is_restricted_since(22) {
            self.capabilities(container, "non-default capabilities", DEFAULT_CAPABILITIES);
        }
        for port in items(container, &["ports"]) {
            // On the host's network the server fills this in, and `hostNetwork` is the fault.
            let is_written = |it: &&Node| port.get("containerPort").is_none_or(|own| own.span != it.span);
            let is_on_host = self.spec.text_at(&["hostNetwork"]) == "true";
            if let Some(number) = port.get("hostPort").filter(|it| !is_on_host || is_written(it)) {
                self.forbid(number, format!("hostPort ({} uses hostPort {})", self.owner, number.text()));
            }
        }
        if self.is_since(34) {
            self.handlers(container);
        }
    }

    fn handlers(&mut self, container: &'a Node) {
        for handler in HANDLERS.iter().filter_map(|path| container.at(path)) {
            for host in ["httpGet", "tcpSocket"].iter().filter_map(|action| handler.at(&[action, "host"])) {
                self.forbid(host, format!("probe or lifecycle host ({} uses \"{}\")", self.owner, host.text()));
            }
        }
    }

    fn capabilities(&mut self, container: &'a Node, check: &str, allowed: &str) {
        for added in items(container, &["securityContext", "capabilities", "add"]) {
            if !is_among(added.text(), allowed) {
                let fault = format!("must not include \"{}\" in securityContext.capabilities.add", added.text());
                self.forbid(added, format!("{check} ({} {fault})", self.owner));
            }
        }
    }

    /// What `restricted` wants to have spelled out.
    fn demands(&mut self, container: &'a Node) {
        let has = |holder: &Node, field| holder.at(&["securityContext", field]).is_some();
        let inherits = |field| has(container, field) || has(self.spec, field);
        let dropped = items(container, &["securityContext", "capabilities", "drop"]);
        let drops_all = dropped.iter().any(|it| it.text() == "ALL" || is_placeholder(it.text()));
        let demands = [
            (
                self.restricts_linux_since(8) && !has(container, "allowPrivilegeEscalation"),
                "allowPrivilegeEscalation",
                "allowPrivilegeEscalation=false",
            ),
            (self.restricts_linux_since(22) && !drops_all, "capabilities", "capabilities.drop=[\"ALL\"]"),
            (!self.has_own_users() && !inherits("runAsNonRoot"), "runAsNonRoot", "runAsNonRoot=true"),
            (
                self.restricts_linux_since(19) && !inherits("seccompProfile"),
                "seccompProfile",
                "seccompProfile.type to \"RuntimeDefault\" or \"Localhost\"",
            ),
        ];
        let node = container.get("securityContext").unwrap_or(container);
        let mut lead = format!("{} must set ", self.owner);
        for (_, field, setting) in demands.into_iter().filter(|(is_lacking, ..)| *is_lacking) {
            let message = format!("{}securityContext.{setting}", std::mem::take(&mut lead));
            self.breaches.push(Breach { node, missing: Some(field), message });
        }
    }
}
