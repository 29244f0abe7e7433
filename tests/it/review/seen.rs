//! The first promise of `docs/security.md`: a change to what a root renders reaches that root.

use super::repository::{Repository, Run, config_map};

fn with_roots(roots: &[&str]) -> Repository {
    let repository = Repository::empty();
    roots.iter().for_each(|root| repository.root(root, "old"));
    repository.commit();
    repository
}

#[test]
fn what_git_tracks_is_not_hidden_by_its_ignore_rules() {
    let repository = with_roots(&["out/a"]);
    repository.write(".gitignore", "out\n");
    repository.root("out/a", "new");
    repository.root("out/untracked", "new");
    assert_eq!(repository.run("list --since HEAD").lines(), ["out/a"]);
}

#[test]
fn a_named_base_and_a_components_base_are_roots() {
    let repository = with_roots(&["a", "b"]);
    repository.write("over/kustomization.yaml", "resources: [../a]");
    repository.write("part/kustomization.yaml", "kind: Component\nresources: [../b]");
    assert_eq!(repository.run("list").lines(), ["b", "over"]);
    assert_eq!(repository.run("check a over --format json").json()["roots"], serde_json::json!(["a", "over"]));
}

#[test]
fn staged_is_the_index_whatever_the_work_tree_has() {
    let repository = with_roots(&["a"]);
    repository.write("a/map.yaml", "data: [");
    repository.run("check --staged").exits(0);
    repository.git("add a");
    repository.root("a", "mended");
    repository.run("check --staged").exits(1).says("a/map.yaml");

    repository.write("a/kustomization.yaml", "resources: [map.yaml, new.yaml]");
    repository.git("add a");
    repository.write("a/new.yaml", &config_map("new", "new"));
    repository.run("check --staged").exits(1).says("not in what is being committed");
}

#[test]
fn a_sparse_checkout_and_a_second_work_tree_see_every_root() {
    let repository = with_roots(&["base"]);
    repository.write("prod/kustomization.yaml", "resources: [../base]");
    repository.commit();
    repository.git("worktree add -q ../second");
    repository.git("sparse-checkout set base");
    for top in [".", "../second"] {
        repository.root(&format!("{top}/base"), "new");
        assert_eq!(repository.run_in(top, "list --since HEAD").lines(), ["prod"]);
        repository.run_in(top, "diff --base HEAD").exits(1).says("+ new");
    }
}

#[test]
fn a_hooks_own_index_is_the_one_that_is_checked() {
    let repository = with_roots(&["a"]);
    repository.write("a/map.yaml", "data: [");
    let in_hook = |program, words: &str| {
        let mut command = repository.command(program);
        Run::of(command.env("GIT_INDEX_FILE", ".git/next-index").env("GIT_DIR", ".git").args(words.split(' ')))
    };
    in_hook("git", "add -A").exits(0);
    in_hook(env!("CARGO_BIN_EXE_krender"), "check --staged").exits(1).says("a/map.yaml");
}

#[test]
fn new_attributes_change_what_a_checkout_renders() {
    let repository = Repository::empty();
    repository.write("a/kustomization.yaml", "configMapGenerator: [{name: a, files: [run.sh]}]");
    repository.write("a/run.sh", "one\ntwo\n");
    repository.commit();
    repository.write(".gitattributes", "*.sh eol=crlf\n");
    repository.commit();
    repository.git("clone -q . ../clone");
    repository.run_in("../clone", "diff --base HEAD^").exits(1).says("run.sh");
}

#[cfg(unix)]
#[test]
fn a_link_that_is_pointed_at_another_root_is_a_change() {
    let repository = with_roots(&["v1"]);
    repository.root("v2", "second");
    repository.link("live", "v1");
    repository.commit();
    repository.link("live", "v2");
    assert_eq!(repository.run("list --since HEAD").lines(), ["live"]);
    repository.run("diff --base HEAD").exits(1).says("+ second");
}

#[test]
fn what_a_clone_cannot_show_is_a_refusal() {
    let (repository, library) = (with_roots(&["own"]), with_roots(&["a"]));
    repository.git(&format!("-c protocol.file.allow=always submodule -q add {} vendor", library.top.display()));
    repository.commit();
    repository.git("clone -q . ../clone");
    repository.run_in("../clone", "diff --base HEAD^").exits(2).says("submodule `vendor`");
    repository.run_in("../clone", "check --since HEAD^").exits(1).says("submodule `vendor`");
    repository.run_in("../clone", "check --since HEAD^ --exclude vendor").exits(0);
    repository.git(&format!("clone -q --depth 1 file://{} ../shallow", repository.top.display()));
    repository.run_in("../shallow", "diff --base HEAD^").exits(2).says("shallow");

    repository.git("rm -q vendor");
    repository.run("diff --base HEAD").exits(1).says("root removed");
}

#[test]
fn changed_files_that_no_root_reads_are_counted_or_listed() {
    let repository = with_roots(&["a"]);
    repository.write("notes.md", "");
    for command in ["list --since HEAD", "check --since HEAD", "diff --base HEAD"] {
        repository.run(command).exits(0).says("No root reads 1 changed file;");
        repository.run(&format!("{command} -v")).says("  notes.md");
    }
}

/// On macOS and Windows the disk finds each of these names, and the cluster does not.
#[test]
fn a_name_counts_as_git_spells_it() {
    let repository = Repository::empty();
    repository.root("apps/web", "a");
    repository.commit();
    repository.edit("apps/web/kustomization.yaml", "map.yaml", "Map.yaml");
    repository.run("check --since HEAD").exits(1).says("`Map.yaml` does not exist").says("did you mean `map.yaml`");

    repository.git("mv apps/web/map.yaml apps/web/Map.yaml");
    repository.git("add apps/web/kustomization.yaml");
    repository.run("check --staged --new-only").exits(0);
    repository.run("diff --base HEAD").exits(0);
    repository.commit();

    repository.git("mv apps/web/Map.yaml apps/web/MAP.yaml");
    repository.run("check --staged --new-only").exits(1).says("`Map.yaml` does not exist");
    repository.run("diff --base HEAD").exits(2).says("`Map.yaml` does not exist");
}

#[test]
fn a_rename_that_git_does_not_notice_changes_nothing() {
    let repository = Repository::empty();
    repository.root("apps/web", "a");
    repository.commit();
    std::fs::rename(repository.top.join("apps"), repository.top.join("Apps")).unwrap();
    repository.edit("Apps/web/map.yaml", "key: a", "key: b");
    if repository.top.join("apps").exists() {
        assert_eq!(repository.run("list --since HEAD").exits(0).lines(), ["apps/web"]);
        repository.run("diff --base HEAD").exits(1).says("1 updated").never_says("Apps");
    } else {
        repository.run("diff --base HEAD").exits(1).says("Apps/web");
    }
}
