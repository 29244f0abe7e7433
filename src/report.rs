//! The formats of each command's answer. Each is a function of what `review` returns, which is masked already.

pub(crate) mod apps;
pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod explain;
mod finding;
pub(crate) mod graph;
pub(crate) mod images;
pub(crate) mod page;
pub(crate) mod remarks;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result, printable};

/// How text for people is shown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub(crate) is_coloured: bool,
    /// Nothing is left to a count.
    pub(crate) is_verbose: bool,
}

/// Indented, with its keys in alphabetical order.
fn json(document: &impl Serialize) -> Result<String> {
    Ok(printable::json(&format!("{:#}\n", to_value(document)?)))
}

pub(crate) fn json_line(document: &impl Serialize) -> Result<String> {
    Ok(printable::json(&format!("{}\n", to_value(document)?)))
}

fn to_value(document: &impl Serialize) -> Result<serde_json::Value> {
    serde_json::to_value(document).map_err(|error| Diagnostic::error(format_args!("cannot print JSON: {error}")))
}
