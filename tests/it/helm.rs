//! `krender helm`, with scripts in the place of the next helm. The second tier compares it with helm.

#![cfg(unix)]

use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const KRENDER: &str = env!("CARGO_BIN_EXE_krender");

/// A chart `c`, and the folder `link` with krender as `helm`.
fn home() -> TempDir {
    let home = TempDir::new().unwrap();
    write(home.path(), "c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}");
    write(home.path(), "c/values.yaml", "own: null");
    write(
        home.path(),
        "c/templates/a.yaml",
        "a: {{ toJson .Values }}\n{{ if .Values.fails }}{{ fail \"no\" }}{{ end }}",
    );
    std::fs::create_dir(home.path().join("link")).unwrap();
    symlink(KRENDER, home.path().join("link/helm")).unwrap();
    home
}

fn write(home: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
    std::fs::write(home.join(name), text).unwrap();
    std::fs::set_permissions(home.join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// The status, and all that is printed. Standard input is `given: 1`.
fn helm(home: &Path, words: &str) -> (i32, String) {
    let mut command = Command::new(home.join("link/helm"));
    let folders = std::env::join_paths(["link", "script", "next"].map(|folder| home.join(folder))).unwrap();
    command.args(words.split(' ')).current_dir(home).env_clear().env("PATH", folders).env("HOME", home);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(b"given: 1\n");
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn it_follows_helm_4_unless_it_is_told_otherwise() {
    let home = home();
    let printed = |values| (0, format!("---\n# Source: c/templates/a.yaml\na: {values}\n"));
    assert_eq!(helm(home.path(), "template c -f -"), printed(r#"{"given":1}"#));
    assert_eq!(helm(home.path(), "--helm-version 3 template c"), printed(r#"{"own":null}"#));
    assert!(helm(home.path(), "version --template={{.Version}}").1.starts_with("v4.2.0+krender."));
    let (status, said) = helm(home.path(), "template c --set fails=true");
    assert!(status == 1 && said.contains("a.yaml:2"), "{said}");
}

#[test]
fn the_rest_goes_to_the_next_helm_or_is_an_error() {
    let home = home();
    for (words, lack) in
        [("install a c", "the command `install`"), ("template c --kube-token=private", "`--kube-token`")]
    {
        let (status, said) = helm(home.path(), words);
        assert!(status == 1 && said.contains(&format!("needs helm for {lack}")) && !said.contains("private"), "{said}");
    }
    // A script that calls krender is passed only once.
    write(home.path(), "script/helm", &format!("#!/bin/sh\nexec '{KRENDER}' helm \"$@\""));
    write(home.path(), "next/helm", "#!/bin/sh\nread -r line; echo \"$* $line\"; exit 7");
    assert_eq!(
        helm(home.path(), "template c --helm-version=3 --validate"),
        (7, "template c --validate given: 1\n".into())
    );
    assert_eq!(
        helm(home.path(), "template c -f - -f secrets://a"),
        (7, "template c -f - -f secrets://a given: 1\n".into())
    );
}

#[test]
fn a_chart_cannot_write_outside_the_output_folder() {
    let home = home();
    write(home.path(), "c/Chart.yaml", "{apiVersion: v2, name: '..', version: 1.0.0}");
    assert_eq!(helm(home.path(), "template c --output-dir out").0, 1);
    assert!(!home.path().join("templates").exists());
}
