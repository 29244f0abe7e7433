//! `krender lsp`: diagnostics, actions and commands, and how the server keeps up with an editor.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use fastrand::Rng;
use serde_json::{Value, json};

use super::language_client::Client;
use super::random_cluster;
use super::repository::{Repository, config_map};

const BASE: &str = "base/deployment.yaml";
const PATCH: &str = "overlays/production/resources.yaml";
const RELEASE: &str = "apps/shop/web.yaml";

#[test]
fn a_patch_is_judged_by_its_result_and_nothing_is_saved() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    client.edit(PATCH, "500m", "600m");
    assert_eq!(client.problems(), [""; 0]);
    client.edit(PATCH, "512Mi", "512MB");
    assert_eq!(client.problems(), [format!("{PATCH}:13 invalid-value")]);
    client.close(PATCH);
    client.edit(BASE, "name: http", "name: web");
    assert!(client.problems().iter().any(|it| it.starts_with("base/service.yaml:9 ")), "{:?}", client.problems());
    assert!(client.problems().iter().all(|it| !it.starts_with(PATCH)));
    client.stop();
    assert_eq!(repository.git("status --porcelain --ignored").stdout, "");
}

#[test]
fn half_typed_yaml_gets_one_error() {
    let repository = Repository::example("flux");
    let mut client = Client::start(&repository);
    client.edit(RELEASE, "    replicas: 2\n", "    replicas: [2\n");
    assert!(matches!(&client.problems()[..], [only] if only.starts_with(RELEASE)), "{:?}", client.problems());
    client.edit(RELEASE, "[2", "2");
    assert_eq!(client.problems(), [""; 0]);
}

#[test]
fn the_hazards_against_the_last_commit_are_shown_until_the_next() {
    let repository = Repository::example("flux");
    let mut client = Client::start(&repository);
    client.edit(RELEASE, "1.0.0", "1.1.0");
    assert_eq!(client.problems(), [format!("{RELEASE}:9 destructive-removal")]);
    repository.write(RELEASE, &client.texts[RELEASE]);
    repository.commit();
    client.wait_until(|client| client.problems().is_empty());
}

#[test]
fn a_hazard_stands_at_the_edit_that_causes_it() {
    let repository = Repository::example("charts");
    let mut client = Client::start(&repository);
    client.edit("charts/web/values-prod.yaml", "uploads: 10Gi", "uploads: ''");
    assert_eq!(client.problems(), ["charts/web/values-prod.yaml:3 destructive-removal"]);

    let repository = Repository::example("flux");
    repository.write("apps/shop/kustomization.yaml", "resources:\n  - namespace.yaml\n  - web.yaml\n");
    repository.commit();
    let mut client = Client::start(&repository);
    client.set("apps/shop/kustomization.yaml", "# The shop.\nresources:\n  - web.yaml\n");
    let problems = client.problems();
    assert!(problems.contains(&"apps/shop/kustomization.yaml:3 destructive-removal".to_owned()), "{problems:?}");
}

#[test]
fn a_change_on_the_disk_and_a_switch_of_branches_are_noticed() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    client.edit(PATCH, "", "");
    repository.git("switch -q -c broken");
    repository.edit(BASE, "replicas:", "replicsa:");
    client.wait_until(|client| client.problems() == [format!("{BASE}:6 unknown-field")]);
    repository.commit();
    repository.git("switch -q main");
    client.wait_until(|client| client.problems().is_empty());
    repository.write("new/deep/kustomization.yaml", "resources: [absent.yaml]\n");
    client.wait_until(|client| client.problems() == ["new/deep/kustomization.yaml:1 error"]);
}

#[test]
fn the_settings_count_as_they_are_typed() {
    let repository = Repository::shop();
    repository.edit(BASE, "replicas:", "replicsa:");
    repository.write("krender.toml", "\nstrcit = true\n");
    let mut client = Client::start(&repository);
    client.edit("krender.toml", "", "");
    assert_eq!(client.problems(), ["krender.toml:2 error"]);
    client.set("krender.toml", "");
    assert_eq!(client.problems(), [format!("{BASE}:6 unknown-field")]);
    client.set("krender.toml", "\n\nexclude = 3\n");
    assert_eq!(client.problems(), ["krender.toml:3 error"]);
    client.set("krender.toml", "exclude = ['overlays']\n");
    assert_eq!(client.problems(), [""; 0]);
}

#[test]
fn a_file_by_itself_gets_the_api_servers_verdict() {
    let repository = Repository::empty();
    std::fs::remove_dir_all(repository.top.join(".git")).unwrap();
    let mut client = Client::start_at(&repository, Value::Null);
    client.set("map.yaml", &config_map("Bad_Name", "1"));
    assert_eq!(client.problems(), ["map.yaml:4 invalid-name", "map.yaml:6 wrong-type"]);
    client.set("workflow.yaml", "on: [push\n");
    client.set("map.yaml", &config_map("good", "a"));
    assert_eq!(client.problems(), [""; 0]);
}

