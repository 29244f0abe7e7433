//! `krender diff`.

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::repository::{Repository, config_map};

/// Each root's name and status.
fn statuses(repository: &Repository, words: &str, status: i32) -> Vec<String> {
    let diff = repository.run(&format!("diff --format json --base {words}")).exits(status).json();
    let describe = |root: &Value| format!("{} {}", root["root"].as_str().unwrap(), root["status"].as_str().unwrap());
    diff["roots"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn shows_a_shared_change_once_in_each_format() {
    let shop = Repository::shop();
    assert_eq!(shop.run("diff --base HEAD").exits(0).stdout, "");
    shop.edit("base/settings.env", "EUR", "USD");
    shop.edit("base/deployment.yaml", "100m", "200m");
    for format in ["text", "markdown", "json"] {
        let diff = shop.run(&format!("diff --base HEAD --format {format}")).exits(1).text();
        assert_snapshot!(format, diff.replace(shop.git("rev-parse HEAD").stdout.trim(), "COMMIT"));
    }
}

#[test]
fn compares_two_overlays_whatever_they_rename() {
    let shop = Repository::shop();
    shop.edit("overlays/staging/kustomization.yaml", "resources:", "namePrefix: try-\nresources:");
    assert_snapshot!("overlays", shop.run("diff overlays/staging overlays/production").exits(1).text());
    shop.run("diff base base").exits(0);
    for trouble in ["diff base", "diff base nowhere", "diff --no-such-flag", "diff --base HEAD nowhere"] {
        assert_eq!(shop.run(trouble).exits(2).stdout, "");
    }
}

#[test]
fn calls_out_what_hurts() {
    let shop = Repository::shop();
    let object = |version, kind| format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: data}}}}\n---\n");
    let objects =
        [("v1", "Namespace"), ("v1", "PersistentVolumeClaim"), ("apiextensions.k8s.io/v1", "CustomResourceDefinition")];
    shop.write("storage/all.yaml", &objects.map(|(version, kind)| object(version, kind)).concat());
    shop.write("storage/kustomization.yaml", "resources: [all.yaml]\n");
    shop.commit();
    shop.git("rm -q -r storage overlays/production/resources.yaml");
    shop.edit("base/kustomization.yaml", "name: shop", "name: store");
    assert_snapshot!("hazards", shop.run("diff --base HEAD").exits(2).text());
    assert_eq!(statuses(&shop, "HEAD storage", 1), ["storage removed"]);
}

#[test]
fn follows_roots_that_come_go_break_and_mend() {
    let shop = Repository::shop();
    shop.write("broken/kustomization.yaml", "resources: [gone.yaml]\n");
    shop.commit();
    shop.git("mv overlays/staging overlays/test");
    shop.edit("overlays/production/resources.yaml", "spec:\n  template", "# A comment.\nspec:\n  template");
    let expected = ["overlays/production unchanged", "overlays/staging removed", "overlays/test added"];
    assert_eq!(statuses(&shop, "HEAD", 1), expected);
    assert_eq!(statuses(&shop, "HEAD --include production", 0), expected[..1]);
    shop.commit();
    shop.write("broken/gone.yaml", "{");
    assert_eq!(statuses(&shop, "HEAD", 2), ["broken still-broken"]);
    shop.write("broken/gone.yaml", &config_map("a", "a"));
    assert_eq!(statuses(&shop, "HEAD", 1), ["broken was-broken"]);
    shop.commit();
    // Only the earlier side reads the component.
    shop.edit("overlays/production/kustomization.yaml", "components:\n  - ../../components/monitoring\n", "");
    assert!(shop.run("diff --base HEAD").exits(1).stdout.contains("- containerPort: 9090"));
}

#[test]
fn leaves_the_tree_the_index_and_the_repository_alone() {
    let shop = Repository::shop();
    shop.edit("base/settings.env", "EUR", "USD");
    shop.git("add -A");
    shop.edit("base/deployment.yaml", "100m", "200m");
    shop.write("base/service.yaml", &shop.read("base/service.yaml"));
    let state = || {
        let files = walkdir::WalkDir::new(&shop.top).sort_by_file_name().into_iter().map(Result::unwrap);
        Vec::from_iter(files.map(|file| (file.metadata().unwrap().modified().unwrap(), file.into_path())))
    };
    let before = state();
    shop.run("diff --base HEAD").exits(1);
    assert_eq!(state(), before);
}

