//! Resources that refer to each other, the generators beside them, and strategic patches for them.

use super::{Known, Maker, indent, items};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

const KINDS: &[(&str, &str)] = &[
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "CronJob"),
    ("v1", "Service"),
    ("v1", "ServiceAccount"),
    ("v1", "Namespace"),
    (RBAC, "Role"),
    (RBAC, "RoleBinding"),
    (RBAC, "ClusterRoleBinding"),
    ("networking.k8s.io/v1", "Ingress"),
    ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
    ("example.com/v1", "Thing"),
];

impl Known {
    pub(super) fn header(&self, more_metadata: &str) -> String {
        let namespace =
            if self.namespace.is_empty() { String::new() } else { format!("  namespace: {}\n", self.namespace) };
        let Known { api_version, kind, name, .. } = self;
        format!(
            "apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n{namespace}{}",
            indent(more_metadata, 2)
        )
    }

    /// The path of the pod spec, if it has one.
    pub(super) fn pod(&self) -> Option<&'static str> {
        match self.kind {
            "Deployment" | "StatefulSet" => Some("spec/template/spec"),
            "CronJob" => Some("spec/jobTemplate/spec/template/spec"),
            _ => None,
        }
    }
}

fn nest(path: &str, body: String) -> String {
    path.rsplit('/').fold(body, |body, key| format!("{key}:\n{}", indent(&body, 2)))
}

impl Maker {
    /// A file of resources that share a name, and the generator fields that go with them.
    pub(super) fn app(&mut self, folder: &str, known: &mut Vec<Known>) -> (String, String) {
        let (name, namespace) = (self.fresh("app"), self.pick(&["", "", "", "default", "one"]));
        let mut kinds = vec![("apps/v1", "Deployment")];
        kinds.extend(KINDS.iter().filter(|(_, kind)| self.chance(if *kind == "Namespace" { 3 } else { 30 })));
        let mut documents = Vec::new();
        for (api_version, kind) in kinds {
            let resource = Known { api_version, kind, name: name.clone(), namespace };
            documents.push(resource.header(&self.metadata()) + &self.body(&resource));
            known.push(resource);
        }
        let mut generators = self.maybe(15, "generatorOptions: {labels: {made: \"yes\"}, immutable: true}\n");
        for (kind, field) in [("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator")] {
            let resource = Known { api_version: "v1", kind, name: name.clone(), namespace };
            if self.chance(50) {
                let env = self.file(folder, "A=1\n# comment\nB=\"two\" \nC\n".to_owned());
                let content = self.map(1);
                let file = self.file(folder, content);
                let sources =
                    self.maybe(40, format!("  envs: [{env}]\n")) + &self.maybe(40, format!("  files: [text={file}]\n"));
                generators += &format!("{field}:\n{}{sources}", self.generator(&resource, "create"));
            } else {
                let data = format!(
                    "data:\n  key: {}\n  json: '{{\"k\": \"old\", \"n\": [1]}}'\n  yaml: |\n    k: old # note\n    l:\n      - a\n",
                    self.scalar()
                );
                documents.push(resource.header(&self.metadata()) + &data);
            }
            known.push(resource);
        }
        if self.chance(5) {
            return (
                format!("apiVersion: v1\nkind: {}\nitems:\n{}", self.pick(&["List", "ThingList"]), items(&documents)),
                generators,
            );
        }
        (documents.join(self.pick(&["---\n", "--- # next\n", "---\n---\n"])), generators)
    }

    fn generator(&mut self, resource: &Known, behavior: &str) -> String {
        let literal = self.pick(&[
            "key=1",
            "key=yes",
            "key='q'",
            "other=<a&b>",
            "key=",
            "long=0123456789012345678901234567890123456789012345678901234",
        ]);
        let options = self.maybe(15, "  options: {disableNameSuffixHash: true}\n");
        format!(
            "- name: {}\n  namespace: \"{}\"\n  behavior: {behavior}\n  literals: [\"{literal}\"]\n{options}",
            resource.name, resource.namespace
        )
    }

    pub(super) fn generator_overrides(&mut self, known: &[Known]) -> String {
        let mut text = String::new();
        for (kind, field) in [("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator")] {
            if let Some(resource) = known.iter().find(|known| known.kind == kind).filter(|_| self.chance(25)) {
                let behavior = self.pick(&["merge", "replace"]);
                text += &format!("{field}:\n{}", self.generator(resource, behavior));
            }
        }
        text
    }

    fn metadata(&mut self) -> String {
        let labels = format!("labels: {{tier: {}, odd: {}}}\n", self.pick(&["web", "db"]), self.short_scalar());
        let annotation = if self.chance(4) {
            "config.kubernetes.io/local-config: \"true\"".to_owned()
        } else {
            format!("note:{}", self.value(0))
        };
        let annotations = format!("annotations:\n{}", indent(&annotation, 2));
        self.maybe(60, labels) + &self.maybe(35, annotations) + &self.maybe(8, "finalizers: [a, b]\n")
    }

