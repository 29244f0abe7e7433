//! What a release after the built-in schemas may have added: a field or a choice that is no slip for a known one.

use crate::diagnostic::{Diagnostic, Level, suggest};
use crate::kube::crds::OpenApiSchema;
use crate::yaml::{Node, Tag};

/// The length from which two edits still leave a word recognisable.
const LONG_WORD: usize = 8;

pub(super) fn lowered_if(may_be_new: bool, finding: Diagnostic) -> Diagnostic {
    if may_be_new { finding.at_most(Level::Warning).note("a newer release may have it") } else { finding }
}

pub(super) fn may_be_new_choice(value: &Node, choices: &[Node]) -> bool {
    value.tag == Tag::Str && !choices.iter().any(|choice| is_near_miss(value.text(), choice.text()))
}

/// A field that the kind has in another place is far more often misplaced than new.
pub(super) fn may_be_new_field(name: &str, parent: OpenApiSchema, whole: OpenApiSchema) -> bool {
    let is_spelt_as_field =
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(char::is_alphanumeric);
    is_spelt_as_field && !parent.properties().any(|(known, _)| is_near_miss(name, known)) && !has_field(whole, name)
}

fn is_near_miss(given: &str, known: &str) -> bool {
    suggest::is_slip(given, known)
        || (known.len() >= LONG_WORD
            && given.len().abs_diff(known.len()) <= 2
            && strsim::osa_distance(given, known) <= 2)
}

fn has_field(schema: OpenApiSchema, name: &str) -> bool {
    schema.properties().any(|(known, inner)| known == name || has_field(inner, name))
        || schema.item().is_some_and(|item| has_field(item, name))
}
