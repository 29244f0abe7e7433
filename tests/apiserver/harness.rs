//! One API server for all tests, and the two programs that they run.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

struct Server {
    kubeconfig: String,
    cache: String,
    /// The server stops when this child's standard input closes, which it does however the tests end.
    _child: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let mut child = Command::new(repository("scripts/with-apiserver"))
        .args(["sh", "-c", "printenv KUBECONFIG KUBECACHEDIR; cat"])
        // A stored LimitRange would otherwise add its defaults to other tests' pods.
        .env("APISERVER_FLAGS", "--disable-admission-plugins=LimitRanger")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut line = || lines.next().expect("no API server: run scripts/test-tier2").unwrap();
    Server { kubeconfig: line(), cache: line(), _child: child }
});

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Debug)]
pub struct Run {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.succeeded, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}

fn run(command: &mut Command, input: &str) -> Run {
    command.env("KUBECONFIG", &SERVER.kubeconfig).env("KUBECACHEDIR", &SERVER.cache);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { succeeded: output.status.success(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Runs `kubectl ARGUMENTS`, with `-f -` if there is input.
pub fn kubectl(arguments: &str, input: &str) -> Run {
    let from_input = if input.is_empty() { [].as_slice() } else { &["-f", "-"] };
    run(Command::new("kubectl").args(arguments.split_whitespace()).args(from_input), input)
}

pub fn build(directory: impl AsRef<Path>, flags: &str) -> Run {
    run(
        Command::new(env!("CARGO_BIN_EXE_krender")).arg("build").arg(directory.as_ref()).args(flags.split_whitespace()),
        "",
    )
}

pub fn krender(directory: impl AsRef<Path>, arguments: &str) -> Run {
    run(Command::new(env!("CARGO_BIN_EXE_krender")).current_dir(directory).args(arguments.split(' ')), "")
}

pub fn tree(files: &[(&str, &str)]) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(directory.path().join(name), text).unwrap();
    }
    directory
}

/// Builds a kustomization whose only resource file is `manifest`.
pub fn build_manifest(manifest: &str, flags: &str) -> Run {
    build(tree(&[("kustomization.yaml", "resources: [all.yaml]"), ("all.yaml", manifest)]), flags)
}

/// What the server would store for one object, less what records the request itself.
#[track_caller]
pub fn stored(manifest: &str) -> Value {
    let mut object = kubectl("apply --dry-run=server -o json", manifest).json();
    let metadata = object["metadata"].as_object_mut().unwrap();
    metadata["annotations"].as_object_mut().unwrap().remove(LAST_APPLIED);
    metadata.retain(|key, _| !["uid", "creationTimestamp", "managedFields"].contains(&key.as_str()));
    object
}

/// The lines of a second apply that do not say `unchanged`.
#[track_caller]
pub fn changed_on_second_apply(manifest: &str) -> Vec<String> {
    kubectl("apply", manifest).ok();
    let second = kubectl("apply", manifest).ok();
    assert_eq!(second.lines().count(), manifest.split("\n---\n").count());
    second.lines().filter(|line| !line.ends_with(" unchanged")).map(str::to_owned).collect()
}

pub fn install_crd(manifest: &str) {
    kubectl("apply", manifest).ok();
    // `kubectl wait` fails at once, and does not wait, while the status has no conditions.
    assert!((0..50).any(|_| kubectl("wait --for condition=established", manifest).succeeded));
}
