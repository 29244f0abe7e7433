//! The third promise of `docs/security.md`: a secret is masked whatever was made of it, and a placeholder is not applied.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::repository::{Repository, config_map};

const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}";
const TEMPLATE: &str = "charts/web/templates/probe.yaml";

fn cluster() -> Repository {
    let repository = Repository::empty();
    repository.write("krender.toml", "helm-engine = 'builtin'\n[[cluster]]\nname = 'prod'\nflux = 'cluster'\n");
    repository.write("charts/web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}");
    repository
}

fn release(values: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web, namespace: flux-system}}\n\
         spec:\n  interval: 10m\n  chart: {{spec: {{chart: ./charts/web, {SOURCE}}}}}\n  {values}\n"
    )
}

fn sync(post_build: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: web, namespace: flux-system}}\n\
         spec: {{interval: 10m, prune: true, targetNamespace: default, path: ./web, {SOURCE}, postBuild: {post_build}}}\n"
    )
}

fn secret(key: &str, text: &str) -> String {
    let data = STANDARD.encode(text);
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: login, namespace: flux-system}}\ndata: {{{key}: {data}}}\n"
    )
}

#[test]
fn what_a_template_makes_of_a_secret_is_masked() {
    let repository = cluster();
    let values = "mode: standalone\nhint: quince\npassword: correct-horse-battery\nfile: \"user orders\\nphrase plum tree orchard\\n\"\n\
                  long: first of all a rather long text that toYaml will have to fold before it reaches the walnut at its end\n";
    repository.write("cluster/login.yaml", &secret("values.yaml", values));
    repository.write("cluster/web.yaml", &release("valuesFrom: [{kind: Secret, name: login}]"));
    repository.write("charts/web/values.yaml", "mode: standalone");
    repository.write(TEMPLATE, &config_map("probe", "old"));
    repository.commit();
    for (expression, leak) in [
        ("toYaml .Values", "walnut"),
        (".Values.file", "orchard"),
        ("printf \"x=%s;\" .Values.hint", "quince"),
        ("upper .Values.hint", "QUINCE"),
        ("toJson (toJson .Values)", "orchard"),
        ("trunc 13 .Values.password", "horse"),
        (".Values.password | replace \"-\" \"+\"", "horse"),
        (".Values.password | title | quote", "Horse"),
        (".Values.password | b32enc | lower", "mnxxe4tf"),
        ("printf \"me:%s\" .Values.password | b64enc", "bWU6Y29y"),
        ("splitList \"\\n\" .Values.file | rest | first", "orchard"),
        ("regexFind \"horse.*\" (cat \"a\" .Values.password)", "battery"),
    ] {
        let text = format!("|\n    visible\n    {{{{- {expression} | nindent 6 }}}}");
        repository.write(TEMPLATE, &config_map("probe", &text));
        for format in ["text", "json", "html"] {
            repository.run(&format!("diff --base HEAD --format {format}")).exits(1).says("visible").never_says(leak);
        }
        repository.run("diff --base HEAD --show-secrets").says(leak);
    }
    let beside = "{{ printf \"shown-part %s\" .Values.password | trunc 10 }} {{ keys .Values | sortAlpha | last }} {{ .Values.mode }}";
    repository.write(TEMPLATE, &config_map("probe", beside));
    repository.run("diff --base HEAD").says("shown-part password standalone");
}

#[test]
fn a_secret_variable_is_masked_as_yaml_reads_it() {
    let repository = cluster();
    repository.write("cluster/web.yaml", &sync("{substituteFrom: [{kind: Secret, name: login}]}"));
    repository.write("web/map.yaml", &config_map("probe", "${PW}"));
    repository.write("cluster/login.yaml", &secret("PW", "former"));
    repository.commit();
    for value in ["\"walnut\"", "'walnut''s'", "\"\\x77alnut\"", "walnut # note", "[walnut-tree, b]", "*walnut"] {
        repository.write("cluster/login.yaml", &secret("PW", value));
        repository.run("diff --base HEAD").says("probe").never_says("walnut");
    }
}

#[test]
fn the_line_that_sets_a_secrets_value_is_not_quoted() {
    let repository = cluster();
    let template = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  header: {{ .Values.header }}\n";
    repository.write(TEMPLATE, template);
    repository.write("cluster/web.yaml", &release("values:\n    header: fine"));
    repository.commit();
    repository.write("cluster/web.yaml", &release("values:\n    header: 'Scheme: walnut'"));
    repository.run("check").exits(1).says("cluster/web.yaml").never_says("walnut");
    repository.run("diff --base HEAD").never_says("walnut");
}