#[test]
fn positions_count_utf_16_with_any_line_end() {
    let repository = Repository::empty();
    repository.root("app", "a");
    let mut client = Client::start(&repository);
    let file = "app/map.yaml";
    for (lead, line) in [("\u{feff}", 0), ("# é\r\n\r\n", 2)] {
        let before = "{apiVersion: v1, kind: ConfigMap, data: {a: '🦀é'}, metadata: {name: a, ";
        client.set(file, &format!("{lead}{before}lables: {{}}}}}}\r\n"));
        let start = before.encode_utf16().count() + usize::from(line == 0);
        let range = json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": start + 6}});
        assert_eq!(client.published[file]["diagnostics"][0]["range"], range);
        let document = json!({"uri": client.uri(file), "version": 1000 + line});
        let changes = json!([{"range": range, "text": "labels"}]);
        client.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        client.settle(file, 1000 + line);
        assert_eq!(client.problems(), [""; 0]);
    }
}

#[test]
fn a_suggestion_is_applied_and_a_finding_is_accepted() {
    let repository = Repository::shop();
    repository.edit("overlays/staging/kustomization.yaml", "namespace:", "namePrefix: staging-\nnamespace:");
    let mut client = Client::start(&repository);
    for (file, right, slip) in [
        (BASE, "readinessProbe", "readinesProbe"),
        (BASE, "name: settings", "name: setings"),
        ("base/kustomization.yaml", "service.yaml", "servcie.yaml"),
        ("base/kustomization.yaml", "includeSelectors", "includeSelector"),
    ] {
        client.edit(file, right, slip);
        assert!(client.act(file, "Change to"), "{slip}: {}", client.published[file]);
        assert_eq!(client.texts[file], repository.read(file));
    }
    client.set(BASE, &repository.read(BASE).replace("replicas:", "replicsa:").replace('\n', "\r\n"));
    assert!(client.act(BASE, "Accept `unknown-field`"));
    assert!(client.texts[BASE].contains("spec:\r\n  # krender: allow unknown-field\r\n  replicsa"));
    assert_eq!(client.problems(), [""; 0]);

    let repository = Repository::example("flux");
    let mut client = Client::start(&repository);
    client.edit(RELEASE, "replicas:", "replcias:");
    assert!(client.act(RELEASE, "Change to `replicas`"));
    assert_eq!(client.problems(), [""; 0]);
}

#[test]
fn a_command_shows_what_a_file_renders_to_and_its_diff() {
    let repository = Repository::shop();
    repository
        .append("base/kustomization.yaml", "secretGenerator: [{name: login, literals: [password=hunter2hunter2]}]\n");
    repository.commit();
    let mut client = Client::start(&repository);
    client.edit(PATCH, "500m", "750m");
    let answer = client.command("krender.render", PATCH);
    let [rendered, diff] = ["rendered", "diff"].map(|key| answer[key].as_str().unwrap());
    assert!(rendered.starts_with("---\n# overlays/production\napiVersion: apps/v1"), "{rendered}");
    assert!(rendered.contains("cpu: 750m") && !rendered.contains("kind: Service"), "{rendered}");
    assert!(diff.contains("500m") && diff.contains("750m"), "{diff}");

    let answer = client.command("krender.show", "base/kustomization.yaml");
    let (_, shown) = client.heard.iter().find(|(method, _)| method == "window/showDocument").unwrap();
    let file = url::Url::parse(shown["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    let text = std::fs::read_to_string(&file).unwrap();
    assert_eq!(text, answer["rendered"]);
    assert!(text.contains("kind: Secret") && !text.contains("aHVudGVy"), "{text}");
    client.stop();
    assert!(!file.starts_with(&repository.top) && !file.exists());
}

#[test]
fn nothing_is_fetched_until_that_is_asked_for_and_requests_are_answered_meanwhile() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let repository = Repository::shop();
    let url = format!("http://{}/map.yaml", listener.local_addr().unwrap());
    repository.write("remote/kustomization.yaml", &format!("resources: ['{url}']\n"));
    repository.commit();
    let (arrived, arrivals) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
            let _ = (arrived.send(()), released.recv());
            let body = config_map("remote", "a");
            let _ =
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        }
    });
    let mut client = Client::start(&repository);
    let file = "remote/kustomization.yaml";
    client.edit(file, "", "");
    client.hover(file, "reso‸urces");
    client.command("krender.render", file);
    assert_eq!(client.problems().len(), 1);
    assert!(arrivals.try_recv().is_err());
    client.edit(file, "", "");
    let range = client.published[file]["diagnostics"][0]["range"].clone();
    let actions =
        client.ask("textDocument/codeAction", json!({"textDocument": {"uri": client.uri(file)}, "range": range}));
    assert_eq!(actions[0]["command"]["command"], "krender.fetch");

    let first = client.send("workspace/executeCommand", json!({"command": "krender.fetch"}));
    arrivals.recv().unwrap();
    assert!(client.hover(BASE, "repl‸icas").contains("overlays/staging"));
    client.tell("$/cancelRequest", json!({"id": first}));
    assert_eq!(client.answer(first), Err(-32800));
    drop(release);
    client.command("krender.fetch", file);
    client.wait_until(|client| client.problems().is_empty());
}

