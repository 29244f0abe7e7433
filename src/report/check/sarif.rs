//! Findings in SARIF 2.1.0.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::{Annotation, NO_CODE};
use crate::diagnostic::code::without_links;
use crate::diagnostic::{Report, Result};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Tool<'a>,
    column_kind: &'static str,
    results: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    driver: Driver<'a>,
}

#[derive(Serialize)]
struct Driver<'a> {
    name: &'static str,
    version: &'static str,
    rules: Vec<Rule<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule<'a> {
    id: &'a str,
    short_description: Text,
    help: Text,
}

#[derive(Serialize)]
struct Text {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    rule_id: &'a str,
    rule_index: usize,
    level: &'static str,
    message: Text,
    locations: Vec<Location>,
    partial_fingerprints: Fingerprints<'a>,
}

#[derive(Serialize)]
struct Fingerprints<'a> {
    #[serde(rename = "krender/v1")]
    first: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
}

pub(crate) fn log(annotations: &[Annotation]) -> Result<String> {
    let mut rules = IndexMap::new();
    let mut results = Vec::new();
    for annotation in annotations {
        let rule = rule(&annotation.report);
        // Brackets would make a link.
        let text = annotation.full_text().replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
        results.push(Finding {
            rule_id: rule.id,
            rule_index: rules.insert_full(rule.id, rule).0,
            level: annotation.report.level().word(),
            message: Text { text },
            locations: vec![location(annotation)],
            partial_fingerprints: Fingerprints { first: &annotation.fingerprint },
        });
    }
    let driver = Driver { name: "krender", version: env!("CARGO_PKG_VERSION"), rules: rules.into_values().collect() };
    let run = Run { tool: Tool { driver }, column_kind: "unicodeCodePoints", results };
    crate::report::json(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

fn rule(report: &Report) -> Rule<'_> {
    let (finds, fix) = match report.diagnostic().code {
        Some(code) => (without_links(code.finds), without_links(code.fix)),
        None => ("Input that does not build.".to_owned(), "Do as the message says.".to_owned()),
    };
    Rule { id: report.code().unwrap_or(NO_CODE), short_description: Text { text: finds }, help: Text { text: fix } }
}

fn location(annotation: &Annotation) -> Location {
    let uri = utf8_percent_encode(&annotation.place.path, NOT_IN_PATHS).to_string();
    let region = Region { start_line: annotation.place.line, start_column: annotation.place.column };
    Location { physical_location: PhysicalLocation { artifact_location: Artifact { uri }, region } }
}
