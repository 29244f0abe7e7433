//! What a change cannot make a gate fetch, and what one unreachable host costs.

use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed, text};
use crate::server::{Server, response, serve};

fn commit(sandbox: &Sandbox, folder: &str) {
    for words in ["init -q", "add -A", "commit -q --allow-empty -m change"] {
        succeed(sandbox.command("git").current_dir(sandbox.path(folder)).args(words.split(' ')));
    }
}

/// A repository in `app`, whose base revision has this kustomization.
fn repository(sandbox: &Sandbox, kustomization: &str) {
    sandbox.kustomization(kustomization);
    sandbox.write("app/map.yaml", config_map("own"));
    commit(sandbox, "app");
}

fn gate(sandbox: &Sandbox, words: &str) -> String {
    let output = sandbox.command(KRENDER).current_dir(sandbox.path("app")).args(words.split(' ')).output().unwrap();
    text(&[output.stdout, output.stderr].concat())
}

fn serve_repository(sandbox: &Sandbox, folder: &str) {
    sandbox.write(&format!("{folder}/kustomization.yaml"), "resources: [map.yaml]");
    sandbox.write(&format!("{folder}/map.yaml"), config_map("served"));
    commit(sandbox, folder);
}

#[test]
fn a_comparison_asks_a_private_host_only_if_the_base_or_a_flag_names_it() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    let Server { url, address, .. } = &server;
    sandbox.write("www/map.yaml", config_map("served"));
    serve_repository(&sandbox, "www/team/repo");
    sandbox.write("app/README.md", url);
    repository(&sandbox, "resources: [map.yaml]");
    for kustomization in [
        format!("resources: [{url}/map.yaml]"),
        format!("resources: [{}/map.yaml]", url.replace("127.0.0.1", "localhost")),
        format!("resources: ['{url}/team/repo//?ref=main']"),
        format!("helmCharts: [{{name: a, repo: '{url}'}}]"),
        format!("helmCharts: [{{name: a, repo: 'oci://{address}'}}]"),
    ] {
        sandbox.kustomization(&kustomization);
        for command in ["diff --base HEAD --enable-helm", "check --since HEAD --enable-helm"] {
            assert_has(&gate(&sandbox, command), &["private address"]);
            assert_eq!(server.take_log(), [""; 0], "{kustomization}");
        }
    }
    let by_name = url.replace("127.0.0.1", "localhost");
    for path in ["map.yaml", "team/repo//?ref=main"] {
        sandbox.kustomization(&format!("resources: ['{by_name}/{path}']"));
        assert_has(&gate(&sandbox, "diff --base HEAD --allow-host localhost"), &["served"]);
    }
    sandbox.kustomization(&format!("resources: [{url}/map.yaml]"));
    assert_has(&gate(&sandbox, &format!("diff --base HEAD --allow-host {address}")), &["served"]);
    commit(&sandbox, "app");
    sandbox.kustomization(&format!("namePrefix: new-\nresources: ['{url}/team/repo//?ref=main']"));
    assert_has(&gate(&sandbox, "diff --base HEAD"), &["new-served"]);
}

#[test]
fn a_redirect_or_a_submodule_is_judged_by_where_it_leads() {
    let sandbox = Sandbox::new();
    let inner = Server::files(&sandbox);
    let (target, root) = (inner.url.clone(), sandbox.path("outer"));
    let outer = Server::new(move |request| match request.path.strip_prefix("/moved") {
        Some(path) => response(302, &[&format!("Location: {target}{path}")], ""),
        None => serve(&root, request),
    });
    sandbox.write("www/map.yaml", config_map("served"));
    serve_repository(&sandbox, "www/team/repo");
    sandbox.write("outer/team/top/kustomization.yaml", "resources: [part]");
    commit(&sandbox, "outer/team/top");
    let add = ["submodule", "add", "-q", &format!("{}/team/repo", inner.url), "part"].map(str::to_owned);
    succeed(sandbox.command("git").current_dir(sandbox.path("outer/team/top")).args(add));
    commit(&sandbox, "outer/team/top");
    repository(&sandbox, "resources: [map.yaml]");
    let diff = format!("diff --base HEAD --allow-host {}", outer.address);
    for path in ["moved/map.yaml", "moved/team/repo//?ref=main", "team/top//?ref=main"] {
        sandbox.kustomization(&format!("resources: ['{}/{path}']", outer.url));
        inner.take_log();
        assert_has(&gate(&sandbox, &diff), &["private address", &inner.address]);
        assert_eq!(inner.take_log(), [""; 0], "{path}");
        assert_has(&gate(&sandbox, &format!("{diff} --allow-host {}", inner.address)), &["served"]);
    }
}

