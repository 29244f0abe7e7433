//! The fields that only some releases have. `types.tsv` knows only the newest.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::types::{self, Struct, StructId};

type Changes = Vec<(&'static str, RangeInclusive<u32>)>;

static TABLE: LazyLock<HashMap<StructId, Changes>> = LazyLock::new(|| {
    let mut table: HashMap<StructId, Changes> = HashMap::default();
    for line in include_str!("fields.tsv").lines().filter(|line| !line.starts_with('#')) {
        let [structure, field, first, last] = *line.split('\t').collect::<Vec<_>>() else { unreachable!("{line}") };
        let [first, last] = [first, last].map(|minor| minor.parse().expect("a minor release"));
        table.entry(types::named(structure).id).or_default().push((field, first..=last));
    }
    table
});

/// The releases that have a field, unless it is in all that have its struct, or in none.
pub(crate) fn releases_with(structure: &Struct, field: &str) -> Option<&'static RangeInclusive<u32>> {
    TABLE.get(&structure.id)?.iter().find(|(name, _)| *name == field).map(|(_, releases)| releases)
}