#[test]
fn a_releases_credentials_are_masked_though_no_chart_is_rendered() {
    let repository = Repository::empty();
    repository.root("app", "old");
    repository.commit();
    for (kind, spec) in [
        ("HelmRelease", "{values: {auth: {password: walnut}}}"),
        ("HelmRelease", "{values: {env: [{name: DB_PASSWORD, value: walnut}]}}"),
        ("Application", "{source: {helm: {values: \"auth:\\n  apiKey: walnut\"}}}"),
        ("Application", "{sources: [{helm: {parameters: [{name: auth.token, value: walnut}]}}]}"),
        (
            "ApplicationSet",
            "{template: {spec: {source: {helm: {values: \"{{ if .a }}\\npassword: walnut\\n{{ end }}\"}}}}}",
        ),
        ("Kustomization", "{patches: [{patch: '[{op: add, path: /spec/values/password, value: walnut}]'}]}"),
    ] {
        let object = format!("apiVersion: example.com/v1\nkind: {kind}\nmetadata: {{name: visible}}\nspec: {spec}\n");
        repository.write("app/map.yaml", &object);
        repository.run("diff --base HEAD").exits(1).says("visible").never_says("walnut");
    }
    repository.write("app/kustomization.yaml", "helmCharts: [{name: a, valuesInline: {password: walnut}, nmae: b}]");
    repository.run("check").exits(1).never_says("walnut");
}

#[test]
fn an_object_with_a_placeholder_leaves_build_with_a_label_that_no_server_takes() {
    let repository = cluster();
    let value = "ENC[AES256_GCM,data:a,iv:a,tag:b,type:str]";
    let sealed = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: sealed, namespace: flux-system}}\ndata:\n  PW: {value}\nsops:\n  mac: {value}\n"
    );
    repository.write(
        "cluster/secrets.yaml",
        &sync("{}")
            .replace("web", "secrets")
            .replace("default", "flux-system")
            .replace("spec: {", "spec: {decryption: {provider: sops}, "),
    );
    repository.write("secrets/sealed.yaml", &sealed);
    repository.write("cluster/web.yaml", &sync("{substituteFrom: [{kind: Secret, name: sealed}]}"));
    repository.write(
        "cluster/release.yaml",
        &release("valuesFrom: [{kind: Secret, name: sealed, valuesKey: PW, targetPath: pw}]"),
    );
    let maps = |maps: &[(&str, &str)]| Vec::from_iter(maps.iter().map(|(name, it)| config_map(name, it))).join("---\n");
    repository.write("web/maps.yaml", &maps(&[("whole", "a-${PW}"), ("upper", "${PW^^}"), ("plain", "a")]));
    repository.write(TEMPLATE, &maps(&[("encoded", "{{ b32enc .Values.pw }}"), ("untouched", "a")]));
    let apps = repository.run("build --cluster prod --output-format json").exits(0).apps();
    let objects = apps.values().flat_map(|app| app["resources"].as_array().unwrap());
    let barred = objects
        .filter(|it| it["metadata"]["labels"]["krender/placeholder"].as_str().is_some_and(|it| it.contains(' ')));
    let mut names = Vec::from_iter(barred.map(|it| it["metadata"]["name"].as_str().unwrap()));
    names.sort();
    assert_eq!(names, ["encoded", "sealed", "upper", "whole"]);
    repository.run("build --cluster prod").says("krender/placeholder");
    repository.run("check").exits(0).never_says("krender/placeholder");

    repository.write("cluster/release.yaml", &release("valuesFrom: [{kind: Secret, name: sealed, valuesKey: PW}]"));
    repository.write(TEMPLATE, &secret("password", "the chart's default"));
    let apps = repository.run("build --cluster prod --output-format json").exits(0).apps();
    assert!(apps["HelmRelease/flux-system/web"].to_string().contains("krender/placeholder"));
}

#[test]
fn only_the_first_unset_variables_of_an_app_get_a_suggestion() {
    let repository = cluster();
    repository.write("cluster/web.yaml", &sync("{substitute: {SETTING_A: v}}"));
    let text: String = (0..30).map(|number| format!("a${{SETTING_{number}}}")).collect();
    repository.write("web/map.yaml", &config_map("probe", &text));
    let report = repository.run("check --format json").stdout;
    assert_eq!((report.matches("has no value").count(), report.matches("did you mean").count()), (30, 20));
}