#[test]
fn the_earlier_side_has_ignored_files_converted_line_ends_and_submodules() {
    let (repository, library) = (Repository::empty(), Repository::shop());
    repository.git(&format!("-c protocol.file.allow=always submodule -q add {} library", library.top.display()));
    repository.write(".gitignore", "local.env\n");
    repository.write(".gitattributes", "*.txt text eol=crlf\n");
    repository.write("app/local.env", "A=1\n");
    repository.write("app/lines.txt", "one\r\ntwo\r\n");
    let generator = "configMapGenerator: [{name: a, envs: [local.env], files: [lines.txt]}]";
    repository.write("app/kustomization.yaml", &format!("resources: [../library/base]\n{generator}\n"));
    repository.commit();
    repository.edit("app/lines.txt", "two", "three");
    repository.edit("library/base/service.yaml", "port: 80", "port: 81");
    let diff = repository.run("diff --base HEAD app --allow-read app/local.env").exits(1).stdout;
    assert!(
        diff.contains(r#"- "one\r\ntwo\r\n""#) && diff.contains("- 80\n  + 81") && !diff.contains("data.A"),
        "{diff}"
    );
}

#[cfg(unix)]
#[test]
fn the_earlier_side_runs_the_earlier_plugins() {
    let repository = Repository::empty();
    let programs = ["app/make", "plugin-home/example.com/v1/old/Old"];
    for (program, name) in programs.into_iter().zip(["function", "legacy"]) {
        let script =
            format!("#!/bin/sh\nset -e\ngit rev-parse HEAD >/dev/null\necho '{}'\n", config_map(name, "before"));
        repository.write(program, &script);
        std::fs::set_permissions(repository.top.join(program), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    repository.write("app/kustomization.yaml", "generators: [plugins.yaml]\n");
    repository.write(
        "app/plugins.yaml",
        "{apiVersion: example.com/v1, kind: Old, metadata: {name: a}}\n---\n{apiVersion: example.com/v1, kind: New, \
         metadata: {name: b, annotations: {config.kubernetes.io/function: 'exec: {path: ./make}'}}}\n",
    );
    repository.commit();
    for (index, program) in programs.into_iter().enumerate() {
        repository.edit(program, "before", "after");
        let diff = repository.run("diff --base HEAD --enable-alpha-plugins --enable-exec").exits(1).stdout;
        assert_eq!(diff.matches("- before\n  + after").count(), index + 1, "{diff}");
    }
}

#[test]
fn secrets_are_masked_yet_shown_as_changed() {
    let repository = Repository::empty();
    let secret = |name: &str, value: &str| {
        let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": value});
        let metadata = json!({"name": name, "annotations": annotations});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"a": value, "b": "hunter0"}})
    };
    let write = |value: &str, name| {
        let holder =
            json!({"apiVersion": "a/v1", "kind": "T", "metadata": {"name": "t"}, "objects": [secret("s", value)]});
        let documents = [secret("kept", value), secret(name, value), holder];
        repository.write("all.yaml", &documents.map(|it| it.to_string()).join("\n---\n"));
        let generator = format!("secretGenerator: [{{name: made, literals: [a={value}]}}]");
        repository.write("kustomization.yaml", &format!("resources: [all.yaml]\n{generator}\n"));
    };
    write("hunter1", "old");
    repository.commit();
    write("hunter2", "new");
    for format in ["text", "markdown", "json"] {
        let masked = repository.run(&format!("diff --base HEAD --format {format}")).exits(1).text();
        assert!(!masked.contains("hunter") && !masked.contains("aHVud"), "{masked}");
        assert_eq!(masked.matches("*** (after)").count(), 5, "{masked}");
    }
    assert!(repository.run("diff --base HEAD --show-secrets").stdout.contains("- hunter1\n  + hunter2"));
}

