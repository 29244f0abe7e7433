//! A diff as one page that loads nothing. The plan is markup, and a script draws the changes from data.

mod data;
mod markup;
mod objects;
mod plan;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub(crate) use plan::NewFindings;
use sha2::{Digest, Sha256};

use super::noise::Noise;
use super::summary;
use crate::diagnostic::Result;
use crate::review::diff::Diff;

const TEMPLATE: &str = include_str!("html/page.html");
const STYLE: &str = include_str!("html/page.css");
/// Each module comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("html/script/dom.js"),
    include_str!("html/script/model.js"),
    include_str!("html/script/lazy.js"),
    include_str!("html/script/words.js"),
    include_str!("html/script/lines.js"),
    include_str!("html/script/cards.js"),
    include_str!("html/script/tree.js"),
    include_str!("html/script/main.js"),
];

pub(crate) fn page(diff: &Diff, findings: &NewFindings, noise: &Noise) -> Result<String> {
    let objects = objects::all(&diff.targets);
    let style = inline_source(&[STYLE]);
    let script = inline_source(&MODULES);
    let slots = [
        ("style-hash", hash(&style)),
        ("script-hash", hash(&script)),
        ("headline", markup::text(&summary::headline(&diff.targets))),
        ("plan", plan::markup(diff, &objects, findings, noise)),
        ("data", data::json(diff, &objects, noise)?),
        ("style", style),
        ("script", script),
    ];
    Ok(fill(&slots))
}

/// Modules that are joined need no imports. A browser hashes `\n`, whatever line ends the checkout had.
fn inline_source(files: &[&str]) -> String {
    let mut source = String::new();
    for line in files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with("import ")) {
        source.extend([line, "\n"]);
    }
    source
}

fn hash(source: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(source)))
}

/// One pass over the template, so that users' text is never searched for slots.
fn fill(slots: &[(&str, String)]) -> String {
    let mut page = String::new();
    for piece in TEMPLATE.split("{{") {
        let (name, rest) = piece.split_once("}}").unwrap_or(("", piece));
        if let Some((_, content)) = slots.iter().find(|(slot, _)| *slot == name) {
            page.push_str(content);
        }
        page.push_str(rest);
    }
    page
}
