//! `krender.toml`, and the command that writes it.

use serde_json::Value;

use super::repository::Repository;

const FILE: &str = "krender.toml";
const STAGING: &str = "overlays/staging/kustomization.yaml";

/// The shop, with an image entry that matches nothing.
fn flawed() -> Repository {
    let repository = Repository::shop();
    repository.write("legacy/old/kustomization.yaml", "resources: [../../base]\nimages:\n- name: ngnix\n  newTag: a\n");
    repository.write(FILE, "strict = true\n");
    repository
}

#[test]
fn roots_are_what_is_deployed_even_where_another_includes_them() {
    let repository = flawed();
    repository.write(FILE, "roots = [\"base\", \"*/*\"]\nexclude = [\"legacy\"]\n");
    assert_eq!(repository.run("list").lines(), ["base", "overlays/production", "overlays/staging"]);
    assert_eq!(repository.run_in("overlays", "list").lines(), ["production", "staging"]);
    repository.run("check --strict").exits(0).says("3 roots");
}

#[test]
fn flags_win_and_a_plain_build_never_reads_the_file() {
    let repository = flawed();
    repository.run("check").exits(1);
    repository.run("check --no-strict").exits(0);
    repository.write(FILE, "strcit = true\n");
    repository.run("check").exits(1).says("krender.toml:1:1").says("`strict`");
    repository.run("build legacy/old").exits(0);
}

#[test]
fn the_file_cannot_run_a_program_or_widen_what_is_read() {
    let repository = Repository::shop();
    for line in [
        "enable-exec = true",
        "helm-command = \"sh\"",
        "load-restrictor = \"none\"",
        "kube-version = \"cluster\"",
        "crds = [\"..\"]",
        "crds = [\".git\"]",
        "cluster = [{flux = \"/\"}]",
        "cluster = [{flux = \"base\", clusters = \"../gitconfig\"}]",
    ] {
        repository.write(FILE, line);
        repository.run("check").exits(1).says("krender.toml:1");
    }
}

#[test]
fn a_file_from_another_editor_means_the_same() {
    let repository = flawed();
    repository.write(FILE, "\u{feff}strict = true\r\n\r\n[findings]\r\nunmatched-image = \"Note\"\r\n");
    repository.run("check").exits(0);
}

#[test]
fn a_level_or_an_ignore_accepts_a_finding() {
    let repository = flawed();
    for (more, status) in [
        ("[findings]\nunmatched-image = \"off\"", 0),
        ("[findings]\nunmatched-image = \"note\"", 0),
        ("[[ignore]]\ncode = \"unmatched-image\"\npath = \"legacy/**\"\nreason = \"goes soon\"", 0),
        ("[[ignore]]\nroot = \"legacy/*\"", 0),
        ("[[ignore]]\ncode = \"unmatched-image\"\npath = \"base/**\"", 1),
        ("[[ignore]]\ncode = \"unmatched-patch\"\npath = \"legacy/**\"", 1),
    ] {
        repository.write(FILE, &format!("strict = true\n{more}\n"));
        let codes = repository.run("check --format json").exits(status).codes();
        assert_eq!(codes.contains(&"unused-ignore".to_owned()), status == 1, "{more}");
    }
    repository.write(FILE, "[findings]\nunmatched-image = \"error\"\n");
    repository.run("check").exits(1);
}

#[test]
fn an_ignore_may_name_a_resource_and_is_unused_only_in_a_whole_run() {
    let repository = Repository::shop();
    repository.edit("base/deployment.yaml", "cpu: 100m", "cpu: lots");
    repository.write(FILE, "strict = true\n[[ignore]]\nresource = \"Deployment/shop-staging/w*\"\n");
    assert_eq!(repository.run("check --format json").exits(0).codes(), [""; 0]);
    assert_eq!(repository.run("check overlays/production --format json").exits(0).codes(), [""; 0]);
    repository.edit(FILE, "Deployment", "Service");
    repository.run("check").exits(1);
}

