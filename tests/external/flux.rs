//! Flux's Kustomizations beside `flux build`, and sources that have to be fetched.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::chart_repository::{publish, registry};
use crate::helm::write_chart;
use crate::random_tree::{self, ROOT};
use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, text};
use crate::server::Server;

const SEEDS: u64 = 150;
const ENGINES: [&str; 2] = ["--helm-engine=helm", "--helm-engine=builtin"];

pub fn define(sandbox: &Sandbox, kind: &str, spec: Value) {
    let group = match kind {
        "Kustomization" => "kustomize.toolkit.fluxcd.io/v1",
        "HelmRelease" => "helm.toolkit.fluxcd.io/v2",
        _ => "source.toolkit.fluxcd.io/v1",
    };
    let metadata = json!({"name": "a", "namespace": "flux-system"});
    let object = json!({"apiVersion": group, "kind": kind, "metadata": metadata, "spec": spec});
    sandbox.write(&format!("repo/cluster/{kind}.yaml"), object.to_string());
}

/// The line of the cluster's one app.
fn app(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let mut build = sandbox.command(KRENDER);
    build.current_dir(sandbox.path("repo")).args(["build", "--flux=cluster", "--output-format=json"]).args(flags);
    let run = build.output().unwrap();
    serde_json::from_slice(&run.stdout).unwrap_or_else(|_| panic!("{}", text(&run.stderr)))
}

fn random_spec(random: &mut Rng) -> Value {
    let mut one_of = |options: Value| random.choice(options.as_array().unwrap()).unwrap().clone();
    let patch = |body: &str, kind: &str| json!({"patch": body, "target": {"kind": kind}});
    let add = patch("- {op: add, path: /flux, value: {c: '${COUNT}', t: 'a ${TEXT:=none} $${TEXT} $TEXT'}}", ".*");
    let merge = patch("kind: a\nmetadata: {name: a, labels: {tier: flux}}", "Deployment");
    let delete = patch("kind: a\nmetadata: {name: a}\n$patch: delete", "Service");
    let mut spec = json!({
        "interval": "1m",
        "prune": true,
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
        "path": one_of(json!([ROOT, format!("./{ROOT}/"), "loose"])),
        "targetNamespace": one_of(json!([null, "one", "flux"])),
        "namePrefix": one_of(json!([null, null, "f-"])),
        "nameSuffix": one_of(json!([null, null, "-f"])),
        "patches": one_of(json!([null, [add], [merge], [add, delete, merge]])),
        "components": one_of(json!([null, ["../part"]])),
        "images": one_of(json!([
            null,
            [{"name": "nginx", "newTag": "9"}],
            [{"name": "busybox", "newName": "box"}, {"name": "nginx", "digest": "sha256:abc"}],
        ])),
        "commonMetadata": one_of(json!([null, {"labels": {"app": "all"}}, {"annotations": {"note": "${TEXT}"}}])),
        "postBuild": one_of(json!([null, {"substitute": {"COUNT": "3"}}, {"substitute": {"TEXT": "b", "COUNT": "no"}}])),
    });
    spec.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    spec
}

/// By kind, namespace and name, without the labels by which Flux tracks them.
fn objects(all: impl IntoIterator<Item = Value>) -> BTreeMap<String, Value> {
    let keyed = all.into_iter().filter(Value::is_object).map(|mut object| {
        let metadata = object["metadata"].as_object_mut().unwrap();
        if let Some(labels) = metadata.get_mut("labels").and_then(Value::as_object_mut) {
            labels.retain(|key, _| !key.starts_with("kustomize.toolkit.fluxcd.io/"));
            // Adding those, the command makes text of the random trees' one label that is none.
            labels.remove("odd");
            // It names the version of kustomize that Flux was built with.
            labels.remove("app.kubernetes.io/managed-by");
        }
        metadata.retain(|_, value| !value.is_null() && *value != json!({}));
        (format!("{} {} {}", object["kind"], object["metadata"]["namespace"], object["metadata"]["name"]), object)
    });
    keyed.collect()
}

