//! The tables that are written by hand, with rows under a heading for each kind.

use foldhash::HashMap;

use crate::kube::Object;
use crate::yaml::Node;

/// The rows of a table under each `[GROUP/KIND...]` heading. The core group is written as nothing.
pub(super) struct Sections<T>(HashMap<&'static str, Vec<(&'static str, Vec<T>)>>);

impl<T> Sections<T> {
    /// The tables are ours and a test reads all of each, so a fault in one is a bug and not an input error.
    pub(super) fn read(text: &'static str, read_row: fn(&[&'static str]) -> Option<T>) -> Self {
        let mut sections: HashMap<_, Vec<_>> = HashMap::default();
        for section in text.split("\n[").skip(1) {
            let (heading, rows) = section.split_once("]\n").expect("a heading");
            for (group, kind) in heading.split(' ').map(|name| name.split_once('/').expect("a group and a kind")) {
                let rows = rows.lines().filter(|row| !row.is_empty() && !row.starts_with('#'));
                let read =
                    |row: &'static str| read_row(&Vec::from_iter(row.split(' '))).unwrap_or_else(|| panic!("{row}"));
                sections.entry(kind).or_default().push((group, rows.map(read).collect()));
            }
        }
        Sections(sections)
    }

    pub(super) fn named(&self, group: &str, kind: &str) -> impl Iterator<Item = &T> {
        let sections = self.0.get(kind).map_or([].as_slice(), Vec::as_slice);
        sections.iter().filter(move |(its, _)| *its == group).flat_map(|(_, rows)| rows)
    }

    pub(super) fn of(&self, object: &Node) -> impl Iterator<Item = &T> {
        self.named(Object(object).group(), Object(object).kind())
    }
}

/// The value of a word such as `name=spec.secretName` in a row.
pub(super) fn setting(words: &[&'static str], key: &str) -> Option<&'static str> {
    words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
}
