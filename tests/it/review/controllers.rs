//! What depends on a controller's version, on what its cluster serves, and on a source's revision.

use serde_json::Value;

use super::repository::{Repository, config_map};

const RELEASE: &str = "apps/shop/web.yaml";
const CHART: &str = "charts/web/1.0.0";
const URL: &str = "https://git.example.invalid/team/fleet";
const BUILD: &str = "build --flux clusters/prod --offline";
const HELM: &str = ".Capabilities.HelmVersion.Version | trunc 2";
const HOOK: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: hook, annotations: {helm.sh/hook: pre-install}}\n\
                    spec: {containers: [{name: a, image: public.example/tool}]}\n";
const CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: toys.example.com}\n\
               spec: {group: example.com, names: {kind: Toy, plural: toys}, versions: [{name: v1, served: true}]}\n";

fn flux() -> Repository {
    Repository::example("flux")
}

fn flux_at(version: &str) -> Repository {
    let repository = flux();
    repository.append("krender.toml", &format!("flux-version = \"{version}\"\n"));
    repository
}

/// Argo CD, with the chart of the Flux example as its one app.
fn argo() -> Repository {
    let repository = flux();
    repository.write("krender.toml", &format!("[[cluster]]\nargocd = \"argo\"\nrepo-urls = [\"{URL}\"]\n"));
    let spec = format!("{{destination: {{namespace: shop}}, source: {{repoURL: '{URL}', path: {CHART}}}}}");
    let head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}";
    repository.write("argo/web.yaml", &format!("{head}\nspec: {spec}\n"));
    repository
}

/// What an expression is in the chart.
fn probe(repository: &Repository, flags: &str, expression: &str) -> Value {
    let template = config_map("probe", &format!("{{{{ toJson ({expression}) | quote }}}}"));
    repository.write(&format!("{CHART}/templates/probe.yaml"), &template);
    let apps = repository
        .run(&format!("build {flags} --helm-command no-helm --output-format json --helm-engine builtin"))
        .exits(0)
        .apps();
    let mut objects = apps.values().flat_map(|app| app["resources"].as_array().unwrap());
    let probe = objects.find(|object| object["metadata"]["name"] == "probe").unwrap();
    serde_json::from_str(probe["data"]["key"].as_str().unwrap()).unwrap()
}

fn has(repository: &Repository, flags: &str, api: &str) -> bool {
    probe(repository, flags, &format!(".Capabilities.APIVersions.Has \"{api}\"")).as_bool().unwrap()
}

#[test]
fn fluxs_version_chooses_the_helm_unless_the_user_does() {
    let repository = flux();
    let helm = |flags: &str| probe(&repository, &format!("--cluster prod{flags}"), HELM);
    assert_eq!(helm(""), "v4");
    let labelled = "metadata: {name: flux-system, labels: {app.kubernetes.io/version: v2.7.5}}";
    repository.write("clusters/prod/flux.yaml", &format!("apiVersion: v1\nkind: Namespace\n{labelled}\n"));
    assert_eq!(helm(""), "v3");
    repository.append("krender.toml", "flux-version = \"2.8\"\n");
    assert_eq!(helm(""), "v4");
    repository.append("krender.toml", "helm-version = 3\n");
    assert_eq!(helm(""), "v3");
    assert_eq!(helm(" --helm-version 4"), "v4");
    repository.append("krender.toml", "argocd-version = \"3.4\"\n");
    repository.run("check").exits(1).says("takes `flux-version`");
}

#[test]
fn argo_cds_image_chooses_the_helm_and_an_upgrade_reaches_the_charts() {
    let repository = argo();
    assert_eq!(probe(&repository, "--argocd argo", HELM), "v4");
    let pod = "{spec: {containers: [{name: a, image: 'registry.example/argoproj/argocd:v3.4.3'}]}}";
    let head = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: argocd-repo-server}";
    repository.write("argo/server.yaml", &format!("{head}\nspec: {{template: {pod}}}\n"));
    assert_eq!(probe(&repository, "--argocd argo", HELM), "v3");
    repository.commit();
    repository.edit("argo/server.yaml", "v3.4.3", "v3.5.1");
    repository.run("diff --base HEAD").says("probe");
}

#[test]
fn only_helm_template_knows_apis_that_the_cluster_has_removed() {
    for (repository, flags, has_removed) in [(flux(), "--cluster prod", false), (argo(), "--argocd argo", true)] {
        assert!(has(&repository, flags, "apps/v1/Deployment"));
        assert_eq!(has(&repository, flags, "policy/v1beta1"), has_removed);
        assert!(has(&repository, &format!("{flags} --kube-version 1.24"), "policy/v1beta1/PodSecurityPolicy"));
    }
}

#[test]
fn argo_cd_tells_a_kustomizations_charts_too() {
    let repository = argo();
    repository.edit("argo/web.yaml", CHART, "charts");
    repository.write("charts/kustomization.yaml", "helmGlobals: {chartHome: web}\nhelmCharts: [{name: 1.0.0}]\n");
    assert_eq!(probe(&repository, "--argocd argo", HELM), "v4");
    assert!(has(&repository, "--argocd argo", "apps/v1/Deployment"));
    assert!(!has(&repository, "--argocd argo", "example.com/v1/Toy"));
    repository.commit();
    repository.write("argo/crd.yaml", CRD);
    assert!(has(&repository, "--argocd argo", "example.com/v1/Toy"));
    repository.run("diff --base HEAD").says("probe");
}

