//! What keeps a gate's output short, and the forms in which people read it.

use serde_json::json;

use super::repository::Repository;

const BASE: &str = "base/deployment.yaml";

fn with_a_mistake() -> Repository {
    let repository = Repository::shop();
    repository.edit(BASE, "cpu: 100m", "cpu: lots");
    repository
}

#[test]
fn moving_a_line_or_a_file_makes_nothing_new() {
    let repository = with_a_mistake();
    repository.commit();
    repository.write(BASE, &format!("# A remark.\n{}", repository.read(BASE)));
    repository.git("mv base/deployment.yaml base/web.yaml");
    repository.edit("base/kustomization.yaml", "deployment.yaml", "web.yaml");
    repository.git("mv overlays/staging overlays/test");
    repository.run("check --since HEAD --strict").exits(1);
    assert_eq!(repository.run("check --since HEAD --new-only --strict --format json").exits(0).json()["known"], 1);

    repository.append("overlays/test/kustomization.yaml", "commonLabels: {a: b}\n");
    assert_eq!(
        repository.run("check --since HEAD --new-only --strict --format json").exits(1).codes(),
        ["deprecated-field"]
    );
    repository.git("add -A");
    assert_eq!(
        repository.run("check --staged --new-only --strict --format json").exits(1).codes(),
        ["deprecated-field"]
    );
}

#[test]
fn past_five_findings_of_a_code_the_rest_are_counted() {
    let repository = Repository::empty();
    for number in 0..8 {
        repository.root(&format!("r{number}"), "a");
        repository.append(&format!("r{number}/kustomization.yaml"), &format!("images: [{{name: i{number}}}]\n"));
    }
    let shown = |words: &str| repository.run(words).stderr.matches("warning[unmatched-image]").count();
    assert_eq!([shown("check"), shown("check --verbose")], [5, 8]);
    assert_eq!(repository.run("check --format json").codes().len(), 8);
}

#[test]
fn one_change_to_many_objects_is_one_hunk_and_images_come_first() {
    let repository = Repository::shop();
    repository.append("base/kustomization.yaml", "commonAnnotations: {team: blue}\n");
    let diff = repository.run("diff --base HEAD").exits(1).stdout;
    assert_eq!(diff.matches("@ metadata.annotations\n").count(), 1, "{diff}");

    let repository = Repository::example("flux");
    repository.edit("apps/shop/web.yaml", "1.0.0", "1.1.0");
    let diff = repository.run("diff --base HEAD").exits(1).never_says("web-1.1.0").stdout;
    assert!(diff.find("2.5").unwrap() < diff.find("@ ").unwrap(), "{diff}");
}

#[test]
fn each_format_has_the_place_and_the_code() {
    let repository = with_a_mistake();
    let run = |format: &str| repository.run(&format!("check --strict --format {format}")).exits(1);
    let line = run("line").stdout;
    assert!(line.starts_with("base/deployment.yaml:24:") && line.ends_with(" [invalid-value]\n"), "{line}");

    let gitlab = &run("gitlab").json()[0];
    assert_eq!(gitlab["location"], json!({"path": BASE, "lines": {"begin": 24}}));
    assert!(gitlab["check_name"] == "invalid-value" && gitlab["fingerprint"].is_string());

    let sarif = &run("sarif").json()["runs"][0];
    let (result, rule) = (&sarif["results"][0], &sarif["tool"]["driver"]["rules"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert!(result["ruleId"] == "invalid-value" && rule["id"] == "invalid-value");
    assert!(place["artifactLocation"]["uri"] == BASE && place["region"]["startLine"] == 24);
}

#[test]
fn help_explains_a_code() {
    let repository = Repository::empty();
    repository.run("help owned-twice").exits(0).says("two apps");
    repository.run("help owned-twcie").exits(1).says("`owned-twice`");
    repository.run("help check").exits(0).says("--new-only");
}

#[test]
fn images_are_listed_with_their_roots() {
    let images = Repository::example("argocd").run("images --format json").exits(0).json();
    let apps = ["hub:Application/argocd/shop-north", "hub:Application/argocd/shop-south"];
    assert_eq!(images, json!([{"image": "registry.example.com/web:2.4", "roots": apps}]));
}

#[test]
fn prune_removes_only_what_krender_wrote() {
    let repository = Repository::empty();
    ["kept", "gone", "broken"].iter().for_each(|root| repository.root(&format!("apps/{root}"), "a"));
    repository.run("build --all apps --out-dir out --prune").exits(0);
    repository.write("out/apps/foreign/rendered.yaml", "mine");
    std::fs::remove_dir_all(repository.top.join("apps/gone")).unwrap();
    repository.write("apps/broken/map.yaml", "{");
    repository.run("build --all apps --out-dir out --prune").exits(1);
    let is_there = |root: &str| repository.top.join("out/apps").join(root).exists();
    assert_eq!(["kept", "broken", "foreign", "gone"].map(is_there), [true, true, true, false]);
}

#[test]
fn a_folder_called_data_hides_no_line() {
    let repository = Repository::shop();
    let mount = "volumeMounts:\n            - name: absent\n              mountPath: /data\n          imagePullPolicy: always\n          image:";
    repository.edit("base/deployment.yaml", "image:", mount);
    repository.run("check").says("imagePullPolicy: always").never_says("***");
}
