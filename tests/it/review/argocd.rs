//! The gates on `examples/argocd`, and the rules that Argo CD's controllers add to what its server renders.

use super::repository::{Repository, config_map};

const SET: &str = "argocd/shop.yaml";
const SOUTH: &str = "          - {region: south, tag: \"2.4\"}\n";

fn installation() -> Repository {
    Repository::example("argocd")
}

fn codes(repository: &Repository) -> Vec<String> {
    repository.run("check --offline --format json").codes()
}

#[test]
fn removing_an_app_is_destructive_if_its_objects_go_with_it() {
    let repository = installation();
    repository.edit(SET, SOUTH, "");
    repository.run("diff --base HEAD").exits(1).says("`shop-south` is removed, and its finalizer deletes 1 object");
    repository.run("diff --base HEAD --format json").says("destructive-removal");
    repository.git("checkout -q .");
    repository.append(SET, "  syncPolicy: {preserveResourcesOnDeletion: true}\n");
    repository.commit();
    repository.edit(SET, SOUTH, "");
    repository.run("diff --base HEAD --format json").exits(1).says("orphaned").never_says("destructive-removal");
}

#[test]
fn findings_hold_for_each_destination() {
    let repository = installation();
    assert_eq!(codes(&repository), [""; 0]);
    repository.edit(SET, "name: \"{{ .region }}\"", "name: north");
    assert_eq!(codes(&repository), ["owned-twice"]);
    repository.git("checkout -q .");
    repository.edit(SET, "CreateNamespace=true", "");
    assert_eq!(codes(&repository), ["missing-namespace"]);
}

#[test]
fn two_generated_apps_cannot_share_a_name() {
    let repository = installation();
    repository.edit(SET, "south", "north");
    repository.run("check").exits(1).says("shop-north");
}

#[test]
fn a_project_limits_sources_destinations_and_kinds() {
    let repository = installation();
    let project = "apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ['https://git.example.com/shop/*']
  destinations: [{name: '*', namespace: 'sho?'}]
  namespaceResourceBlacklist: [{group: apps, kind: DaemonSet}]
";
    repository.write("argocd/project.yaml", project);
    assert_eq!(codes(&repository), [""; 0]);
    for (old, new, denied) in [
        ("com/shop", "com/bank", "the source"),
        ("sho?", "bank", "the namespace `shop`"),
        ("name: '*'", "name: '!south'", "of `south`"),
        ("DaemonSet", "'*'", "the kind Deployment"),
    ] {
        repository.write("argocd/project.yaml", &project.replace(old, new));
        repository.run("check --strict").exits(1).says("[project-denies]").says(denied);
    }
}

#[test]
fn a_project_inherits_from_the_global_projects_that_select_it() {
    let repository = installation();
    let projects = "apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd, labels: {team: shop}}
spec: {namespaceResourceWhitelist: [{group: '', kind: Service}]}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: all, namespace: argocd}
spec:
  sourceRepos: ['*']
  destinations: [{name: '*', namespace: '*'}]
  namespaceResourceWhitelist: [{group: apps, kind: Deployment}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  globalProjects: '[{projectName: all, labelSelector: {matchLabels: {team: shop}}}]'
";
    repository.write("argocd/projects.yaml", projects);
    assert_eq!(codes(&repository), [""; 0]);
    repository.commit();
    for (old, new, denied) in [
        ("labels: {team: shop}", "labels: {}", "the source"),
        ("Deployment", "Job", "the kind Deployment"),
        ("[{projectName", "[{projectName: gone}, {projectName", "the source"),
        ("[{projectName", "[{labelSelector: {matchExpressions: [{key: a, operator: Is}]}}, {projectName", "the source"),
    ] {
        repository.write("argocd/projects.yaml", &projects.replace(old, new));
        repository.run("check --strict").exits(1).says("[project-denies]").says(denied);
        repository.run("check --strict --since HEAD --new-only").exits(1).says(denied);
    }
}

#[test]
fn init_takes_no_retired_app_for_a_cluster() {
    let repository = installation();
    repository.git("rm -q krender.toml");
    repository.write("argocd/kustomization.yaml", "resources: [shop.yaml]");
    repository.write(
        "argocd/retired.yaml",
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: retired}
spec: {source: {repoURL: 'https://git.example.com/shop/gitops.git', path: apps/shop}}",
    );
    repository.run("init").exits(0).says("argocd at `argocd`").never_says("retired");
}

#[test]
fn a_pinned_revision_is_read_from_git() {
    let repository = installation();
    repository.git("tag v1");
    repository.git("branch live");
    for (revision, flags, is_followed) in
        [("main", "", true), ("v1", "", false), ("live", "", false), ("live", " --branch live", true)]
    {
        repository.git("checkout -q v1 .");
        repository.edit(SET, "HEAD", revision);
        repository.git("commit -qam pin --allow-empty");
        repository.append("apps/shop/kustomization.yaml", "namePrefix: new-\n");
        let diff = repository.run(&format!("diff --base HEAD{flags}")).exits(is_followed.into());
        diff.says(if is_followed { "new-web" } else { "the app is pinned to" });
    }
}