#[test]
fn a_chart_sees_the_crds_of_the_subcharts_that_are_on() {
    let repository = flux();
    repository.append(
        &format!("{CHART}/Chart.yaml"),
        "dependencies: [{name: toys, version: 1.0.0, condition: toys.enabled}]\n",
    );
    repository.write(&format!("{CHART}/charts/toys/Chart.yaml"), "{apiVersion: v2, name: toys, version: 1.0.0}");
    repository
        .write(&format!("{CHART}/charts/toys/crds/toy.yaml"), &format!("{CRD}---\n{}", config_map("stowaway", "a")));
    assert!(has(&repository, "--cluster prod", "example.com/v1/Toy"));
    repository.run(BUILD).exits(0).says("toys.example.com").never_says("stowaway");
    repository.append(RELEASE, "    toys: {enabled: false}\n");
    assert!(!has(&repository, "--cluster prod", "example.com/v1/Toy"));
}

#[test]
fn a_release_fails_on_what_kustomize_refuses() {
    for (template, words) in [
        (format!("{0}---\n{0}", config_map("a", "b")), "ConfigMap"),
        (config_map("a", "b") + "  key: c\n", "`key`"),
        (config_map("a", "b") + "  9000: c\n", "`9000`"),
    ] {
        let repository = flux();
        repository.write(&format!("{CHART}/templates/more.yaml"), &template);
        repository.run(BUILD).exits(1).says("through kustomize").says(words).says("more.yaml");
    }
}

#[test]
fn hooks_pass_through_kustomize_from_flux_2_9() {
    let mirror =
        "  postRenderers: [{kustomize: {images: [{name: public.example/tool, newName: mirror.example/tool}]}}]\n";
    for (repository, strategy, image, status_of_twins) in [
        (flux_at("2.8"), "", "public", 0),
        (flux_at("2.9"), "", "mirror", 1),
        (flux_at("2.9"), "  postRenderStrategy: nohooks\n", "public", 0),
        (flux_at("2.9"), "  postRenderStrategy: separate\n", "mirror", 0),
        (flux(), "", "mirror", 0),
    ] {
        repository.append(RELEASE, &format!("{mirror}{strategy}"));
        repository.write(&format!("{CHART}/templates/hook.yaml"), HOOK);
        repository.run(BUILD).exits(0).says(&format!("image: {image}.example/tool"));
        repository.write(&format!("{CHART}/templates/twin.yaml"), &HOOK.replace("helm.sh/hook", "other"));
        repository.run(BUILD).exits(status_of_twins);
    }
}

#[test]
fn an_app_fails_on_a_secret_that_it_cannot_decrypt() {
    let repository = flux();
    repository.write("apps/shop/login.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nsops: {mac: a}\n");
    repository.run(BUILD).exits(1).says("has no `decryption`");
    repository.append("clusters/prod/shop.yaml", "  decryption: {provider: sops}\n");
    repository.run(BUILD).exits(0);
}

#[cfg(unix)]
#[test]
fn an_app_has_no_links() {
    let repository = flux();
    repository.write("common/map.yaml", &super::repository::config_map("linked", "a"));
    repository.link("apps/shop/map.yaml", "../../common/map.yaml");
    repository.run(BUILD).exits(0).never_says("linked");
    repository.write("apps/shop/kustomization.yaml", "resources: [map.yaml]\n");
    repository.run(BUILD).exits(1).says("symbolic links");
}

#[test]
fn a_source_of_this_repository_is_read_at_its_ref() {
    let repository = flux();
    repository.append("krender.toml", &format!("repo-urls = [\"{URL}\"]\n"));
    repository.edit("clusters/prod/shop.yaml", "name: flux-system", "name: own");
    for (value, mark) in
        [("first", "tag v1.0.0"), ("second", "tag v1.1.0"), ("third", "tag v2"), ("fourth", "branch stable")]
    {
        repository.write("apps/shop/map.yaml", &config_map("map", value));
        repository.commit();
        repository.git(mark);
    }
    repository.git("checkout -q -b develop");
    repository.write("apps/shop/map.yaml", &config_map("map", "unsaved"));
    for (reference, value) in [
        ("tag: v1.0.0", "first"),
        ("semver: '>=1.0.0'", "second"),
        ("name: refs/tags/v2", "third"),
        ("branch: stable", "fourth"),
        ("branch: develop", "unsaved"),
        ("branch: main", "unsaved"),
    ] {
        let head = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: own}";
        repository.write("clusters/prod/own.yaml", &format!("{head}\nspec: {{url: '{URL}', ref: {{{reference}}}}}\n"));
        repository.run(BUILD).exits(0).says(&format!("key: {value}"));
    }
    repository.edit("clusters/prod/own.yaml", "branch: main", "tag: v3");
    repository.run(BUILD).exits(1).says("has no revision `v3`");
}

#[test]
fn a_folder_that_no_app_uses_yet_is_built_as_flux_would() {
    let repository = flux();
    repository.write("apps/next/map.yaml", &config_map("map", "a"));
    repository.write("apps/next/prod/kustomization.yaml", "resources: [../map.yaml]\n");
    repository.run("images").exits(0);
    repository.run("images --load-restrictor LoadRestrictionsRootOnly").exits(1);
}
