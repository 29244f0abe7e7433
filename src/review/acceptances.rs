//! What a change accepts for itself. That counts at once, so the reviewer is shown each.

use std::path::PathBuf;

use foldhash::HashMap;

use crate::diagnostic::ignore::AllowComment;
use crate::diagnostic::source::{SourceName, decode};
use crate::diagnostic::{Diagnostic, Report, Result, code};
use crate::session::{Revisions, Workspace};
use crate::util::paths::Paths;

/// No setting can turn these off. `unread` holds the changed files in which a comment accepts nothing.
pub(super) fn of_change(revisions: &Revisions, unread: &[PathBuf]) -> Result<Vec<Report>> {
    let mut remarks = revisions.remarks.clone();
    let unread = Paths::from_iter(unread.iter().cloned());
    let read = Vec::from_iter(revisions.changed().iter().filter(|path| !unread.contains(path)));
    let added = comments_in(&revisions.new, &read)?;
    if let Some(old) = revisions.old.as_ref().filter(|_| !added.is_empty()) {
        let former = comments_in(old, &Vec::from_iter(revisions.changed().iter()))?;
        for comment in without(&added, &former) {
            let message = format!("the change adds a comment that allows `{}`", comment.name);
            remarks.push(Diagnostic::finding(code::NEW_ACCEPTANCE, message).at(comment.span));
        }
    }
    Ok(remarks.into_iter().map(|remark| revisions.new.snapshot.report(remark)).collect())
}

fn comments_in(workspace: &Workspace, files: &[&PathBuf]) -> Result<Vec<AllowComment>> {
    let sources = workspace.snapshot.sources();
    let mut comments = Vec::new();
    for &file in files {
        let Ok(content) = workspace.view().read(file) else { continue };
        let text = decode(content).0;
        if AllowComment::may_be_in(text.as_bytes()) {
            // The file may hold secrets, and only the comment's place is of interest.
            let source = sources.add(SourceName::SecretFile(file.clone()), text)?;
            comments.extend(AllowComment::all_in(&source, sources));
        }
    }
    Ok(comments)
}

/// A comment that has moved along with its line, even to another file, is not new.
fn without<'a>(comments: &'a [AllowComment], former: &[AllowComment]) -> Vec<&'a AllowComment> {
    let mut counts: HashMap<(&str, &str), usize> = HashMap::default();
    for comment in former {
        *counts.entry((&comment.name, comment.subject())).or_default() += 1;
    }
    let mut new = Vec::new();
    for comment in comments {
        match counts.get_mut(&(comment.name.as_str(), comment.subject())) {
            Some(count) if *count > 0 => *count -= 1,
            _ => new.push(comment),
        }
    }
    new
}
