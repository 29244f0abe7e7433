//! A temporary directory with its own home and cache, in which both renderers run.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const KRENDER: &str = env!("CARGO_BIN_EXE_krender");

pub struct Sandbox {
    _dir: TempDir,
    root: PathBuf,
    env: BTreeMap<String, String>,
}

pub fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", text(&output.stderr));
    output
}

impl Sandbox {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let mut sandbox = Self { _dir: dir, root, env: BTreeMap::new() };
        for (name, dir) in [("HOME", "home"), ("TMPDIR", "tmp"), ("KRENDER_CACHE_DIR", "cache")] {
            sandbox.set_env(name, &sandbox.absolute(dir));
        }
        sandbox.set_env("PATH", &format!("{}:{}", sandbox.absolute("bin"), std::env::var("PATH").unwrap()));
        if let Ok(pyenv) = std::env::var("PYENV_ROOT") {
            sandbox.set_env("PYENV_ROOT", &pyenv);
        }
        sandbox.set_env("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.set_env("GIT_TERMINAL_PROMPT", "0");
        sandbox.set_env("GIT_ALLOW_PROTOCOL", "file:http:ssh");
        sandbox
            .write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
        sandbox.write("tmp/.keep", "");
        // No test may reach a real container engine or ssh server.
        sandbox.script("bin/docker", "exit 99");
        sandbox.script("bin/ssh", "exit 99");
        sandbox
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn absolute(&self, path: &str) -> String {
        self.path(path).display().to_string()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn append(&self, path: &str, content: &str) {
        self.write(path, self.read(path) + content);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Reads a log and empties it.
    pub fn take(&self, path: &str) -> String {
        let content = fs::read_to_string(self.path(path)).unwrap_or_default();
        self.write(path, "");
        content
    }

    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn copy_from_project(&self, from: &str, to: &str) {
        succeed(self.command("cp").arg("-R").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(from)).arg(to));
    }

    /// Writes the kustomization that the builds below render.
    pub fn kustomization(&self, content: &str) {
        self.write("app/kustomization.yaml", content);
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(&self.env);
        command
    }

    pub fn build_command(&self, program: &str, flags: &[&str]) -> Command {
        let mut command = self.command(program);
        command.args(["build", "app"]).args(flags);
        command
    }

    #[track_caller]
    pub fn build(&self, flags: &[&str]) -> String {
        text(&succeed(&mut self.build_command(KRENDER, flags)).stdout)
    }

    #[track_caller]
    pub fn warnings(&self, flags: &[&str]) -> String {
        text(&succeed(&mut self.build_command(KRENDER, flags)).stderr)
    }

    /// Runs kustomize, and removes the charts that it pulled into the tree.
    pub fn kustomize(&self, flags: &[&str]) -> Output {
        let had_charts = self.path("app/charts").exists();
        let output = self.build_command("kustomize", flags).output().expect("kustomize is not on PATH");
        if !had_charts {
            let _ = fs::remove_dir_all(self.path("app/charts"));
        }
        output
    }

    /// The output, which must be kustomize's.
    #[track_caller]
    pub fn same(&self, flags: &[&str]) -> String {
        let (ours, theirs) = (self.build(flags), self.kustomize(flags));
        assert!(theirs.status.success(), "kustomize failed:\n{}", text(&theirs.stderr));
        assert_eq!(ours, text(&theirs.stdout), "for:\n{}", self.read("app/kustomization.yaml"));
        ours
    }

    /// The diagnostic of a build that must fail cleanly.
    #[track_caller]
    pub fn error(&self, flags: &[&str]) -> String {
        let output = self.build_command(KRENDER, flags).output().unwrap();
        assert_eq!((output.status.code(), text(&output.stdout).as_str()), (Some(1), ""), "{}", text(&output.stderr));
        text(&output.stderr)
    }

    /// Like [`Self::error`], for a build that kustomize refuses too.
    #[track_caller]
    pub fn both_fail(&self, flags: &[&str]) -> String {
        assert!(!self.kustomize(flags).status.success(), "kustomize accepts:\n{}", self.read("app/kustomization.yaml"));
        self.error(flags)
    }

    #[track_caller]
    pub fn git(&self, repository: &str, arguments: &[&str]) -> String {
        text(&succeed(self.command("git").args(["-C", repository]).args(arguments)).stdout).trim().to_owned()
    }

    /// Commits everything in a directory, and returns the commit's id.
    pub fn commit(&self, repository: &str) -> String {
        self.git(repository, &["init", "--quiet"]);
        self.git(repository, &["add", "--all"]);
        self.git(repository, &["commit", "--quiet", "--message=Change"]);
        self.git(repository, &["rev-parse", "HEAD"])
    }

    /// Commits a base with one ConfigMap, in the directory `base` of a repository.
    pub fn commit_base(&self, repository: &str, name: &str) -> String {
        self.write(&format!("{repository}/base/kustomization.yaml"), "resources: [map.yaml]\n");
        self.write(&format!("{repository}/base/map.yaml"), config_map(name));
        self.commit(repository)
    }

    pub fn files_below(&self, dir: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path(dir)).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    /// Whether any file that a build leaves behind holds `needle`.
    pub fn has_stored(&self, needle: &str) -> bool {
        let mut files = ["cache", "tmp"].into_iter().flat_map(|dir| self.files_below(dir));
        files.any(|file| text(&fs::read(file).unwrap()).contains(needle))
    }
}