/// Whether both render the tree. If one does not, neither may.
fn compare(seed: u64) -> bool {
    let (sandbox, spec) = (Sandbox::new(), random_spec(&mut Rng::with_seed(seed)));
    let mut tree = random_tree::tree(seed);
    for content in tree.values_mut() {
        // Go's YAML and this test's read the first differently, and Flux makes floats of the others.
        *content = content.replace("0o-7", "7").replace("18446744073709551615", "1").replace("9007199254740993", "2");
    }
    random_tree::write(&tree, &sandbox.path("repo"));
    sandbox.write("repo/loose/map.yml", config_map("loose-${COUNT:-x}"));
    sandbox.write("repo/loose/deep/inner/kustomization.yaml", format!("resources: [../../../{ROOT}]\n"));
    let part = "configMapGenerator: [{name: part, literals: ['a=${TEXT}']}]\n";
    sandbox.write("repo/part/kustomization.yaml", format!("kind: Component\n{part}"));
    define(&sandbox, "Kustomization", spec.clone());
    let home = json!({"name": "flux-system", "labels": {"app.kubernetes.io/version": "v2.8.8"}});
    let home = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": home});
    sandbox.write("repo/cluster/home.yaml", home.to_string());
    sandbox.commit("repo");

    let ours = app(&sandbox, &["--offline"]);
    let mut flux = sandbox.command("flux");
    flux.args(["build", "kustomization", "a", "--dry-run", "--kustomization-file=cluster/Kustomization.yaml"]);
    let theirs = flux.arg("--path").arg(spec["path"].as_str().unwrap()).current_dir(sandbox.path("repo")).output();
    let theirs = theirs.expect("flux is not on PATH");
    let complaint = text(&theirs.stderr).split_once('✗').map_or(String::new(), |(_, error)| error.to_owned());
    // Only the command masks Secrets, which it cannot do to one that is not base64.
    if complaint.contains("failed to mask secret") {
        return false;
    }
    let place = format!("seed {seed}, {spec}: {} {complaint}", ours["reason"]);
    assert_eq!(ours["status"] == "rendered", theirs.status.success(), "{place}");
    if theirs.status.success() {
        let documents = serde_yaml::Deserializer::from_slice(&theirs.stdout).map(|it| Value::deserialize(it).unwrap());
        let (ours, theirs) = (objects(ours["resources"].as_array().unwrap().clone()), objects(documents));
        assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()), "{place}");
        ours.values().zip(theirs.values()).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{place}"));
    }
    theirs.status.success()
}

#[test]
fn random_kustomizations_render_as_in_flux() {
    let rendered = (0..SEEDS).into_par_iter().filter(|&seed| compare(seed)).count();
    assert!(rendered as u64 > SEEDS / 3, "only {rendered} trees render");
}

#[track_caller]
fn version(app: &Value) -> &str {
    let objects = app["resources"].as_array().unwrap_or_else(|| panic!("{app}"));
    objects.iter().find_map(|object| object["data"]["version"].as_str()).unwrap_or_else(|| panic!("{app}"))
}

fn release_from(sandbox: &Sandbox, kind: &str, chart: &str, version: &str) {
    let spec = json!({"chart": chart, "version": version, "sourceRef": {"kind": kind, "name": "a"}});
    define(sandbox, "HelmRelease", json!({"chart": {"spec": spec}}));
}

