//! The gates on `examples/flux`, and the rules of Flux that no program can be asked about offline.

use serde_json::{Value, json};

use super::repository::{Repository, config_map};

const APP: &str = "clusters/prod/shop.yaml";
const RELEASE: &str = "apps/shop/web.yaml";
const TEMPLATE: &str = "charts/web/1.0.0/templates/probe.yaml";

fn cluster() -> Repository {
    Repository::example("flux")
}

fn codes(repository: &Repository) -> Vec<String> {
    repository.run("check --offline --format json").codes()
}

fn add_app(repository: &Repository, name: &str, more: &str) {
    let app = repository.read(APP).replace("name: shop", &format!("name: {name}"));
    repository
        .write(&format!("clusters/prod/{name}.yaml"), &(app.replace("apps/shop", &format!("apps/{name}")) + more));
}

fn object(repository: &Repository, app: &str, name: &str) -> Value {
    let apps = repository.run("build --flux clusters/prod --output-format json").exits(0).apps();
    let objects = apps[app]["resources"].as_array().unwrap();
    objects.iter().find(|it| it["metadata"]["name"] == name).cloned().unwrap_or_default()
}

/// What an expression is in the release's chart.
fn probe(repository: &Repository, expression: &str) -> Value {
    repository.write(TEMPLATE, &config_map("probe", &format!("{{{{ toJson ({expression}) | quote }}}}")));
    serde_json::from_str(object(repository, "HelmRelease/shop/web", "probe")["data"]["key"].as_str().unwrap()).unwrap()
}

fn sealed(ciphertext: &str) -> String {
    let value = format!("ENC[AES256_GCM,data:{ciphertext},iv:a,tag:b,type:str]");
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: sealed, namespace: flux-system}}\nstringData:\n  DOMAIN: {value}\nsops:\n  mac: {value}\n"
    )
}

#[test]
fn a_change_reaches_the_apps_that_take_a_variable_from_it() {
    let repository = cluster();
    add_app(&repository, "other", "");
    repository.edit("clusters/prod/other.yaml", "name: settings", "name: absent\n        optional: true");
    repository.write("apps/other/map.yaml", &config_map("other", "a"));
    repository.commit();
    repository.edit("clusters/prod/settings.yaml", "example.com", "example.org");
    repository.run("list --since HEAD").says("prod:HelmRelease/shop/web").never_says("other");
    repository.run("diff --base HEAD").exits(1).says("+ shop.example.org");
    repository.run("deps prod:web").says("values.yaml").says(RELEASE).says("clusters/prod/settings.yaml");
    let field = "spec.template.spec.containers.0.env.0.value";
    repository.run(&format!("explain prod:web Deployment/web {field}")).exits(0).says("settings.yaml:7");
    repository.run("explain prod:shop HelmRelease/web spec.values.host").exits(0).says("settings.yaml:7");
}

#[test]
fn a_broken_component_fails_its_apps_once_and_stops_no_other() {
    let repository = cluster();
    for name in ["a", "b"] {
        add_app(&repository, name, "  components: [../../part]\n");
        repository.write(&format!("apps/{name}/map.yaml"), &config_map(name, "a"));
    }
    repository.write("part/kustomization.yaml", "kind: Component\nresources: [gone.yaml]\n");
    assert_eq!(codes(&repository), ["error"]);
    let apps = repository.run("build --flux clusters/prod --output-format json").exits(1).apps();
    assert_eq!(Vec::from_iter(apps.values().map(|app| &app["status"])), ["rendered", "failed", "failed", "rendered"]);
}

#[test]
fn a_cluster_is_a_closed_world() {
    assert_eq!(codes(&cluster()), [""; 0]);
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: robot, containers: [{name: a, image: a}]}}";
    let route = "{apiVersion: example.com/v1, kind: Route, metadata: {name: a}}";
    for (file, content, code, external) in [
        ("apps/shop/namespace.yaml", "", "missing-namespace", "Namespace/shop"),
        ("apps/shop/pod.yaml", pod, "missing-reference", "ServiceAccount/shop/rob*"),
        ("apps/shop/route.yaml", route, "missing-crd", "CustomResourceDefinition/*.example.com"),
    ] {
        let repository = cluster();
        repository.write(file, content);
        assert!(codes(&repository).contains(&code.to_owned()), "{code}");
        repository.append("krender.toml", &format!("external = [\"{external}\"]\n"));
        repository.run("check --strict").exits(0);
    }
}

