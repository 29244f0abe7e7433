//! The flags and findings of `docs/applying.md`. The second tier checks the same inputs against a real server.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const OLD_CRON_JOB: &str = "# Line 1\napiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n";

#[derive(Debug)]
struct Run {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn objects(&self) -> Vec<Value> {
        assert!(self.succeeded, "{}", self.stderr);
        self.stdout
            .split("\n---\n")
            .map(|text| serde_yaml::from_str(&format!("{}\n", text.trim_end())).unwrap())
            .collect()
    }

    /// Each finding's level and code, such as `warning[removed-api]`.
    fn findings(&self) -> Vec<&str> {
        let heads = self.stderr.lines().filter_map(|line| line.split_once(": ").map(|(head, _)| head));
        heads.filter(|head| head.ends_with(']') && !head.contains(' ')).collect()
    }

    #[track_caller]
    fn says(&self, words: &[&str]) {
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in:\n{}", self.stderr);
        }
    }
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn input(name: &str) -> String {
    fs::read_to_string(repository("tests/apply-inputs").join(name)).unwrap()
}

/// With an empty `PATH`, so that no test can reach a real kubectl and its cluster.
fn build(directory: impl AsRef<Path>, flags: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_krender"));
    command.current_dir(&directory).env("PATH", "").args(["build", "."]).args(flags.split_whitespace());
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { succeeded: output.status.success(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn tree(files: &[(&str, &str)]) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

/// Builds one file, with the Gadget CRD beside it as `crd.yaml`.
fn build_manifest(manifest: &str, flags: &str) -> Run {
    let crd = input("more/crd.yaml");
    build(tree(&[("kustomization.yaml", "resources: [all.yaml]"), ("all.yaml", manifest), ("crd.yaml", &crd)]), flags)
}

fn gadget(spec: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Gadget\nmetadata: {{name: a}}\nspec: {spec}\n")
}

fn patch_gadget(base: &str, patch: &str, flags: &str) -> Run {
    let kustomization = "resources: [base.yaml]\npatches: [{path: patch.yaml}]";
    let (base, patch, crd) = (gadget(base), gadget(patch), input("more/crd.yaml"));
    build(
        tree(&[
            ("kustomization.yaml", kustomization),
            ("base.yaml", &base),
            ("patch.yaml", &patch),
            ("crds/a.yml", &crd),
        ]),
        flags,
    )
}

#[test]
fn an_api_is_deprecated_and_then_removed() {
    assert_eq!(build_manifest(OLD_CRON_JOB, "").stderr, "");
    assert_eq!(build_manifest(OLD_CRON_JOB, "--kube-version 1.20").stderr, "");

    let deprecated = build_manifest(OLD_CRON_JOB, "--kube-version v1.24.9-gke.1");
    assert_eq!((deprecated.succeeded, deprecated.findings()), (true, vec!["warning[deprecated-api]"]));
    deprecated.says(&["all.yaml:2", "removed in 1.25", "use `batch/v1` CronJob"]);

    let removed = build_manifest(OLD_CRON_JOB, "--kube-version 1.25");
    assert_eq!(
        (removed.succeeded, removed.stdout.as_str(), removed.findings()),
        (false, "", vec!["error[removed-api]"])
    );
    removed.says(&["all.yaml:2", "use `batch/v1` CronJob"]);

    build_manifest(OLD_CRON_JOB, "--strict").says(&["error[removed-api]", "all.yaml:2", "use `batch/v1` CronJob"]);
}

#[test]
fn one_run_names_every_removed_api() {
    let both =
        format!("{OLD_CRON_JOB}---\napiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {{name: a}}");
    build_manifest(&both, "--kube-version 1.25")
        .says(&["use `batch/v1` CronJob", "use `policy/v1` PodDisruptionBudget"]);
}

#[test]
fn apis_that_a_release_does_not_have_yet_or_at_all() {
    let object = |api_version, kind| format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}");
    let early = build_manifest(&object("batch/v1", "CronJob"), "--kube-version 1.20");
    early.says(&["error[unknown-api]", "new in 1.21", "use `batch/v1beta1` CronJob"]);
    let off = build_manifest(&object("resource.k8s.io/v1beta1", "DeviceClass"), "--kube-version 1.33");
    assert_eq!((off.succeeded, off.findings()), (true, vec!["warning[disabled-api]"]));
    build_manifest(&object("apps/v1", "Service"), "--strict").says(&["error[unknown-api]", "use `v1`"]);
    build_manifest(&object("apps/v1", "Deploymnet"), "--strict").says(&["did you mean `Deployment`"]);
    build_manifest(&object("example.com/v2", "Gadget"), "--strict --crds crd.yaml").says(&["it serves `v1`"]);
}

#[test]
fn versions_outside_the_table() {
    let manifest = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}";
    let newer = build_manifest(manifest, "--kube-version 1.99 --strict");
    assert_eq!((newer.succeeded, newer.findings()), (true, vec!["note[newer-kube-version]"]));
    assert_eq!(build_manifest(manifest, "--kube-version 1.99").findings(), ["note[newer-kube-version]"]);
    for (version, words) in
        [("1.18", "older than any"), ("latest", "not a Kubernetes version"), ("cluster", "cannot run `kubectl`")]
    {
        let run = build_manifest(manifest, &format!("--kube-version {version}"));
        assert!(!run.succeeded && run.stdout.is_empty());
        run.says(&[words]);
    }
}

#[test]
fn each_known_cause_is_a_finding_that_normalize_removes() {
    let paths = fs::read_dir(repository("tests/apply-inputs")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.is_file()) {
        let (name, manifest) = (path.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let expected = match name {
            "webhook-empty-ca-bundle" | "clusterrole-aggregated-rules" => "warning[apply-wipes-field]",
            "networkpolicy-empty-ingress" => "warning[apply-always-writes]",
            _ => "note[always-configured]",
        };
        let strict = build_manifest(&manifest, "--strict");
        assert_eq!((strict.findings(), strict.succeeded), (vec![expected], expected.starts_with("note")), "{name}");
        strict.says(&["all.yaml:"]);
        assert_eq!(build_manifest(&manifest, "").stderr, "", "{name}");

        let normalized = build_manifest(&manifest, "--normalize --strict");
        let again = build_manifest(&normalized.stdout, "--strict");
        let may_clear = strict.stderr.contains("unless it is there to clear") || name == "networkpolicy-empty-ingress";
        let stays = if may_clear || name == "pdb-selector" { vec!["note[always-configured]"] } else { vec![] };
        assert_eq!(normalized.findings(), stays, "{name}");
        assert_eq!(again.stderr.is_empty(), name != "pdb-selector" && !may_clear, "{name}: {again:?}");
        assert_eq!(
            normalized.stdout == build_manifest(&manifest, "").stdout,
            may_clear || name == "pdb-selector",
            "{name}"
        );
    }
}

#[test]
fn normalize_keeps_every_zero_that_means_something() {
    let run = build_manifest(&input("more/built-in.yaml"), "--normalize");
    assert_eq!(build_manifest(&run.stdout, "--normalize").stdout, run.stdout);
    let objects = run.objects();
    let spec = |name: &str| &objects.iter().find(|object| object["metadata"]["name"] == name).unwrap()["spec"];
    let pod = spec("zeros-that-matter");
    assert_eq!((&pod["affinity"], &pod["automountServiceAccountToken"]), (&json!({}), &json!(false)));
    assert_eq!(pod["containers"][0]["securityContext"], json!({"privileged": false, "runAsUser": 0}));
    assert_eq!(pod["containers"][0]["args"], json!(["", "a"]));
    assert_eq!(pod["tolerations"][0], json!({"key": "node.kubernetes.io/not-ready", "operator": "Exists"}));
    assert_eq!(spec("only-rolling-update")["replicas"], 0);
    assert_eq!(spec("cloned-claims")["volumeClaimTemplates"][0]["spec"]["storageClassName"], "");
    assert_eq!(spec("allow-all"), &json!({"podSelector": {}, "ingress": [{}, {}]}));
    let secret = objects.iter().find(|object| object["kind"] == "Secret").unwrap();
    assert_eq!(secret["data"], json!({"a": "bmV3", "empty": "", "kept": "Yg==", "text": "w6kK"}));
}

#[test]
fn normalize_keeps_what_clears_a_field_of_the_live_object() {
    let manifest = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a, labels: {old: null}, finalizers: []}\n\
        spec: {paused: false, minReadySeconds: 0, strategy: {type: Recreate, rollingUpdate: null},\n  \
        template: {spec: {hostNetwork: false, nodeName: '', tolerations: [], nodeSelector: {}}}}\n---\n\
        apiVersion: v1\nkind: Node\nmetadata: {name: a}\nspec: {unschedulable: false}\nstatus: {capacity: {cpu: '4'}}";
    assert_eq!(build_manifest(manifest, "--normalize").objects(), build_manifest(manifest, "").objects());
}

#[test]
fn normalize_keeps_generated_names() {
    let names = |flags| {
        let objects = build(repository("examples/always-configured"), flags).objects();
        objects.iter().map(|object| object["metadata"]["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names("--normalize"), names(""));
    assert!(names("").iter().any(|name| name.as_str().unwrap().starts_with("shop-database-")));
}

#[test]
fn older_servers_return_a_null_timestamp_in_claim_templates() {
    let manifest = input("statefulset-claim-templates.yaml");
    let old = build_manifest(&manifest, "--normalize --kube-version 1.33").stdout;
    assert!(old.contains("creationTimestamp: null"));
    assert_eq!(build_manifest(&old, "--strict --kube-version 1.33").stderr, "");
    assert!(!build_manifest(&old, "--normalize --kube-version 1.34").stdout.contains("creationTimestamp"));
}

#[test]
fn a_custom_resource_gets_defaults_only_inside_lists() {
    let object = &build_manifest(&input("more/custom.yaml"), "--normalize --crds crd.yaml").objects()[0];
    let expected = json!({
        "tags": [],
        "free": {"empty": {}, "blank": "", "zero": 0},
        "ports": [{"port": 80, "protocol": "TCP"}, {"port": 53, "protocol": "UDP", "name": ""}],
        "routes": [{"retry": {"attempts": 3}}, {"host": "b", "retry": {"attempts": 0}}],
    });
    assert_eq!((&object["spec"], object.get("status"), object["metadata"].get("labels")), (&expected, None, None));
}

#[test]
fn no_finding_shows_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  a: hunter2!\n  b: aHVudGVyMh==\nstringData:\n  c: 20242024\n";
    let run = build_manifest(secret, "--strict");
    assert_eq!(run.findings().len(), 3, "{run:?}");
    assert!(["hunter2", "aHVudGVy", "20242024"].iter().all(|value| !run.stderr.contains(value)), "{}", run.stderr);
}

#[test]
fn encrypted_objects_and_placeholders_are_left_for_later() {
    let encrypted =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: 'ENC[a]'}\nsops: {mac: 'ENC[b]'}";
    let run = build_manifest(encrypted, "--strict --normalize");
    assert_eq!((run.findings(), &run.stdout), (vec![], &build_manifest(encrypted, "").stdout));
    let templated = "apiVersion: v1\nkind: Service\nmetadata: {name: '${NAME}'}\nspec: {ports: [{port: '${PORT}'}]}";
    assert_eq!(build_manifest(templated, "--strict").stderr, "");
}

#[test]
fn fields_of_a_live_object_are_warnings_and_are_dropped() {
    let pasted = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a, uid: b, resourceVersion: '1', managedFields: [{manager: c}]}";
    assert_eq!(build_manifest(pasted, "--strict").findings(), ["warning[live-object-field]"; 3]);
    assert_eq!(build_manifest(pasted, "--strict --normalize").objects()[0]["metadata"], json!({"name": "a"}));
}

#[test]
fn one_port_for_two_protocols_is_a_warning_even_when_normalized() {
    let service = |second| {
        format!(
            "apiVersion: v1\nkind: Service\nmetadata: {{name: a}}\nspec: {{ports: [{{name: a, port: 53}}, {second}]}}"
        )
    };
    let run = build_manifest(&service("{name: b, port: 53, protocol: UDP}"), "--strict --normalize");
    assert_eq!((run.succeeded, run.findings()), (false, vec!["warning[ambiguous-port]"]));
    assert_eq!(build_manifest(&service("{name: b, port: 54, protocol: UDP}"), "--strict").stderr, "");
}

#[test]
fn save_config_writes_kubectls_annotation() {
    let objects = build(repository("examples/created-then-applied"), "--save-config").objects();
    let expected = r#"{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"annotations":{},"name":"build-robot","namespace":"default"}}"#;
    assert_eq!(objects[0]["metadata"]["annotations"][LAST_APPLIED], format!("{expected}\n"));

    let both = &build_manifest(&input("secret-string-data.yaml"), "--save-config --normalize").objects()[0];
    assert!(
        both["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap().contains(r#""data":{"greeting":"aGVsbG8="}"#)
    );
}

#[test]
fn a_large_object_needs_server_side_apply() {
    let large = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  a: {}", "x".repeat(300_000));
    build_manifest(&large, "--strict").says(&["warning[too-big-to-apply]", "all.yaml:3", "--server-side"]);
    let saved = build_manifest(&large, "--save-config");
    assert_eq!(
        (saved.findings(), &saved.stdout),
        (vec!["warning[config-not-saved]"], &build_manifest(&large, "").stdout)
    );
}

#[test]
fn a_patch_that_edits_one_item_and_drops_another_is_reported() {
    let example = repository("examples/custom-resource-patch/overlay");
    let plain = build(&example, "");
    plain.says(&["warning[replaced-list]", "longer-build.yaml:7", "drops `test`", "--merge-crd-lists", "JSON6902"]);
    assert_eq!(plain.objects()[1]["spec"]["steps"], json!([{"name": "build", "timeoutSeconds": 1800}]));

    let merged = build(&example, "--merge-crd-lists --strict");
    let steps = json!([
        {"name": "build", "image": "registry.example.com/builder:3", "timeoutSeconds": 1800},
        {"name": "test", "image": "registry.example.com/tester:3"},
    ]);
    assert_eq!((&merged.objects()[1]["spec"]["steps"], merged.stderr.as_str()), (&steps, ""));
}

#[test]
fn a_patch_that_plainly_means_to_replace_a_list_is_not() {
    let base = "{ports: [{name: a, port: 1}, {name: b, port: 2}]}";
    for patch in [
        "{ports: []}",
        "{ports: [{name: a, port: 1}]}",
        "{ports: [{name: c, port: 3}]}",
        "{$patch: replace, ports: [{name: a}]}",
    ] {
        assert_eq!(patch_gadget(base, patch, "").stderr, "", "{patch}");
    }
}

#[test]
fn declared_lists_merge_and_no_others() {
    let base = "{ports: [{port: 1, name: a}, {port: 1, protocol: UDP}, {port: 2}], tags: [a, b], routes: [{host: a}, {host: b}]}";
    let spec = |patch| patch_gadget(base, patch, "--merge-crd-lists --crds crds").objects()[0]["spec"].clone();
    assert_eq!(
        spec("{ports: [{port: 3}, {port: 1, protocol: TCP, name: null}, {port: 2, $patch: delete}]}")["ports"],
        json!([{"port": 3}, {"port": 1, "protocol": "TCP"}, {"port": 1, "protocol": "UDP"}])
    );
    assert_eq!(spec("{ports: [{$patch: replace}, {port: 2}]}")["ports"], json!([{"port": 2}]));
    assert_eq!(spec("{tags: [c, a]}")["tags"], json!(["c", "a", "b"]));
    assert_eq!(spec("{routes: [{host: a, note: b}]}")["routes"], json!([{"host": "a", "note": "b"}]));

    patch_gadget(base, "{routes: [{host: a, note: b}]}", "--merge-crd-lists --crds crds")
        .says(&["no CRD", "drops `b`"]);
    patch_gadget(base, "{ports: [{name: a}]}", "--merge-crd-lists --crds crds").says(&[
        "error",
        "patch.yaml:4",
        "`port` and `protocol`",
    ]);
    patch_gadget(base, "{tags: [c, c]}", "--merge-crd-lists --crds crds").says(&["error", "twice"]);
}

#[test]
fn a_crd_counts_from_anywhere_in_the_build() {
    let patches =
        "patches:\n- path: patch.yaml\n- target: {kind: Gadget}\n  patch: '[{op: test, path: /spec/tags/1, value: b}]'";
    let root = tree(&[
        ("kustomization.yaml", "resources: [app, later]"),
        ("app/kustomization.yaml", &format!("resources: [base.yaml]\n{patches}")),
        ("app/base.yaml", &gadget("{tags: [a]}")),
        ("app/patch.yaml", &gadget("{tags: [b]}")),
        ("later/kustomization.yaml", "resources: [crd.yaml]"),
        ("later/crd.yaml", &input("more/crd.yaml")),
    ]);
    assert_eq!(build(root, "--merge-crd-lists").objects()[1]["spec"]["tags"], json!(["a", "b"]));
}

#[test]
fn crds_come_as_kubectl_prints_them_and_a_wrong_path_is_an_error() {
    let crd: Value = serde_yaml::from_str(&input("more/crd.yaml")).unwrap();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [crd]}).to_string();
    let files = [
        ("kustomization.yaml", "resources: [a.yaml]"),
        ("a.yaml", &gadget("{size: []}")),
        ("crds/deep/all.JSON", &list),
    ];
    let root = tree(&files);
    assert_eq!(build(&root, "--strict").findings(), ["note[not-validated]"]);
    assert_eq!(build(&root, "--strict --crds crds").findings(), ["error[wrong-type]"]);
    build(&root, "--strict --crds nowhere").says(&["error", "nowhere"]);
    build(&root, "--strict --crds a.yaml").says(&["error", "no CustomResourceDefinition"]);
}

