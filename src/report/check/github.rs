//! Findings as GitHub's workflow commands.

use super::Annotation;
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
    let mut properties = format!("title={}", report.code().unwrap_or("krender"));
    if let (Some(file), Some(line), Some(column)) = (annotation.file(), report.line(), report.column()) {
        let file = escaped(file).replace(':', "%3A").replace(',', "%2C");
        properties.push_str(&format!(",file={file},line={line},col={column}"));
    }
    format!("::{level} {properties}::{}\n", escaped(&annotation.full_text()))
}

fn escaped(text: &str) -> String {
    printable::without_tags(&printable::lines(text)).replace('%', "%25").replace('\n', "%0A")
}