#[test]
fn apps_are_judged_together() {
    let repository = cluster();
    add_app(&repository, "other", "  dependsOn: [{name: shpo}]\n");
    repository.write("apps/other/namespace.yaml", &repository.read("apps/shop/namespace.yaml"));
    assert_eq!(codes(&repository), ["missing-dependency", "owned-twice"]);
    repository.write("apps/other/namespace.yaml", "");
    repository.edit("clusters/prod/other.yaml", "shpo", "shop");
    assert_eq!(codes(&repository), [""; 0]);
    repository.append(APP, "  dependsOn: [{name: other}]\n");
    assert_eq!(codes(&repository), ["dependency-cycle"]);
}

#[test]
fn an_unset_variable_is_found_at_its_line() {
    let repository = cluster();
    repository.edit(RELEASE, "${DOMAIN}", "${DOMIAN}");
    repository.run("check --strict").exits(1).says("[unset-variable]").says("web.yaml:16").says("`DOMAIN`");
}

#[test]
fn an_object_without_an_api_version_fails_its_app() {
    let repository = cluster();
    repository.write("apps/shop/map.yaml", "kind: ConfigMap\nmetadata: {name: map}\n");
    repository.run("check --strict").exits(1).says("has no `apiVersion`, so Flux applies nothing");
}

#[test]
fn a_skipped_app_is_not_green_and_may_supply_anything() {
    let repository = cluster();
    repository.edit(RELEASE, "kind: GitRepository", "kind: Bucket");
    repository.write("apps/shop/route.yaml", "{apiVersion: example.com/v1, kind: Route, metadata: {name: a}}");
    assert_eq!(codes(&repository), ["not-judged", "skipped-app"]);
    repository.run("check").exits(1).says("1 app skipped");
    repository.run("build --flux clusters/prod --strict").exits(1);
    repository.run("check --allow skipped-app").exits(0).says("1 app skipped");
}

#[test]
fn diff_tells_deleted_from_orphaned_and_moved() {
    let fates = |repository: &Repository| {
        let diff = repository.run("diff --base HEAD --format json").exits(1).json();
        let all = diff["roots"].as_array().unwrap().iter().flat_map(|root| root["resources"].as_array().unwrap());
        json!(Vec::from_iter(all.filter(|it| it["name"] == "extra").map(|it| [&it["fate"], &it["movedFrom"]])))
    };
    let repository = cluster();
    add_app(&repository, "other", "");
    repository.write("apps/other/map.yaml", &config_map("other", "a"));
    repository.write("apps/shop/extra.yaml", &config_map("extra", "a"));
    repository.commit();
    repository.git("mv apps/shop/extra.yaml apps/other");
    assert_eq!(fates(&repository), json!([["replaced", "prod:Kustomization/flux-system/shop"]]));
    repository.git("rm -qf apps/other/extra.yaml");
    assert_eq!(fates(&repository), json!([["deleted", null]]));
    repository.edit(APP, "prune: true", "prune: false");
    repository.git(&format!("commit -q -m first {APP}"));
    assert_eq!(fates(&repository), json!([["orphaned", null]]));
    repository.write("apps/other/extra.yaml", &config_map("extra", "a"));
    assert_eq!(fates(&repository), json!([["moved", "prod:Kustomization/flux-system/shop"]]));
}

#[test]
fn a_sealed_value_is_a_placeholder_that_follows_its_ciphertext() {
    let repository = cluster();
    repository.append(APP, "      - {kind: Secret, name: sealed}\n");
    repository.write("clusters/prod/sealed.yaml", &sealed("first"));
    repository.commit();
    repository.run("check --strict").exits(0);
    let before = probe(&repository, ".Values.host");
    assert_eq!(probe(&repository, ".Values.host"), before);
    repository.write("clusters/prod/sealed.yaml", &sealed("second"));
    let after = probe(&repository, ".Values.host");
    assert!(after != before && !after.to_string().contains("second"), "{after}");
}

#[test]
fn what_an_operator_makes_of_a_secret_variable_is_masked() {
    let repository = cluster();
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: flux-system}, stringData: {PW: hunter22}}";
    repository.write("clusters/prod/secret.yaml", secret);
    repository.append(APP, "      - {kind: Secret, name: s}\n");
    repository.commit();
    repository.write("apps/shop/map.yaml", &config_map("map", "${PW:1} ${PW/h/p} visible"));
    repository.run("diff --base HEAD").exits(1).says("visible").never_says("unter22");
}

#[test]
fn a_release_is_named_as_the_controller_names_it() {
    let repository = cluster();
    let release = "list .Release.Name .Release.Namespace";
    repository.append(RELEASE, "  targetNamespace: front\n");
    assert_eq!(probe(&repository, release), json!(["front-web", "front"]));
    repository.edit(RELEASE, "front", &"a".repeat(50));
    let digest = <sha2::Sha256 as sha2::Digest>::digest("a".repeat(50) + "-web");
    let digest = String::from_iter(digest[..6].iter().map(|byte| format!("{byte:02x}")));
    assert_eq!(probe(&repository, release)[0], format!("{}-{digest}", "a".repeat(40)));
    repository.append(RELEASE, "  releaseName: given\n");
    assert_eq!(probe(&repository, release)[0], "given");
}

