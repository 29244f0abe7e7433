use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed, text};
use crate::server::{Server, hang, response, serve};

const ORIGINS: &str = "buildMetadata: [originAnnotations, transformerAnnotations]\n";

#[test]
fn every_url_form_gives_kustomizes_output_and_origins() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    sandbox
        .write("www/o/r/kustomization.yaml", "resources: [base]\nnamePrefix: top-\nconfigMapGenerator: [{name: g}]\n");
    let first = sandbox.commit_base("www/o/r", "first");
    sandbox.git("www/o/r", &["tag", "--annotate", "--message=Release", "v1"]);
    sandbox.git("www/o/r", &["branch", "release/1"]);
    sandbox.commit_base("www/o/r", "second");
    symlink("r", sandbox.path("www/o/r.git")).unwrap();
    symlink("o", sandbox.path("www/_git")).unwrap();
    let (www, http) = (sandbox.absolute("www"), &server.url);
    sandbox.append("home/.gitconfig", &format!("[url \"file://{www}/\"]\ninsteadOf = https://github.com/\n"));
    // Runs the server's side of the connection here.
    sandbox.script(
        "bin/ssh",
        &format!(
            "for last; do :; done\ncd {www} && eval \"git $(echo \"${{last#git-}}\" | tr -d \"'\" | sed 's| /| |')\""
        ),
    );

    for (url, name) in [
        (format!("file://{www}/o/r"), "top-second"),
        (format!("file://{www}/o/r//base?ref=v1&timeout=1m&submodules=false"), "first"),
        (format!("file://{www}/o/r.git/base/?version=release/1"), "first"),
        (format!("{http}/o/r?ref={first}"), "top-first"),
        (format!("{http}/o/r/base?ref=refs/tags/v1"), "first"),
        (format!("{http}/_git/r/base"), "second"),
        (format!("git::{http}/o/r.git//base"), "second"),
        ("github.com/o/r/base?ref=main".to_owned(), "second"),
        ("git@github.com:o/r.git/base".to_owned(), "second"),
        ("git@git.invalid:o/r//base".to_owned(), "second"),
        ("ssh://git@git.invalid/o/r//base?ref=v1".to_owned(), "first"),
    ] {
        sandbox.write("app/sub/kustomization.yaml", format!("resources: ['{url}']\n"));
        sandbox.kustomization(&format!("{ORIGINS}resources: [sub]\n"));
        assert_has(&sandbox.same(&[]), &[&format!("name: {name}\n"), "repo: "]);
    }
}

#[test]
fn a_url_can_be_the_root_a_component_or_a_transformer() {
    let sandbox = Sandbox::new();
    let url = format!("file://{}", sandbox.absolute("repo"));
    sandbox.write("repo/overlay/kustomization.yaml", format!("{ORIGINS}resources: [../base]\n"));
    sandbox.write(
        "repo/component/kustomization.yaml",
        format!("kind: Component\nnameSuffix: -c\nresources: ['{url}//base']\n"),
    );
    sandbox.write("repo/prefix/kustomization.yaml", "resources: [p.yaml]\n");
    sandbox.write("repo/prefix/p.yaml", "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: p}\nprefix: p-\nfieldSpecs: [{path: metadata/name}]\n");
    sandbox.commit_base("repo", "a");
    sandbox.kustomization(&format!("{ORIGINS}components: ['{url}//component']\ntransformers: ['{url}//prefix']\n"));
    assert_has(&sandbox.same(&[]), &["name: p-a-c"]);

    let build = |program| text(&succeed(sandbox.command(program).args(["build", &format!("{url}//overlay")])).stdout);
    assert_eq!(build(KRENDER), build("kustomize"));
}

