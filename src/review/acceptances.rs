//! What a change accepts for itself. That counts at once, so the reviewer is shown each.

use std::path::PathBuf;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::diagnostic::ignore::AllowComment;
use crate::diagnostic::source::{SourceName, Span, decode};
use crate::diagnostic::{Diagnostic, Report, Result, code};
use crate::kube::printed::title;
use crate::kube::{Object, ObjectKey};
use crate::session::{Revisions, Workspace};
use crate::util::paths::Paths;
use crate::yaml::Node;

/// The words of a comment that accepts what the change does to one object.
pub(super) const ACCEPT: &str = "krender: accept";

/// The objects whose loss or refusal the change accepts, by the names that its comments give.
#[derive(Default)]
pub(super) struct Accepted(IndexMap<String, Span>);

impl Accepted {
    /// A comment that the other revision has too, in any changed file, was for an earlier change.
    pub(super) fn by_change(revisions: &Revisions) -> Result<Self> {
        let added = accept_comments(&revisions.new, revisions.changed())?;
        let Some(old) = revisions.old.as_ref().filter(|_| !added.is_empty()) else { return Ok(Accepted::default()) };
        let mut spent: HashMap<String, usize> = HashMap::default();
        for (name, _) in accept_comments(old, revisions.changed())? {
            *spent.entry(name).or_default() += 1;
        }
        let mut accepted = IndexMap::new();
        for (name, span) in added {
            match spent.get_mut(&name) {
                Some(count) if *count > 0 => *count -= 1,
                _ => drop(accepted.insert(name, span)),
            }
        }
        Ok(Accepted(accepted))
    }

    /// A kind may be written in any letter case, and the other parts have only small letters.
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.keys().any(|accepted| accepted.eq_ignore_ascii_case(name))
    }
}

fn accept_comments(workspace: &Workspace, files: &Paths) -> Result<Vec<(String, Span)>> {
    let mut comments = Vec::new();
    for file in files.iter() {
        let Ok(content) = workspace.view().read(file) else { continue };
        let text = decode(content).0;
        if !text.contains(ACCEPT) {
            continue;
        }
        let source = workspace.snapshot.sources().add(SourceName::SecretFile(file.clone()), text)?;
        for (offset, _) in source.text.match_indices(ACCEPT) {
            let is_comment = source.text[..offset].trim_end_matches([' ', '\t']).ends_with('#');
            let rest_of_line = source.text[offset + ACCEPT.len()..].lines().next().unwrap_or_default();
            if let Some(name) = rest_of_line.split_whitespace().next().filter(|name| is_comment && name.contains('/')) {
                comments.push((name.to_owned(), source.span(offset)));
            }
        }
    }
    Ok(comments)
}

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
    remarks.extend(edits_of_given_policies(revisions));
    for (name, span) in Accepted::by_change(revisions)?.0 {
        let message = format!("the change accepts what it does to `{name}`");
        remarks.push(Diagnostic::finding(code::NEW_ACCEPTANCE, message).at(span));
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

/// The policies of `--policies` judge the change as it leaves them, so the reviewer is told of each that it alters.
fn edits_of_given_policies(revisions: &Revisions) -> Vec<Diagnostic> {
    let Some(old) = &revisions.old else { return Vec::new() };
    let before = old.snapshot.given_policies().unwrap_or_default();
    let now = revisions.new.snapshot.given_policies().unwrap_or_default();
    let by_key = |objects: &[Node]| -> HashMap<ObjectKey, Node> {
        objects.iter().map(|object| (Object(object).key(), object.clone())).collect()
    };
    let (old_objects, new_objects) = (by_key(before), by_key(now));
    let remark = |verb, object| {
        let message = format!("the change {verb} {} under `policies`, and is judged accordingly", title(object));
        Diagnostic::finding(code::NEW_ACCEPTANCE, message).at(Object(object).name_span())
    };
    let mut remarks = Vec::new();
    for object in before.iter().filter(|object| !new_objects.contains_key(&Object(object).key())) {
        remarks.push(remark("removes", object));
    }
    for object in now {
        match old_objects.get(&Object(object).key()) {
            Some(former) if !former.same_content(object) => remarks.push(remark("edits", object)),
            None if Object(object).kind() == "PolicyException" => remarks.push(remark("adds", object)),
            _ => {}
        }
    }
    remarks
}