#[test]
fn values_files_come_first_then_references_in_order_then_the_releases_own() {
    let repository = cluster();
    repository.write("charts/web/large.yaml", "{a: file, b: file, c: file}");
    let files = "      valuesFiles: [charts/web/large.yaml, absent.yaml]\n      ignoreMissingValuesFiles: true\n";
    repository.edit(RELEASE, "      sourceRef:", &format!("{files}      sourceRef:"));
    let data = r#"{values.yaml: "{b: first, c: first, replicas: 9}", more: "c: second", count: "3", text: "'3'"}"#;
    repository.write(
        "apps/shop/values.yaml",
        &format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: v}}, data: {data}}}"),
    );
    repository.append(
        RELEASE,
        "  valuesFrom:
    - {kind: ConfigMap, name: v}
    - {kind: ConfigMap, name: v, valuesKey: more}
    - {kind: ConfigMap, name: v, valuesKey: count, targetPath: 'd.list[0]'}
    - {kind: ConfigMap, name: v, valuesKey: text, targetPath: 'd.a\\.b'}
    - {kind: Secret, name: absent, optional: true}
",
    );
    let values = json!({"a": "file", "b": "first", "c": "second", "d": {"list": [3], "a.b": "3"}, "replicas": 2});
    assert_eq!(probe(&repository, "omit .Values \"host\""), values);
    repository.edit(RELEASE, "optional: true", "optional: false");
    repository.run("check").exits(1).says("[missing-dependency]");
}

#[test]
fn post_renderers_run_in_order_and_common_metadata_last() {
    let repository = cluster();
    repository.append(
        RELEASE,
        "  commonMetadata: {labels: {team: last}}
  postRenderers:
    - kustomize:
        images: [{name: registry.example.com/web, newName: mirror/web}]
        patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /metadata/labels/team, value: first}'}]
    - kustomize:
        images: [{name: mirror/web, newTag: '9'}]
",
    );
    let web = object(&repository, "HelmRelease/shop/web", "web");
    assert_eq!(web["spec"]["template"]["spec"]["containers"][0]["image"], "mirror/web:9");
    assert_eq!(web["metadata"]["labels"]["team"], "last");
}

#[test]
fn a_source_leaves_out_what_it_ignores() {
    let repository = cluster();
    repository.write("apps/shop/.sops.yaml", "creation_rules: []\n");
    repository.run("check --strict").exits(0);
    repository.git("clean -fq");
    repository.write("apps/shop/notes.yaml", "todo: []\n");
    repository.run("check").exits(1).says("notes.yaml");
    repository.commit();
    repository.write("apps/.sourceignore", "notes.yaml\n");
    repository.run("list --since HEAD").says("Kustomization/flux-system/shop");
    repository.run("check --strict").exits(0);
}

#[test]
fn from_flux_2_9_an_image_is_merged_and_an_unset_variable_fails() {
    let repository = cluster();
    let home =
        "{apiVersion: v1, kind: Namespace, metadata: {name: flux-system, labels: {app.kubernetes.io/version: v2.8.8}}}";
    repository.write("clusters/prod/home.yaml", home);
    add_app(&repository, "other", "  images: [{name: a, newTag: '2'}]\n");
    repository.write("apps/other/kustomization.yaml", "resources: [pod.yaml]\nimages: [{name: a, newName: b}]\n");
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}";
    repository.write("apps/other/pod.yaml", pod);
    let image =
        || object(&repository, "Kustomization/flux-system/other", "a")["spec"]["containers"][0]["image"].clone();
    assert_eq!(image(), "a:2");
    repository.edit("clusters/prod/home.yaml", "v2.8.8", "v2.9.0");
    assert_eq!(image(), "b:2");
    repository.edit(RELEASE, "${DOMAIN}", "${DOMIAN}");
    repository.run("build --flux clusters/prod").exits(1).says("DOMIAN");
}

#[test]
fn an_artifact_that_copies_folders_is_read_from_them() {
    let repository = cluster();
    repository.write(
        "clusters/prod/artifacts.yaml",
        "apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts, namespace: flux-system}
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts: [{name: part, copy: [{from: '@repo/apps/**', to: '@artifact/'}]}]
",
    );
    repository.edit(
        APP,
        "GitRepository\n    name: flux-system\n  path: ./apps/",
        "ExternalArtifact\n    name: part\n  path: ./",
    );
    assert_eq!(object(&repository, "HelmRelease/shop/web", "web")["kind"], "Deployment");
    repository.edit("clusters/prod/artifacts.yaml", "apps/**", "apps/*.yaml");
    repository.run("check --strict").exits(1).says("[skipped-app]");
}

