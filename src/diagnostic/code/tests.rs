//! Generates `docs/findings.md` from the codes.

use std::path::Path;

use super::{FAMILIES, all, without_links};

const INTRODUCTION: &str = "\
<!-- Generated from src/diagnostic/code by `INSTA_UPDATE=always cargo test --lib is_current`. -->
# Errors and findings

A failed build prints one error and nothing on standard output, and exits 1. The error has the place, the source line,
a hint, and the entries that led there. Colour follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`. Values of Secrets
and credentials in URLs are masked, in quoted lines too.

A finding is about input that can be rendered. It has a stable code, which `krender help CODE` explains, and a level:

| Level | Is for | Fails the run |
|---|---|---|
| Error | What is certain: what the API server refuses, what loses or garbles your input, what surely stops an app, and an app that was not looked at | Always |
| Warning | What rests on something that krender cannot see, such as the cluster or your intent | With `--strict` |
| Note | What is only worth knowing | Never |

`krender build` looks for serious mistakes only. `krender check` and `krender build --strict` look for all.

`--allow CODE` leaves one code out, and [`krender.toml`](settings.md#accepting-findings) sets a code's level or accepts
findings by their place. Repeats of a message are folded into one, with a list of places.
";

/// Fails unless a generated file of the repository holds `wanted`, or rewrites it along with the snapshots.
pub(crate) fn assert_is_current(path: &str, wanted: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&file, wanted).unwrap();
    }
    let found = std::fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
    assert!(found == wanted, "{path} is out of date: run `INSTA_UPDATE=always cargo test --lib is_current`");
}

#[test]
fn the_page_of_findings_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for family in FAMILIES {
        page += &format!("\n## {}\n", family.title);
        if let Some(introduction) = family.introduction {
            page += &format!("\n{introduction}\n");
        }
        for code in family.codes {
            page += &format!("\n### `{}`\n\n{} {}\n\n", code.name, code.finds, code.why);
            page += &format!("- Example: {}\n- Fix: {}\n- Level: {}\n", code.example, code.fix, code.level_in_words());
        }
    }
    assert_is_current("docs/findings.md", &page);
}

#[test]
fn every_code_has_its_own_name_and_whole_sentences() {
    let mut names = std::collections::HashSet::new();
    for code in all() {
        assert!(names.insert(code.name), "{}", code.name);
        for text in [code.finds, code.why, code.example, code.fix] {
            assert!(text.ends_with('.'), "{}: {text}", code.name);
        }
    }
}

#[test]
fn a_link_becomes_its_words() {
    assert_eq!(without_links("`a: [b]`. See [Applying](applying.md) (all)."), "`a: [b]`. See Applying (all).");
}
