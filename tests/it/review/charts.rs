//! The gates in a repository of charts, and where a finding in a chart's output stands.

use serde_json::Value;

use super::repository::Repository;

fn charts() -> Repository {
    Repository::example("charts")
}

fn place(repository: &Repository) -> String {
    let answer = repository.run("check --format json").exits(1).json();
    let first = answer["findings"].as_array().unwrap().iter().find(|it| it["level"] == "error").unwrap().clone();
    format!("{}:{}", first["file"].as_str().unwrap(), first["line"])
}

#[test]
fn init_finds_each_chart_with_its_environments() {
    let repository = charts();
    repository.git("rm -q krender.toml");
    repository.write("charts/web/ci/tiny-values.yaml", "replicas: 0");
    repository.run("init").exits(0).says("the chart `charts/web`, with 3 environments").never_says("common");
    assert_eq!(
        repository.run("list").lines(),
        ["charts/web:Release/web/prod", "charts/web:Release/web/staging", "charts/web:Release/web/tiny"]
    );
    repository.run("check --strict").exits(0);
}

#[test]
fn an_edit_of_a_library_chart_reaches_its_users() {
    let repository = charts();
    repository.edit("charts/common/templates/_labels.tpl", "app:", "name:");
    repository.run("check --since HEAD --new-only").exits(1).says("error[immutable-field]").says("2 roots");
}

#[test]
fn a_diff_has_the_fates_of_helm() {
    let repository = charts();
    repository.edit("charts/web/values-prod.yaml", "uploads: 10Gi", "uploads: ''");
    repository.write("charts/web/values-test.yaml", "replicas: 1");
    repository.git("rm -q charts/web/values-staging.yaml");
    let diff = repository.run("diff --base HEAD --format json").exits(1).json();
    let fates = |root: &Value| {
        Vec::from_iter(root["resources"].as_array().unwrap().iter().map(|it| it["fate"].to_string())).join(" ")
    };
    let mut all = Vec::from_iter(diff["roots"].as_array().unwrap().iter().map(fates));
    all.sort();
    assert_eq!(all, [r#""created""#, r#""deleted""#, r#""orphaned""#]);
    repository.run("check --since HEAD").exits(1).says("PersistentVolumeClaim `web` in `default` is deleted");
}

#[test]
fn a_change_cannot_take_an_environment_out_of_its_own_review() {
    let repository = charts();
    repository.append("krender.toml", "environments = ['values-staging.yaml']\n");
    repository.edit("charts/web/values-prod.yaml", "1Gi", "1GB");
    repository.run("check --since HEAD --new-only").exits(1).says("values-prod.yaml");
}

#[test]
fn two_environments_apps_or_clusters_are_compared() {
    let repository = charts();
    for operands in ["charts/web/values-staging.yaml charts/web/values-prod.yaml", "charts:staging charts:web/prod"] {
        repository.run(&format!("diff {operands}")).exits(1).says("PersistentVolumeClaim/web").says("replicas");
    }
    repository.run("diff charts:prod charts:prod").exits(0);
    repository.run("diff charts charts:prod").exits(2).says("only with a cluster");
    repository.git("rm -q krender.toml");
    repository.run("diff charts/web/values-staging.yaml charts/web/values-prod.yaml").exits(1).says("replicas");

    let repository = Repository::example("flux");
    repository.append("krender.toml", "\n[[cluster]]\nname = 'next'\nflux = 'clusters/next'\n");
    for file in repository.git("ls-files clusters/prod").lines() {
        repository
            .write(&file.replace("prod", "next"), &repository.read(file).replace("example.com", "next.example.com"));
    }
    repository.run("diff prod next").exits(1).says("Deployment/web").says("next.example.com");
}

#[test]
fn a_finding_stands_at_the_line_that_can_mend_it() {
    let repository = charts();
    repository.edit("charts/web/values-prod.yaml", "1Gi", "1GB");
    assert_eq!(place(&repository), "charts/web/values-prod.yaml:2");
    repository.run("check").says("charts/web/templates/deployment.yaml");
    repository.git("checkout -q .");
    repository.edit("charts/web/templates/deployment.yaml", "replicas:", "replicsa:");
    assert_eq!(place(&repository), "charts/web/templates/deployment.yaml:6");
}