#[test]
fn markdown_fits_a_comment_and_keeps_text_in_its_fence() {
    let repository = Repository::empty();
    repository.write("kustomization.yaml", "resources: [all.yaml]\n");
    let hostile = config_map("'</summary>@all'", "|\n    ````\n    </details>");
    let large =
        (0..200).map(|index| config_map(&format!("m{index}"), &"é ".repeat(if index == 0 { 50_000 } else { 500 })));
    repository.write("all.yaml", "");
    repository.commit();
    repository.write("all.yaml", &Vec::from_iter(large.chain([hostile])).join("---\n"));
    let comment = repository.run("diff --base HEAD --format markdown").exits(1).stdout;
    assert!((50_000..65_536).contains(&comment.len()), "{}", comment.len());
    assert!(comment.contains("changes did not fit") && comment.contains("more lines"));
    assert!(comment.contains("\n`````diff\n") && comment.contains("&#60;/summary&#62;&#64;all"));
    assert_eq!(comment.matches("\n<details>").count(), comment.matches("\n</details>").count());
}

#[test]
fn a_json_patch_turns_the_old_resource_into_the_new() {
    let leaf = prop_oneof![(0..3).prop_map(Value::from), "[ab]".prop_map(Value::from)];
    let tree = leaf.prop_recursive(3, 30, 5, |inner| {
        let named = ("[a-e]", inner.clone()).prop_map(|(name, value)| json!({"name": name, "value": value}));
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec(named, 0..4).prop_map(Value::from),
            prop::collection::btree_map("[a/~.]", inner, 0..4).prop_map(Value::from_iter),
        ]
    });
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(7), ..Config::default() });
    let repository = Repository::empty();
    let [mut old, new] = ["old", "new"].map(|side| {
        let object = |index| {
            let spec = tree.new_tree(&mut runner).unwrap().current();
            json!({"apiVersion": "a/v1", "kind": "T", "metadata": {"name": format!("{index}x")}, "spec": spec})
        };
        let objects: Vec<Value> = (0..500).map(object).collect();
        let documents = Vec::from_iter(objects.iter().map(|object| serde_yaml::to_string(object).unwrap()));
        repository.write(&format!("{side}/all.yaml"), &documents.join("---\n"));
        repository.write(&format!("{side}/kustomization.yaml"), "resources: [all.yaml]\n");
        objects
    });
    for change in
        repository.run("diff old new --format json").exits(1).json()["roots"][0]["resources"].as_array().unwrap()
    {
        let index: usize = change["name"].as_str().unwrap().trim_end_matches('x').parse().unwrap();
        let patch: json_patch::Patch = serde_json::from_value(change["patch"].clone()).unwrap();
        json_patch::patch(&mut old[index], &patch).unwrap();
    }
    assert_eq!(old, new);
}

#[test]
fn a_reference_that_the_change_breaks_is_a_hazard_unless_its_object_moved() {
    let repository = Repository::empty();
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, envFrom: [{configMapRef: {name: settings}}]}]}}";
    repository.root("app", "old");
    repository.write("app/pod.yaml", pod);
    repository.write("app/kustomization.yaml", "resources: [map.yaml, pod.yaml]");
    repository.commit();
    repository.write("app/kustomization.yaml", "resources: [pod.yaml]");
    let hazards = || repository.run("diff --base HEAD --format json").json()["roots"][0]["hazards"].clone();
    assert_eq!(hazards()[0]["code"], "broken-reference");
    repository.root("shared", "old");
    assert_eq!(hazards(), serde_json::json!([]));
}

#[test]
fn what_a_chart_draws_or_dates_is_no_change() {
    let repository = Repository::empty();
    repository.write("kustomization.yaml", "helmCharts: [{name: c}]");
    repository.write("charts/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}");
    repository.write("charts/c/values.yaml", "size: small");
    let drawn = r#"{{ list (randAlphaNum 9) uuidv4 now (genCA "a" 1).Cert | toString | sha256sum }}"#;
    let template = format!("{}  size: {{{{ .Values.size }}}}\n", config_map("a", drawn));
    repository.write("charts/c/templates/a.yaml", &template);
    repository.commit();
    repository.write("charts/c/values.yaml", "size: large");
    let diff = repository.run("diff --base HEAD --format json --enable-helm --helm-engine builtin").json();
    let patch = serde_json::json!([{"op": "replace", "path": "/data/size", "value": "large"}]);
    assert_eq!(diff["roots"][0]["resources"][0]["patch"], patch);
}
