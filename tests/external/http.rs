use std::io::Write;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed};
use crate::server::{Server, hang, response, serve, unauthorized};

#[test]
fn any_file_of_a_kustomization_may_be_a_url() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    sandbox.write("www/a.yaml", config_map("a"));
    sandbox.write("www/x/y/b", config_map("b"));
    sandbox.write("www/patch.yaml", config_map("a") + "data: {patched: 'yes'}\n");
    sandbox.write("www/app.env", "A=1\n");
    sandbox.write("www/prefix.yaml", "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: p}\nprefix: p-\nfieldSpecs: [{path: metadata/name}]\n");
    let url = &server.url;
    sandbox.write("app/sub/kustomization.yaml", format!("resources: ['{url}/a.yaml', '{url}/x/y/b?ref=main']\n"));
    sandbox.kustomization(&format!(
        "buildMetadata: [originAnnotations, transformerAnnotations]
resources: [sub]
patches: [{{path: '{url}/patch.yaml'}}]
configMapGenerator: [{{name: c, envs: ['{url}/app.env'], files: ['{url}/app.env']}}]
transformers: ['{url}/prefix.yaml']
"
    ));
    assert_has(&sandbox.same(&[]), &["patched", "name: p-b"]);
}

#[test]
fn a_file_is_fetched_once_and_then_revalidated() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    sandbox.write("www/a.yaml", config_map("old"));
    for name in ["x", "z"] {
        let kustomization = format!("namePrefix: {name}\nresources: ['{}/a.yaml']\n", server.url);
        sandbox.write(&format!("app/{name}/kustomization.yaml"), kustomization);
    }
    sandbox.kustomization("resources: [x, z]\n");
    assert_has(&sandbox.error(&["--offline"]), &["/a.yaml` is not in the cache", "x/kustomization.yaml:2"]);

    let old = sandbox.build(&[]);
    assert_eq!(server.take_log(), ["/a.yaml 200"]);
    assert_eq!(sandbox.build(&[]), old);
    assert_eq!(server.take_log(), ["/a.yaml 304"]);

    sandbox.write("www/a.yaml", config_map("new"));
    assert_eq!(sandbox.build(&["--offline"]), old);
    assert_eq!(server.take_log(), [""; 0]);
    assert_has(&sandbox.same(&[]), &["xnew"]);

    std::fs::remove_file(sandbox.path("www/a.yaml")).unwrap();
    assert_has(&sandbox.both_fail(&[]), &["404", "x/kustomization.yaml:2"]);
}

#[test]
fn an_entity_tag_does_not_follow_a_redirect_to_another_file() {
    let sandbox = Sandbox::new();
    let target = sandbox.path("target");
    let server = Server::new(move |request| match request.path.as_str() {
        "/latest.yaml" => response(302, &[&format!("Location: {}", std::fs::read_to_string(&target).unwrap())], ""),
        _ if request.header("If-None-Match").is_some() => response(304, &[], ""),
        path => response(200, &["ETag: \"same\""], config_map(&path[1..])),
    });
    sandbox.kustomization(&format!("resources: ['{}/latest.yaml']\n", server.url));
    for name in ["v1", "v2"] {
        sandbox.write("target", format!("/{name}"));
        assert_eq!(sandbox.same(&[]), config_map(name));
    }
}

#[test]
fn different_files_are_fetched_side_by_side() {
    let sandbox = Sandbox::new();
    let all_arrived = Barrier::new(6);
    let server = Server::new(move |request| {
        all_arrived.wait();
        response(200, &[], config_map(&request.path[1..]))
    });
    let entries: String = (0..6).map(|n| format!("- {}/m{n}\n", server.url)).collect();
    sandbox.kustomization(&format!("resources:\n{entries}"));
    assert_eq!(sandbox.build(&[]).matches("ConfigMap").count(), 6);
}

