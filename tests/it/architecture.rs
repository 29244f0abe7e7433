//! What the architecture page says of the rooms.

mod circles;

use std::path::PathBuf;

use regex::Regex;

use crate::support::repository;

/// Each source file's path below `src`, its room, and its code without comments and tests.
fn sources() -> Vec<(PathBuf, String, String)> {
    let files = walkdir::WalkDir::new(repository("src")).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: PathBuf| {
        let inner = file.strip_prefix(repository("src")).unwrap().with_extension("");
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        (inner.clone(), inner.iter().next().unwrap().to_str().unwrap().to_owned(), code.join("\n"))
    };
    let all = files.filter(|file| file.extension().is_some_and(|end| end == "rs")).map(read);
    all.filter(|(inner, ..)| !inner.iter().any(|name| name == "tests")).collect()
}

#[test]
fn a_room_imports_only_from_the_rows_above_it() {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Rooms")).unwrap();
    let rows: Vec<&str> = table.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0)).collect();
    let row_of = |room: &str| rows.iter().position(|row| *row == room);
    let imports = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    let sources = sources();
    for (file, room, code) in sources.iter().filter(|(_, room, _)| !["lib", "main", "fuzz"].contains(&room.as_str())) {
        let own = row_of(room).unwrap_or_else(|| panic!("the table lacks `{room}`"));
        for import in imports.captures_iter(code) {
            for other in import[1].split(['{', '}', ',', ' ']).filter(|other| !["", room].contains(other)) {
                assert!(row_of(other).is_some_and(|row| row < own), "{} imports `{other}`", file.display());
            }
        }
    }
    assert!(rows.iter().all(|row| sources.iter().any(|(_, room, _)| room == row)), "the table has a room too many");
}

fn touches_the_machine(code: &str) -> Option<&str> {
    static CALLS: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        let calls = [
            r"\bfs::|\bstd::\{[^}]*\b(fs|process)\b|\bstd::(fs|os)\b|\bstd::process::(\{|Command|exit)",
            r"\b(walkdir|tempfile|dunce)::|\bWalkBuilder\b|\bGitignore::new\b",
            r"\.(exists|try_exists|is_symlink|symlink_metadata|canonicalize|read_dir|read_link)\(\)",
            // An archive's entry has a kind too.
            r"(?m)(^|[^d]|[^n]d)\.(is_dir|is_file|metadata)\(\)",
        ];
        Regex::new(&calls.join("|")).unwrap()
    });
    CALLS.find(code).map(|call| call.as_str())
}

#[test]
fn only_the_room_system_calls_the_file_system_or_starts_a_program() {
    for sample in ["std::fs::read(a)", "use std::{env, fs};", "path.is_dir()", "use std::process::Command;"] {
        assert!(touches_the_machine(sample).is_some(), "{sample}");
    }
    for (file, _, code) in sources().iter().filter(|(_, room, _)| room != "system") {
        assert_eq!(touches_the_machine(code), None, "{}", file.display());
    }
}

#[test]
fn every_file_can_be_checked_out_on_windows_and_macos() {
    let reserved = Regex::new(r#"(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|[<>:"|?*\\\x00-\x1f]|[. ]$"#).unwrap();
    assert!(["nul.bin", "AUX", "a:b", "a."].iter().all(|name| reserved.is_match(name)) && !reserved.is_match("null"));
    let mut seen = std::collections::HashSet::new();
    let mut walk = ignore::WalkBuilder::new(repository(""));
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    for entry in walk.build().skip(1).map(Result::unwrap) {
        assert!(!reserved.is_match(entry.file_name().to_str().unwrap()), "{entry:?}");
        assert!(seen.insert(entry.path().to_str().unwrap().to_lowercase()), "{entry:?} differs only in case");
    }
}