#[test]
fn an_answer_that_is_no_manifest_is_not_quoted() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    repository(&sandbox, "resources: [map.yaml]");
    for answer in ["MARKER", "MARKER: [", "a: *MARKER", "entries: MARKER"] {
        sandbox.write("www/index.yaml", answer);
        for entry in
            ["resources: [URL/index.yaml]", "patches: [{path: URL/index.yaml}]", "helmCharts: [{name: a, repo: URL}]"]
        {
            sandbox.kustomization(&entry.replace("URL", &server.url));
            let said = gate(&sandbox, "check --enable-helm");
            assert!(said.contains("error") && !said.contains("MARKER"), "{said}");
        }
    }
}

#[test]
fn a_schemas_reference_obeys_the_boundary_with_either_engine() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    sandbox.write("www/values.schema.json", r#"{"properties": {"key": {"const": "MARKER"}}}"#);
    sandbox.write("app/charts/a/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
    sandbox.write("app/charts/a/values.yaml", "key: other");
    sandbox.write("app/charts/a/templates/map.yaml", config_map("a"));
    repository(&sandbox, "helmCharts: [{name: a, releaseName: a}]");
    let refer_to = |url: &str| sandbox.write("app/charts/a/values.schema.json", format!(r#"{{"$ref": "{url}"}}"#));
    for engine in ["helm", "builtin"] {
        let check = format!("check --enable-helm --helm-engine {engine}");
        refer_to(&format!("file://{}", sandbox.absolute("www/values.schema.json")));
        let said = gate(&sandbox, &check);
        assert!(said.contains("outside the repository") && !said.contains("MARKER"), "{said}");
        refer_to(&format!("{}/values.schema.json?{engine}", server.url));
        assert_has(&gate(&sandbox, &format!("{check} --offline")), &["not in the cache"]);
        assert_has(&gate(&sandbox, &format!("{check} --since HEAD")), &["private address"]);
        assert_eq!(server.take_log(), [""; 0]);
        assert_has(&gate(&sandbox, &check), &["do not fit the schema"]);
        sandbox.write("app/charts/a/values.yaml", "key: MARKER");
        assert_has(&gate(&sandbox, &check), &["0 errors"]);
        sandbox.write("app/charts/a/values.yaml", "key: other");
        server.take_log();
    }
}

#[test]
fn every_fetch_from_a_host_that_is_down_gets_one_message() {
    let sandbox = Sandbox::new();
    // The port is this test's own, and is closed again.
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (root, entry) in [
        ("a", "resources: ['http://HOST/team/repo//base']"),
        ("b", "resources: ['http://HOST/map.yaml']"),
        ("c", "helmCharts: [{name: a, repo: 'oci://HOST'}]"),
        ("d", "resources: ['http://HOST/team/other//base']"),
    ] {
        sandbox.write(&format!("app/{root}/kustomization.yaml"), entry.replace("HOST", &address.to_string()));
    }
    let said = gate(&sandbox, "check --enable-helm --jobs 1 -v");
    assert_has(&said, &[&format!("cannot reach `{address}`: no connection can be made")]);
    assert!(!said.contains("cannot download") && !said.contains("helm pull"), "{said}");
    assert!(said.matches("ran `git fetch`").count() <= 1, "{said}");
}
