use std::fs;

use crate::helm::{HELMS, write_chart};
use crate::sandbox::{Sandbox, assert_has, succeed};
use crate::server::{Request, Server, response, serve, sha256, unauthorized};

const HELM: &[&str] = HELMS[0];
const OFFLINE: &[&str] = &["--enable-helm", "--offline"];

/// Adds versions of the chart `demo` to the repository in `www/charts`.
pub fn publish(sandbox: &Sandbox, versions: &[&str]) {
    let mut package = sandbox.command("helm");
    package.args(["package", "--destination=www/charts"]);
    for version in versions {
        write_chart(sandbox, &format!("source/{version}/demo"), version);
        package.arg(format!("source/{version}/demo"));
    }
    succeed(&mut package);
    succeed(sandbox.command("helm").args(["repo", "index", "www/charts"]));
}

fn request(sandbox: &Sandbox, repo: &str, fields: &str) {
    sandbox.kustomization(&format!("helmCharts:\n- {{name: demo, repo: '{repo}', {fields}}}\n"));
}

#[test]
fn versions_and_ranges_mean_what_they_mean_to_helm() {
    let sandbox = Sandbox::new();
    let repo = Server::files(&sandbox).url + "/charts";
    publish(&sandbox, &["0.1.0", "0.1.5", "1.2.0", "1.2.7", "v1.9.0", "1.10.0", "2.0.0+build", "3.0.0-rc.1"]);
    let ranges = [
        "1.2.0",
        "1.9.0",
        "2.0.0",
        "1.2",
        "1.x",
        "~1.2.0",
        "^0.1",
        ">=1.0 <1.10",
        "0.1 - 1.2",
        ">=3.0.0-0",
        "<1 || 1.2.0",
    ];
    let charts = ranges
        .iter()
        .enumerate()
        .map(|(n, v)| format!("- {{name: demo, repo: '{repo}', releaseName: r{n}, version: '{v}'}}\n"));
    sandbox.kustomization(&format!("helmCharts:\n{}", charts.collect::<String>()));
    sandbox.same(HELM);
    for (fields, version) in [("", "2.0.0+build"), ("devel: true", "3.0.0-rc.1")] {
        request(&sandbox, &format!("{repo}/"), fields);
        for flags in HELMS {
            assert_has(&sandbox.same(flags), &[version]);
        }
    }
}

#[test]
fn an_exact_version_is_fetched_once_and_the_tree_stays_clean() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    publish(&sandbox, &["1.0.0"]);
    let chart = format!("name: demo, repo: '{}/charts', version: 1.0.0", server.url);
    let large = "charts/demo-1.0.0/demo/values-large.yaml";
    sandbox.kustomization(&format!("helmCharts:\n- {{{chart}, releaseName: a, valuesFile: {large}}}\n- {{{chart}}}\n"));
    assert_has(&sandbox.error(OFFLINE), &["chart `demo` 1.0.0", "is not in the cache", "kustomization.yaml:2"]);
    let output = sandbox.build(HELM);
    assert_eq!(server.take_log(), ["/charts/demo-1.0.0.tgz 200", "/charts/index.yaml 200"]);
    assert_eq!(sandbox.build(HELM), output);
    assert_eq!(server.take_log(), [""; 0]);
    assert_eq!(fs::read_dir(sandbox.path("app")).unwrap().count(), 1);
    assert_has(&sandbox.same(HELM), &[r#""size":9"#]);

    write_chart(&sandbox, "app/charts/demo-1.0.0/demo", "7.7.7");
    assert_has(&sandbox.same(HELM), &["7.7.7"]);
}

#[test]
fn a_later_entry_finds_what_an_earlier_one_pulled() {
    let sandbox = Sandbox::new();
    let repo = Server::files(&sandbox).url + "/charts";
    publish(&sandbox, &["1.0.0"]);
    sandbox.kustomization(&format!("helmCharts: [{{name: demo, repo: '{repo}'}}, {{name: demo, releaseName: again}}]"));
    assert_has(&sandbox.same(HELM), &["name: again"]);
}

#[test]
fn a_range_follows_the_repository() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    publish(&sandbox, &["1.0.0"]);
    request(&sandbox, &format!("{}/charts", server.url), "version: ^1");
    let old = sandbox.build(HELM);
    server.take_log();
    assert_eq!(sandbox.build(HELM), old);
    assert_eq!(server.take_log(), ["/charts/index.yaml 304"]);
    publish(&sandbox, &["1.1.0"]);
    assert_eq!(sandbox.build(OFFLINE), old);
    assert_has(&sandbox.same(HELM), &["1.1.0"]);
}

