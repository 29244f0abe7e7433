//! Finding the few ignores that may fit a finding, without trying each.
//!
//! A glob matches only text that holds each of its literal parts. A rule is filed under the part that the fewest
//! other rules have, and a finding looks up the substrings of its names and paths.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Ignore;

#[derive(Debug, Default)]
pub(super) struct RuleIndex {
    by_part: HashMap<Vec<u8>, Vec<usize>>,
    /// Those of the filed parts.
    lengths: BTreeSet<usize>,
    /// Rules with no literal part.
    unfiled: Vec<usize>,
}

impl RuleIndex {
    pub(super) fn new(rules: &[Ignore]) -> Self {
        let parts = Vec::from_iter(rules.iter().map(parts_of));
        let mut counts: HashMap<&str, usize> = HashMap::default();
        for part in parts.iter().flatten() {
            *counts.entry(part).or_default() += 1;
        }
        let mut index = RuleIndex::default();
        for (rule, own) in parts.iter().enumerate() {
            match own.iter().min_by_key(|part| (counts[**part], std::cmp::Reverse(part.len()))) {
                Some(part) => {
                    index.lengths.insert(part.len());
                    index.by_part.entry(part.as_bytes().to_vec()).or_default().push(rule);
                }
                None => index.unfiled.push(rule),
            }
        }
        index
    }

    /// `texts` are all that a rule could be held against.
    pub(super) fn candidates(&self, texts: &[String]) -> Vec<usize> {
        let mut rules = self.unfiled.clone();
        for text in texts {
            for &length in self.lengths.range(..=text.len()) {
                rules.extend(text.as_bytes().windows(length).filter_map(|part| self.by_part.get(part)).flatten());
            }
        }
        rules.sort_unstable();
        rules.dedup();
        rules
    }
}

fn parts_of(rule: &Ignore) -> Vec<&str> {
    let globs = rule.path.iter().chain(&rule.root).chain(rule.resource.iter().flat_map(|pattern| &pattern.0));
    globs.flat_map(|glob| literal_parts(glob.glob().glob())).chain(rule.code.map(|code| code.name)).collect()
}

/// What stands between the first bracket or escape and the last bracket is passed over.
fn literal_parts(glob: &str) -> impl Iterator<Item = &str> {
    let head = glob.split(['[', '{', '\\']).next().unwrap_or_default();
    let tail = glob.rsplit_once([']', '}']).filter(|_| !glob.contains('\\')).map_or("", |(_, tail)| tail);
    // `**/` may match nothing, slash and all.
    [head, tail]
        .into_iter()
        .flat_map(|text| text.split(['*', '?']))
        .map(|part| part.trim_matches('/'))
        .filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::super::glob;
    use super::*;

    #[test]
    fn whatever_a_glob_matches_holds_its_parts() {
        for (pattern, text, parts) in [
            ("apps/*/prod", "apps/web/prod", vec!["apps", "prod"]),
            ("**/vendor/**", "vendor/a", vec!["vendor"]),
            ("web-{a,b*}-[0-9].y?ml", "web-a-1.yaml", vec!["web-", ".y", "ml"]),
            ("*", "any", vec![]),
        ] {
            assert!(glob(pattern).unwrap().is_match(text) && parts.iter().all(|part| text.contains(part)));
            assert_eq!(Vec::from_iter(literal_parts(pattern)), parts);
        }
    }
}
