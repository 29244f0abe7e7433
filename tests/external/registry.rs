//! OCI registries: the real one of the distribution project, filled by helm and flux, and stand-ins for what it lacks.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::chart_repository::{publish, registry};
use crate::flux::define;
use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed, text};
use crate::server::{Request, Server, response};

const LOGIN: &str = "dXNlcjpodW50ZXIy";

struct RealRegistry {
    address: String,
    process: Child,
}

impl RealRegistry {
    /// With `needs_login`, only `user` with the password `hunter2` is served.
    fn start(sandbox: &Sandbox, needs_login: bool) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let storage = json!({"filesystem": {"rootdirectory": sandbox.absolute("storage")}});
        let mut config = json!({"version": "0.1", "storage": storage, "http": {"addr": address}});
        if needs_login {
            let hash = bcrypt::hash_with_salt("hunter2", 4, [0; 16]).unwrap();
            sandbox.write("htpasswd", format!("user:{}\n", hash.format_for_version(bcrypt::Version::TwoY)));
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": sandbox.absolute("htpasswd")}});
        }
        sandbox.write("registry.yaml", config.to_string());
        let mut serve = sandbox.command("docker-registry");
        let process = serve.args(["serve", "registry.yaml"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let registry = RealRegistry { process: process.expect("docker-registry is on PATH"), address };
        for _ in 0..600 {
            if TcpStream::connect(&registry.address).is_ok() {
                return registry;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("the registry did not start");
    }

    fn push_charts(&self, sandbox: &Sandbox, versions: &[&str]) {
        publish(sandbox, versions);
        for version in versions {
            let (archive, url) = (format!("www/charts/demo-{version}.tgz"), format!("oci://{}/charts", self.address));
            succeed(sandbox.command("helm").args(["push", "--plain-http", &archive, &url]));
        }
    }

    /// Pushes `base/map.yaml`, with a ConfigMap of this name.
    fn push_manifests(&self, sandbox: &Sandbox, tag: &str, name: &str) {
        sandbox.write("pushed/base/map.yaml", config_map(name));
        let url = format!("oci://{}/manifests:{tag}", self.address);
        let flags = ["--path=pushed", "--source=test", "--revision=main@sha1:0", "--insecure-registry"];
        succeed(sandbox.command("flux").args(["push", "artifact", &url]).args(flags));
    }
}

impl Drop for RealRegistry {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Runs krender in `repo`, with a helm that only fails. Returns its status and all that it printed.
fn run(sandbox: &Sandbox, words: &str) -> (i32, String) {
    let mut command = sandbox.command(KRENDER);
    command.current_dir(sandbox.path("repo")).args(words.split(' '));
    let output = command.args(["--helm-engine=builtin", "--helm-command=false"]).output().unwrap();
    (output.status.code().unwrap(), text(&[output.stdout, output.stderr].concat()))
}

fn build(sandbox: &Sandbox) -> String {
    run(sandbox, "build --flux=cluster").1
}

fn release_of(sandbox: &Sandbox, url: &str, reference: Value) {
    define(sandbox, "OCIRepository", json!({"url": url, "insecure": true, "ref": reference}));
    define(sandbox, "HelmRelease", json!({"chartRef": {"kind": "OCIRepository", "name": "a"}}));
}

fn forget(sandbox: &Sandbox) {
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
}

#[test]
fn charts_come_from_a_real_registry_without_helm() {
    let sandbox = Sandbox::new();
    let registry = RealRegistry::start(&sandbox, false);
    registry.push_charts(&sandbox, &["1.0.0+a", "1.1.0-rc.1", "v1.2.0", "2.0.0"]);
    let url = format!("oci://{}/charts/demo", registry.address);
    let pulled = succeed(sandbox.command("helm").args(["pull", "--plain-http", &url, "--version=2.0.0"]));
    let said = text(&[pulled.stdout, pulled.stderr].concat());
    let digest = &said.split_once("Digest: ").unwrap().1[..71];
    let stamped = format!("2.0.0+{}", &digest[7..19]);
    for (reference, version) in [
        (json!({"tag": "1.0.0_a"}), "1.0.0+"),
        (json!({"semver": "1.x"}), "1.2.0+"),
        (json!({"semver": ">=0.0.0-0", "semverFilter": "-rc"}), "1.1.0-rc.1+"),
        (json!({"tag": "2.0.0"}), &stamped),
        (json!({"tag": "1.0.0", "digest": digest}), &stamped),
    ] {
        release_of(&sandbox, &url, reference);
        let online = build(&sandbox);
        assert_has(&online, &[&format!("version: {version}")]);
        assert_eq!(run(&sandbox, "build --flux=cluster --offline").1, online);
    }
    release_of(&sandbox, &url, json!({"tag": "3.0.0"}));
    assert_has(&build(&sandbox), &["not found", "1 failed"]);

    // helm passes over a tag with a `v`.
    let entry = format!("{{name: demo, repo: 'oci://{}/charts', version: ^1}}", registry.address);
    sandbox.write("repo/root/kustomization.yaml", format!("helmCharts: [{entry}]"));
    assert_has(&run(&sandbox, "build root --enable-helm").1, &["version: 1.0.0+a"]);
}

#[test]
fn manifests_come_from_a_real_registry_and_fetch_makes_them_last() {
    let sandbox = Sandbox::new();
    let registry = RealRegistry::start(&sandbox, false);
    let url = format!("oci://{}/manifests", registry.address);
    define(&sandbox, "OCIRepository", json!({"url": url}));
    define(&sandbox, "Kustomization", json!({"path": "base", "sourceRef": {"kind": "OCIRepository", "name": "a"}}));
    let source = json!({"repoURL": url, "targetRevision": "1.x", "path": "base"});
    let spec = json!({"source": source, "destination": {"namespace": "a"}});
    let head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}";
    sandbox.write("repo/argo/a.yaml", format!("{head}\nspec: {spec}\n"));
    registry.push_manifests(&sandbox, "1.0.0", "released");
    for name in ["first", "moved"] {
        registry.push_manifests(&sandbox, "latest", name);
        assert_has(&build(&sandbox), &[&format!("name: {name}")]);
    }
    forget(&sandbox);
    assert_has(&run(&sandbox, "build --argocd=argo --offline").1, &["krender fetch", "1 skipped"]);
    let (status, said) = run(&sandbox, "fetch --flux=cluster --argocd=argo");
    assert_eq!((status, said.matches("Fetching").count()), (0, 2), "{said}");
    drop(registry);
    assert_has(&run(&sandbox, "build --flux=cluster --offline").1, &["name: moved"]);
    assert_has(&run(&sandbox, "build --argocd=argo --offline").1, &["name: released"]);
    assert_eq!(run(&sandbox, "fetch --flux=cluster").0, 1);
}

#[test]
fn a_real_registry_takes_the_login_of_helm_of_docker_or_of_a_helper() {
    let sandbox = Sandbox::new();
    let registry = RealRegistry::start(&sandbox, true);
    let address = &registry.address;
    let login = ["registry", "login", "--plain-http", "--username=user", "--password=hunter2", address];
    succeed(sandbox.command("helm").args(login));
    registry.push_charts(&sandbox, &["1.0.0"]);
    release_of(&sandbox, &format!("oci://{address}/charts/demo"), json!({"semver": "*"}));
    assert_has(&build(&sandbox), &["version: 1.0.0+"]);
    assert!(!sandbox.has_stored(LOGIN));

    let of_helm = "home/.config/helm/registry/config.json";
    sandbox.write(of_helm, json!({"auths": {address: {"username": "user", "password": "expired"}}}).to_string());
    let refused = build(&sandbox);
    assert_has(&refused, &["401", "docker login", "1 skipped"]);
    assert!(!refused.contains("expired"), "{refused}");

    let answer = r#"echo '{"Username": "user", "Secret": "hunter2"}'"#;
    sandbox.script("bin/docker-credential-test", &format!("[ \"$1 $(cat)\" = 'get {address}' ] && {answer}"));
    for config in [
        json!({"auths": {format!("http://{address}/v2/"): {"auth": LOGIN}}}),
        json!({"credsStore": "test"}),
        json!({"credsStore": "missing", "credHelpers": {address: "test"}}),
    ] {
        sandbox.write("home/.docker/config.json", config.to_string());
        assert_has(&build(&sandbox), &["version: 1.0.0+"]);
    }
}

fn demo_archive(sandbox: &Sandbox) -> Vec<u8> {
    publish(sandbox, &["1.0.0"]);
    std::fs::read(sandbox.path("www/charts/demo-1.0.0.tgz")).unwrap()
}

/// As the large registries: tokens from another server, tags in pages, and blobs from a third that takes no token.
fn with_tokens(archive: Vec<u8>, tokens: &Server, blobs: &Server) -> impl Fn(&Request) -> Vec<u8> + use<> {
    let challenge = format!("WWW-Authenticate: Bearer realm=\"{}/token\",service=\"test\"", tokens.url);
    let (inner, blobs) = (registry(archive), blobs.url.clone());
    move |request| match &request.path {
        _ if request.header("Authorization") != Some("Bearer good") => response(401, &[&challenge], ""),
        path if path.contains("/blobs/") => response(307, &[&format!("Location: {blobs}{path}")], ""),
        path if path.contains("/tags/") && !path.contains("last=") => {
            response(200, &["Link: </v2/team/demo/tags/list?last=0.1.0>; rel=\"next\""], r#"{"tags": ["0.1.0"]}"#)
        }
        _ => inner(request),
    }
}

#[test]
fn a_token_is_bought_with_a_login_and_stays_with_its_registry() {
    let sandbox = Sandbox::new();
    let archive = demo_archive(&sandbox);
    let tokens = Server::new(|request| {
        let asked = format!("{}{}", request.path, text(&request.body));
        let is_known = request.is_authorized() || asked.contains("refresh_token=lasting");
        let is_good = is_known && asked.contains("service=test&scope=repository%3Ateam%2Fdemo%3Apull");
        response(200, &[], json!({"access_token": if is_good { "good" } else { "anonymous" }}).to_string())
    });
    let stored = registry(archive.clone());
    let blobs = Server::new(move |request| match request.header("Authorization") {
        Some(_) => response(400, &[], ""),
        None => stored(request),
    });
    let server = Server::new(with_tokens(archive, &tokens, &blobs));
    release_of(&sandbox, &format!("oci://{}/team/demo", server.address), json!({"semver": "*"}));
    assert_has(&build(&sandbox), &["401"]);
    for login in [json!({"auth": LOGIN}), json!({"identitytoken": "lasting"})] {
        sandbox.write("home/.docker/config.json", json!({"auths": {&server.address: login}}).to_string());
        assert_has(&build(&sandbox), &["version: 1.0.0+"]);
        forget(&sandbox);
    }

    // A comparison judges the token service and the redirect as it does the registry.
    sandbox.write("repo/krender.toml", "[[cluster]]\nflux = \"cluster\"\n");
    sandbox.commit("repo");
    let mut words = "fetch --since=HEAD".to_owned();
    for next in [&tokens, &blobs] {
        next.take_log();
        assert_has(&run(&sandbox, &words).1, &[&format!("`{}` is a private address", next.address)]);
        assert_eq!(next.take_log(), [""; 0]);
        words += &format!(" --allow-host={}", next.address);
    }
    assert_eq!(run(&sandbox, &words).0, 0);
}

#[test]
fn a_registrys_answer_is_limited_verified_and_never_quoted() {
    let sandbox = Sandbox::new();
    let archive = demo_archive(&sandbox);
    for (part, answer, complaint) in [
        ("/manifests/", "private words".to_owned(), "is no manifest"),
        ("/manifests/", " ".repeat(5 << 20), "4 MiB"),
        ("/manifests/", json!({"layers": [{"digest": "../../private"}]}).to_string(), "no SHA-256"),
        ("/blobs/", "private words".to_owned(), "does not have the digest"),
    ] {
        let inner = registry(archive.clone());
        let server =
            Server::new(move |it| if it.path.contains(part) { response(200, &[], &answer) } else { inner(it) });
        release_of(&sandbox, &format!("oci://{}/team/demo", server.address), json!({"tag": "1.0.0"}));
        let said = build(&sandbox);
        assert!(said.contains(complaint) && !said.contains("private"), "{said}");
    }
}

#[test]
fn a_mirror_serves_charts_and_a_change_cannot_bring_its_own() {
    let sandbox = Sandbox::new();
    let (oci, http) = (Server::new(registry(demo_archive(&sandbox))), Server::files(&sandbox));
    // The port is this test's own, and is closed again.
    let original = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    define(&sandbox, "HelmRepository", json!({"url": format!("{original}/charts")}));
    let chart = json!({"chart": "demo", "sourceRef": {"kind": "HelmRepository", "name": "a"}});
    define(&sandbox, "HelmRelease", json!({"chart": {"spec": chart}}));
    let cluster = "[[cluster]]\nflux = \"cluster\"\n";
    sandbox.write("repo/krender.toml", cluster);
    sandbox.commit("repo");
    for mirror in [http.url.clone(), format!("oci://{}", oci.address)] {
        sandbox.write("repo/krender.toml", format!("[mirrors]\n\"{original}\" = \"{mirror}\"\n{cluster}"));
        assert_has(&build(&sandbox), &["version: 1.0.0"]);
        assert_has(&run(&sandbox, "check --since=HEAD").1, &["edits `mirrors`", "cannot reach"]);
        assert_eq!(run(&sandbox, &format!("fetch --since=HEAD --mirror={original}={mirror}")).0, 0);
    }
}
