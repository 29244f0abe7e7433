//! `krender lsp`: hover, definition, references and completion.

use super::language_client::Client;
use super::repository::Repository;

const BASE: &str = "base/deployment.yaml";
const LIST: &str = "base/kustomization.yaml";
const PRODUCTION: &str = "overlays/production/kustomization.yaml";
const PATCH: &str = "overlays/production/resources.yaml";
const COMPONENT: &str = "components/monitoring/kustomization.yaml";
const RELEASE: &str = "apps/shop/web.yaml";
const APP: &str = "clusters/prod/shop.yaml";
const TEMPLATE: &str = "charts/web/1.0.0/templates/deployment.yaml";

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "not all of {parts:?} in:\n{text}");
}

#[track_caller]
fn assert_offers(labels: Vec<String>, wanted: &[&str], unwanted: &[&str]) {
    let has = |label: &&str| labels.iter().any(|it| it == label);
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{labels:?}");
}

#[test]
fn hover_shows_the_final_value_in_each_overlay_with_its_last_writer() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    let expected = "```text
Deployment/web spec.replicas
  3
    in overlays/production
    from overlays/production/kustomization.yaml:12 (replicas)
  1
    in overlays/staging
    from base/deployment.yaml:6 (resource)
```";
    assert_eq!(client.hover(BASE, "repl‸icas: 1"), expected);
    assert_eq!(client.hover(BASE, "replicas: ‸1"), expected);
    assert_has(&client.hover(PATCH, "c‸pu"), &["containers.[name=main].resources.requests.cpu\n  500m"]);
    assert_has(&client.hover(PRODUCTION, "newTag: 1.‸4"), &["registry.example.com/shop:1.4.2"]);
    assert_has(&client.hover(COMPONENT, "containerPort: 90‸90"), &["ports.[name=metrics].containerPort"]);
    assert_eq!(client.hover(BASE, "\n ‸ replicas"), "");

    // A patch puts a container in front of the one in question.
    client.edit(
        PATCH,
        "        - name: main\n",
        "        - {name: first, image: a, tty: true}\n        - name: main\n",
    );
    assert_has(&client.hover(BASE, "ima‸ge:"), &["[name=main].image", "shop:1.4.2", "shop:1.5.0-rc.1"]);
    assert_has(&client.hover(PATCH, "t‸ty"), &["[name=first].tty\n  true"]);
}

#[test]
fn hover_keeps_secrets_masked_and_text_as_text() {
    let repository = Repository::example("flux");
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: flux-system}\nstringData:\n  TOKEN: hunter2hunter2\n";
    repository.write("clusters/prod/login.yaml", secret);
    repository.append(APP, "      - {kind: Secret, name: login}\n");
    repository.edit(RELEASE, "shop.${DOMAIN}", "a```[b](c)-${TOKEN}");
    let mut client = Client::start(&repository);
    for (file, marked) in [("clusters/prod/login.yaml", "TO‸KEN"), (RELEASE, "ho‸st"), (TEMPLATE, ".Values.ho‸st")]
    {
        let text = client.hover(file, marked);
        assert!(text.contains("in prod") && !text.contains("hunter2"), "{text}");
    }
    assert!(client.hover(RELEASE, "ho‸st").starts_with("````text\n"));
}

#[test]
fn a_charts_value_has_its_default_its_templates_and_its_result() {
    let repository = Repository::example("flux");
    let mut client = Client::start(&repository);
    let parts = [
        "replicas of the chart web 1.0.0\n  default: 1\n  used in templates/deployment.yaml:8",
        "Deployment/web spec.replicas\n  2",
    ];
    assert_has(&client.hover(RELEASE, "repl‸icas"), &parts);
    assert_has(&client.hover(TEMPLATE, ".Values.repl‸icas"), &parts);
    assert_eq!(client.go("definition", RELEASE, "repl‸icas"), ["charts/web/1.0.0/values.yaml:1"]);
    assert_eq!(client.go("definition", TEMPLATE, ".Values.ho‸st"), ["charts/web/1.0.0/values.yaml:2"]);
    assert_eq!(client.go("references", RELEASE, "repl‸icas"), [format!("{TEMPLATE}:8")]);
    assert_eq!(client.go("definition", "charts/web/1.0.0/values.yaml", "ho‸st"), [format!("{TEMPLATE}:22")]);

    let repository = Repository::example("charts");
    let mut client = Client::start(&repository);
    assert_has(&client.hover("charts/web/values-prod.yaml", "mem‸ory"), &["default: 256Mi", "limits.memory\n  1Gi"]);
}

