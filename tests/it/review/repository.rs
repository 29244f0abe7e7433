//! A git repository in a temporary folder. The second tier uses it too.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Repository {
    pub top: PathBuf,
    home: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Run {
        assert!(self.text().contains(words), "no {words:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Run {
        assert!(!self.text().contains(words), "{words:?} is in:\n{}", self.text());
        self
    }

    /// The codes of the findings in `check --format json`, sorted, but for the note on kinds without a schema.
    pub fn codes(&self) -> Vec<String> {
        let findings = self.json()["findings"].as_array().unwrap().clone();
        let mut codes = Vec::from_iter(findings.iter().map(|it| it["code"].as_str().unwrap_or("error").to_owned()));
        codes.retain(|code| code != "not-validated");
        codes.sort();
        codes
    }

    /// The lines of `build --output-format json` for a cluster, by their ids.
    pub fn apps(&self) -> serde_json::Map<String, serde_json::Value> {
        let apps = self.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        apps.map(|app| (app["id"].as_str().unwrap().to_owned(), app)).collect()
    }

    pub fn lines(&self) -> Vec<&str> {
        self.stdout.lines().collect()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

impl Repository {
    pub fn empty() -> Repository {
        let home = TempDir::new().unwrap();
        let top = dunce::canonicalize(home.path()).unwrap().join("repository");
        fs::create_dir(&top).unwrap();
        let repository = Repository { top, home };
        repository.git("init -q -b main");
        repository
    }

    pub fn copy_of(tree: &Path) -> Repository {
        let repository = Repository::empty();
        for file in WalkDir::new(tree).into_iter().map(Result::unwrap).filter(|it| !it.file_type().is_dir()) {
            let place = repository.top.join(file.path().strip_prefix(tree).unwrap());
            fs::create_dir_all(place.parent().unwrap()).unwrap();
            fs::write(place, fs::read(file.path()).unwrap()).unwrap();
        }
        repository.commit();
        repository
    }

    pub fn shop() -> Repository {
        Repository::example("shop")
    }

    pub fn example(name: &str) -> Repository {
        Repository::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name))
    }

    /// A program that sees none of the user's settings.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.top).env("GIT_CONFIG_NOSYSTEM", "1").env("NO_COLOR", "1");
        command.env("GIT_CONFIG_GLOBAL", self.home.path().join("gitconfig"));
        command.env("PRE_COMMIT_HOME", self.home.path().join("pre-commit"));
        command.env("KRENDER_CACHE_DIR", self.home.path().join("cache"));
        command.env("KUSTOMIZE_PLUGIN_HOME", self.top.join("plugin-home"));
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        command
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> Run {
        Run::of(self.command("git").args(words.split(' '))).exits(0)
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --no-verify -m change");
    }

    pub fn run(&self, words: &str) -> Run {
        self.run_in(".", words)
    }

    pub fn run_in(&self, folder: &str, words: &str) -> Run {
        Run::of(self.command(env!("CARGO_BIN_EXE_krender")).current_dir(self.top.join(folder)).args(words.split(' ')))
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.top.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, &(self.read(path) + text));
    }

    /// A kustomization with one ConfigMap, in `map.yaml`.
    pub fn root(&self, folder: &str, value: &str) {
        self.write(&format!("{folder}/kustomization.yaml"), "resources: [map.yaml]\n");
        self.write(&format!("{folder}/map.yaml"), &config_map("settings", value));
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) {
        let path = self.top.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.top.join(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "no {old:?} in {path}");
        self.write(path, &self.read(path).replace(old, new));
    }
}

pub fn config_map(name: &str, value: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  key: {value}\n")
}
