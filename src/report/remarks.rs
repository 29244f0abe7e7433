//! The lines with which a comparison ends.

use std::path::PathBuf;

use super::Look;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Report, printable};
use crate::session::checkout::{Base, BaseChoice};
use crate::util::count;

/// What no root reads, the commit that was compared with, and what the change accepts for itself.
pub(crate) fn lines(unread: &[PathBuf], base: Option<&Base>, remarks: &[Report], look: Look) -> Vec<String> {
    let mut lines = Vec::from_iter(of_unread(unread, look));
    lines.extend(base.and_then(of_base));
    lines.extend(remarks.iter().map(Report::one_line));
    lines
}

fn of_unread(unread: &[PathBuf], look: Look) -> Option<String> {
    if unread.is_empty() {
        return None;
    }
    let mut line = format!("No root reads {}", count(unread.len(), "changed file"));
    if !look.is_verbose {
        return Some(line + "; `-v` lists them");
    }
    line.push(':');
    for path in unread {
        line.push_str(&format!("\n  {}", printable::inline(&display_path(path))));
    }
    Some(line)
}

/// The commit that is checked out goes without saying.
fn of_base(Base { commit, choice }: &Base) -> Option<String> {
    let commit = &commit[..commit.len().min(12)];
    match choice {
        BaseChoice::Head => None,
        BaseChoice::Named(revision) => Some(format!("Compared with `{revision}`, which is {commit}")),
        BaseChoice::MergeBase(revision) => {
            Some(format!("Compared with {commit}, where this branch left `{revision}`; `--exact` takes that itself"))
        }
    }
}
