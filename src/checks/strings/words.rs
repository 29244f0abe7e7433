//! Settings that are words. A controller passes over one that it does not know, so a slip loses the setting in silence.

use super::unusable;
use crate::checks::faults::invalid;
use crate::diagnostic::{Diagnostic, Level, suggest};
use crate::kube::strings::Words;

const SWITCH: &str = "true,false";
const SYNC_OPTIONS: [(&str, &str); 14] = [
    ("ApplyOutOfSyncOnly", SWITCH),
    ("ClientSideApplyMigration", SWITCH),
    ("CreateNamespace", SWITCH),
    ("Delete", "true,false,confirm"),
    ("FailOnSharedResource", SWITCH),
    ("Force", SWITCH),
    ("Prune", "true,false,confirm"),
    ("PruneLast", SWITCH),
    ("PrunePropagationPolicy", "foreground,background,orphan"),
    ("Replace", SWITCH),
    ("RespectIgnoreDifferences", SWITCH),
    ("ServerSideApply", SWITCH),
    ("SkipDryRunOnMissingResource", SWITCH),
    ("Validate", SWITCH),
];

pub(super) fn fault(text: &str, words: Words) -> Option<Diagnostic> {
    let known = || words.known.split(',');
    let is_known = |word: &str| known().any(|it| it == word || (words.ignores_case && it.eq_ignore_ascii_case(word)));
    let given = if words.takes_several { Vec::from_iter(text.split(',').map(str::trim)) } else { vec![text] };
    let word = given.into_iter().find(|word| !word.is_empty() && !is_known(word))?;
    if words.refuses_others {
        return Some(invalid(format_args!("has to be one of {}", suggest::list(known(), 9))).suggest(word, known()));
    }
    Some(passed_over(word, &Vec::from_iter(known().map(str::to_owned))))
}

pub(super) fn of_sync_options(text: &str) -> Option<Diagnostic> {
    let is_known = |option: &str| {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        SYNC_OPTIONS.iter().any(|(known, values)| *known == name && values.split(',').any(|it| it == value))
    };
    let option = text.split(',').map(str::trim).find(|option| !option.is_empty() && !is_known(option))?;
    let mut known = Vec::new();
    for (name, values) in SYNC_OPTIONS {
        known.extend(values.split(',').map(|value| format!("{name}={value}")));
    }
    Some(passed_over(option, &known))
}

/// Only a near miss is certain: a newer controller may know any other word.
fn passed_over(word: &str, known: &[String]) -> Diagnostic {
    let finding = unusable(format_args!("has `{word}`, which its controller passes over"));
    let is_meant = |known: &&String| {
        let (word, known) = (word.to_lowercase(), known.to_lowercase());
        strsim::osa_distance(&word, &known) <= 1 + usize::from(known.len() >= 12) || known == format!("{word}=true")
    };
    match known.iter().find(is_meant) {
        Some(meant) => finding.did_you_mean(word, meant),
        None => finding.at_most(Level::Warning).suggest(word, known.iter().map(String::as_str)),
    }
}
