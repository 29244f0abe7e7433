//! What the user tells krender of an Argo CD installation: stand-ins, plugins that wrap a tool, and a chart as its entry.

use super::repository::{Repository, config_map};

const URL: &str = "https://git.example.com/fleet";

fn application(name: &str, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: {name}}}
spec:
  project: default
  destination: {{name: in-cluster, namespace: default}}
  source: {{repoURL: '{URL}', {source}}}
"
    )
}

fn installation(settings: &str, root: &str) -> Repository {
    let repository = Repository::empty();
    repository.write(
        "krender.toml",
        &format!("[[cluster]]\nname = 'hub'\nargocd = 'root.yaml'\nrepo-urls = ['{URL}']\n{settings}"),
    );
    repository.write("root.yaml", root);
    repository.write("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n");
    repository.write("chart/values-prod.yaml", "size: large\n");
    repository.write("chart/templates/settings.yaml", &config_map("settings", "is-{{ .Values.size }}"));
    repository.commit();
    repository
}

#[test]
fn a_stand_in_answers_for_a_generator() {
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: previews}}
spec:
  generators: [{{pullRequest: {{github: {{owner: a, repo: b}}, values: {{id: 'pr-{{{{number}}}}'}}}}}}]
  template:
    metadata: {{name: '{{{{values.id}}}}-{{{{branch_slug}}}}'}}
    spec: {{project: default, destination: {{name: in-cluster}}, source: {{repoURL: '{URL}', path: chart}}}}"
    );
    let repository = installation("", &set);
    repository.run("check").exits(1).says("a StandIn called `previews`");
    repository.write(
        "live.yaml",
        "kind: StandIn\nmetadata: {name: previews}\npullRequest: [{number: 7, branch: Fix/the_cart}]",
    );
    repository.run("list --clusters live.yaml").exits(0).says("hub:Application/argocd/pr-7-fix-the-cart");
}

#[test]
fn a_plugin_that_wraps_a_tool_is_rendered_by_that_tool() {
    let root = application("web", "path: chart, plugin: {name: secrets, env: [{name: STAGE, value: prod}]}");
    installation("", &root).run("check").exits(1).says("config-management plugin");
    let wrapper = "plugins.secrets.helm = { valueFiles = ['values-$ARGOCD_ENV_STAGE.yaml'] }";
    installation(wrapper, &root).run("build --cluster hub").exits(0).says("is-large");
    installation("plugins.secrets.sh = {}", &root).run("check").exits(1).says("`sh` is none of");
}

#[test]
fn an_application_needs_a_whole_source_and_a_known_cluster() {
    let repository = installation("", &application("web", "path: chart"));
    repository.run("check --strict").exits(0);
    for (old, new, words) in [
        ("name: in-cluster", "name: in-clutser", "did you mean `in-cluster`"),
        ("name: in-cluster", "name: in-cluster, server: 'https://a.example'", "both `name` and `server`"),
        (
            "path: chart",
            "path: chart, helm: {ignoreMissingValueFiles: true, valueFiles: [values-prod.yml]}",
            "did you mean `values-prod.yaml`",
        ),
    ] {
        repository.edit("root.yaml", old, new);
        repository.run("check --strict").exits(1).says(words);
        repository.git("checkout -q .");
    }
}

#[test]
fn init_finds_a_cluster_for_each_values_file_of_a_chart() {
    let repository = installation("", "");
    repository.git("rm -q krender.toml root.yaml");
    repository.git(&format!("remote add origin {URL}"));
    repository.write("apps/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n");
    repository.write("apps/templates/web.yaml", &application("'web-{{ .Values.stage }}'", "path: chart"));
    repository.write("apps/templates/old.yaml", &application("old", "path: chart, plugin: {name: own}"));
    for stage in ["prod", "test"] {
        repository.write(&format!("apps/values-{stage}.yaml"), &format!("stage: {stage}"));
    }
    repository.commit();
    repository.run("init").exits(0).says("1 app that no checkout can render");
    assert_eq!(repository.git("status --short").lines(), ["?? krender.toml"]);
    repository.run("list").says("prod:Application/argocd/web-prod").says("test:Application/argocd/web-test");
    repository.run("check --strict").exits(0);
    repository.run("list --argocd apps --entry-values apps/values-test.yaml").says("web-test").never_says("web-prod");
}

#[test]
fn init_claims_a_url_only_on_evidence() {
    let foreign = application("tool", "path: deploy").replace(URL, "https://git.example.com/makers/tool");
    let repository = installation("", &format!("{}---\n{foreign}", application("web", "path: chart")));
    repository.git("rm -q krender.toml");
    repository.git(&format!("remote add origin {URL}.git"));
    repository.write("deploy/settings.yaml", &config_map("own", "one"));
    repository.run("init").exits(0).says("Could not tell whether `https://git.example.com/makers/tool`");
    assert!(repository.read("krender.toml").contains(&format!("repo-urls = [\"{URL}\"]")));
}

#[test]
fn an_object_that_a_chart_loses_for_want_of_a_separator_is_an_error() {
    let repository = installation("", &application("web", "path: chart"));
    repository.append("chart/templates/settings.yaml", "  key: again\n");
    repository.run("check").exits(0);
    repository.append("chart/templates/settings.yaml", &config_map("second", "one"));
    repository.run("check").exits(1).says("error[duplicate-key]");
}
