//! `images`. Each entry is applied twice: under any `containers` or `initContainers` key, and then by field spec.

pub(crate) mod rule;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use crate::diagnostic::suggest::Vocabulary;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::{Blank, FieldSpec};
use crate::kustomize::file::Image;
use crate::kustomize::set::Set;
use crate::yaml::de::Spanned;
use crate::yaml::path;
use crate::yaml::{Node, Value};
use rule::{ImageRule, ImageRules};

pub(crate) fn apply(set: &mut Set, entries: &[Spanned<Image>], specs: &[FieldSpec], cx: &mut Context) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let rules = ImageRules::new(entries, cx.findings);
    set.edit_all(cx.findings, |resource, editor| {
        if resource.id().kind == "CustomResourceDefinition" {
            return Ok(());
        }
        let gvk = resource.gvk();
        let specs: Vec<&FieldSpec> = specs.iter().filter(|spec| spec.applies_to(gvk)).collect();
        let mut containers = Vec::new();
        let mut due = BTreeSet::new();
        each_container_image(&resource.node, &mut Vec::new(), &mut |place, image| {
            containers.push(place.to_vec());
            due.extend(rules.first_match(image.text(), 0));
        })?;
        // Even with no match, following a field spec turns `containers: null` into `[]`, or fails.
        let due = RefCell::new(due);
        let is_malformed = |image: &Node| {
            due.borrow_mut().extend(rules.first_match(image.text(), 0));
            image.as_scalar().is_none()
        };
        for spec in &specs {
            let walk = spec.walk(Blank::Nothing, entries[0].span);
            walk.each_where(&mut resource.node, &is_malformed, &mut |image| editor.set_scalar(image, Node::default()))?;
        }
        // Only the entries that match are run, in order. One may rename an image into the reach of a later one.
        let mut due = due.into_inner();
        while let Some(index) = due.pop_first() {
            let rule = &rules.list[index];
            rule.was_used.store(true, Ordering::Relaxed);
            let mut rewrite = |image: &mut Node| {
                if rule.matches(image.text()) {
                    rule.rewrite(image, editor);
                    due.extend(rules.first_match(image.text(), index + 1));
                }
                Ok(())
            };
            for place in &containers {
                if path::peek(&resource.node, place).is_some_and(|image| rule.matches(image.text())) {
                    path::descend(&mut resource.node, place).map_or(Ok(()), &mut rewrite)?;
                }
            }
            for spec in &specs {
                let walk = spec.walk(Blank::Nothing, rule.entry.span);
                walk.each_where(&mut resource.node, &|image| rule.matches(image.text()), &mut rewrite)?;
            }
        }
        Ok(())
    })?;
    if cx.policy.wants(code::UNMATCHED_IMAGE) {
        let unused = Vec::from_iter(rules.list.iter().filter(|rule| !rule.was_used.load(Ordering::Relaxed)));
        let names = if unused.is_empty() { BTreeSet::new() } else { image_names(set) };
        let names = Vocabulary::new(names.iter().map(String::as_str));
        cx.findings.extend(unused.into_iter().map(|rule| unmatched(rule, &names)));
    }
    Ok(())
}

/// Visits the `image` of each item of every list of containers, at any depth, with its positions from the root.
fn each_container_image(node: &Node, place: &mut Vec<usize>, visit: &mut impl FnMut(&[usize], &Node)) -> Result<()> {
    let entries = node.entries().iter().map(|entry| (entry.key.text.as_str(), &entry.value));
    for (position, (key, child)) in entries.chain(node.items().iter().map(|item| ("", item))).enumerate() {
        if matches!(child.value, Value::Scalar(_)) {
            continue;
        }
        place.push(position);
        each_container_image(child, place, visit)?;
        let containers = if matches!(key, "containers" | "initContainers") { child.items() } else { &[] };
        for (index, container) in containers.iter().enumerate().filter(|(_, container)| !container.is_null()) {
            let malformed = |node: &Node, what: &str| {
                Diagnostic::error(format_args!("`images` needs {what} here, not {}", node.describe())).at(node.span)
            };
            let fields = container.as_map().ok_or_else(|| malformed(container, "a container"))?;
            let Some(field) = fields.position("image") else { continue };
            let image = &fields.entries()[field].value;
            image.as_scalar().ok_or_else(|| malformed(image, "the name of an image"))?;
            place.extend([index, field]);
            visit(place, image);
            place.truncate(place.len() - 2);
        }
        place.pop();
    }
    Ok(())
}

fn image_names(set: &Set) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for resource in set.iter() {
        // A malformed container has been reported already.
        let _ = each_container_image(&resource.node, &mut Vec::new(), &mut |_, image| {
            names.extend([rule::split(image.text()).0.to_owned()])
        });
    }
    names
}

fn unmatched(rule: &ImageRule, names: &Vocabulary) -> Diagnostic {
    let name = &rule.entry.name;
    let finding = Diagnostic::finding(code::UNMATCHED_IMAGE, format_args!("no container has the image `{name}`"));
    let finding = finding.at(name.span.or(rule.entry.span)).suggest(name, names.near(name));
    finding.hint("give the image's whole name as it stands at this point, or remove the entry")
}