#[test]
fn submodules_are_checked_out_unless_declined() {
    let sandbox = Sandbox::new();
    sandbox.commit_base("library", "a");
    sandbox.write("repo/kustomization.yaml", "resources: [vendor/base]\n");
    sandbox.commit("repo");
    sandbox.git("repo", &["submodule", "add", "../library", "vendor"]);
    sandbox.commit("repo");
    sandbox.kustomization(&format!("resources: ['file://{}']\n", sandbox.absolute("repo")));
    assert_eq!(sandbox.same(&[]), config_map("a"));
    sandbox.kustomization(&format!("resources: ['file://{}?submodules=false']\n", sandbox.absolute("repo")));
    assert_has(&sandbox.both_fail(&[]), &["vendor/base"]);
}

#[test]
fn a_commit_needs_no_network_the_second_time() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    let commit = sandbox.commit_base("www/o/r", "a");
    for form in ["o/r//base", "o/r/base"] {
        sandbox.kustomization(&format!("resources: ['{}/{form}?ref={commit}']\n", server.url));
        sandbox.same(&[]);
        server.take_log();
        assert_eq!(sandbox.build(&[]), config_map("a"));
        assert_eq!(server.take_log(), [""; 0]);
    }
}

#[test]
fn a_ref_is_fetched_once_and_never_stale() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("GIT_TRACE", &sandbox.absolute("trace"));
    let fetches = || sandbox.take("trace").matches("built-in: git fetch").count();
    sandbox.write("repo/other/kustomization.yaml", "resources: [../base]\nnamePrefix: other-\n");
    for reference in ["HEAD", "main", "v1"] {
        let advance = |name: &str| {
            sandbox.commit_base("repo", name);
            sandbox.git("repo", &["tag", "--force", "--annotate", "--message=Release", "v1"]);
        };
        let url = format!("file://{}", sandbox.absolute("repo"));
        sandbox.kustomization(&format!("resources: ['{url}//base?ref={reference}', '{url}//other?ref={reference}']\n"));
        advance("old");
        assert_has(&sandbox.error(&["--offline"]), &[&format!("at `{reference}` is not in the cache")]);
        let old = sandbox.build(&[]);
        assert_eq!(fetches(), 1);
        assert_eq!(sandbox.build(&[]), old);
        assert_eq!(fetches(), 0);
        advance("new");
        assert_eq!(sandbox.build(&["--offline"]), old);
        assert_has(&sandbox.build(&[]), &["other-new"]);
        assert_eq!(fetches(), 1);
    }
    sandbox.git("repo", &["tag", "--delete", "v1"]);
    assert_has(&sandbox.both_fail(&[]), &["couldn't find remote ref v1", "kustomization.yaml:1"]);
}

#[test]
fn a_git_hook_keeps_its_own_repository_untouched() {
    let mut sandbox = Sandbox::new();
    sandbox.commit_base("repo", "a");
    sandbox.kustomization(&format!("resources: ['file://{}//base']\n", sandbox.absolute("repo")));
    sandbox.commit("app");
    let index = std::fs::read(sandbox.path("app/.git/index")).unwrap();
    sandbox.set_env("GIT_DIR", &sandbox.absolute("app/.git"));
    sandbox.set_env("GIT_INDEX_FILE", &sandbox.absolute("app/.git/index"));
    assert_eq!(sandbox.build(&[]), config_map("a"));
    assert_eq!(std::fs::read(sandbox.path("app/.git/index")).unwrap(), index);
    assert!(!sandbox.path("app/.git/FETCH_HEAD").exists());
}