#[test]
fn a_pushed_artifact_may_start_below_the_top() {
    let repository = Repository::empty();
    let app = "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec: {path: ./apps/shop, sourceRef: {kind: OCIRepository, name: flux-system}}";
    repository.write("deploy/clusters/prod/shop.yaml", app);
    repository.write("deploy/apps/shop/map.yaml", &config_map("map", "inner"));
    repository.commit();
    repository.run("build --flux deploy/clusters/prod").exits(0).says("inner");
    repository.write("apps/shop/map.yaml", &config_map("map", "outer"));
    repository.run("diff --base HEAD --flux deploy/clusters/prod").exits(1).says("+ outer");
    repository.git("clean -qfd");
    let generator = "apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts, namespace: flux-system}
spec:
  sources: [{alias: all, kind: OCIRepository, name: flux-system}]
  artifacts: [{name: flux-system, copy: [{from: '@all/apps/**', to: '@artifact/apps/'}]}]";
    repository.write("deploy/clusters/prod/artifacts.yaml", generator);
    repository.edit("deploy/clusters/prod/shop.yaml", "OCIRepository", "ExternalArtifact");
    repository.run("build --flux deploy/clusters/prod").exits(0).says("inner");
    repository.edit("deploy/clusters/prod/shop.yaml", "ExternalArtifact", "GitRepository");
    repository.run("build --flux deploy/clusters/prod").exits(1).says("`./apps/shop` does not exist");
}

#[test]
fn apps_go_to_a_stream_or_to_a_file_each() {
    let repository = cluster();
    repository
        .run("build --flux clusters/prod --app web")
        .exits(0)
        .says("HelmRelease/shop/web")
        .never_says("kind: Namespace");
    repository
        .run("build --flux clusters/prod --app wbe")
        .exits(1)
        .says("there is no app `wbe`")
        .says("did you mean `web`?");
    repository.run("build --flux clusters/prod --out-dir out").exits(0);
    assert!(repository.read("out/HelmRelease/shop/web.yaml").contains("shop.example.com"));
}

#[test]
fn an_app_fails_on_what_the_controllers_kustomize_refuses() {
    let repository = cluster();
    repository.append(APP, "  patches: [{target: {kind: Namespace}, patch: '[{op: add, path: /spec, value: {}}]'}]\n");
    repository.run("build --flux clusters/prod").exits(1).says("[kustomize-refuses]").says("1 failed");
    repository.run("build --flux clusters/prod --allow kustomize-refuses").exits(0).says("spec: {}");

    let repository = cluster();
    let ports = "{apiVersion: v1, kind: ConfigMap, metadata: {name: ports}, data: {9000: shop/web}}";
    repository.write("apps/ports/map.yaml", ports);
    add_app(&repository, "ports", "");
    repository.run("check").exits(1).says("[kustomize-refuses]").says("the key `9000`");
    repository.write("apps/ports/map.yaml", &ports.replace("9000", "'9000'"));
    repository.run("build --flux clusters/prod").exits(0).says("shop/web");
}

#[test]
fn one_missing_object_is_one_finding_with_all_that_follows_from_it() {
    let repository = cluster();
    for name in ["sources", "user"] {
        add_app(&repository, name, "");
    }
    let source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: own}}";
    repository.write("apps/sources/own.yaml", source);
    repository.edit("clusters/prod/user.yaml", "name: flux-system\n  path", "name: own\n    namespace: shop\n  path");
    repository.git("rm -q clusters/prod/settings.yaml");
    let run = repository.run("check --offline").exits(1).says("this fails 3 roots").says("1 error,");
    run.says("ConfigMap `settings`").never_says("GitRepository `own`");
}

#[test]
fn one_cluster_does_not_replace_the_output_of_another() {
    let repository = Repository::example("flux");
    for file in ["settings.yaml", "shop.yaml"] {
        repository.write(&format!("clusters/test/{file}"), &repository.read(&format!("clusters/prod/{file}")));
    }
    let build = |cluster: &str| repository.run(&format!("build --flux clusters/{cluster} --out-dir out"));
    let release = || repository.read("out/HelmRelease/shop/web.yaml");
    build("prod").exits(0);
    // The same text loses nothing.
    build("test").exits(0);

    repository.edit("clusters/prod/settings.yaml", "example.com", "example.org");
    build("prod").exits(0);
    build("test").exits(1).says("holds other output, from `clusters/prod`");
    assert!(release().contains("shop.example.org"));

    repository.git("add -A");
    repository.git("mv clusters/prod clusters/live");
    build("test").exits(0);
    assert!(release().contains("shop.example.com"));
}
