//! `images` and `replicas`: lists with one entry for each name.
//!
//! kustomize sorts both by name. Here entries move only where their order could change the build.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::tree::{self, text};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::steps::transform::images::rule::split;
use crate::yaml::Node;

/// In place of a name, a tag or a digest: leave it as it is.
const KEEP: &str = "*";

pub(crate) fn set_images(root: &mut Node, words: &[String]) -> Result<()> {
    let mut wanted = IndexMap::new();
    for word in words {
        let (old, new) = word.split_once('=').unwrap_or(("", word));
        let (name, tag, digest) = split(new);
        if name == word {
            return Err(Diagnostic::error(format_args!("`{word}` says nothing to change"))
                .hint("write `IMAGE:TAG`, `IMAGE@DIGEST`, `IMAGE=NEW-NAME` or `IMAGE=NEW-NAME:TAG`"));
        }
        let (name, new_name) = if old.is_empty() { (name, "") } else { (old, name) };
        wanted.insert(name, [("newName", new_name), ("newTag", tag), ("digest", digest), ("tagSuffix", "")]);
    }
    tree::merge_lists(root, "imageTags", "images");
    tree::with_list(root, "images", |images| {
        for (name, fields) in wanted {
            change(images, name, |image| {
                let fields = fields.into_iter().filter(|&(_, value)| value != KEEP);
                fields.for_each(|(field, value)| tree::set_text(image, field, value));
            });
        }
        settle(images, |a, b| {
            let names = [text(a, "name"), text(a, "newName")];
            names.into_iter().any(|name| !name.is_empty() && may_match(text(b, "name"), name))
        });
    });
    Ok(())
}

/// Whether an entry's name, which is a regular expression, could match an image.
fn may_match(pattern: &str, image: &str) -> bool {
    let is_wild = pattern.contains(['*', '+', '?', '[', '(', '|', '\\', '{']);
    let (pattern, image) = (split(pattern).0, split(image).0);
    is_wild || (pattern.len() == image.len() && pattern.bytes().zip(image.bytes()).all(|(a, b)| a == b || a == b'.'))
}

pub(crate) fn set_replicas(root: &mut Node, words: &[String]) -> Result<()> {
    tree::with_list(root, "replicas", |replicas| {
        for word in words {
            let parsed = word.split_once('=').and_then(|(name, count)| Some((name, count.parse::<i64>().ok()?)));
            let (name, count) = parsed.ok_or_else(|| {
                Diagnostic::error(format_args!("`{word}` is no number of replicas")).hint("write `NAME=COUNT`")
            })?;
            change(replicas, name, |entry| tree::set(entry, "count", Node::plain(count.to_string(), Span::NONE)));
        }
        // A resource answers to its name with and without a base's prefix or suffix.
        settle(replicas, |a, b| text(a, "name").contains(text(b, "name")) && text(a, "count") != text(b, "count"));
        Ok(())
    })
}

fn change(entries: &mut Vec<Node>, name: &str, change: impl FnOnce(&mut Node)) {
    let at = entries.iter().position(|entry| text(entry, "name") == name).unwrap_or_else(|| {
        entries.push(tree::texts([("name", name)]));
        entries.len() - 1
    });
    change(&mut entries[at]);
}

/// Keeps the first entry of each name, and sorts those that act on each other out of order, among their own places.
fn settle(entries: &mut Vec<Node>, acts_on: impl Fn(&Node, &Node) -> bool) {
    let mut seen = HashSet::default();
    entries.retain(|entry| seen.insert(text(entry, "name").to_owned()));
    let meet = |a: usize, b: usize| a != b && (acts_on(&entries[a], &entries[b]) || acts_on(&entries[b], &entries[a]));
    let is_out_of_order = |a: usize, b: usize| text(&entries[a], "name") > text(&entries[b], "name");
    if !(0..entries.len()).any(|b| (0..b).any(|a| is_out_of_order(a, b) && meet(a, b))) {
        return;
    }
    let places: Vec<usize> = (0..entries.len()).filter(|&a| (0..entries.len()).any(|b| meet(a, b))).collect();
    let mut sorted: Vec<Node> = places.iter().map(|&at| entries[at].clone()).collect();
    sorted.sort_by(|a, b| text(a, "name").cmp(text(b, "name")));
    places.into_iter().zip(sorted).for_each(|(at, entry)| entries[at] = entry);
}
