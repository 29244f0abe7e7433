//! Finding codes, one family a file, each with its documentation. Their names are stable.
//!
//! `krender help CODE` prints that documentation, and `docs/findings.md` is generated from it.

use std::hash::{Hash, Hasher};

use super::{Diagnostic, Level, Result};

/// Defines a constant for each code, and `FAMILY`, which lists them.
macro_rules! family {
    (
        title: $title:literal,
        $(introduction: $introduction:literal,)?
        $(const $constant:ident = $name:literal: $level:ident, $stage:ident, $tool:ident {
            finds: $finds:literal,
            why: $why:literal,
            example: $example:literal,
            fix: $fix:literal,
            $(other_levels: $other_levels:literal,)?
        })*
    ) => {
        $(pub(crate) const $constant: &super::Code = &super::Code {
            name: $name,
            level: super::Level::$level,
            stage: super::Stage::$stage,
            tool: super::Concern::$tool,
            finds: $finds,
            why: $why,
            example: $example,
            fix: $fix,
            other_levels: optional!($($other_levels)?),
        };)*

        pub(super) const FAMILY: super::Family = super::Family {
            #[cfg(test)]
            title: $title,
            #[cfg(test)]
            introduction: optional!($($introduction)?),
            codes: &[$($constant),*],
        };
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($text:literal) => {
        Some($text)
    };
}

mod broken;
mod cautions;
mod changes;
mod charts;
mod clusters;
mod input;
mod policies;
mod server;
mod settings;
mod slips;
mod steps;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use broken::*;
pub(crate) use cautions::*;
pub(crate) use changes::*;
pub(crate) use charts::*;
pub(crate) use clusters::*;
pub(crate) use input::*;
pub(crate) use policies::*;
pub(crate) use server::*;
pub(crate) use settings::*;
pub(crate) use slips::*;
pub(crate) use steps::*;

/// In the order of the manual.
const FAMILIES: [Family; 11] = [
    slips::FAMILY,
    input::FAMILY,
    steps::FAMILY,
    charts::FAMILY,
    server::FAMILY,
    broken::FAMILY,
    clusters::FAMILY,
    policies::FAMILY,
    settings::FAMILY,
    changes::FAMILY,
    cautions::FAMILY,
];

/// The findings for which `build` prints nothing.
pub(crate) const SLIPS: &[&Code] = slips::FAMILY.codes;

/// A section of the manual.
struct Family {
    #[cfg(test)]
    title: &'static str,
    #[cfg(test)]
    introduction: Option<&'static str>,
    codes: &'static [&'static Code],
}

/// A kind of finding. Its texts are whole sentences, in Markdown.
#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) name: &'static str,
    /// What is certain is an error. What rests on something that krender cannot see is a warning.
    pub(crate) level: Level,
    pub(crate) stage: Stage,
    pub(crate) tool: Concern,
    pub(crate) finds: &'static str,
    pub(crate) why: &'static str,
    pub(crate) example: &'static str,
    pub(crate) fix: &'static str,
    /// The circumstances that raise or lower `level`.
    pub(crate) other_levels: Option<&'static str>,
}

/// Which runs look for a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Every build, since that costs nothing.
    Build,
    /// `check`, and a build under `--strict`.
    Check,
    /// Only a run that has two revisions.
    Comparison,
}

/// The program without which a code does not arise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Concern {
    Any,
    /// kustomize reads the text, and not a controller by itself.
    Kustomize,
    BuiltinEngine,
    /// A person or a script applies the object. A controller applies only what differs by its own comparison.
    Kubectl,
    ClientSideApply,
}

impl Code {
    /// Says the code's level, which runs look for it, and where it has another level.
    pub(crate) fn level_in_words(&self) -> String {
        let level = match self.level {
            Level::Note => "A note",
            Level::Warning => "A warning",
            Level::Error => "An error",
        };
        let runs = match self.stage {
            Stage::Build => "in every run",
            Stage::Check => "from `check` and `--strict`",
            Stage::Comparison => "where two revisions are compared",
        };
        match self.other_levels {
            Some(other_levels) => format!("{level}, {runs}. {other_levels}"),
            None => format!("{level}, {runs}."),
        }
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Code {}

impl Hash for Code {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Code> {
    FAMILIES.iter().flat_map(|family| family.codes).copied()
}

pub(crate) fn named(name: &str) -> Result<&'static Code> {
    if let Some(code) = all().find(|code| code.name == name) {
        return Ok(code);
    }
    let error = Diagnostic::error(format_args!("there is no finding code `{name}`"));
    Err(error.suggest(name, all().map(|code| code.name)))
}

/// A code's text for a reader outside the manual, where each link is only its words.
pub(crate) fn without_links(markdown: &str) -> String {
    let mut plain = String::new();
    let mut rest = markdown;
    while let Some((before, link)) = rest.split_once("](")
        && let Some((lead, words)) = before.rsplit_once('[')
        && let Some((_, after)) = link.split_once(')')
    {
        plain.push_str(lead);
        plain.push_str(words);
        rest = after;
    }
    plain + rest
}