#[test]
fn an_index_may_be_json_and_point_elsewhere() {
    let sandbox = Sandbox::new();
    publish(&sandbox, &["1.0.0"]);
    let archive = fs::read(sandbox.path("www/charts/demo-1.0.0.tgz")).unwrap();
    let storage = Server::new(move |request| match request.header("Authorization") {
        Some(_) => response(400, &[], ""),
        None => response(200, &["Content-Encoding: gzip"], &archive),
    });
    let url = format!("{}/demo-1.0.0.tgz", storage.url).replace('/', "\\/");
    let index =
        format!(r#"{{"apiVersion":"v1","entries":{{"demo":[{{"name":"demo","version":"1.0.0","urls":["{url}"]}}]}}}}"#);
    let server = Server::new(move |_| response(200, &[], &index));
    request(&sandbox, &format!("http://user:hunter2@{}", server.address), "version: 1.0.0");
    assert_has(&sandbox.same(HELM), &["1.0.0"]);
}

#[test]
fn faults_name_the_entry() {
    let sandbox = Sandbox::new();
    let url = Server::files(&sandbox).url;
    let repo = format!("{url}/charts");
    publish(&sandbox, &["1.0.0", "1.1.0", "1.3.0"]);
    fs::remove_file(sandbox.path("www/charts/demo-1.1.0.tgz")).unwrap();
    sandbox.write("www/page/index.yaml", "<html>Sign in</html>");
    for (repo, version, message) in [
        (&repo, "1.2.0", "the nearest versions are `1.0.0`, `1.1.0`, `1.3.0`"),
        (&repo, "latest", "neither a version"),
        (&repo, "1.1.0", "demo-1.1.0.tgz`: the server answered 404"),
        (&url, "1.0.0", "index.yaml`: the server answered 404"),
        (&format!("{url}/page"), "1.0.0", "not a chart repository's index"),
    ] {
        request(&sandbox, repo, &format!("version: {version}"));
        assert_has(&sandbox.both_fail(HELM), &[message, "kustomization.yaml:2"]);
    }
    sandbox.kustomization(&format!("helmCharts: [{{name: demos, repo: '{repo}'}}]"));
    assert_has(&sandbox.both_fail(HELM), &["has no chart `demos`", "`demo`"]);
    sandbox.kustomization(&format!("helmGlobals: {{chartHome: ..}}\nhelmCharts: [{{name: demo, repo: '{repo}'}}]"));
    assert_has(&sandbox.error(HELM), &["outside"]);
    assert!(!sandbox.kustomize(HELM).status.success());

    fs::copy(sandbox.path("www/charts/demo-1.3.0.tgz"), sandbox.path("www/charts/demo-1.0.0.tgz")).unwrap();
    request(&sandbox, &repo, "version: 1.0.0");
    assert_has(&sandbox.error(HELM), &["digest", "kustomization.yaml:2"]);
    assert_has(&sandbox.error(OFFLINE), &["is not in the cache"]);
}

#[test]
fn a_private_repository_uses_helms_credentials() {
    for (flags, helm) in HELMS.into_iter().zip(["helm", "helm3"]) {
        let sandbox = Sandbox::new();
        let root = sandbox.path("www");
        let server = Server::new(move |r| if r.is_authorized() { serve(&root, r) } else { unauthorized() });
        let repo = format!("{}/charts", server.url);
        publish(&sandbox, &["1.0.0"]);
        request(&sandbox, &repo, "version: 1.0.0");
        assert_has(&sandbox.both_fail(flags), &["401", "helm repo add"]);
        succeed(sandbox.command(helm).args(["repo", "add", "private", &repo, "--username=user", "--password=hunter2"]));
        let output = sandbox.build(flags);
        server.take_log();
        assert_eq!(sandbox.build(flags), output);
        assert_eq!(server.take_log(), [""; 0]);
        request(&sandbox, &format!("http://user:hunter2@{}/charts", server.address), "version: 1.0.0");
        assert_eq!(sandbox.same(flags), output);
    }
}

/// The read-only part of the OCI distribution API, for one chart.
pub fn registry(archive: Vec<u8>) -> impl Fn(&Request) -> Vec<u8> {
    const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
    let config = br#"{"apiVersion":"v2","name":"demo","version":"1.0.0"}"#.to_vec();
    let describe = |kind: &str, blob: &[u8]| {
        let (kind, digest) = (format!("application/vnd.cncf.helm.{kind}"), format!("sha256:{}", sha256(blob)));
        serde_json::json!({"mediaType": kind, "digest": digest, "size": blob.len()})
    };
    let manifest = serde_json::json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": describe("config.v1+json", &config),
        "layers": [describe("chart.content.v1.tar+gzip", &archive)],
    });
    let manifest = manifest.to_string().into_bytes();
    move |request| {
        if request.path.contains("/private/") && !request.is_authorized() {
            return unauthorized();
        }
        if request.path.contains("/tags/list") {
            return response(200, &["Content-Type: application/json"], r#"{"name":"demo","tags":["1.0.0"]}"#);
        }
        let by_digest = [&manifest, &config, &archive].into_iter().find(|blob| request.path.ends_with(&sha256(blob)));
        match by_digest.or(request.path.ends_with("/manifests/1.0.0").then_some(&manifest)) {
            Some(blob) => {
                let digest = format!("Docker-Content-Digest: sha256:{}", sha256(blob));
                response(200, &[&format!("Content-Type: {MANIFEST}"), &digest], blob)
            }
            None => response(404, &[], ""),
        }
    }
}

