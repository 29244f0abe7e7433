//! What the README and the docs say: their `krender` commands, and the order of the modules.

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

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let rows: Vec<&str> = table.lines().filter_map(|line| line.split('|').nth(1)).collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&format!("`{module}`")));
    let imports = regex::Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for file in walkdir::WalkDir::new(repository("src")).into_iter().map(Result::unwrap) {
        let inner = file.path().strip_prefix(repository("src")).unwrap().with_extension("");
        let module = inner.iter().next().map_or("", |name| name.to_str().unwrap());
        if file.file_type().is_dir()
            || file.path().extension().unwrap() != "rs"
            || ["lib", "main", "fuzz"].contains(&module)
        {
            continue;
        }
        let own = row_of(module).unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for import in imports.captures_iter(&code) {
            for other in import[1].split(['{', '}', ',', ' ']).filter(|other| !["", module].contains(other)) {
                assert!(row_of(other).is_some_and(|row| row < own), "{} imports `{other}`", inner.display());
            }
        }
    }
}
