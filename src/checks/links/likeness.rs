//! Whether one name is a slip for another, and an index that finds such names without comparing every pair.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

pub(super) use crate::diagnostic::suggest::is_slip;
use crate::diagnostic::suggest::{LONGEST_NAME, bare};

/// Candidates kept under one key. Many names that differ in one place are a series, and no evidence of a slip.
const MOST_ALIKE: usize = 8;

/// Whether one name is the other with one more word at its start or its end, as `web` and `web-api` are.
pub(super) fn differs_by_a_word(one: &str, other: &str) -> bool {
    shortened(one).any(|short| short == other) || shortened(other).any(|short| short == one)
}

fn shortened(name: &str) -> impl Iterator<Item = &str> {
    [name.split_once('-').map(|(_, rest)| rest), name.rsplit_once('-').map(|(rest, _)| rest)].into_iter().flatten()
}

/// Two names that are alike share one of these.
fn keys(name: &str) -> Vec<u64> {
    let hash = |bytes: &[u8]| FixedState::default().hash_one(bytes);
    let whole = bare(name);
    let without = |index| hash(&[&whole[..index], &whole[index + 1..]].concat());
    let slips = (0..whole.len()).take_while(|_| name.len() <= LONGEST_NAME).map(without);
    [hash(&whole)].into_iter().chain(slips).chain(shortened(name).map(|short| hash(&bare(short)))).collect()
}

/// Positions in some list, by the names that they go by.
#[derive(Default)]
pub(super) struct Alike(HashMap<u64, Vec<usize>>);

impl Alike {
    pub(super) fn new<'a>(names: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        let mut index = Alike::default();
        for (position, name) in names {
            for key in keys(name) {
                let positions = index.0.entry(key).or_default();
                if positions.len() < MOST_ALIKE && positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        index
    }

    /// Those that may be like `name`, in order. The caller has yet to compare them.
    pub(super) fn candidates(&self, name: &str) -> Vec<usize> {
        let mut positions: Vec<usize> =
            keys(name).iter().filter_map(|key| self.0.get(key)).flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_found_and_a_sibling_is_not() {
        let slips =
            [("wbe", "web"), ("app-secret", "app-secrets"), ("app_config", "App-Config"), ("setings", "settings")];
        for (given, meant) in slips {
            assert!(is_slip(given, meant), "{given}");
            assert_eq!(Alike::new([(0, "other"), (1, meant)]).candidates(given), [1]);
        }
        for (given, sibling) in
            [("db-1", "db-2"), ("db-ro", "db-rw"), ("zone-a", "zone-b"), ("redis", "redis2"), ("a", "a")]
        {
            assert!(!is_slip(given, sibling), "{given}");
        }
    }
}
