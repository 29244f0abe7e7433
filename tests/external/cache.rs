use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant, SystemTime};

use crate::chart_repository::publish;
use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed, text};
use crate::server::Server;

const HELM: &[&str] = &["--enable-helm"];
const OFFLINE: &[&str] = &["--enable-helm", "--offline"];

/// A build with one entry of each kind, and kustomize's output for it.
fn fetching_build() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let url = Server::files(&sandbox).url;
    let commit = sandbox.commit_base("www/o/r", "from-git");
    sandbox.write("www/a.yaml", config_map("from-http"));
    publish(&sandbox, &["1.0.0"]);
    sandbox.kustomization(&format!(
        "resources: ['{url}/o/r//base?ref={commit}', '{url}/a.yaml']
helmCharts: [{{name: demo, version: 1.0.0, releaseName: r, repo: '{url}/charts'}}]\n"
    ));
    let expected = text(&sandbox.kustomize(HELM).stdout);
    assert_has(&expected, &["from-git", "from-http", "1.0.0"]);
    (sandbox, expected)
}

#[test]
fn the_cache_command_shows_and_cleans_it() {
    let (mut sandbox, _) = fetching_build();
    let cache = |sandbox: &Sandbox, verb| text(&succeed(sandbox.command(KRENDER).args(["cache", verb])).stdout);
    assert_eq!(cache(&sandbox, "dir").trim(), sandbox.absolute("cache"));
    sandbox.build(HELM);
    assert_eq!(fs::metadata(sandbox.path("cache/v1")).unwrap().permissions().mode() & 0o777, 0o700);
    sandbox.write("cache/unrelated", "");
    cache(&sandbox, "clean");
    cache(&sandbox, "clean");
    assert_eq!(sandbox.files_below("cache"), [sandbox.path("cache/unrelated")]);
    assert_has(&sandbox.error(OFFLINE), &["is not in the cache"]);

    sandbox.set_env("KRENDER_CACHE_DIR", "");
    assert!(cache(&sandbox, "dir").starts_with(&sandbox.absolute("home")));
}

#[test]
fn concurrent_runs_share_it() {
    let (sandbox, expected) = fetching_build();
    let start = |_| sandbox.build_command(KRENDER, HELM).stdout(Stdio::piped()).spawn().unwrap();
    for run in (0..6).map(start).collect::<Vec<_>>() {
        assert_eq!(text(&run.wait_with_output().unwrap().stdout), expected);
    }
    assert_eq!(sandbox.build(OFFLINE), expected);
}

#[test]
fn any_damaged_file_is_fetched_again() {
    let (sandbox, expected) = fetching_build();
    sandbox.build(HELM);
    for part in ["cache/v1/trees", "cache/v1/records"] {
        for file in sandbox.files_below(part) {
            let mut bytes = fs::read(&file).unwrap();
            *bytes.last_mut().unwrap() ^= 1;
            fs::write(file, bytes).unwrap();
        }
        assert_has(&sandbox.error(OFFLINE), &["is not in the cache"]);
        assert_eq!(sandbox.build(HELM), expected);
        assert_eq!(sandbox.build(OFFLINE), expected);
    }
}

#[test]
fn a_kill_in_mid_write_leaves_no_entry() {
    let (sandbox, expected) = fetching_build();
    // The filter runs while git writes the work tree.
    sandbox.write("attributes", "map.yaml filter=stall\n");
    let (started, resume) = (sandbox.absolute("started"), sandbox.absolute("resume"));
    sandbox.script(
        "bin/stall",
        &format!("touch {started}\nfor _ in $(seq 600); do [ -e {resume} ] || sleep 0.1; done\ncat"),
    );
    let attributes = sandbox.absolute("attributes");
    sandbox.append(
        "home/.gitconfig",
        &format!("[core]\nattributesFile = {attributes}\n[filter \"stall\"]\nsmudge = stall\n"),
    );
    let mut run = sandbox.build_command(KRENDER, HELM).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !sandbox.path("started").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    sandbox.write("resume", "");
    assert_has(&sandbox.error(OFFLINE), &["/o/r` at", "is not in the cache"]);
    assert_eq!(sandbox.build(HELM), expected);

    let leftovers = || fs::read_dir(sandbox.path("cache/v1/staging")).unwrap().map(|entry| entry.unwrap().path());
    assert_ne!(leftovers().count(), 0);
    for path in leftovers() {
        fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(2 * 86_400)).unwrap();
    }
    sandbox.build(HELM);
    assert_eq!(leftovers().count(), 0);
}

#[test]
fn a_home_that_cannot_be_written_still_builds() {
    let (mut sandbox, expected) = fetching_build();
    // Nothing can be created below a file, even by root.
    sandbox.write("file", "");
    sandbox.set_env("HOME", &sandbox.absolute("file"));
    sandbox.set_env("KRENDER_CACHE_DIR", "");
    assert_eq!(sandbox.build(HELM), expected);
    assert_eq!(sandbox.files_below("tmp"), [sandbox.path("tmp/.keep")]);
}

#[test]
fn progress_is_shown_only_on_a_terminal() {
    let (sandbox, _) = fetching_build();
    assert_eq!(sandbox.warnings(HELM), "");
    let on_terminal = "import pty, sys; pty.spawn(sys.argv[1:])";
    let output =
        succeed(sandbox.command("python3").args(["-c", on_terminal, KRENDER, "build", "app", "--enable-helm"]));
    assert_has(&text(&output.stdout), &["Fetching `http://"]);
}
