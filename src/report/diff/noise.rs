//! Fields that change with every version of a chart, and say nothing. People are shown a count of them.

use std::collections::BTreeSet;

use crate::go::glob::Glob;
use crate::review::compare::Edit;
use crate::review::diff::TargetDiff;

const ALWAYS: [&str; 2] = ["helm.sh/chart", "checksum/*"];

/// With no patterns, it leaves out nothing.
#[derive(Default)]
pub(crate) struct Noise(Vec<Glob>);

/// What was left out.
#[derive(Default)]
pub(crate) struct LeftOut {
    pub(crate) edits: usize,
    pub(crate) keys: BTreeSet<String>,
}

fn bare(field: &str) -> String {
    field.replace(['[', ']'], "")
}

impl Noise {
    /// A pattern is a key, or a field as `diff` prints it. Only `*` is special in it.
    pub(crate) fn with(patterns: &[String]) -> Self {
        let glob = |pattern: &str| {
            Glob::plain(&bare(pattern).replace('\\', r"\\").replace('?', r"\?")).map(Glob::across_slashes)
        };
        Noise(ALWAYS.into_iter().chain(patterns.iter().map(String::as_str)).filter_map(glob).collect())
    }

    pub(crate) fn covers(&self, edit: &Edit) -> bool {
        !self.keys_of(edit).is_empty()
    }

    /// The keys that make an edit noise: its own, or all those of a map that it adds or removes.
    fn keys_of<'a>(&self, edit: &'a Edit) -> Vec<&'a str> {
        let keys = edit.keys();
        let Some((&key, above)) = keys.split_last().filter(|_| !self.0.is_empty()) else { return Vec::new() };
        let field = bare(&edit.field());
        if self.matches(above, key, &field) {
            return vec![key];
        }
        let members = edit.members();
        let is_noise = members.iter().all(|member| self.matches(&keys, member, &format!("{field}.{member}")));
        if is_noise { members } else { Vec::new() }
    }

    fn matches(&self, above: &[&str], key: &str, field: &str) -> bool {
        let is_around = |glob: &Glob| {
            glob.matching_starts(field).iter().any(|&end| field[end..].is_empty() || field[end..].starts_with('.'))
        };
        // What a ConfigMap or a Secret holds is never noise, whatever its key.
        self.0.iter().any(|glob| (glob.matches(key) && !matches!(above, ["data" | "stringData"])) || is_around(glob))
    }

    pub(crate) fn left_out(&self, roots: &[TargetDiff]) -> LeftOut {
        let mut left_out = LeftOut::default();
        for change in roots.iter().flat_map(|root| &root.changes) {
            for edit in change.edits.iter().filter(|edit| self.covers(edit)) {
                left_out.edits += 1;
                left_out.keys.extend(self.keys_of(edit).into_iter().map(str::to_owned));
            }
        }
        left_out
    }
}
