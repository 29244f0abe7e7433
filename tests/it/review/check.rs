//! `krender check`.

use insta::assert_snapshot;
use serde_json::json;

use super::repository::{Repository, config_map};

#[test]
fn reports_in_each_format() {
    let shop = Repository::shop();
    assert_eq!(shop.run("check --strict=true").exits(0).text(), "Checked 2 roots: 0 errors, 0 warnings\n");
    shop.edit("base/deployment.yaml", "shop:1.0.0", "store:1.0.0");
    shop.write("base/forgotten.yaml", &config_map("forgotten", "a"));
    shop.git("rm -q overlays/production/resources.yaml");
    for format in ["text", "github", "json"] {
        assert_snapshot!(format, shop.run(&format!("check --format {format}")).exits(1).text());
    }
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let shop = Repository::shop();
    shop.edit("base/deployment.yaml", "shop:1.0.0", "store:1.0.0");
    shop.run("check base/deployment.yaml").exits(0);
    shop.run("check base/deployment.yaml --strict").exits(1);
    shop.run("check base/deployment.yaml --strict --allow unmatched-image").exits(0);
}

#[test]
fn what_kustomize_would_not_read_is_an_error() {
    let shop = Repository::shop();
    shop.write("base/service.yaml", &[config_map("a", "a"), config_map("b", "b")].join("---\n").replace('\n', "\r"));
    shop.run("build base").exits(0);
    let finding = &shop.run("check base --format json").exits(1).json()["findings"][0];
    assert_eq!([&finding["level"], &finding["code"]], ["error", "kustomize-truncates"]);
}

#[test]
fn only_what_the_change_reaches_is_checked() {
    let shop = Repository::shop();
    shop.write("broken/kustomization.yaml", "resources: [gone.yaml]\n");
    shop.write("unreadable/kustomization.yaml", "{");
    shop.write("base/forgotten.yaml", &config_map("forgotten", "a"));
    shop.commit();
    shop.run("check").exits(1);
    let roots = |folder, words| shop.run_in(folder, &format!("check --strict --format json {words}")).exits(0).json();
    assert_eq!(roots("base", "service.yaml")["roots"], json!(["../overlays/production", "../overlays/staging"]));
    assert_eq!(roots(".", "components/monitoring")["roots"], json!(["overlays/production"]));
    assert_eq!(roots(".", "--staged")["roots"], json!([]));
    shop.run("check --strict base/forgotten.yaml").exits(1);
    shop.git("rm -q base/forgotten.yaml");
    assert_eq!(roots(".", "base/forgotten.yaml")["roots"], json!([]));
    assert!(shop.run("check base/tpyo.yaml").exits(1).stderr.contains("does not exist"));
    shop.git("rm -q base/service.yaml");
    assert_eq!(shop.run("check --staged --format json").exits(1).json()["errors"], 1);
}

#[test]
fn a_stray_is_a_manifest_that_nothing_in_the_repository_reads() {
    let shop = Repository::shop();
    shop.write(".gitignore", "rendered.yaml\n");
    for name in ["rendered.yaml", "borrowed.yaml", "stray.YML"] {
        shop.write(&format!("base/{name}"), &config_map("a", "a"));
    }
    shop.write("base/values.yaml", "replicas: 1\n");
    shop.write("other/kustomization.yaml", "resources: [../base/borrowed.yaml]\n");
    let findings = &shop.run("check base --format json").exits(0).json()["findings"];
    assert_eq!(Vec::from_iter(findings.as_array().unwrap().iter().map(|it| &it["file"])), ["base/stray.YML"]);
}