#[test]
fn paths_and_patches_lead_both_ways() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    assert_eq!(client.go("definition", PRODUCTION, "../../ba‸se"), [format!("{LIST}:1")]);
    assert_eq!(client.go("definition", PRODUCTION, "path: res‸ources"), [format!("{PATCH}:1")]);
    assert_eq!(client.go("definition", LIST, "settings.‸env"), ["base/settings.env:1"]);
    let includers = [format!("{PRODUCTION}:5"), "overlays/staging/kustomization.yaml:5".to_owned()];
    assert_eq!(client.go("references", PRODUCTION, "../../ba‸se"), includers);
    assert_eq!(client.go("references", LIST, "ki‸nd"), includers);
    assert_eq!(client.go("definition", PATCH, "name: w‸eb"), [format!("{BASE}:4")]);
    assert_eq!(client.go("definition", COMPONENT, "kind: Serv‸ice"), ["base/service.yaml:4"]);
    assert_eq!(client.go("references", BASE, "name: w‸eb"), [format!("{COMPONENT}:4"), format!("{PATCH}:1")]);
}

#[test]
fn names_lead_to_objects_across_overlays_apps_and_charts() {
    let repository = Repository::shop();
    repository.edit(PRODUCTION, "namespace:", "namePrefix: live-\nnamespace:");
    let mut client = Client::start(&repository);
    assert_eq!(client.go("definition", BASE, "name: sett‸ings"), [format!("{LIST}:11")]);
    assert_eq!(client.go("references", LIST, "name: sett‸ings"), [format!("{BASE}:17")]);

    let repository = Repository::example("flux");
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata:\n  name: flux-system\n  namespace: flux-system\n";
    repository.write(
        "clusters/prod/source.yaml",
        &format!("{source}spec: {{interval: 1m, url: 'https://git.example.com/a.git'}}\n"),
    );
    repository.git("remote add origin https://git.example.com/a.git");
    repository.write("apps/shop/login.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n");
    repository.append(TEMPLATE, "          envFrom:\n            - secretRef:\n                optional: true\n                name: {{ .Values.login }}\n");
    repository.append(RELEASE, "    login: login\n");
    let second = repository.read(APP).replace("name: shop", "name: later").replace("./apps/shop", "./apps/later");
    repository.write("clusters/prod/later.yaml", &format!("{second}  dependsOn: [{{name: shop}}]\n"));
    repository.root("apps/later", "a");
    let mut client = Client::start(&repository);
    assert_eq!(client.go("definition", RELEASE, "login: log‸in"), ["apps/shop/login.yaml:4"]);
    assert_eq!(client.go("definition", RELEASE, "name: flux‸-system"), ["clusters/prod/source.yaml:4"]);
    assert_eq!(client.go("definition", RELEASE, "./cha‸rts"), ["charts/web/1.0.0/Chart.yaml:1"]);
    assert_eq!(client.go("definition", APP, "name: sett‸ings"), ["clusters/prod/settings.yaml:4"]);
    assert_eq!(client.go("definition", "clusters/prod/later.yaml", "{name: sh‸op"), [format!("{APP}:4")]);
    assert_eq!(
        client.go("definition", "clusters/prod/later.yaml", "./apps/la‸ter"),
        ["apps/later/kustomization.yaml:1"]
    );
    assert_eq!(client.go("references", APP, "name: sh‸op"), ["clusters/prod/later.yaml:18"]);
    assert_eq!(client.go("definition", RELEASE, "${DOM‸AIN}"), ["clusters/prod/settings.yaml:7"]);
    assert_eq!(client.go("references", "clusters/prod/settings.yaml", "DOM‸AIN"), [format!("{RELEASE}:16")]);
    assert_eq!(client.complete(RELEASE, "${DOMAIN}", "${‸"), ["DOMAIN"]);
    assert_eq!(client.complete("clusters/prod/later.yaml", "{name: shop}]", "{name: ‸"), ["later", "shop"]);
}

