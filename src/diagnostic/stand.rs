//! Where a finding in a chart's output stands: at the line that the user can change to mend it.

use super::Diagnostic;
use super::source::{Location, SourceName, Sources};

pub(super) enum Stand {
    /// At the line of values that set it.
    AtValue,
    /// At the line that names a chart whose files are not the user's.
    AtEntry(Location),
}

impl Stand {
    /// `None` if it stays at its template, or is in no chart's output.
    pub(super) fn of(
        finding: &Diagnostic,
        printed: &Location,
        template: &Location,
        value: Option<&Location>,
        sources: &Sources,
    ) -> Option<Self> {
        let SourceName::Rendered { entry, .. } = printed.source.name else { return None };
        // What is no YAML is the template's doing, whatever the value.
        finding.code?;
        if value.is_some_and(|value| sources.is_editable(value)) && !is_written_key(printed, template) {
            return Some(Stand::AtValue);
        }
        if sources.is_editable(template) {
            return None;
        }
        sources.setter(entry).filter(|entry| sources.is_editable(entry)).map(Stand::AtEntry)
    }
}

/// Whether a finding points at a key that the template itself spells out.
fn is_written_key(printed: &Location, template: &Location) -> bool {
    let rest = printed.line_text().get(printed.byte..).unwrap_or_default();
    let key = rest.split_once(':').filter(|(_, after)| after.is_empty() || after.starts_with(' '));
    key.is_some_and(|(key, _)| template.line_text().contains(&format!("{key}:")))
}