#[test]
fn passing_faults_are_retried_twice() {
    let whole = response(200, &[], config_map("a"));
    for fault in [response(503, &[], ""), response(429, &[], ""), Vec::new(), whole[..whole.len() - 3].to_vec()] {
        let (sandbox, count, whole) = (Sandbox::new(), AtomicUsize::new(0), whole.clone());
        let server = Server::new(move |_| if count.fetch_add(1, SeqCst) == 2 { &whole } else { &fault }.clone());
        sandbox.kustomization(&format!("resources: ['{}/a.yaml']\n", server.url));
        assert_eq!(sandbox.build(&[]), config_map("a"));
        assert_has(&sandbox.error(&[]), &["cannot download"]);
        assert_eq!(server.take_log().len(), 6);
    }
}

#[test]
fn a_silent_server_times_out() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("KRENDER_HTTP_TIMEOUT", "1");
    let server = Server::new(|_| hang());
    sandbox.kustomization(&format!("resources: ['{}/a.yaml']\n", server.url));
    assert_has(&sandbox.error(&[]), &["timed out", "kustomization.yaml:1"]);
}

#[test]
fn a_compressed_body_is_unpacked() {
    let sandbox = Sandbox::new();
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(config_map("a").as_bytes()).unwrap();
    let body = encoder.finish().unwrap();
    let server = Server::new(move |_| response(200, &["Content-Encoding: gzip"], &body));
    sandbox.kustomization(&format!("resources: ['{}/a.yaml']\n", server.url));
    assert_eq!(sandbox.same(&[]), config_map("a"));
}

#[test]
fn https_trusts_only_the_systems_certificates() {
    let mut sandbox = Sandbox::new();
    let server = Server::with_tls(&sandbox, |_| response(200, &[], config_map("a")));
    sandbox.kustomization(&format!("resources: ['{}/a.yaml']\n", server.url));
    assert_has(&sandbox.both_fail(&[]), &["certificate"]);
    sandbox.set_env("SSL_CERT_FILE", &sandbox.absolute("ca.pem"));
    assert_eq!(sandbox.same(&[]), config_map("a"));
}

#[test]
fn the_proxy_is_used_except_for_loopback() {
    let mut sandbox = Sandbox::new();
    let proxy = Server::new(|_| response(200, &[], config_map("proxied")));
    let direct = Server::new(|_| response(200, &[], config_map("direct")));
    sandbox.set_env("HTTP_PROXY", &proxy.url);
    sandbox.kustomization(&format!("resources: ['http://files.invalid/a.yaml', '{}/a.yaml']\n", direct.url));
    assert_has(&sandbox.same(&[]), &["proxied", "direct"]);
    assert_eq!(proxy.take_log(), ["http://files.invalid/a.yaml 200"; 2]);
}

#[test]
fn credentials_are_sent_but_never_printed_or_stored() {
    let sandbox = Sandbox::new();
    let root = sandbox.path("www");
    let server =
        Server::new(move |request| if request.is_authorized() { serve(&root, request) } else { unauthorized() });
    let url = format!("http://user:hunter2@{}", server.address);
    sandbox.write("www/a.yaml", config_map("a"));
    sandbox.write("www/broken.yaml", "a: [");
    sandbox.write("www/o/r/broken/kustomization.yaml", "resources: [missing.yaml]\n");
    sandbox.commit_base("www/o/r", "b");
    sandbox.kustomization(&format!("resources: ['{url}/a.yaml?token=hunter2', '{url}/o/r//base']\n"));
    sandbox.same(&[]);
    assert!(!sandbox.has_stored("hunter2"));

    for kustomization in [
        format!("resources: ['{url}/missing.yaml?private_token=hunter2']"),
        format!("resources: ['{url}/broken.yaml']"),
        format!("resources: ['{url}/o/r//broken']"),
        format!("resources: ['{url}/o/r//base?ref=missing']"),
        format!("resources: [missing.yaml, '{url}/a.yaml']"),
        format!("helmCharts: [{{name: a, repo: '{url}'}}]"),
    ] {
        sandbox.kustomization(&kustomization);
        let error = sandbox.both_fail(&["--enable-helm"]);
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn listing_roots_fetches_nothing() {
    let sandbox = Sandbox::new();
    let server = Server::files(&sandbox);
    sandbox.kustomization(&format!("resources: ['{0}/a.yaml', '{0}/o/r//base']\n", server.url));
    assert_eq!(succeed(sandbox.command(KRENDER).arg("list")).stdout, b"app\n");
    assert_eq!(server.take_log(), [""; 0]);
}