#[test]
fn validation_reports_each_case_with_its_code() {
    const UNCERTAIN: [&str; 1] = ["duplicate-env"];
    for case in input("more/validation.yaml").split("\n---\n") {
        let code = case[2..].split([':', '\n']).next().unwrap();
        let run = build_manifest(case, "--strict --normalize --allow always-configured --crds crd.yaml");
        let level = if UNCERTAIN.contains(&code) { "warning" } else { "error" };
        let expected = if code == "valid" { vec![] } else { vec![format!("{level}[{code}]")] };
        assert_eq!(run.findings(), expected, "{case}\n{}", run.stderr);
        assert_eq!(run.succeeded, code == "valid");
    }
}

#[test]
fn validation_points_at_the_patch_that_set_the_field() {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: empty-list, namespace: default}\nspec:\n  replcas: 2\n";
    let kustomization = "resources: [base.yaml]\npatches:\n- path: patch.yaml\n- target: {kind: Deployment}\n  patch: |\n    \
                         - op: add\n      path: /spec/paused\n      value: maybe\n";
    let root =
        tree(&[("kustomization.yaml", kustomization), ("base.yaml", &input("empty-list.yaml")), ("patch.yaml", patch)]);
    build(root, "--strict").says(&[
        "`spec.replcas`",
        "patch.yaml:5",
        "did you mean `replicas`",
        "`spec.paused`",
        "kustomization.yaml:8",
    ]);
}
