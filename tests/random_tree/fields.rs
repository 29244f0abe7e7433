//! The fields of a kustomization that transform its resources.

use super::{Known, Maker, indent, items};

impl Maker {
    pub(super) fn transformers(&mut self, folder: &str, known: &[Known]) -> String {
        type Field = fn(&mut Maker, &str, &[Known]) -> String;
        let fields: [(u32, Field); 15] = [
            (30, |maker, _, _| format!("namespace: {}\n", maker.pick(&["one", "two", "default", "\"123\""]))),
            (30, |maker, _, _| format!("namePrefix: {}\n", maker.pick(&["a-", "b-", "\"1\""]))),
            (20, |maker, _, _| format!("nameSuffix: {}\n", maker.pick(&["-x", "-y"]))),
            (15, |maker, _, _| format!("commonLabels: {{app: {}}}\n", maker.text())),
            (15, |maker, _, _| format!("commonAnnotations: {{note: {}, team: {}}}\n", maker.text(), maker.text())),
            (30, |maker, _, _| format!("labels:\n{}", items(&maker.some(2, Maker::label)))),
            (30, |maker, _, _| format!("images:\n{}", items(&maker.some(3, Maker::image)))),
            (15, |maker, _, known| {
                format!("replicas: [{{name: {}, count: {}}}]\n", maker.pick(known).name, maker.random.u32(0..9))
            }),
            (40, |maker, folder, known| {
                format!("patches:\n{}", items(&maker.some(3, |maker| maker.patch(folder, known))))
            }),
            (8, |maker, folder, known| {
                let target = maker.pick(known);
                let patch = maker.strategic_patch(&target);
                format!("patchesStrategicMerge: [{}]\n", maker.file(folder, patch))
            }),
            (10, |maker, folder, known| {
                let target = maker.pick(known);
                let patch = maker.json_patch(&target);
                format!(
                    "patchesJson6902: [{{path: {}, target: {{kind: {}, name: {}}}}}]\n",
                    maker.file(folder, patch),
                    target.kind,
                    target.name
                )
            }),
            (20, |maker, _, known| {
                format!("replacements:\n{}", items(&maker.some(2, |maker| maker.replacement(known))))
            }),
            (5, |maker, _, known| {
                let Known { api_version, kind, name, .. } = maker.pick(known);
                format!("vars: [{{name: VAR, objref: {{apiVersion: {api_version}, kind: {kind}, name: {name}}}}}]\n")
            }),
            (10, Maker::configuration),
            (12, Maker::plugin),
        ];
        fields
            .map(|(percent, field)| if self.chance(percent) { field(self, folder, known) } else { String::new() })
            .concat()
    }

    pub(super) fn root_fields(&mut self) -> String {
        let metadata = self.pick(&["originAnnotations", "originAnnotations, transformerAnnotations", "managedByLabel"]);
        let order =
            self.pick(&["fifo", "legacy, legacySortOptions: {orderFirst: [Service], orderLast: [Deployment, Secret]}"]);
        self.maybe(10, format!("buildMetadata: [{metadata}]\n"))
            + &self.maybe(15, format!("sortOptions: {{order: {order}}}\n"))
    }

    fn label(&mut self) -> String {
        let more = [
            "",
            "includeSelectors: true",
            "includeTemplates: true",
            "fields: [{kind: Thing, path: spec/labels, create: true}]",
        ];
        format!("pairs: {{{}: {}}}\n{}", self.pick(&["app", "tier", "team"]), self.text(), self.pick(&more))
    }

    fn image(&mut self) -> String {
        let change = [
            "newTag: \"2\"",
            "newName: busybox",
            "digest: sha256:def",
            "tagSuffix: -s",
            "newName: \"1\"\nnewTag: v2\ndigest: sha256:def",
        ];
        format!(
            "name: {}\n{}",
            self.pick(&["nginx", "busybox", "example.com:5000/app", "(ngin|busybo)x", "absent"]),
            self.pick(&change)
        )
    }

    fn selector(&mut self, target: &Known) -> String {
        let name = format!(", name: {}", target.name);
        let more = [
            "",
            &name,
            &name,
            ", name: \"app.*\"",
            ", name: \"(a-)?app[0-9]\"",
            ", labelSelector: tier=web",
            ", labelSelector: \"!app\"",
            ", namespace: one",
            ", annotationSelector: note",
            ", version: v1",
        ];
        format!("{{kind: {}{}}}", target.kind, self.pick(&more))
    }

    fn patch(&mut self, folder: &str, known: &[Known]) -> String {
        let mut target = self.pick(known);
        let is_json = self.chance(45);
        let selector = format!("target: {}\n", self.selector(&target));
        let selector = self.maybe(if is_json { 100 } else { 50 }, selector);
        let renames = !selector.is_empty() && self.chance(8);
        if renames {
            target.name = self.fresh("renamed");
        }
        let patch = if is_json { self.json_patch(&target) } else { self.strategic_patch(&target) };
        let source = if self.chance(50) {
            format!("path: {}\n", self.file(folder, patch))
        } else {
            format!("patch: |\n{}", indent(&patch, 2))
        };
        selector + &self.maybe(if renames { 70 } else { 3 }, "options: {allowNameChange: true}\n") + &source
    }