#[test]
fn a_folder_that_a_git_generator_would_match_is_an_input() {
    let repository = installation();
    let set = repository.read(SET);
    let (start, end) = (set.find("    - list:").unwrap(), set.find("  template:").unwrap());
    let generator = "    - git: {repoURL: 'https://git.example.com/shop/gitops.git', revision: HEAD, files: [{path: 'regions/*.yaml'}]}\n";
    repository.edit(SET, &set[start..end], generator);
    repository.commit();
    repository.run("list --affected-by regions/west.yaml").says("ApplicationSet/argocd/shop");
    repository.write("regions/west.yaml", "{region: west, tag: '3'}");
    repository.run("diff --base HEAD").exits(1).says("shop-west").says("web:3");
}

#[test]
fn server_side_apply_takes_a_large_object() {
    let repository = installation();
    repository.write("apps/shop/large.yaml", &config_map("large", &"x".repeat(300_000)));
    repository.append("apps/shop/kustomization.yaml", "  - large.yaml\n");
    assert_eq!(codes(&repository), ["too-big-to-apply"]);
    repository.edit(SET, "CreateNamespace=true", "CreateNamespace=true, ServerSideApply=true");
    assert_eq!(codes(&repository), [""; 0]);
}

#[test]
fn a_section_without_options_chooses_no_tool() {
    let repository = installation();
    repository.edit(SET, "        kustomize:", "        directory: {recurse: false}\n        kustomize:");
    repository.run("images").exits(0).says("web:2.4");
    repository.edit(SET, "recurse: false", "recurse: true");
    repository.run("check").exits(1).says("both `kustomize` and `directory`");
}

#[test]
fn of_an_object_that_a_folder_has_twice_the_last_is_applied() {
    let repository = installation();
    repository.edit(
        SET,
        "kustomize:\n          images: [\"registry.example.com/web:{{ .tag }}\"]",
        "directory: {include: 'map-*'}",
    );
    repository.write("apps/shop/map-a.yaml", &config_map("twice", "first"));
    repository.write("apps/shop/map-b.yaml", &config_map("twice", "last"));
    repository.run("build --argocd argocd").exits(0).says("key: last").never_says("key: first");
    assert!(codes(&repository).contains(&"owned-twice".to_owned()));
}

#[test]
fn what_only_a_service_knows_is_skipped() {
    let repository = installation();
    repository.edit(SET, "    - list:", "    - pullRequest: {github: {owner: shop, repo: web}}\n    - list:");
    repository.run("check --strict").exits(1).says("[skipped-app]").says("pullRequest");
    repository.run("diff --base HEAD --strict --format json").exits(2).never_says("destructive-removal");
}

#[test]
fn the_settings_decide_on_schemes_versions_and_tracking() {
    let repository = installation();
    let app = "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: extra, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: default}
  source: {repoURL: 'https://git.example.com/shop/gitops.git', path: extra, OPTIONS}
";
    let run = |options: &str, settings: Option<&str>| {
        let map = settings.map(|data| {
            format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: argocd-cm, namespace: argocd}}, data: {{{data}}}}}")
        });
        repository.write("argocd/extra.yaml", &(app.replace("OPTIONS", options) + &map.unwrap_or_default()));
        repository.run("build --app extra")
    };
    repository.write("extra/Chart.yaml", "{apiVersion: v2, name: extra, version: 1.0.0}");
    let encrypted = "helm: {valueFiles: ['secrets://values.yaml']}";
    run(encrypted, None).exits(0).says("a helm plugin");
    run(encrypted, Some("helm.valuesFileSchemes: 'https, secrets'")).exits(0).says("a helm plugin");
    run(encrypted, Some("")).exits(1).says("does not list `secrets`");

    repository.write("extra/kustomization.yaml", "namePrefix: a-\nresources: [map.yaml]");
    repository.write("extra/map.yaml", &config_map("map", "value"));
    run("kustomize: {version: v5}", None).exits(0).says("a-map");
    run("kustomize: {version: v5}", Some("kustomize.version.v5: /bin/k")).exits(0).says("a-map");

    repository
        .write("extra/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: map, labels: {team: null}}}");
    let plain = "directory: {include: map.yaml}";
    run(plain, None).exits(0).says("team: null");
    run(plain, Some("application.resourceTrackingMethod: annotation+label")).exits(1).says("its `team` is");
}

#[test]
fn installations_of_one_chart_keep_their_outputs_apart() {
    let repository = Repository::example("argocd");
    let set = repository.read("argocd/shop.yaml").replace("{{", "{{ `{{` }}");
    repository.write("entry/Chart.yaml", "apiVersion: v2\nname: entry\nversion: 1.0.0\n");
    repository.write("entry/templates/shop.yaml", &set.replace("2.4", "{{ .Values.tag }}"));
    let settings = repository.read("krender.toml");
    let (top, cluster) = settings.split_once("[[cluster]]").unwrap();
    repository.write("krender.toml", top);
    for name in ["one", "two"] {
        repository.write(&format!("entry/{name}.yaml"), &format!("tag: {name}\n"));
        let cluster = cluster.replace("\"hub\"", &format!("\"{name}\"")).replace("= \"argocd\"", "= \"entry\"");
        repository.append("krender.toml", &format!("[[cluster]]{cluster}values = [\"entry/{name}.yaml\"]\n"));
    }
    repository.run("build --cluster one --out-dir out").exits(0);
    repository.run("build --cluster two --out-dir out").exits(1).says("from `entry/one.yaml`");
}
