//! Writing the fields of one resource, and what that has to pass on: findings, and writes to linked scalars.
//!
//! When kustomize adds a label in several places of a resource, it puts the same node in each. A later write to one
//! therefore changes them all, selectors included. Such scalars carry one `link` number here.

use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::slip::{Evidence, Slip, is_selector};
use crate::yaml::{Key, Node, Style, Value};

#[derive(Default)]
pub(crate) struct FieldEditor {
    pub(crate) findings: Vec<Diagnostic>,
    pub(crate) slips: Vec<Slip>,
    relinked: Vec<Node>,
}

impl FieldEditor {
    /// Puts `value` in the place of `target`, in the quotes or brackets that the target had.
    pub(crate) fn overwrite(&mut self, target: &mut Node, value: Node) {
        let style = match (target.style, value.as_scalar().is_some()) {
            (Style::Flow, true) => Style::Plain,
            (style, _) => style,
        };
        let changed = target.text() != value.text() || target.tag != value.tag;
        *target = Node { style, link: target.link, ..value };
        if target.link != 0 && changed {
            self.relinked.push(target.clone());
        }
    }

    /// Overwrites a scalar or a null.
    pub(crate) fn set_scalar(&mut self, target: &mut Node, value: Node) -> Result<()> {
        if target.as_scalar().is_none() {
            let error =
                Diagnostic::error(format_args!("expected a single value here, but found {}", target.describe()));
            return Err(error.at(target.span));
        }
        self.overwrite(target, value);
        Ok(())
    }

    /// Overwrites the value under a key, or adds it. Does nothing to what is not a map.
    pub(crate) fn set_field(&mut self, parent: &mut Node, key: &str, value: Node) {
        let Some(map) = parent.as_map_mut() else { return };
        match map.get_mut(key) {
            Some(target) => self.overwrite(target, value),
            None => map.push(Key::new(key, value.span), value.quoted_if_ambiguous()),
        }
    }

    /// Carries writes to linked scalars over to the others of their link. The last write wins.
    pub(crate) fn settle(&mut self, root: &mut Node) {
        if self.relinked.is_empty() {
            return;
        }
        let mut written = std::mem::take(&mut self.relinked);
        written.reverse();
        written.sort_by_key(|node| node.link);
        written.dedup_by_key(|node| node.link);
        let (mut dragged, mut meant_links) = (Vec::new(), Vec::new());
        let mut relink = |node: &Node, in_selector: bool| {
            let new = &written[written.binary_search_by_key(&node.link, |node| node.link).ok()?];
            if in_selector && new.text() != node.text() {
                dragged.push((new, linked_label(new, node)));
            } else if in_selector && new.span == node.span {
                meant_links.push(new.link);
            }
            (new.text() != node.text() || new.tag != node.tag).then(|| new.clone())
        };
        if let Some(settled) = replace_linked(root, false, &mut relink) {
            *root = settled;
        }
        // Whoever writes to one selector means the selectors to change.
        meant_links.sort_unstable();
        for (new, finding) in dragged {
            if meant_links.binary_search(&new.link).is_err() {
                self.slips.push(Slip::Shown(finding, Evidence::InSelector(new.clone())));
            }
        }
    }
}

/// A copy that belongs to no link, for use in another place.
pub(crate) fn unlinked(node: &Node) -> Node {
    replace_linked(node, false, &mut |linked, _| Some(Node { link: 0, ..linked.clone() }))
        .unwrap_or_else(|| node.clone())
}

fn replace_linked(
    node: &Node,
    in_selector: bool,
    replace: &mut impl FnMut(&Node, bool) -> Option<Node>,
) -> Option<Node> {
    let mut changed: Option<Node> = None;
    match &node.value {
        _ if node.link != 0 => return replace(node, in_selector),
        Value::Scalar(_) => {}
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(item) = replace_linked(item, in_selector, replace) {
                    changed.get_or_insert_with(|| node.clone()).as_list_mut()?[index] = item;
                }
            }
        }
        Value::Map(map) => {
            for (index, entry) in map.entries().iter().enumerate() {
                if let Some(value) = replace_linked(&entry.value, in_selector || is_selector(&entry.key.text), replace)
                {
                    *changed.get_or_insert_with(|| node.clone()).as_map_mut()?.value_mut(index) = value;
                }
            }
        }
    }
    changed
}

fn linked_label(new: &Node, old: &Node) -> Diagnostic {
    Diagnostic::finding(code::LINKED_LABEL, "changing this label also changes a selector")
        .at(new.span)
        .related(old.span, "the label and the selector were both set here")
        .note("kustomize keeps one value for all the places where a label was added, and most selectors are immutable")
        .hint("use another key, or set it with `includeSelectors: true` if the selector should change")
}
