//! `krender explain`.

use insta::assert_snapshot;

use super::repository::Repository;

/// The shop, with an overlay that rewrites production's fields in every way.
fn layered() -> Repository {
    let shop = Repository::shop();
    shop.write(
        "top/kustomization.yaml",
        "resources: [../overlays/production]
namePrefix: eu-
patchesStrategicMerge:
  - same.yaml
  - drop.yaml
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0
        value: {name: proxy, image: proxy}
images:
  - {name: proxy, newTag: '2'}
  - {name: registry.example.com/shop, newName: eu.example.com/shop}
replacements:
  - source: {kind: Service, fieldPath: spec.ports.0.port}
    targets:
      - select: {kind: Deployment}
        fieldPaths: [spec.replicas]
secretGenerator:
  - {name: login, literals: [password=hunter2]}
",
    );
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n";
    shop.write("top/same.yaml", &format!("{patch}  replicas: 3\n"));
    let drop = "  template:\n    spec:\n      containers:\n        - name: main\n          readinessProbe: null\n";
    shop.write("top/drop.yaml", &format!("{patch}{drop}"));
    shop
}

#[test]
fn a_field_has_a_history() {
    let shop = layered();
    let fields = [
        "Deployment/web spec.replicas",
        "deployments/eu-web spec.template.spec.containers.[name=main].image",
        "Deployment.apps/web spec.template.spec.containers.1.readinessProbe.httpGet.path",
        "Deployment/web spec.template.spec.containers.0.image",
        "Deployment/web spec.template.spec.containers.[name=main].envFrom.0.configMapRef.name",
        "Service/web metadata.annotations.[prometheus.io/port]",
        "ConfigMap/eu-settings metadata.name",
        "Secret/login data.password",
        "Secret/login data.password --show-secrets",
    ];
    let explain = |words| shop.run(&format!("explain top {words} --allow deprecated-field")).exits(0).text();
    assert_snapshot!("history", fields.map(explain).join("\n=====\n"));
}

#[test]
fn each_line_has_a_last_writer() {
    let shop = layered();
    let explain = |name| shop.run(&format!("explain top {name} --allow deprecated-field")).exits(0).text();
    assert_snapshot!("blame", ["Deployment/web", "Service/web", "Secret/login"].map(explain).join("\n"));
}

#[test]
fn a_wrong_or_ambiguous_name_lists_what_there_is() {
    let shop = Repository::shop();
    shop.write("all/kustomization.yaml", "resources: [../overlays/production, ../overlays/staging]\n");
    let wrong = ["Deployment/web", "Deployment/wbe", "Deploymnet/web", "web", "Service/web spec.prots -n shop-staging"];
    assert_snapshot!(
        "mistakes",
        wrong.map(|words| shop.run(&format!("explain all {words}")).exits(1).text()).join("\n")
    );
    let chosen = shop.run("explain all ConfigMap/settings data.LOG_LEVEL -n shop-staging").exits(0);
    assert!(chosen.stdout.ends_with("overlays/staging/kustomization.yaml:10  generator\n  debug\n"), "{chosen:?}");
}

#[cfg(unix)]
#[test]
fn a_plugin_is_named_by_its_configuration() {
    let repository = Repository::empty();
    repository.write("map.yaml", &super::repository::config_map("first", "first"));
    repository.write("kustomization.yaml", "resources: [map.yaml]\ntransformers: [sed.yaml]\n");
    let function = "config.kubernetes.io/function: 'exec: {path: sed, args: [s/first/second/]}'";
    repository.write(
        "sed.yaml",
        &format!("apiVersion: a/v1\nkind: Sed\nmetadata:\n  name: a\n  annotations:\n    {function}\n"),
    );
    let run = repository.run("explain . ConfigMap/first data.key --enable-alpha-plugins --enable-exec").exits(0);
    assert_eq!(run.stdout, "ConfigMap/second data.key\n\nmap.yaml:6  resource\n  first\n\nsed.yaml:1  Sed\n  second\n");
}
