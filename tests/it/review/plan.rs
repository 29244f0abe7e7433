//! The gate on a plan, its cautions, and the order of a new cluster. `plan_cases` has the fates.

use insta::assert_snapshot;
use serde_json::Value;

use super::repository::{Repository, config_map};

const CLAIM: &str = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads, namespace: default},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n";
const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'postgres:16.1', envFrom: [{secretRef: {name: login}}]}]
";
const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: default}}\n";
const ACCEPT: &str = "# krender: accept PersistentVolumeClaim/default/uploads  it is empty\n";

fn kustomization(name: &str, more: &str) -> String {
    format!(
        "---\n{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {{name: {name}, namespace: \
         flux-system}},\n spec: {{interval: 1m, prune: true, path: ./{name}, sourceRef: {{kind: GitRepository, name: \
         flux-system}}, {more}}}}}\n"
    )
}

fn flux() -> Repository {
    let repository = Repository::empty();
    repository.write("krender.toml", "[[cluster]]\nname = \"prod\"\nflux = \"cluster\"\n");
    repository.write("cluster/apps.yaml", &kustomization("shop", ""));
    repository.write("shop/claim.yaml", CLAIM);
    repository.write("shop/web.yaml", WEB);
    repository.write("shop/secret.yaml", SECRET);
    repository.commit();
    repository
}

fn root() -> Repository {
    let repository = Repository::empty();
    repository.write("shop/kustomization.yaml", "resources: [claim.yaml, web.yaml]\n");
    repository.write("shop/claim.yaml", CLAIM);
    repository.write("shop/web.yaml", WEB);
    repository.commit();
    repository
}

fn codes_in_diff(repository: &Repository, key: &str) -> Vec<String> {
    let diff = repository.run("diff --base HEAD --format json").exits(1).json();
    let all = diff["roots"].as_array().unwrap().iter().flat_map(|root| root[key].as_array().unwrap());
    let mut codes = Vec::from_iter(all.map(|it: &Value| it["code"].as_str().unwrap().to_owned()));
    codes.sort();
    codes
}

#[test]
fn a_loss_is_accepted_once() {
    let repository = flux();
    repository.git("rm -q shop/claim.yaml");
    assert_snapshot!("loss", repository.run("check --staged --new-only").exits(1).text());

    repository.append("shop/web.yaml", &ACCEPT.replace("uploads", "other"));
    repository.run("check --since HEAD").exits(1);
    repository.append("shop/web.yaml", &ACCEPT.replace('\n', "\r\n"));
    repository.run("check --since HEAD --strict").exits(0).says("the change accepts what it does to");
    // What is not staged is no part of the commit.
    repository.run("check --staged").exits(1);

    repository.write("shop/claim.yaml", CLAIM);
    repository.commit();
    repository.git("rm -q shop/claim.yaml");
    repository.run("check --since HEAD").exits(1);
    // Nor does the spent comment count when its file is touched or renamed.
    repository.git("mv shop/web.yaml shop/site.yaml");
    repository.run("check --since HEAD").exits(1);
    repository.append("shop/site.yaml", ACCEPT);
    repository.run("check --since HEAD").exits(0);
}

#[test]
fn the_plan_opens_with_what_destroys_or_fails() {
    let repository = flux();
    repository
        .write("shop/a-banner.yaml", &config_map("banner", "a").replace("banner\n", "banner\n  namespace: default\n"));
    repository.edit("shop/web.yaml", "app: web", "app: site");
    repository.git("rm -q shop/claim.yaml");
    for format in ["text", "markdown"] {
        assert_snapshot!(format, repository.run(&format!("diff --base HEAD --format {format}")).exits(1).text());
    }
}

#[test]
fn a_root_is_gated_too_but_may_be_renamed() {
    let repository = root();
    repository.git("mv shop store");
    repository.run("check --since HEAD --new-only --strict").exits(0);
    repository.commit();
    repository.edit("store/claim.yaml", "1Gi", "1024Mi");
    repository.run("check --since HEAD --new-only --strict").exits(0);
    repository.run("diff --base HEAD").exits(1).says("1 not-applied");
    repository.edit("store/kustomization.yaml", "claim.yaml, ", "");
    repository.run("check --since HEAD --new-only").exits(1).says("[destructive-removal]");
}

