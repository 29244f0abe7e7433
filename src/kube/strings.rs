//! The strings that only a controller parses. `strings.txt` opens with its syntax.

use std::sync::LazyLock;

use super::route::FieldRoute;
use super::sections::{Sections, setting};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) enum StringForm {
    Duration { takes_seconds: bool },
    Integer,
    Range,
    Pattern,
    Schedule,
    Words(Words),
    SyncOptions,
    GitUrl,
    OciUrl,
    ChartUrl,
    LevelVersion,
    Name,
}

#[derive(Clone, Copy)]
pub(crate) struct Words {
    /// With commas between.
    pub(crate) known: &'static str,
    pub(crate) takes_several: bool,
    pub(crate) refuses_others: bool,
    pub(crate) ignores_case: bool,
}

static TABLE: LazyLock<Sections<(FieldRoute, StringForm)>> =
    LazyLock::new(|| Sections::read(include_str!("strings.txt"), read_row));

fn read_row(words: &[&'static str]) -> Option<(FieldRoute, StringForm)> {
    let [path, form, ref settings @ ..] = *words else { return None };
    let form = match form.split_once('=').unwrap_or((form, "")) {
        ("duration", _) => StringForm::Duration { takes_seconds: setting(settings, "or").is_some() },
        ("integer", _) => StringForm::Integer,
        ("range", _) => StringForm::Range,
        ("pattern", _) => StringForm::Pattern,
        ("schedule", _) => StringForm::Schedule,
        ("sync-options", _) => StringForm::SyncOptions,
        ("git-url", _) => StringForm::GitUrl,
        ("oci-url", _) => StringForm::OciUrl,
        ("chart-url", _) => StringForm::ChartUrl,
        ("level-version", _) => StringForm::LevelVersion,
        ("name", _) => StringForm::Name,
        (rule @ ("one" | "some" | "only"), known) => StringForm::Words(Words {
            known,
            takes_several: rule == "some",
            refuses_others: rule == "only",
            ignores_case: setting(settings, "case").is_some(),
        }),
        _ => return None,
    };
    Some((FieldRoute::new(path), form))
}

pub(crate) fn of(object: &Node) -> Vec<(&Node, StringForm)> {
    let mut found = Vec::new();
    for (path, form) in TABLE.named("", "Any").chain(TABLE.of(object)) {
        found.extend(path.all(object).into_iter().map(|node| (node, *form)));
    }
    found
}
