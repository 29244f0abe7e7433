//! Findings as GitHub's workflow commands.

use super::{Annotation, RepositoryPlace};
use crate::diagnostic::{Level, printable};

pub(crate) fn commands(annotations: &[Annotation]) -> String {
    annotations.iter().map(command).collect()
}

fn command(annotation: &Annotation) -> String {
    let report = &annotation.report;
    let level = match report.level() {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let RepositoryPlace { path, line, column } = &annotation.place;
    let file = escaped(path).replace(':', "%3A").replace(',', "%2C");
    let properties = format!("title={},file={file},line={line},col={column}", report.code().unwrap_or("krender"));
    format!("::{level} {properties}::{}\n", escaped(&annotation.full_text()))
}

fn escaped(text: &str) -> String {
    printable::without_tags(&printable::lines(text)).replace('%', "%25").replace('\n', "%0A")
}
