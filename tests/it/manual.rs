//! The manual's links lead somewhere, and it leaves out no flag.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{folders, krender, repository};

fn pages() -> Vec<PathBuf> {
    let docs = folders("docs").into_iter().filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    let others = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "plugins/README.md", "testdata/README.md"];
    docs.chain(others.map(String::from)).map(|page| repository(&page)).collect()
}

/// As GitHub makes them of the headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let prose = String::from_iter(text.split("```").step_by(2));
    let mut anchors = Vec::new();
    for heading in prose.lines().filter(|line| line.starts_with('#')) {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        anchors.push(words.chars().filter(|it| it.is_alphanumeric() || *it == '-').collect());
    }
    anchors
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#: ]*)(?:#([^)]+))?\)").unwrap();
    let mut followed = 0;
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |anchor: regex::Match| anchors(&target).iter().any(|it| it == anchor.as_str());
            assert!(target.exists() && found.get(2).is_none_or(has_heading), "{} in {page:?}", &found[0]);
            followed += 1;
        }
    }
    assert!(followed > 100);
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    for page in folders("docs").iter().filter(|name| name.ends_with(".md")) {
        assert!(readme.contains(&format!("(docs/{page})")), "{page}");
    }
}

#[test]
fn the_manual_has_every_flag_of_the_main_commands() {
    let flag = Regex::new(r"--[a-z][a-z-]+").unwrap();
    let manual = String::from_iter(pages().iter().map(|page| fs::read_to_string(page).unwrap()));
    let documented = HashSet::<&str>::from_iter(flag.find_iter(&manual).map(|found| found.as_str()));
    let mut missing = Vec::new();
    for command in ["build", "check", "diff", "list", "deps", "explain", "images", "fetch", "verify"] {
        let help = krender(repository(""), &[command, "--help"]).output();
        missing.extend(flag.find_iter(&help).map(|it| it.as_str().to_owned()).filter(|it| !documented.contains(&**it)));
    }
    assert!(missing.is_empty(), "{missing:?}");
}