#[test]
fn fields_are_completed_by_type_in_text_that_does_not_parse() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    assert_offers(client.complete(BASE, "  replicas: 1", "  repl‸"), &["replicas", "strategy"], &["template", "image"]);
    assert_offers(
        client.complete(PATCH, "  resources:", "  imageP‸\n          resources:"),
        &["imagePullPolicy"],
        &["name"],
    );
    assert_eq!(
        client.complete(BASE, "ports:", "imagePullPolicy: ‸\n          ports:"),
        ["Always", "IfNotPresent", "Never"]
    );
    assert_offers(client.complete(BASE, "kind: Deployment", "kind: ‸"), &["StatefulSet"], &["Service"]);
    assert_eq!(client.complete(BASE, "apps/v1", "‸"), ["apps/v1"]);
    assert_eq!(client.complete(BASE, "name: settings", "name: s‸"), ["settings"]);
    let inline = "  - target: {kind: Service}\n    patch: |\n      spec:\n        ty‸\n  - target:";
    assert_offers(client.complete(COMPONENT, "  - target:", inline), &["type", "clusterIP"], &["replicas"]);

    let repository = Repository::example("flux");
    let mut client = Client::start(&repository);
    assert_offers(client.complete(APP, "  prune: true", "  w‸"), &["wait", "prune"], &["path"]);
    assert_offers(client.complete(APP, "  name: shop", "  name: shop\n  l‸"), &["labels"], &[]);
    assert_offers(client.complete(APP, "kind: GitRepository", "kind: ‸"), &["OCIRepository"], &["Deployment"]);

    let repository = Repository::example("custom-resource-patch");
    let mut client = Client::start(&repository);
    assert_offers(
        client.complete("overlay/longer-build.yaml", "spec:\n", "spec:\n  ‸\nx:\n"),
        &["steps"],
        &["replicas"],
    );
}

#[test]
fn a_kustomizations_keys_paths_and_targets_are_completed() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    assert_offers(client.complete(PRODUCTION, "replicas:", "nameP‸\nreplicas:"), &["namePrefix"], &["images", "bases"]);
    assert_offers(client.complete(PRODUCTION, "newTag: 1.4.2", "n‸"), &["newTag", "digest"], &["name", "count"]);
    assert_offers(
        client.complete(PRODUCTION, "../../base", "../../‸"),
        &["../../base", "../../overlays"],
        &["../../.git"],
    );
    assert_eq!(client.complete(PRODUCTION, "path: resources.yaml", "path: ‸"), ["resources.yaml"]);
    assert_offers(
        client.complete(LIST, "service.yaml", "s‸"),
        &["service.yaml"],
        &["settings.env", "kustomization.yaml"],
    );
    assert_eq!(client.complete(COMPONENT, "kind: Service", "kind: Service\n      name: ‸"), ["web"]);
}

#[test]
fn values_are_completed_from_the_chart_version_that_is_named() {
    let repository = Repository::example("flux");
    repository.append("charts/web/1.1.0/values.yaml", "cache: {size: 1, enabled: false}\n");
    let schema = r##"{"properties": {"jobs": {"additionalProperties": {"$ref": "#/$defs/job"}}},
        "$defs": {"job": {"properties": {"mode": {"enum": ["once", "daily"]}}}}}"##;
    repository.write("charts/web/1.1.0/values.schema.json", schema);
    let mut client = Client::start(&repository);
    assert_eq!(client.complete(RELEASE, "    replicas: 2", "    r‸"), ["replicas"]);
    client.edit(RELEASE, "1.0.0", "1.1.0");
    assert_offers(client.complete(RELEASE, "    replicas: 2", "    r‸"), &["replicas", "cache", "jobs"], &["host"]);
    assert_eq!(client.complete(RELEASE, "    replicas: 2", "    cache:\n      ‸"), ["size", "enabled"]);
    assert_eq!(client.complete(RELEASE, "    replicas: 2", "    jobs: {a: {mode: ‸"), ["once", "daily"]);

    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n  project: default\n  destination: {name: in-cluster}\n  source:\n    repoURL: https://git.example.com/a.git\n    path: charts/web/1.1.0\n    helm:\n      valueFiles: [/prod.yaml]\n      values: |\n        replicas: 2\n";
    repository.write("argo/web.yaml", application);
    repository.write("prod.yaml", "host: a\n");
    repository.git("remote add origin https://git.example.com/a.git");
    repository.write("krender.toml", "[[cluster]]\nname = 'argo'\nargocd = 'argo'\n");
    let mut client = Client::start(&repository);
    assert_offers(
        client.complete("argo/web.yaml", "replicas: 2", "replicas: 2\n        c‸"),
        &["cache"],
        &["replicas"],
    );
    assert_offers(client.complete("prod.yaml", "host: a", "cache:\n  ‸"), &["size"], &[]);
    assert_eq!(client.go("definition", "argo/web.yaml", "/pr‸od.yaml"), ["prod.yaml:1"]);

    let repository = Repository::example("helm");
    let mut client = Client::start(&repository);
    assert_eq!(client.complete("kustomization.yaml", "replicas: 3", "backup:\n        ‸"), ["schedule"]);
}
