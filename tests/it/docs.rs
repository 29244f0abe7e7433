//! The `krender` commands in the README and the docs.

use std::process::Command;

use crate::support::{folders, krender, repository};

/// The arguments of each `krender` command in a page's code blocks, up to any pipe or comment.
fn commands(page: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(repository(page)).unwrap().replace("\\\n", " ");
    let lines = text.split("```").skip(1).step_by(2).flat_map(str::lines);
    let lines = lines.filter_map(|line| line.trim_start_matches(['$', ' ']).strip_prefix("krender "));
    let is_argument = |word: &&str| !word.starts_with(['|', '#', '>', '&']);
    lines
        .map(|line| {
            line.split_whitespace()
                .take_while(is_argument)
                .map(|word| word.trim_matches(['\'', '"']).to_owned())
                .collect()
        })
        .collect()
}

/// Those that need only `examples/` have to succeed. The others need a user's own tree, or programs that the second
/// tier runs them with, so here they only have to parse.
#[test]
fn every_command_shown_runs_or_parses() {
    let copy = tempfile::tempdir().unwrap();
    assert!(
        Command::new("cp")
            .arg("-R")
            .args([repository("examples"), repository("plugins")])
            .arg(copy.path())
            .status()
            .unwrap()
            .success()
    );
    let pages = folders("docs").into_iter().map(|page| format!("docs/{page}")).chain(["README.md".to_owned()]);
    let mut ran = 0;
    for arguments in pages.flat_map(|page| commands(&page)) {
        let mut arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let needs_more = ["verify", "--enable-helm", "--enable-alpha-plugins", "--base", "--since", "cluster"];
        if arguments.iter().any(|word| word.starts_with("examples/"))
            && !arguments.iter().any(|word| needs_more.contains(word))
        {
            ran += 1;
        } else {
            arguments.insert(arguments.iter().position(|word| *word == "--").unwrap_or(arguments.len()), "--help");
        }
        let run = krender(&copy, &arguments);
        // `diff` exits 1 when it finds a difference.
        assert!(
            run.code == Some(0) || (arguments[0] == "diff" && run.code == Some(1)),
            "{arguments:?}: {}",
            run.stderr
        );
    }
    assert!(ran >= 8, "{ran}");
}
