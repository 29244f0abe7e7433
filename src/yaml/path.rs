//! Dotted field paths, as in `spec.containers.[name=main].image`, and finding the one field that they name.

pub(crate) mod targets;

use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::yaml::Node;

/// Splits at `delimiter`, except where a backslash stands before it. One leading delimiter is ignored.
pub(crate) fn split_escaped(path: &str, delimiter: char) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for piece in path.strip_prefix(delimiter).unwrap_or(path).split(delimiter) {
        match parts.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.push(delimiter);
                last.push_str(piece);
            }
            None => parts.push(piece.to_owned()),
        }
    }
    parts
}

/// Splits at dots. Brackets protect dots, and are themselves dropped from a dotted key such as `[example.com/owner]`.
pub(crate) fn split(path: &str) -> Vec<String> {
    let mut pieces = split_escaped(path, '.').into_iter();
    let mut parts = Vec::new();
    while let Some(mut part) = pieces.next() {
        if part.starts_with('[') && !part.ends_with(']') {
            for piece in pieces.by_ref() {
                part = format!("{part}.{piece}");
                if part.ends_with(']') {
                    break;
                }
            }
            if !part.contains('=') {
                part = part.trim_matches(['[', ']']).to_owned();
            }
        }
        parts.push(part);
    }
    parts
}

/// `containers[0].image`, as findings and the API server write it, becomes `containers.0.image`.
pub(crate) fn with_dotted_indexes(path: &str) -> String {
    let index = regex::Regex::new(r"\.?\[(\d+)\]").expect("a valid pattern");
    index.replace_all(path, ".$1").into_owned()
}

/// Adds a key to a path, so that [`split`] gives it back.
pub(crate) fn join_key(path: &str, key: &str) -> String {
    let key = match key.contains('.') {
        true if key.contains(['=', '[', ']']) => key.replace('.', r"\."),
        true => format!("[{key}]"),
        false => key.to_owned(),
    };
    if path.is_empty() { key } else { format!("{path}.{key}") }
}

/// One part of a path.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    Field(&'a str),
    Index(usize),
    /// `[key=value]`, or `[=value]` for a list of scalars.
    Where(&'a str, &'a str),
    Every,
}

impl<'a> Step<'a> {
    pub(crate) fn parse(part: &'a str) -> Result<Self> {
        if let Some(condition) = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let missing_equals = || {
                let error = Diagnostic::error(format_args!("`{part}` in a field path needs the form `[key=value]`"));
                error.hint("write an index or a key without dots with no brackets, as in `containers.0.image`")
            };
            return condition.split_once('=').map(|(key, value)| Step::Where(key, value)).ok_or_else(missing_equals);
        }
        Ok(if part == "*" { Step::Every } else { part.parse().map_or(Step::Field(part), Step::Index) })
    }
}

/// How far a look-up got.
pub(crate) struct Lookup<'a> {
    /// The last node reached.
    pub(crate) node: &'a Node,
    /// The position of each node on the way within its parent.
    pub(crate) positions: Vec<usize>,
    /// The parts that could not be followed. None are left if the field was found.
    pub(crate) rest: &'a [String],
}

/// Follows a path as far as it leads. Conditions compare exactly, `-` is the last item, and empty parts are passed over.
pub(crate) fn follow<'a>(root: &'a Node, path: &'a [String]) -> Result<Lookup<'a>> {
    let mut lookup = Lookup { node: root, positions: Vec::new(), rest: path };
    while let Some((part, rest)) = lookup.rest.split_first() {
        let (node, part) = (lookup.node, part.trim());
        if !part.is_empty() {
            let items = node.items();
            let position = match Step::parse(part)? {
                Step::Every => {
                    return Err(Diagnostic::error("`*` can stand only in the field path of a replacement's target"));
                }
                Step::Field("-") => items.len().checked_sub(1),
                Step::Field(key) => node.as_map().and_then(|map| map.position(key)),
                Step::Index(index) => (index < items.len()).then_some(index),
                Step::Where("", value) => items.iter().position(|item| item.text() == value),
                Step::Where(key, value) => {
                    items.iter().position(|item| item.get(key).is_some_and(|field| field.text() == value))
                }
            };
            let Some(position) = position else { break };
            lookup.node = items.get(position).unwrap_or_else(|| &node.entries()[position].value);
            lookup.positions.push(position);
        }
        lookup.rest = rest;
    }
    Ok(lookup)
}

/// The node at these positions from the root.
pub(crate) fn peek<'a>(root: &'a Node, positions: &[usize]) -> Option<&'a Node> {
    positions.iter().try_fold(root, |node, &position| {
        node.items().get(position).or_else(|| Some(&node.entries().get(position)?.value))
    })
}

/// The same, for writing.
pub(crate) fn descend<'a>(root: &'a mut Node, positions: &[usize]) -> Option<&'a mut Node> {
    positions.iter().try_fold(root, |node, &position| match node.as_list() {
        Some(_) => node.as_list_mut()?.get_mut(position),
        None => Some(node.as_map_mut()?.value_mut(position)),
    })
}

impl<'a> Lookup<'a> {
    pub(crate) fn found(&self) -> Option<&'a Node> {
        self.rest.is_empty().then_some(self.node)
    }

    /// Adds to an error what stands where the path stopped.
    pub(crate) fn explain(&self, path: &[String], error: Diagnostic) -> Diagnostic {
        let reached = path[..path.len() - self.rest.len()].join(".");
        describe_dead_end(error, &reached, self.node, self.rest.first().map_or("", String::as_str))
    }
}

/// Adds to an error what `node`, at the path `reached`, holds instead of `wanted`. It shows keys and names, never values.
pub(crate) fn describe_dead_end(error: Diagnostic, reached: &str, node: &Node, wanted: &str) -> Diagnostic {
    let place = if reached.is_empty() { "the resource".to_owned() } else { format!("`{reached}`") };
    let error = error.related(node.span, format_args!("{place} is here"));
    if let Some(map) = node.as_map().filter(|map| !map.is_empty()) {
        return error
            .note(format_args!("{place} has the keys {}", suggest::list(map.keys(), 12)))
            .suggest(wanted, map.keys());
    }
    let Some(items) = node.as_list() else {
        let what = if node.as_map().is_some() { "an empty map" } else { node.describe() };
        return error.note(format_args!("{place} is {what}"));
    };
    let names: Vec<&str> = items.iter().map(|item| item.text_at(&["name"])).filter(|name| !name.is_empty()).collect();
    let named = if names.is_empty() { String::new() } else { format!(", named {}", suggest::list(&names, 12)) };
    let plural = if items.len() == 1 { "" } else { "s" };
    error.note(format_args!("{place} is a list of {} item{plural}{named}", items.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_and_backslashes_protect_dots() {
        assert_eq!(split("a.[b.c/d].e"), ["a", "b.c/d", "e"]);
        assert_eq!(split(".a.[name=x.y].b"), ["a", "[name=x.y]", "b"]);
        assert_eq!(split(r"a.b\.c"), ["a", "b.c"]);
        assert_eq!(split_escaped(r"a/b\/c", '/'), ["a", "b/c"]);
    }
}