    fn json_patch(&mut self, target: &Known) -> String {
        if self.chance(10) {
            return r#"[{"op": "add", "path": "/extra", "value": {"n": 1.0, "s": "a\u00e9", "l": [1e6, null]}}]"#
                .to_owned();
        }
        let containers = target.pod().map_or("/list".to_owned(), |pod| format!("/{pod}/containers"));
        let mut operations = vec![
            format!("op: add\npath: /extra\nvalue:{}", self.value(1)),
            "{op: add, path: /list, value: [{name: a}, {name: b}]}".to_owned(),
        ];
        operations.extend(self.some(3, |maker| match maker.random.u32(0..10) {
            0 => format!(
                "{{op: add, path: {containers}/{}, value: {{name: new, image: nginx}}}}",
                maker.pick(&["-", "0", "-1", "1"])
            ),
            1 => format!("{{op: replace, path: {containers}/0/image, value: busybox}}"),
            2 => format!("{{op: copy, from: {containers}/0, path: /copy}}"),
            3 => "{op: move, from: /list/0, path: /list/-}".to_owned(),
            4 => format!("{{op: test, path: /kind, value: {}}}", target.kind),
            5 => format!(
                "{{op: add, path: /metadata/annotations{}",
                maker.pick(&[", value: {x: 1}}", "/a~1b, value: 1000000}"])
            ),
            6 => format!("{{op: replace, path: /metadata/name, value: {}}}", maker.fresh("renamed")),
            7 => "{op: remove, path: /list/-1}".to_owned(),
            _ => format!("{{op: replace, path: /metadata/labels, value: {{app: {}}}}}", maker.short_scalar()),
        }));
        items(&operations)
    }

    fn replacement(&mut self, known: &[Known]) -> String {
        let (source, target) = (self.pick(known), self.pick(known));
        let part = self.maybe(15, ", options: {delimiter: p, index: 1}");
        let field = if part.is_empty() {
            self.pick(&["metadata.name", "metadata.name", "kind", "apiVersion", "metadata"])
        } else {
            "metadata.name"
        };
        let source = match self.chance(20) {
            true => format!("sourceValue: {}", self.text()),
            false => format!("source: {{kind: {}, name: {}, fieldPath: {field}{part}}}", source.kind, source.name),
        };
        let pod = target.pod().unwrap_or("spec").replace('/', ".");
        let paths = match target.kind {
            "ConfigMap" => vec!["data.key".to_owned(), "data.json.k".to_owned(), "data.yaml.k".to_owned()],
            _ => ["containers.[name=main].env.[name=A].value", "containers.0.image", "containers.[name=ma].args.0"]
                .map(|path| format!("{pod}.{path}"))
                .to_vec(),
        };
        let path = self
            .pick(&[paths, vec!["metadata.labels.app".to_owned(), "metadata.annotations.[a.b/c]".to_owned()]].concat());
        let options = self.pick(&["", "", "", ", delimiter: \":\", index: 1", ", delimiter: \"-\", index: -1"]);
        let reject = self.maybe(15, "\n  reject: [{labelSelector: tier=db}]");
        format!(
            "{source}\ntargets:\n- select: {}\n  fieldPaths: [\"{path}\"]\n  options: {{create: true{options}}}{reject}",
            self.selector(&target)
        )
    }

    fn configuration(&mut self, folder: &str, _: &[Known]) -> String {
        let config = self.pick(&[
            "nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: Thing, path: spec/ref}]}]",
            "nameReference: [{kind: Service, version: v1, fieldSpecs: [{path: spec/ref}]}]",
            "namePrefix: [{kind: Thing, path: spec/ref}]\nnamespace: [{kind: Thing, path: spec/in/namespace, create: true}]",
            "commonLabels: [{kind: Thing, path: metadata/labels, create: true}]",
            "varReference: [{kind: Thing, path: spec/free}, {path: data}]\nimages: [{kind: Thing, path: spec/ref}]",
        ]);
        format!("configurations: [{}]\n", self.file(folder, config.to_owned()))
    }

    fn plugin(&mut self, folder: &str, _: &[Known]) -> String {
        let (kind, fields) = self.pick(&[
            ("NamespaceTransformer", "unsetOnly: true\nsetRoleBindingSubjects: allServiceAccounts"),
            ("PrefixSuffixTransformer", "prefix: p-\nfieldSpecs: [{kind: Service, path: metadata/name}]"),
            (
                "LabelTransformer",
                "labels: {app: 1}\nfieldSpecs: [{path: metadata/labels}, {path: spec/template/metadata/labels}]",
            ),
            ("AnnotationsTransformer", "annotations: {n: 1.50}\nfieldSpecs: [{path: metadata/annotations}]"),
            ("ImageTagTransformer", "imageTag: {name: nginx, tagSuffix: -p}"),
            (
                "ValueAddTransformer",
                "targets: [{fieldPath: metadata/labels/dir}, {fieldPath: spec/path, filePathPosition: 2}]",
            ),
            ("HashTransformer", ""),
        ]);
        let config =
            format!("apiVersion: builtin\nkind: {kind}\nmetadata: {{name: plugin, namespace: two}}\n{fields}\n");
        if self.chance(50) {
            format!("transformers: [{}]\n", self.file(folder, config))
        } else {
            format!("transformers:\n- |\n{}", indent(&config, 2))
        }
    }
}
