//! `diff --format html`, as far as it can be judged without a browser.

use serde_json::Value;

use super::repository::{Repository, config_map};

fn page(repository: &Repository, status: i32) -> String {
    repository.run("diff --base HEAD --format html").exits(status).stdout
}

fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = page.split_once(start).unwrap_or_else(|| panic!("no {start} in:\n{page}"));
    rest.split_once(end).unwrap().0
}

fn part<'a>(page: &'a str, id: &str) -> &'a str {
    between(page, &format!("<section id=\"{id}\">"), "</section>")
}

/// Each hunk's field, with each of its origins.
fn origins(page: &str) -> Vec<String> {
    let data: Value = serde_json::from_str(between(page, "type=\"application/json\">", "</script>")).unwrap();
    let text = |index: &Value| data["texts"][index.as_u64().unwrap() as usize].as_str().unwrap();
    let mut found = Vec::new();
    for card in data["cards"].as_array().unwrap() {
        for hunk in card["hunks"].as_array().unwrap() {
            let last_key = text(&hunk["field"]).rsplit('.').next().unwrap();
            for origin in hunk["origins"].as_array().unwrap() {
                found.push(format!("{last_key}: {}", text(&origin[1])));
            }
        }
    }
    found.sort();
    found.dedup();
    found
}

#[test]
fn a_change_points_at_the_edited_line_and_a_hash_at_its_data() {
    let shop = Repository::shop();
    shop.edit("base/deployment.yaml", "100m", "200m");
    assert_eq!(origins(&page(&shop, 1)), ["cpu: edited at base/deployment.yaml:24"]);
    shop.commit();
    shop.edit("base/settings.env", "EUR", "USD");
    let line = shop.read("base/settings.env").lines().position(|line| line.contains("USD")).unwrap() + 1;
    let place = format!("edited at base/settings.env:{line}");
    assert_eq!(origins(&page(&shop, 1)), [format!("CURRENCY: {place}"), format!("name: {place}")]);
}

#[test]
fn a_value_that_shows_through_points_at_the_line_that_hid_it() {
    let repository = Repository::empty();
    repository.root(".", "base");
    repository.append("kustomization.yaml", "patches: [{path: patch.yaml}]\n");
    repository.write("patch.yaml", &(config_map("settings", "patched") + "  other: stays\n"));
    repository.commit();
    repository.edit("patch.yaml", "  key: patched\n", "");
    assert_eq!(origins(&page(&repository, 1)), ["key: edited at patch.yaml:6 (old)"]);
}

#[test]
fn a_change_in_a_long_text_points_at_its_own_line() {
    let repository = Repository::empty();
    repository.root(".", "|\n    one\n    two\n    three");
    repository.commit();
    repository.edit("map.yaml", "three", "four");
    assert_eq!(origins(&page(&repository, 1)), ["key: edited at map.yaml:9"]);
}

#[test]
fn a_charts_output_points_at_the_values_or_the_version() {
    let flux = Repository::example("flux");
    flux.edit("apps/shop/web.yaml", "replicas: 2", "replicas: 3");
    assert_eq!(origins(&page(&flux, 1)), ["replicas: edited at apps/shop/web.yaml:15"]);
    flux.commit();
    flux.edit("apps/shop/web.yaml", "1.0.0", "1.1.0");
    let page = page(&flux, 1);
    assert!(origins(&page).contains(&"image: edited at apps/shop/web.yaml:9".to_owned()), "{:?}", origins(&page));
    assert!(part(&page, "destroyed").contains("PersistentVolumeClaim/shop/web-uploads"));
}

#[test]
fn a_flux_variable_points_at_its_value_in_the_same_cluster() {
    let flux = Repository::example("flux");
    flux.append("krender.toml", "\n[[cluster]]\nname = \"staging\"\nflux = \"clusters/staging\"\n");
    for file in ["settings.yaml", "shop.yaml"] {
        flux.write(&format!("clusters/staging/{file}"), &flux.read(&format!("clusters/prod/{file}")));
    }
    flux.commit();
    let mut expected = Vec::new();
    for cluster in ["prod", "staging"] {
        let file = format!("clusters/{cluster}/settings.yaml");
        flux.edit(&file, "example.com", "example.org");
        expected.extend(["DOMAIN", "host", "value"].map(|key| format!("{key}: edited at {file}:7")));
    }
    expected.sort();
    assert_eq!(origins(&page(&flux, 1)), expected);
}

#[test]
fn the_plan_has_new_findings_and_what_was_not_judged() {
    let shop = Repository::shop();
    shop.append("base/kustomization.yaml", "commonLabels: {old: label}\n");
    shop.root("broken", "a");
    shop.commit();
    assert!(page(&shop, 0).contains("<h1>The change reaches no root</h1>"));
    shop.edit("base/deployment.yaml", "100m", "200m");
    shop.append("base/kustomization.yaml", "patches: [{target: {kind: Job}, patch: '[{op: remove, path: /spec}]'}]\n");
    // A finding leaves the status as the other formats have it.
    let with_finding = page(&shop, 1);
    let findings = part(&with_finding, "findings");
    assert!(findings.contains("unmatched-patch") && !findings.contains("commonLabels"), "{findings}");
    shop.edit("broken/kustomization.yaml", "map.yaml", "nowhere.yaml");
    assert!(part(&page(&shop, 2), "unjudged").contains("fails now"));
    let overlays = shop.run("diff overlays/staging overlays/production --format html").exits(1).stdout;
    assert!(part(&overlays, "unjudged").contains("--base REV"));
}

#[test]
fn no_secret_is_in_the_page_nor_in_its_context() {
    let repository = Repository::empty();
    let write = |value: &str| {
        let secret = format!("stringData: {{changes: hunter-{value}, stays: hunter-0}}");
        let copy = format!("{}  stays: a copy of hunter-0\n", config_map("copy", value));
        repository
            .write("all.yaml", &format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{secret}\n---\n{copy}"));
    };
    repository.write("kustomization.yaml", "resources: [all.yaml]\n");
    write("old");
    repository.commit();
    write("new");
    let page = page(&repository, 1);
    assert!(!page.contains("hunter") && !page.contains("aHVud"), "{page}");
    assert!(page.contains("a copy of ***") && page.contains("changes: '*** (after)'"), "{page}");
    let refusal = repository.run("diff --base HEAD --format html --show-secrets").exits(2).says("--show-secrets");
    assert_eq!(refusal.stdout, "");
}