#[test]
fn a_comment_allows_a_code_on_its_line_or_the_next() {
    let repository = flawed();
    let (file, entry) = ("legacy/old/kustomization.yaml", "- name: ngnix");
    let plain = repository.read(file);
    for (commented, status) in [
        ("- name: ngnix # krender: allow unmatched-image", 0),
        ("# krender: allow unmatched-patch, unmatched-image\n- name: ngnix", 0),
        ("# krender: allow unmatched-patch\n- name: ngnix", 1),
    ] {
        repository.write(file, &plain.replace(entry, commented));
        repository.run("check").exits(status);
    }
}

#[test]
fn ignored_fields_are_counted_and_not_shown() {
    let repository = Repository::shop();
    repository.write(FILE, "ignore-fields = [\"example.com/built*\"]\n");
    repository.commit();
    repository.append(STAGING, "commonAnnotations: {example.com/built-at: noon}\n");
    repository.run("diff --base HEAD").exits(1).never_says("noon").says("restart");
    repository.run("diff --base HEAD --all-fields").says("noon");
    repository.run("diff --base HEAD --format json").says("noon");
}

#[test]
fn init_finds_clusters_and_keeps_a_file_that_is_there() {
    for (example, found) in [("flux", "flux = \"clusters/prod\""), ("argocd", "argocd = \"argocd"), ("shop", "strict")]
    {
        let repository = Repository::example(example);
        repository.git(&format!("rm -q --ignore-unmatch {FILE}"));
        repository.git("remote add origin https://git.example.com/shop/gitops.git");
        repository.run("init").exits(0);
        assert!(repository.read(FILE).contains(found), "{}", repository.read(FILE));
        repository.run("check --strict --offline --helm-engine builtin").exits(0);
        repository.run("init").exits(1).says(FILE);
    }
}

#[test]
fn init_takes_no_shelved_app_for_a_cluster() {
    let repository = Repository::example("flux");
    repository.git(&format!("rm -q {FILE}"));
    repository.git("remote add origin https://git.example.com/shop/gitops.git");
    let app = |name: &str, path: &str| {
        let text = repository.read("clusters/prod/shop.yaml").replace("name: shop", &format!("name: {name}"));
        text.replace("./apps/shop", path).split("  postBuild").next().unwrap().to_owned()
    };
    repository.write("clusters/prod/blog.yaml", &app("blog", "./apps/blog"));
    repository.root("apps/blog", "a");
    for folder in ["apps/shelved", ".archive/cluster", "clusters/small"] {
        repository.write(&format!("{folder}/kustomization.yaml"), "resources: [app.yaml]\n");
        repository.write(&format!("{folder}/app.yaml"), &app("one", &format!("./{folder}/app")));
        repository.root(&format!("{folder}/app"), "a");
    }
    repository.write("elsewhere/app.yaml", &app("two", "./apps/blog").replace("  interval: 10m\n", ""));
    repository.commit();
    repository.run("init").exits(0);
    let file = repository.read(FILE);
    let entries = Vec::from_iter(file.lines().filter_map(|line| line.strip_prefix("flux = ")));
    assert_eq!(entries, ["\"clusters/prod\"", "\"clusters/small\""]);
}

fn keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn the_docs_have_every_key_of_the_schema() {
    let schema: Value = serde_json::from_str(include_str!("../../../docs/krender.schema.json")).unwrap();
    let page = include_str!("../../../docs/settings.md");
    let table = |name: &str| &schema["properties"][name]["items"];
    for key in [&schema, table("ignore"), table("cluster")].into_iter().flat_map(keys) {
        assert!([format!("`{key}`"), format!("[{key}]")].iter().any(|it| page.contains(it)), "{key}");
    }
}

#[test]
fn a_no_break_space_is_named() {
    let repository = Repository::shop();
    repository.write(FILE, "strict =\u{a0}true\n");
    repository.run("check").exits(1).says("a no-break space");
}

#[test]
fn a_file_below_the_top_is_named_as_unread() {
    let repository = Repository::empty();
    repository.write("inner/krender.toml", "[[cluster]]\nflux = \"prod\"\n");
    repository.run_in("inner", "check").exits(1).says("read only at the top");
}