#[cfg(unix)]
#[test]
fn no_plugin_runs_and_nothing_outside_is_read() {
    use std::os::unix::fs::PermissionsExt;

    let repository = Repository::empty();
    let trace = repository.top.with_file_name("ran");
    repository.write("app/run.sh", &format!("#!/bin/sh\ntouch {}\n", trace.display()));
    std::fs::set_permissions(repository.top.join("app/run.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    let function = "metadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: ./run.sh}'}}";
    repository.write("app/function.yaml", &format!("apiVersion: a/v1\nkind: A\n{function}\n"));
    repository.write("app/kustomization.yaml", "generators: [function.yaml]\n");
    repository.root("../outside", "private-words");
    repository.write("reader/kustomization.yaml", "resources: [../../outside]\n");
    let mut client = Client::start(&repository);
    for file in ["app/kustomization.yaml", "reader/kustomization.yaml"] {
        client.edit(file, "", "");
        assert!(client.command("krender.render", file)["rendered"].as_str().unwrap().contains("cannot be rendered"));
    }
    assert_eq!(client.complete("reader/kustomization.yaml", "outside", "outside/‸"), [""; 0]);
    assert!(!trace.exists());
}

#[test]
fn a_result_for_an_older_text_is_never_sent() {
    let repository = Repository::shop();
    let mut client = Client::start(&repository);
    let mut keys = std::collections::BTreeMap::new();
    for number in 0..60 {
        let key = format!("key{number}");
        let version = client.put(BASE, &repository.read(BASE).replace("replicas", &key));
        std::thread::sleep(std::time::Duration::from_millis(number % 20));
        keys.insert(version, key);
    }
    client.settle(BASE, *keys.keys().last().unwrap());
    for (_, sent) in client.heard.iter().filter(|(_, sent)| sent["uri"] == client.uri(BASE)) {
        let key = &keys[&(sent["version"].as_i64().unwrap() as i32)];
        assert!(sent["diagnostics"][0]["message"].as_str().unwrap().contains(&format!("{key}`")), "{key}: {sent}");
    }
}

/// `file:line level code`, of the findings that stand in a file.
fn found_by_check(repository: &Repository) -> BTreeSet<String> {
    let run = repository.run("check --offline --format json");
    let mut found = BTreeSet::new();
    for finding in run.json()["findings"].as_array().unwrap() {
        let [file, level] = ["file", "level"].map(|key| finding[key].as_str().unwrap_or_default());
        found.insert(format!("{file}:{} {level} {}", finding["line"], finding["code"]));
    }
    found
}

#[test]
fn after_any_edits_the_diagnostics_are_those_of_check() {
    let mut answers = BTreeSet::new();
    for seed in 0..3 {
        // Neither has a commit, so there are no hazards. One has the texts on its disk, and the other in the editor.
        let [saved, edited] = [(); 2].map(|()| Repository::empty());
        random_cluster::write(&saved, &mut Rng::with_seed(seed));
        random_cluster::write(&edited, &mut Rng::with_seed(seed));
        let files = random_cluster::files(&saved);
        let rng = &mut Rng::with_seed(seed);
        let mut client = Client::start(&edited);
        for step in 0..25 {
            if step % 5 == 0 {
                for file in client.texts.clone().into_keys() {
                    client.close(&file);
                    saved.write(&file, &edited.read(&file));
                }
            }
            let mut last = (String::new(), 0);
            for _ in 0..rng.u8(1..3) {
                let file = rng.choice(&files).unwrap();
                saved.write(file, &random_cluster::edited(&saved.read(file), rng));
                last = (file.clone(), client.put(file, &saved.read(file)));
            }
            client.settle(&last.0, last.1);
            let mut shown = BTreeSet::new();
            for (file, it) in client.diagnostics() {
                let level = ["error", "warning", "note"][it["severity"].as_u64().unwrap() as usize - 1];
                shown.insert(format!(
                    "{file}:{} {level} {}",
                    it["range"]["start"]["line"].as_u64().unwrap() + 1,
                    it["code"]
                ));
            }
            assert_eq!(shown, found_by_check(&saved), "seed {seed}, step {step}");
            answers.insert(shown);
        }
    }
    assert!(answers.len() > 20, "only {} answers differ", answers.len());
}