#[test]
fn a_registry_gives_what_it_gives_helm() {
    for flags in HELMS {
        let mut sandbox = Sandbox::new();
        publish(&sandbox, &["1.0.0"]);
        let server = Server::with_tls(&sandbox, registry(fs::read(sandbox.path("www/charts/demo-1.0.0.tgz")).unwrap()));
        sandbox.set_env("SSL_CERT_FILE", &sandbox.absolute("ca.pem"));
        let address = &server.address;
        for (version, is_revalidated) in [("1.0.0", false), ("^1", true)] {
            request(&sandbox, &format!("oci://{address}/public"), &format!("version: {version}"));
            let output = sandbox.same(flags);
            server.take_log();
            assert_eq!(sandbox.build(&[flags, &["--offline"]].concat()), output);
            assert_eq!(sandbox.build(flags), output);
            assert_eq!(!server.take_log().is_empty(), is_revalidated);
        }
        request(&sandbox, &format!("oci://{address}/public"), "version: 2.0.0");
        assert_has(&sandbox.both_fail(flags), &["not found", "kustomization.yaml:2"]);

        request(&sandbox, &format!("oci://{address}/private"), "version: 1.0.0");
        assert_has(&sandbox.both_fail(flags), &["401", "helm registry login"]);
        let login = format!(r#"{{"auths":{{"{address}":{{"auth":"dXNlcjpodW50ZXIy"}}}}}}"#);
        sandbox.write("home/.config/helm/registry/config.json", login);
        let output = sandbox.build(flags);
        let home = sandbox.absolute("home/.config/helm");
        sandbox.append("app/kustomization.yaml", &format!("helmGlobals: {{configHome: {home}}}\n"));
        fs::remove_dir_all(sandbox.path("cache")).unwrap();
        assert_eq!(sandbox.same(flags), output);
    }
}
