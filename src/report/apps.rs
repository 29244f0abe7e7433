//! A cluster's apps, as `build` prints them.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::diagnostic::{Diagnostic, Result, printable};
use crate::review::build::BuiltApp;

#[derive(Serialize)]
struct App<'a> {
    id: String,
    status: &'static str,
    reason: Option<&'a str>,
    /// Byte for byte as a build of a root prints them.
    resources: Vec<&'a RawValue>,
}

/// A comment that names the app, and its objects.
pub(crate) fn yaml(app: &BuiltApp) -> String {
    let name = printable::inline(&app.id.to_string()).into_owned();
    let Some(output) = app.outcome.rendered() else {
        return format!("---\n# {name}: {}\n", app.outcome.status().word());
    };
    let mut text = format!("---\n# {name}\n");
    text.extend(output.stream());
    text
}

pub(crate) fn json_line(app: &BuiltApp) -> Result<String> {
    let lines = match app.outcome.rendered() {
        Some(output) => output.json_lines()?,
        None => Vec::new(),
    };
    let unprintable = |error| Diagnostic::error(format_args!("cannot print `{}` as JSON: {error}", app.id));
    let resources = lines.iter().map(|line| serde_json::from_str(line).map_err(unprintable));
    let line = App {
        id: app.id.to_string(),
        status: app.outcome.status().word(),
        reason: app.reason.as_ref().map(|report| report.message()),
        resources: resources.collect::<Result<_>>()?,
    };
    Ok(serde_json::to_string(&line).map_err(unprintable)? + "\n")
}
