//! A green run needs no flags, and a change cannot arrange one for itself.

use super::repository::{Repository, config_map};

const REFUSED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndta: {}\n";

fn two_roots() -> Repository {
    let repository = Repository::empty();
    repository.root("a", "one");
    repository.root("b", "one");
    repository.write("krender.toml", "");
    repository.commit();
    repository
}

#[test]
fn a_narrower_setting_holds_only_once_it_is_merged() {
    for setting in ["exclude = [\"a\"]", "roots = [\"b\"]", "[findings]\nunknown-field = \"off\""] {
        let repository = two_roots();
        repository.write("krender.toml", setting);
        repository.write("a/map.yaml", REFUSED);
        repository.run("check --since HEAD --new-only").exits(1).says("[unknown-field]").says("[deferred-setting]");
        repository.git("commit -q -m settings krender.toml");
        repository.run("check --since HEAD --new-only").exits(0);
    }
}

#[test]
fn an_acceptance_counts_at_once_and_is_listed() {
    let repository = two_roots();
    repository.write("a/map.yaml", &REFUSED.replace("dta: {}", "dta: {} # krender: allow unknown-field"));
    repository.run("check --since HEAD").exits(0).says("a/map.yaml:4").says("[new-acceptance]");
    repository.write("a/map.yaml", REFUSED);
    repository.write("krender.toml", "[[ignore]]\ncode = \"unknown-field\"\n");
    repository.run("check --since HEAD").exits(0).says("krender.toml:").says("[new-acceptance]");
}

#[test]
fn a_whole_check_of_nothing_is_not_green() {
    let repository = two_roots();
    repository.write("krender.toml", "exclude = [\"*\"]");
    repository.run("check").exits(1).says("nothing to check");
}

#[test]
fn a_branch_is_compared_from_where_it_left_its_target() {
    let repository = two_roots();
    let parted = repository.git("rev-parse HEAD").stdout;
    repository.git("branch work");
    repository.root("c", "gained");
    repository.commit();
    repository.git("checkout -q work");
    repository.write("a/map.yaml", &config_map("settings", "two"));

    let roots_of = |flags: &str| {
        let diff = repository.run(&format!("diff --base main --format json{flags}")).exits(1).json();
        let roots = diff["roots"].as_array().unwrap().iter().map(|root| root["root"].as_str().unwrap().to_owned());
        (Vec::from_iter(roots), diff["base"] == parted.trim())
    };
    assert_eq!(roots_of(""), (vec!["a".to_owned()], true));
    assert_eq!(roots_of(" --exact"), (vec!["a".to_owned(), "c".to_owned()], false));
    repository.run("diff --base main").says(&format!("Compared with {}", &parted[..12]));
}