#[test]
fn a_chart_comes_from_an_http_repository_and_then_from_the_cache() {
    for engine in ENGINES {
        let sandbox = Sandbox::new();
        let server = Server::files(&sandbox);
        publish(&sandbox, &["1.0.0", "1.1.0", "2.0.0"]);
        define(&sandbox, "HelmRepository", json!({"url": format!("{}/charts", server.url)}));
        for (wanted, found) in [("1.0.0", "1.0.0"), ("1.x", "1.1.0"), ("*", "2.0.0")] {
            release_from(&sandbox, "HelmRepository", "demo", wanted);
            assert_eq!(version(&app(&sandbox, &[engine])), found);
            server.take_log();
            assert_eq!(version(&app(&sandbox, &[engine, "--offline"])), found);
            assert_eq!(server.take_log(), [""; 0]);
        }
        release_from(&sandbox, "HelmRepository", "demo", "3.0.0");
        assert_eq!(app(&sandbox, &[engine])["status"], "failed");
        assert_eq!(app(&sandbox, &[engine, "--offline"])["status"], "skipped");
    }
}

#[test]
fn a_repository_that_does_not_answer_skips_its_releases() {
    let sandbox = Sandbox::new();
    let server = Server::new(|_| crate::server::response(503, &[], ""));
    define(&sandbox, "HelmRepository", json!({"url": server.url}));
    release_from(&sandbox, "HelmRepository", "demo", "1.0.0");
    let app = app(&sandbox, &[]);
    assert_eq!(app["status"], "skipped");
    assert_has(app["reason"].as_str().unwrap(), &["503"]);
}

#[test]
fn a_chart_comes_from_a_registry_and_an_oci_repository_adds_its_digest() {
    for engine in ENGINES {
        let mut sandbox = Sandbox::new();
        publish(&sandbox, &["1.0.0"]);
        let archive = std::fs::read(sandbox.path("www/charts/demo-1.0.0.tgz")).unwrap();
        let (server, plain) = (Server::with_tls(&sandbox, registry(archive.clone())), Server::new(registry(archive)));
        sandbox.set_env("SSL_CERT_FILE", &sandbox.absolute("ca.pem"));
        let url = format!("oci://{}/public", server.address);
        define(&sandbox, "HelmRepository", json!({"type": "oci", "url": url}));
        release_from(&sandbox, "HelmRepository", "demo", "1.0.0");
        assert_eq!(version(&app(&sandbox, &[engine])), "1.0.0");

        define(&sandbox, "HelmRelease", json!({"chartRef": {"kind": "OCIRepository", "name": "a"}}));
        for source in [
            json!({"url": format!("{url}/demo"), "ref": {"tag": "1.0.0"}}),
            json!({"url": format!("{url}/demo"), "ref": {"semver": "^1"}}),
            json!({"url": format!("oci://{}/public/demo", plain.address), "insecure": true, "ref": {"tag": "1.0.0"}}),
        ] {
            define(&sandbox, "OCIRepository", source);
            let fetched = app(&sandbox, &[engine]);
            assert_eq!(version(&fetched).strip_prefix("1.0.0+").map(str::len), Some(12), "{fetched}");
            assert_eq!(app(&sandbox, &[engine, "--offline"]), fetched);
        }
    }
}

#[test]
fn another_repository_is_read_at_its_ref() {
    let sandbox = Sandbox::new();
    let url = Server::files(&sandbox).url + "/other.git";
    let commits = ["1.0.0", "1.1.0", "2.0.0"].map(|version| {
        write_chart(&sandbox, "www/other.git/demo", version);
        let commit = sandbox.commit("www/other.git");
        sandbox.git("www/other.git", &["tag", &format!("v{version}")]);
        commit
    });
    release_from(&sandbox, "GitRepository", "demo", "*");
    for (reference, found) in [
        (json!({"branch": "main"}), "2.0.0"),
        (json!({"branch": "main", "tag": "v1.0.0"}), "1.0.0"),
        (json!({"tag": "v1.0.0", "semver": "^1"}), "1.1.0"),
        (json!({"semver": "^1", "commit": commits[0]}), "1.0.0"),
    ] {
        define(&sandbox, "GitRepository", json!({"url": url, "ref": reference}));
        assert_eq!(version(&app(&sandbox, &[])), found);
        assert_eq!(version(&app(&sandbox, &["--offline"])), found);
    }
}