#[test]
fn a_move_is_a_race_unless_the_old_app_waits_for_the_new() {
    let fate_under = |shop: &str| {
        let repository = flux();
        repository.write("cluster/apps.yaml", &(kustomization("shop", shop) + &kustomization("data", "")));
        repository.write("data/empty.yaml", "");
        repository.commit();
        repository.git("mv shop/claim.yaml data");
        let diff = repository.run("diff --base HEAD --format json").exits(1).json();
        let all = diff["roots"].as_array().unwrap().iter().flat_map(|root| root["resources"].as_array().unwrap());
        Vec::from_iter(all.map(|it| format!("{} {}", it["fate"], it["cause"]["doubt"])))
    };
    assert_eq!(fate_under(""), [r#""replaced" "race""#]);
    assert_eq!(fate_under("dependsOn: [{name: data}]"), [r#""moved" null"#]);
}

#[test]
fn pruning_that_is_turned_off_in_the_same_change_comes_too_late() {
    let repository = flux();
    repository.edit("cluster/apps.yaml", "prune: true", "prune: false");
    repository.git("rm -q shop/claim.yaml");
    repository.run("check --since HEAD").exits(1).says("a race");
    repository.git("commit -q -m first cluster");
    repository.run("check --since HEAD --strict").exits(0);
}

#[test]
fn cautions_fail_nothing() {
    let repository = flux();
    repository.edit("shop/web.yaml", "postgres:16.1'", "postgres:17.0', securityContext: {privileged: true}");
    repository.write(
        "shop/more.yaml",
        "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: default},
          spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}\n---\n\
         {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: all},
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: Group, name: all}]}\n",
    );
    let cautions = ["becomes-public", "major-version", "new-privilege", "pods-restart", "wider-access"];
    assert_eq!(codes_in_diff(&repository, "cautions"), cautions);
    assert_eq!(codes_in_diff(&repository, "hazards"), [""; 0]);
    repository.run("check --since HEAD --new-only").exits(0);
    repository.commit();

    repository.edit("shop/web.yaml", "replicas: 2", "replicas: 0");
    assert_eq!(codes_in_diff(&repository, "cautions"), ["scaled-to-zero"]);
    repository.edit("cluster/apps.yaml", "prune: true", "prune: true, suspend: true");
    repository.git("commit -q -m first cluster");
    assert_eq!(codes_in_diff(&repository, "cautions"), ["suspended-app"]);
}

#[test]
fn a_role_is_wider_only_if_it_allows_something_new() {
    let role = |rules: &str| {
        format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {{name: a}}, rules: [{rules}]}}"
        )
    };
    let repository = flux();
    repository.write("shop/role.yaml", &role("{apiGroups: [''], resources: ['*'], verbs: [get, list]}"));
    repository.commit();
    repository.write("shop/role.yaml", &role("{apiGroups: [''], resources: [pods], verbs: [get]}"));
    assert_eq!(codes_in_diff(&repository, "cautions"), [""; 0]);
    repository.write("shop/role.yaml", &role("{apiGroups: ['', apps], resources: [pods], verbs: [get]}"));
    assert_eq!(codes_in_diff(&repository, "cautions"), ["wider-access"]);
}

#[test]
fn a_secret_from_an_app_that_waits_for_its_user_never_comes() {
    let codes_under = |shop: &str, secrets: &str| {
        let repository = flux();
        repository.write("cluster/apps.yaml", &(kustomization("shop", shop) + &kustomization("secrets", secrets)));
        repository.write("secrets/secret.yaml", SECRET);
        repository.git("rm -q shop/secret.yaml");
        repository.run("check --format json").codes()
    };
    assert_eq!(codes_under("wait: true", "dependsOn: [{name: shop}]"), ["needed-too-early"]);
    assert_eq!(codes_under("", "dependsOn: [{name: shop}]"), [""; 0]);
    assert_eq!(codes_under("wait: true, dependsOn: [{name: secrets}]", ""), [""; 0]);
}

#[test]
fn a_later_wave_comes_too_late() {
    let codes_with = |annotation: &str| {
        let repository = Repository::empty();
        repository.write(
            "krender.toml",
            "[[cluster]]\nargocd = \"root.yaml\"\nrepo-urls = [\"https://git.example.com/a\"]\n",
        );
        repository.write(
            "root.yaml",
            "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, namespace: argocd}, spec: {project: \
             default, source: {repoURL: 'https://git.example.com/a', path: shop}, destination: {name: in-cluster}}}",
        );
        repository.write("shop/web.yaml", WEB);
        repository.write(
            "shop/secret.yaml",
            &SECRET.replace("name: login", &format!("name: login, annotations: {{{annotation}}}")),
        );
        repository.run("check --format json").codes()
    };
    assert_eq!(codes_with("argocd.argoproj.io/sync-wave: '1'"), ["needed-too-early"]);
    assert_eq!(codes_with("argocd.argoproj.io/hook: PostSync"), ["needed-too-early"]);
    assert_eq!(codes_with("argocd.argoproj.io/sync-wave: '0'"), [""; 0]);
}
