use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed, text};
use crate::server::{Server, response};

/// Both programs must copy the same files, and both copies must build alike.
#[track_caller]
fn localize_alike(sandbox: &Sandbox, target: &str, flags: &[&str], inner: &str) -> String {
    let [ours, theirs] = [(KRENDER, "ours"), ("kustomize", "theirs")].map(|(program, copy)| {
        succeed(sandbox.command(program).args(["localize", target, copy]).args(flags));
        let below = |file: std::path::PathBuf| file.strip_prefix(sandbox.path(copy)).unwrap().to_owned();
        let mut files: Vec<_> = sandbox.files_below(copy).into_iter().map(below).collect();
        files.sort();
        let mut build = sandbox.command(KRENDER);
        build.env("KRENDER_CACHE_DIR", sandbox.path("empty")).args(["build", "--offline", "--enable-helm"]);
        (files, text(&succeed(build.arg(format!("{copy}/{inner}"))).stdout))
    });
    assert_eq!(ours, theirs);
    ours.1
}

#[test]
fn remote_bases_and_files_are_saved_under_the_same_names() {
    let sandbox = Sandbox::new();
    sandbox.commit_base("remote", "from-git");
    let server = Server::new(|request| match request.path.as_str() {
        "/a/map.yaml" => response(200, &[], config_map("from-http")),
        _ => response(200, &[], config_map("from-git") + "data: {patched: here}\n"),
    });
    let (git, http) = (sandbox.absolute("remote"), &server.url);
    sandbox.kustomization(&format!(
        "resources:\n- file://{git}//base?ref=main # kept\n- {http}/a/map.yaml\ntransformers: [patcher.yaml]\n\
         configMapGenerator: [{{name: g, files: [k=./data/x]}}]\n"
    ));
    let patcher =
        format!("apiVersion: builtin\nkind: PatchTransformer\nmetadata: {{name: p}}\npath: {http}/patch.yaml\n");
    sandbox.write("app/patcher.yaml", patcher);
    sandbox.write("app/data/x", "x");
    assert_has(&localize_alike(&sandbox, "app", &[], ""), &["from-git", "from-http", "patched: here"]);
    assert_has(&sandbox.read("ours/kustomization.yaml"), &["/main/base # kept"]);
}

#[test]
fn a_remote_target_needs_a_ref() {
    let sandbox = Sandbox::new();
    sandbox.commit_base("remote", "from-git");
    let url = format!("file://{}//base", sandbox.absolute("remote"));
    assert_has(&text(&sandbox.command(KRENDER).args(["localize", &url]).output().unwrap().stderr), &["?ref="]);
    localize_alike(&sandbox, &format!("{url}?ref=main"), &["--no-verify"], "base");
    succeed(sandbox.command(KRENDER).args(["localize", &format!("{url}?ref=main")]));
    assert!(sandbox.path("localized-base-main/base/map.yaml").exists());
}

#[test]
fn the_examples_are_copied() {
    for inner in ["shop/overlays/production", "helm"] {
        let sandbox = Sandbox::new();
        sandbox.copy_from_project("examples", "repo");
        localize_alike(&sandbox, &format!("repo/{inner}"), &["--scope", "repo", "--no-verify"], inner);
    }
}
