//! The scripts of `action.yml`, against a release on loopback, and the GitLab job of the manual.

use std::fs;

use crate::sandbox::{KRENDER, Sandbox, assert_has, succeed, text};
use crate::server::{Server, sha256};

const ACTION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/action");

/// Returns the archive's checksum. Its program only calls the binary, which would take long to pack.
fn publish(sandbox: &Sandbox) -> String {
    sandbox.script("pack/krender", &format!("exec '{KRENDER}' \"$@\""));
    sandbox.write("www/v1/SHA256SUMS", "");
    succeed(sandbox.command("tar").args(["-czf", "archive", "-C", "pack", "krender"]));
    let archive = fs::read(sandbox.path("archive")).unwrap();
    for system in ["unknown-linux-musl", "apple-darwin"] {
        let name = format!("krender-{}-{system}.tar.gz", std::env::consts::ARCH);
        sandbox.write(&format!("www/v1/{name}"), &archive);
        sandbox.append("www/v1/SHA256SUMS", &format!("{}  {name}\n", sha256(&archive)));
    }
    sha256(&archive)
}

#[test]
fn installs_only_what_has_its_checksum() {
    let sandbox = Sandbox::new();
    let (url, sum) = (Server::files(&sandbox).url, publish(&sandbox));
    let install = |version: &str, sum: &str| {
        let mut command = sandbox.command(&format!("{ACTION}/install"));
        let output = command.args([&format!("{url}/{version}"), "tool", sum]).output().unwrap();
        assert_eq!(fs::remove_dir_all(sandbox.path("tool")).is_ok(), output.status.success());
        (!output.status.success()).then(|| text(&output.stderr))
    };
    assert_eq!([install("v1", ""), install("v1", &sum)], [None, None]);
    assert_has(&install("v2", "").unwrap(), &["cannot download"]);
    assert_has(&install("v1", &sha256(b"other")).unwrap(), &["has the checksum"]);
    sandbox.write("www/v1/SHA256SUMS", sandbox.read("www/v1/SHA256SUMS").replace(&sum, &sha256(b"other")));
    assert_has(&install("v1", "").unwrap(), &["has the checksum"]);
    sandbox.write("www/v1/SHA256SUMS", "");
    assert_has(&install("v1", "").unwrap(), &["SHA256SUMS lists"]);
}

#[test]
fn the_review_fails_on_a_new_mistake_and_not_on_a_difference() {
    let sandbox = Sandbox::new();
    let release = Server::files(&sandbox).url + "/v1";
    publish(&sandbox);
    succeed(sandbox.command(&format!("{ACTION}/install")).args([&release, "bin"]));
    sandbox.copy_from_project("examples/shop", ".");
    sandbox.append("shop/base/kustomization.yaml", "commonLabels: {old: label}\n");
    sandbox.commit("shop");
    let review = |old: &str, new: &str, flags: &str| {
        let file = "shop/base/deployment.yaml";
        sandbox.write(file, sandbox.read(file).replace(old, new));
        sandbox.commit("shop");
        let mut command = sandbox.command(&format!("{ACTION}/review"));
        command.current_dir(sandbox.path("shop")).env("BASE", "HEAD^").env("FLAGS", flags);
        command.env("RUNNER_TEMP", sandbox.path(".")).env("GITHUB_STEP_SUMMARY", sandbox.path("summary"));
        let output = command.env("GITHUB_OUTPUT", sandbox.path("outputs")).output().unwrap();
        (output.status.success(), text(&output.stdout))
    };
    assert_eq!(review("cpu: 100m", "cpu: 200m", ""), (true, String::new()));
    assert_has(&sandbox.take("summary"), &["200m"]);
    assert_has(&sandbox.take("outputs"), &["diff=", "krender-diff.md", "page=", "krender-diff.html"]);
    assert_has(&sandbox.take("krender-diff.html"), &["<!doctype html>", "200m"]);
    assert_eq!(review("cpu: 200m", "cpu: 300m", "--strict\n--offline"), (true, String::new()));
    let (has_passed, annotations) = review("cpu: 300m", "cpu: lots", "--strict");
    assert!(!has_passed && annotations.starts_with("::") && !annotations.contains("deprecated"), "{annotations}");
    assert_has(&sandbox.take("krender-diff.html"), &["Destroyed or refused", "lots"]);
}

#[test]
fn the_comment_links_the_page_if_there_is_one() {
    let sandbox = Sandbox::new();
    sandbox.script("bin/gh", "case $* in *body=@-) cat >posted ;; esac");
    sandbox.write("diff.md", "### Differences\n");
    let post = |url: &str| {
        let mut command = sandbox.command(&format!("{ACTION}/comment"));
        succeed(command.envs([("GITHUB_REPOSITORY", "a/b"), ("NUMBER", "1"), ("DIFF", "diff.md"), ("PAGE_URL", url)]));
        sandbox.take("posted")
    };
    assert_eq!(post(""), "<!-- krender -->\n### Differences\n");
    let linked = post("https://example.com/artifacts/7");
    assert!(linked.starts_with("<!-- krender -->\n"), "{linked}");
    assert_has(&linked, &["](https://example.com/artifacts/7)\n\n### Differences"]);
}

#[test]
fn the_gitlab_job_leaves_the_artifacts_that_it_names() {
    let (_, rest) = include_str!("../../docs/adopting.md").split_once("# .gitlab-ci.yml\n").unwrap();
    let file: serde_yaml::Value = serde_yaml::from_str(rest.split_once("```").unwrap().0).unwrap();
    let job = &file["manifests"];
    let sandbox = Sandbox::new();
    sandbox.script("bin/krender", &format!("exec '{KRENDER}' \"$@\""));
    sandbox.copy_from_project("examples/shop", ".");
    let base = sandbox.commit("shop");
    sandbox.write("shop/base/deployment.yaml", sandbox.read("shop/base/deployment.yaml").replace("100m", "200m"));
    sandbox.commit("shop");
    for line in job["script"].as_sequence().unwrap() {
        let mut command = sandbox.command("sh");
        command.current_dir(sandbox.path("shop")).env("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base);
        succeed(command.args(["-c", line.as_str().unwrap()]));
    }
    let artifact = |path: &serde_yaml::Value| sandbox.read(&format!("shop/{}", path.as_str().unwrap()));
    let page = artifact(&job["artifacts"]["paths"][0]);
    assert_has(&page, &["<!doctype html>", "200m"]);
    assert!(!page.contains("No root reads"), "the page counts itself as a changed file");
    assert_eq!(artifact(&job["artifacts"]["reports"]["codequality"]).trim(), "[]");
}
