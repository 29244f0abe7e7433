//! Labels and annotations.

use indexmap::IndexMap;
use regex::Regex;

use super::tree;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Key, Node};

pub(crate) const LABELS: &str = "commonLabels";
pub(crate) const ANNOTATIONS: &str = "commonAnnotations";

pub(crate) type Pairs<'a> = IndexMap<&'a str, &'a str>;

/// Reads `key:value` words. A value loses one pair of double quotes, and a lone key has an empty value.
pub(crate) fn parse(words: &[String]) -> Result<Pairs<'_>> {
    let mut pairs = Pairs::new();
    for word in words {
        let (key, value) = word.split_once(':').unwrap_or((word, ""));
        if key.is_empty() {
            return Err(Diagnostic::error(format_args!("`{word}` has no key")).hint("write `key:value`"));
        }
        pairs.insert(key, value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value));
    }
    Ok(pairs)
}

/// kustomize checks this in `set annotation` alone.
pub(crate) fn check_keys(pairs: &Pairs) -> Result<()> {
    let name =
        Regex::new(r"^([A-Za-z]([[:alnum:].-]{0,251}[[:alnum:]])?/)?[[:alnum:]]([[:word:].-]{0,61}[[:alnum:]])?$");
    match pairs.keys().find(|key| !name.as_ref().is_ok_and(|name| name.is_match(key))) {
        Some(key) => Err(Diagnostic::error(format_args!("`{key}` is no valid key for an annotation"))
            .hint("use at most 63 letters, digits, `-`, `_` and `.`, after an optional `domain/`")),
        None => Ok(()),
    }
}

/// Adds pairs to the map in a field.
pub(crate) fn add(owner: &mut Node, field: &str, pairs: &Pairs, overwrite: bool) -> Result<()> {
    tree::with_field(owner, field, |map| {
        if let Some(old) = map.entries().iter().find(|old| !overwrite && pairs.contains_key(old.key.text.as_str())) {
            let error = Diagnostic::error(format_args!("`{field}` has `{}` already", old.key.text));
            return Err(error.at(old.key.span).hint("pass `--force` to change it"));
        }
        tree::with_entries(map, |entries| {
            for (&key, value) in pairs {
                match entries.iter_mut().rfind(|(old, _)| old.text == key) {
                    Some((_, old)) => *old = tree::string(value),
                    None => entries.push((Key::new(key, Span::NONE), tree::string(value))),
                }
            }
        });
        Ok(())
    })
}

/// Adds to the first entry of `labels` that leaves selectors alone and treats templates as asked.
pub(crate) fn add_without_selector(root: &mut Node, pairs: &Pairs, in_templates: bool, overwrite: bool) -> Result<()> {
    tree::with_list(root, "labels", |labels| {
        let fits = |entry: &&mut Node| {
            !tree::is_on(entry, "includeSelectors") && tree::is_on(entry, "includeTemplates") == in_templates
        };
        if let Some(entry) = labels.iter_mut().find(fits) {
            return add(entry, "pairs", pairs, overwrite);
        }
        let mut entry = Node::default();
        add(&mut entry, "pairs", pairs, overwrite)?;
        if in_templates {
            tree::set(&mut entry, "includeTemplates", tree::yes());
        }
        labels.push(entry);
        Ok(())
    })
}

pub(crate) fn remove(root: &mut Node, field: &str, keys: &[String], may_be_missing: bool) -> Result<()> {
    tree::with_field(root, field, |map| {
        for key in keys {
            if key.is_empty() || (map.get(key).is_none() && !may_be_missing) {
                let error = Diagnostic::error(format_args!("`{field}` has no key `{key}`")).at(map.span);
                return Err(error.suggest(key, map.entries().iter().map(|entry| entry.key.text.as_str())));
            }
            tree::with_entries(map, |entries| entries.retain(|(old, _)| old.text != key));
        }
        Ok(())
    })
}
