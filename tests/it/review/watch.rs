//! `check --watch` and `diff --watch`.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::repository::Repository;

struct Watching {
    process: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(repository: &Repository, words: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = repository.command(env!("CARGO_BIN_EXE_krender"));
        let process =
            command.args(words.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
        Watching { process, lines }
    }

    /// All that is printed up to the end of the first run that says some words.
    fn until(&self, words: &str) -> String {
        let mut text = String::new();
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(120)).unwrap_or_else(|_| panic!("only: {text}"));
            if line == "Watching for changes" && text.contains(words) {
                return text;
            }
            text += &(line + "\n");
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn check_prints_again_when_an_input_changes_and_outlives_broken_settings() {
    let repository = Repository::shop();
    let watching = Watching::start(&repository, "check --watch");
    watching.until("2 roots");
    repository.write("README.md", "Nothing reads this.");
    repository.append("base/settings.env", "bad key=1\n");
    assert!(!watching.until("base/settings.env:3").contains("README"));
    repository.write("krender.toml", "\nstrcit = true\n");
    watching.until("krender.toml:2");
    repository.write("krender.toml", "exclude = ['overlays/staging']\n");
    watching.until("1 root");
}

#[test]
fn diff_follows_edits_and_commits() {
    let repository = Repository::shop();
    let watching = Watching::start(&repository, "diff --base HEAD --watch");
    watching.until("");
    repository.edit("overlays/production/resources.yaml", "500m", "750m");
    watching.until("750m");
    repository.commit();
    watching.until("The repository has changed");
    repository.edit("overlays/production/resources.yaml", "750m", "900m");
    assert!(!watching.until("900m").contains("500m"));
}