    fn body(&mut self, resource: &Known) -> String {
        let name = &resource.name;
        let in_namespace = self.pick(&["", "", ", namespace: default", ", namespace: one"]);
        match (resource.kind, resource.pod()) {
            (_, Some(path)) => nest(path, self.pod_spec(name, false)),
            ("Service", _) => format!("spec:\n  ports:\n{}", indent(&self.ports("port", false), 2)),
            ("Role", _) => format!("rules:\n- resourceNames: [{name}, other]\n"),
            ("RoleBinding" | "ClusterRoleBinding", _) => format!(
                "roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: {}, name: {name}}}\nsubjects:\n- {{kind: ServiceAccount, name: {name}{in_namespace}}}\n{}",
                self.pick(&["Role", "ClusterRole"]),
                self.maybe(30, "- {kind: ServiceAccount, name: default}\n"),
            ),
            ("Ingress", _) => format!(
                "spec:\n  defaultBackend: {{service: {{name: {name}}}}}\n  tls: [{{secretName: {name}, hosts: [$(VAR)]}}]\n"
            ),
            ("ValidatingWebhookConfiguration", _) => {
                format!("webhooks:\n- name: hook\n  clientConfig:\n    service: {{name: {name}{in_namespace}}}\n")
            }
            ("Thing", _) => format!(
                "spec:\n  ref: {name}\n  shared: &s {{a: {}}}\n  merged: {{<<: *s, b: 1}}\n  free:\n{}",
                self.short_scalar(),
                indent(&self.map(3), 4)
            ),
            _ => String::new(),
        }
    }

    fn directive(&mut self, in_patch: bool) -> String {
        let word = self.pick(&["delete", "delete", "replace", "merge"]);
        self.maybe(if in_patch { 15 } else { 0 }, format!("\n$patch: {word}"))
    }

    fn list(&mut self, in_patch: bool, mut item: impl FnMut(&mut Self) -> String) -> String {
        let mut list = self.some(3, |maker| item(maker).trim_end().to_owned() + &maker.directive(in_patch));
        list.extend(self.chance(if in_patch { 8 } else { 0 }).then(|| "$patch: replace".to_owned()));
        list.extend(self.chance(2).then(|| "keyless: 1".to_owned()));
        items(&list)
    }

    fn ports(&mut self, key: &str, in_patch: bool) -> String {
        self.list(in_patch, |maker| {
            let protocol = maker.pick(&["", "", "\nprotocol: TCP", "\nprotocol: UDP"]);
            format!("{key}: {}{protocol}\nname: {}", maker.pick(&[53, 80, 443]), maker.short_scalar())
        })
    }

    fn pod_spec(&mut self, app: &str, in_patch: bool) -> String {
        let container = |maker: &mut Self, name: &str| {
            let image = maker.pick(&[
                "nginx",
                "nginx:1.7",
                "example.com:5000/app:v1",
                "example.com:5000/app@sha256:abc",
                "busybox:1@sha256:abc",
            ]);
            let env = maker.list(in_patch, |maker| {
                format!("name: {}\nvalue:{}", maker.pick(&["A", "B", "C", "D"]), maker.value(0))
            });
            let ports = maker.ports("containerPort", in_patch);
            let args = format!("args: [--x=$(VAR), {}]\n", maker.text());
            let optional = [
                format!("env:\n{env}"),
                format!("ports:\n{ports}"),
                args,
                format!("envFrom: [{{configMapRef: {{name: {app}}}}}]\n"),
            ];
            format!("name: {name}\nimage: {image}\n{}", optional.map(|field| maker.maybe(45, field)).concat())
        };
        let mut containers = vec![container(self, "main")];
        containers.extend(self.chance(40).then(|| container(self, "side") + self.directive(in_patch).trim_start()));
        self.random.shuffle(&mut containers);
        let init = items(&[container(self, "init")]);
        let init = format!("initContainers:\n{}", self.maybe(80, init));
        let volumes = format!(
            "volumes:\n{}",
            self.list(in_patch, |maker| format!("name: {}\nsecret: {{secretName: {app}}}", maker.pick(&["v", "w"])))
        );
        let selector = format!(
            "nodeSelector:\n  zone: {}{}\n",
            self.short_scalar(),
            self.directive(in_patch).replace('\n', "\n  ")
        );
        let optional = [init, volumes, selector, format!("serviceAccountName: {app}\n")];
        format!("containers:\n{}{}", items(&containers), optional.map(|field| self.maybe(35, field)).concat())
    }

    pub(super) fn strategic_patch(&mut self, target: &Known) -> String {
        let metadata = match self.random.u32(0..12) {
            0 => format!("labels: {{app: {}, tier: null}}\n", self.short_scalar()),
            1 => format!("annotations: {{note: {}}}\n", self.short_scalar()),
            2 => self
                .pick(&["annotations: null\n", "finalizers: [c, a]\n", "labels: {$patch: replace, only: one}\n"])
                .to_owned(),
            _ => String::new(),
        };
        let body = match (target.kind, target.pod()) {
            _ if self.chance(2) => "$patch: delete\n".to_owned(),
            (_, Some(path)) => nest(path, self.pod_spec(&target.name, true)),
            ("Service", _) => format!("spec:\n  ports:\n{}", indent(&self.ports("port", true), 2)),
            ("ConfigMap" | "Secret", _) => format!("data:\n  key: {}\n", self.scalar()),
            _ => format!(
                "spec:\n  shared: {{a: {}}}\n  {}:\n{}",
                self.short_scalar(),
                self.fresh("added"),
                indent(&self.map(1), 4)
            ),
        };
        target.header(&metadata) + &body
    }
}
