//! Input at and past the limits of `docs/limits.md`.

use crate::support::{config_map, krender, tree};

fn build(resource: &str) -> crate::support::Run {
    krender(
        tree([("kustomization.yaml", "resources: [r.yaml]"), ("r.yaml", &(config_map("a") + resource))]),
        &["build"],
    )
}

/// Overlays that each include the one below, twice if `doubles`.
fn stack(levels: usize, doubles: bool, field: &str, header: &str) -> tempfile::TempDir {
    let level = |n: usize| {
        let below = format!("../{}", n - 1);
        let entries = if doubles { format!("{below}, ../{n}b") } else { below.clone() };
        [
            (n.to_string(), format!("{field}: [{entries}]")),
            (format!("{n}b"), format!("{field}: [{below}]\nnamePrefix: p{n}-")),
        ]
    };
    let files = (1..=levels).flat_map(level).chain([("0".to_owned(), "resources: []".to_owned())]);
    tree(
        files
            .filter(|(name, _)| doubles || !name.ends_with('b'))
            .map(|(name, text)| (format!("{name}/kustomization.yaml"), format!("{header}{text}"))),
    )
}

#[test]
fn nesting() {
    let nested = |depth: usize| format!("spec: {}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(build(&nested(1_999)).output().matches("- ").count(), 1_998);
    build(&nested(100_000)).fails_with(&["limit of 2000 levels", "r.yaml:5"]);
    build(&format!("a: &a {0}{1}\nb: {0}*a{1}", "[".repeat(1_500), "]".repeat(1_500)))
        .fails_with(&["limit of 2000 levels"]);
}

#[test]
fn aliases() {
    let levels: String = (1..9).map(|n| format!("l{n}: &l{n} [{}]\n", format!("*l{},", n - 1).repeat(9))).collect();
    build(&format!("l0: &l0 x\n{levels}")).fails_with(&["aliases in this file", "r.yaml:"]);
    build("spec: &a [*a]").fails_with(&["inside its own anchor", "r.yaml:5"]);
}

#[test]
fn patches_and_replacements_that_double_a_resource() {
    let copies: String =
        (0..60).map(|n| format!("    - {{op: copy, from: /metadata, path: /metadata/c{n}}}\n")).collect();
    let replacement = |n| {
        format!(
            "- {{source: {{name: a, fieldPath: spec}}, targets: [{{select: {{}}, fieldPaths: [spec.c{n}], options: {{create: true}}}}]}}\n"
        )
    };
    for field in [
        format!("patches:\n- target: {{name: a}}\n  patch: |\n{copies}"),
        format!("replacements:\n{}", (0..60).map(replacement).collect::<String>()),
    ] {
        let folder = tree([
            ("kustomization.yaml", format!("resources: [r.yaml]\n{field}")),
            ("r.yaml", config_map("a") + "spec: {a: b}"),
        ]);
        krender(folder, &["build"]).fails_with(&["limit of 64 MiB", "kustomization.yaml:"]);
    }
}

#[test]
fn stacked_diamonds() {
    krender(stack(40, true, "resources", ""), &["build", "40"])
        .fails_with(&["limit of 250000", "kustomization.yaml:1"]);
    krender(stack(40, true, "components", "kind: Component\n"), &["build", "40"]).fails_with(&["limit of 250000"]);
}

#[test]
fn overlay_depth() {
    let folder = stack(5_000, false, "resources", "");
    assert_eq!(krender(&folder, &["build", "4999"]).output(), "");
    krender(&folder, &["build", "5000"]).fails_with(&["limit of 5000 levels"]);
}

#[test]
fn file_size() {
    let folder = tree([("kustomization.yaml", "resources: [r.yaml]")]);
    std::fs::File::create(folder.path().join("r.yaml")).unwrap().set_len(1 << 32).unwrap();
    krender(folder, &["build"]).fails_with(&["limit of 64 MiB", "kustomization.yaml:1"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_or_a_device_is_refused_unread() {
    let folder = tree([
        ("kustomization.yaml", "resources: [pipe]"),
        ("zero/kustomization.yaml", "configMapGenerator: [{name: a, files: [/dev/zero]}]"),
    ]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    krender(&folder, &["build"]).fails_with(&["not a file"]);
    krender(&folder, &["build", "zero", "--load-restrictor=LoadRestrictionsNone"]).fails_with(&["not a file"]);
}

#[test]
fn a_very_long_env_line_is_read_whole() {
    let env = format!("LONG={}\nAFTER=1\n", "x".repeat(70_000));
    let run =
        krender(tree([("kustomization.yaml", "configMapGenerator: [{name: a, envs: [e]}]"), ("e", &env)]), &["build"]);
    assert!(run.stderr.contains("kustomize-truncates"));
    assert!(run.output().contains(&format!("AFTER: \"1\"\n  LONG: {}\n", "x".repeat(70_000))));
}

#[test]
fn brackets_that_never_close_are_text_among_vars() {
    let open = "$(".repeat(500_000);
    let vars = "resources: [r.yaml]\nvars: [{name: N, objref: {apiVersion: v1, kind: ConfigMap, name: a}}]";
    let resource = format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    l: x$(N){open}\n");
    let run = krender(tree([("kustomization.yaml", vars), ("r.yaml", &resource)]), &["build"]);
    assert!(run.output().contains(&format!("l: xa{open}\n")));
}

#[test]
fn list_items_that_their_first_key_does_not_tell_apart() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports:\n";
    let merge = |count: usize, patched: &str| {
        let ports: String = (1..count).map(|port| format!("  - {{port: {port}, protocol: TCP}}\n")).collect();
        let folder = tree([
            ("kustomization.yaml", "resources: [r.yaml]\npatches: [{path: p.yaml}]".to_owned()),
            ("r.yaml", format!("{service}{ports}")),
            ("p.yaml", format!("{service}  - {patched}\n")),
        ]);
        krender(folder, &["build"])
    };
    assert_eq!(merge(1_001, "{port: 9000, protocol: UDP}").output().matches("- port").count(), 1_001);
    assert!(merge(1_000, "{protocol: UDP}").output().contains("kind: Service"));
    merge(1_001, "{protocol: UDP}").fails_with(&["limit of 1000000 pairs", "r.yaml:6"]);
    merge(900, &["{port: ''}"; 900].join("\n  - ")).fails_with(&["limit of 1000000 pairs"]);
}

/// A document whose aliases stand for about 40 MiB, nearly all of it in long texts.
fn heavy(name: &str) -> String {
    let levels: String = (1..4).map(|n| format!("l{n}: &l{n} [{}]\n", format!("*l{},", n - 1).repeat(10))).collect();
    format!("---\n{}l0: &l0 {}\n{levels}", config_map(name), "x".repeat(36_000))
}

#[test]
fn aliases_are_counted_over_a_chart_a_root_and_a_run() {
    let chart = tree([
        ("kustomization.yaml", "helmCharts: [{name: c, releaseName: c}]".to_owned()),
        ("charts/c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n".to_owned()),
        ("charts/c/values.yaml", "{}".to_owned()),
        ("charts/c/templates/all.yaml", heavy("a") + &heavy("b")),
    ]);
    krender(chart, &["build", "--enable-helm", "--helm-engine=builtin"])
        .fails_with(&["aliases in this chart's output"]);

    let overlays =
        (0..8).map(|n| (format!("{n}/kustomization.yaml"), format!("resources: [../base]\nnamespace: n{n}")));
    let root = tree(overlays.chain([
        ("kustomization.yaml".to_owned(), "resources: ['0', '1', '2', '3', '4', '5', '6', '7']".to_owned()),
        ("base/kustomization.yaml".to_owned(), "resources: [r.yaml]".to_owned()),
        ("base/r.yaml".to_owned(), heavy("a")),
    ]));
    krender(root, &["build"]).fails_with(&["limit of 256 MiB of resources"]);

    let files = (0..8).map(|n| (format!("{n}.yaml"), heavy(&format!("m{n}"))));
    let patches = (0..8).map(|n| format!("- {{path: {n}.yaml, target: {{kind: Absent}}}}\n"));
    let run =
        tree(files.chain([("kustomization.yaml".to_owned(), format!("patches:\n{}", String::from_iter(patches)))]));
    krender(run, &["build"]).fails_with(&["take this run past the limit"]);
}

#[test]
fn one_patch_for_many_targets_is_counted_for_each() {
    let resources: String = (0..20).map(|n| format!("---\n{}", config_map(&format!("m{n}")))).collect();
    let folder = tree([
        ("kustomization.yaml", "resources: [r.yaml]\npatches: [{path: p.yaml, target: {kind: ConfigMap}}]".to_owned()),
        ("r.yaml", resources),
        ("p.yaml", heavy("any")),
    ]);
    krender(folder, &["build", "--strict"]).fails_with(&["limit of 256 MiB", "r.yaml:"]);
}
