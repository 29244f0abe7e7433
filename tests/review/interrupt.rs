//! What a gate leaves behind when it is stopped, and what helm may run for it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::repository::{Repository, config_map};

fn script(repository: &Repository, path: &str, body: &str) {
    repository.write(path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(repository.top.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    let repository = Repository::empty();
    repository.write("kustomization.yaml", "helmCharts: [{name: a, valuesInline: {password: secret}}]");
    repository.write("charts/a/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
    repository.write("charts/a/values.yaml", "password: none");
    repository.write("charts/a/templates/a.yaml", &config_map("a", "a"));
    script(&repository, "../slow", "[ $1 = template ] && touch \"$0.busy\" && exec sleep 5\nexec helm \"$@\"");
    let [slow, busy, scratch] = ["../slow", "../slow.busy", "../scratch"].map(|path| repository.top.join(path));
    fs::create_dir(&scratch).unwrap();
    for signal in [Signal::INT, Signal::TERM] {
        let mut command = repository.command(env!("CARGO_BIN_EXE_krender"));
        command.args(["check", "--enable-helm", "--helm-command"]).arg(&slow).env("TMPDIR", &scratch);
        let mut child = command.spawn().unwrap();
        while fs::remove_file(&busy).is_err() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(fs::read_dir(&scratch).unwrap().count() > 0);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
    }
}

#[test]
fn a_kustomizations_helm_home_brings_no_plugin() {
    let repository = Repository::empty();
    let chart = "helmCharts: [{name: a, repo: 'own://charts', version: 1.0.0}]";
    repository.write("kustomization.yaml", &format!("helmGlobals: {{configHome: home}}\n{chart}"));
    let plugin = "{name: own, version: 1.0.0, downloaders: [{command: get, protocols: [own]}]}";
    repository.write("home/.data/plugins/own/plugin.yaml", plugin);
    let trace = repository.top.join("ran");
    script(&repository, "home/.data/plugins/own/get", &format!("touch '{}'; exit 1", trace.display()));
    for command in ["check", "build"] {
        repository.run(&format!("{command} --enable-helm")).exits(1).says("helm pull");
        assert!(!trace.exists(), "{command}");
    }
    repository.run("build --enable-alpha-plugins").exits(1);
    assert!(trace.exists());
}
