//! What may change an object before it is judged, and cannot be run here.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::cel_rule::CelRule;
use super::coverage::Coverage;
use super::nodes::each_text;
use super::script::Assertion;
use super::violation::{RuleTitle, Violation};
use crate::yaml::Node;

/// Words that only lead to a field, or that the languages of patches use themselves.
const STRUCTURAL: &str = "spec template jobTemplate metadata containers initContainers ephemeralContainers name kind \
                          apiVersion securityContext object request value path add type io k8s com kubernetes";

pub(super) struct Mutator {
    pub(super) title: RuleTitle,
    pub(super) coverage: Coverage,
    pub(super) conditions: Vec<Assertion>,
    /// A policy changes only fields that it names. `None` for a webhook, which may change any.
    words: Option<HashSet<SmolStr>>,
}

fn telling_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with(char::is_lowercase) && !STRUCTURAL.split(' ').any(|known| known == *word))
}

impl Mutator {
    pub(super) fn of_anything(title: RuleTitle, coverage: Coverage) -> Self {
        Mutator { title, coverage, conditions: Vec::new(), words: None }
    }

    /// `mutations` are the parts of the policy that say what it changes.
    pub(super) fn of_fields<'n>(
        title: RuleTitle,
        coverage: Coverage,
        mutations: impl IntoIterator<Item = &'n Node>,
    ) -> Self {
        let mut words = HashSet::default();
        for mutation in mutations {
            each_text(mutation, &mut |text| words.extend(telling_words(text).map(SmolStr::from)));
        }
        Mutator { words: Some(words), ..Mutator::of_anything(title, coverage) }
    }

    /// For what sets the requests and limits of pods.
    pub(super) fn of_resources(title: RuleTitle, coverage: Coverage) -> Self {
        let coverage = Coverage::All(vec![Coverage::kind("", "Pod"), coverage]);
        Mutator { words: Some(HashSet::from_iter(["resources".into()])), ..Mutator::of_anything(title, coverage) }
    }

    pub(super) fn may_mend(&self, violation: &Violation) -> bool {
        let Some(own) = &self.words else { return true };
        let texts = violation.words.iter().map(SmolStr::as_str).chain([violation.field.path.as_str()]);
        let mut read = texts.flat_map(telling_words).peekable();
        read.peek().is_none() || read.any(|word| own.contains(word))
    }
}

/// What the readers of the three tools find.
#[derive(Default)]
pub(super) struct PolicySet {
    pub(super) rules: Vec<CelRule>,
    pub(super) mutators: Vec<Mutator>,
}
