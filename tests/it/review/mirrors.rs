//! `--mirror` with a checkout, which needs no server.

use super::repository::{Repository, config_map};

const URL: &str = "https://git.example.invalid/team/other";

fn other_checkout() -> Repository {
    let other = Repository::empty();
    other.root("base", "released");
    other.commit();
    other.git("tag v1.0.0");
    other.root("base", "unsaved");
    other
}

#[test]
fn a_checkout_stands_for_every_branch_and_has_its_tags() {
    let (repository, other) = (Repository::example("flux"), other_checkout());
    repository.edit("clusters/prod/shop.yaml", "name: flux-system", "name: other");
    repository.edit("clusters/prod/shop.yaml", "./apps/shop", "./base");
    let head = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: other}";
    for (reference, value) in [("branch: any", "unsaved"), ("tag: v1.0.0", "released"), ("semver: 1.x", "released")] {
        let spec = format!("{{url: 'ssh://git@git.example.invalid/team/other.git', ref: {{{reference}}}}}");
        repository.write("clusters/prod/other.yaml", &format!("{head}\nspec: {spec}\n"));
        let build = format!("build --cluster prod --mirror {URL}={}", other.top.display());
        repository.run(&build).exits(0).says(&format!("key: {value}"));
    }
}

#[test]
fn a_checkout_serves_bases_files_and_charts_and_nothing_beside_it() {
    let (repository, other) = (Repository::empty(), other_checkout());
    other.write("plain.yaml", &config_map("plain", "file"));
    other.write("charts/demo/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.0.0}");
    other.write("charts/demo/values.yaml", "{}");
    other.write("charts/demo/templates/map.yaml", &config_map("demo", "chart"));
    let resources = format!("resources: ['{URL}//base?ref=main', '{URL}/plain.yaml']");
    repository
        .write("kustomization.yaml", &format!("{resources}\nhelmCharts: [{{name: demo, repo: '{URL}/charts'}}]\n"));
    let build = format!("build --offline --enable-helm --helm-engine builtin --mirror {URL}={}", other.top.display());
    repository.run(&build).exits(0).says("key: unsaved").says("key: file").says("key: chart");
    std::fs::write(other.top.join("../beside.yaml"), config_map("beside", "private")).unwrap();
    for path in ["../beside.yaml", ".git/config"] {
        repository
            .write("kustomization.yaml", &format!("configMapGenerator: [{{name: a, files: ['a={URL}/{path}']}}]\n"));
        repository.run(&build).exits(1).says("the mirror of");
    }
}

#[test]
fn only_a_flag_names_a_folder() {
    let repository = Repository::example("flux");
    for mirror in ["../other", "file:///srv/other"] {
        repository.write("krender.toml", &format!("[mirrors]\n\"{URL}\" = \"{mirror}\"\n"));
        repository.run("check").exits(1).says("only `--mirror` can name a folder");
    }
}