#[test]
fn a_remote_base_cannot_read_outside_its_clone() {
    let sandbox = Sandbox::new();
    sandbox.write("private/kustomization.yaml", "resources: [map.yaml]\n");
    sandbox.write("private/map.yaml", config_map("private"));
    let private = sandbox.absolute("private");
    let climb = format!("{}{private}", "../".repeat(20));
    let cases = [
        ("absolute", format!("resources: [{private}/map.yaml]")),
        ("generator", format!("configMapGenerator: [{{name: a, files: [{private}/map.yaml]}}]")),
        ("climbing", format!("resources: [{climb}]")),
        ("file-link", "resources: [map.yaml]".to_owned()),
        ("base-link", "resources: [../link]".to_owned()),
    ];
    for (name, kustomization) in &cases {
        sandbox.write(&format!("repo/{name}/kustomization.yaml"), kustomization);
    }
    symlink(&private, sandbox.path("repo/link")).unwrap();
    symlink(format!("{private}/map.yaml"), sandbox.path("repo/file-link/map.yaml")).unwrap();
    sandbox.write("repo/kustomization-link/map.yaml", config_map("a"));
    symlink(format!("{private}/kustomization.yaml"), sandbox.path("repo/kustomization-link/kustomization.yaml"))
        .unwrap();
    sandbox.commit("repo");
    for name in cases.map(|case| case.0).into_iter().chain(["link", "kustomization-link", "../private"]) {
        sandbox.kustomization(&format!("resources: ['file://{}//{name}']\n", sandbox.absolute("repo")));
        let error = sandbox.both_fail(&["--load-restrictor=LoadRestrictionsNone"]);
        assert!(["outside", "leaves", "leads out of"].iter().any(|word| error.contains(word)), "{error}");
    }
}

#[test]
fn faults_name_the_entry() {
    let sandbox = Sandbox::new();
    let url = format!("file://{}", sandbox.absolute("repo"));
    sandbox.write("repo/loop/kustomization.yaml", format!("resources: ['{url}//loop']\n"));
    let commit = sandbox.commit_base("repo", "a");
    for (entry, message) in [
        (format!("{url}-missing"), "does not appear to be a git repository"),
        (format!("{url}//missing"), "has no directory `missing`"),
        (format!("{url}//base/map.yaml"), "has no directory `base/map.yaml`"),
        (format!("{url}//base?ref={}", &commit[..8]), "written in full"),
        (format!("{url}//loop"), "includes itself"),
    ] {
        sandbox.kustomization(&format!("resources:\n- {entry}\n"));
        assert_has(&sandbox.both_fail(&[]), &[message, "app/kustomization.yaml:2"]);
    }
    sandbox.kustomization(&format!("resources: ['{url}//base?ref=--upload-pack=false']\n"));
    assert_has(&sandbox.error(&[]), &["starts with `-`"]);
}

#[test]
fn a_passing_fault_is_retried_and_a_silent_server_times_out() {
    let sandbox = Sandbox::new();
    sandbox.commit_base("www/o/r", "a");
    let (root, has_failed) = (sandbox.path("www"), AtomicBool::new(false));
    let flaky =
        Server::new(move |r| if has_failed.swap(true, SeqCst) { serve(&root, r) } else { response(502, &[], "") });
    sandbox.kustomization(&format!("resources: ['{}/o/r//base']\n", flaky.url));
    assert_eq!(sandbox.build(&[]), config_map("a"));

    let silent =
        Server::new(|request| if request.path.contains("info/refs") { hang() } else { response(404, &[], "") });
    sandbox.kustomization(&format!("resources: ['{}/o/r//base?timeout=2']\n", silent.url));
    assert_has(&sandbox.both_fail(&[]), &["timed out after 2s"]);
}

#[test]
fn jobs_bounds_the_gits_that_run_at_once() {
    let sandbox = Sandbox::new();
    let entries = ["a", "b", "c"].map(|name| {
        sandbox.commit_base(name, name);
        format!("- file://{}//base\n", sandbox.absolute(name))
    });
    sandbox.kustomization(&format!("resources:\n{}", entries.concat()));
    let real = text(&succeed(sandbox.command("sh").args(["-c", "command -v git"])).stdout);
    let (real, running, used) = (real.trim(), sandbox.absolute("running"), sandbox.absolute("used"));
    sandbox.script("bin/git", &format!("mkdir {running} || exit 1\n{real} \"$@\"\necho >>{used}\nrmdir {running}"));
    assert_eq!(sandbox.build(&["--jobs=1"]).matches("kind: ConfigMap").count(), 3);
    assert!(sandbox.path("used").exists());
}
