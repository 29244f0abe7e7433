//! `ignoreDifferences`: the fields in which a live object may differ from its manifest.

use crate::diagnostic::source::Span;
use crate::go::glob::Glob;
use crate::kube::Object;
use crate::targets::tree::items_at;
use crate::yaml::{Key, Node};

#[derive(Default)]
pub(super) struct IgnoredFields {
    paths: Vec<Vec<Segment>>,
    /// The first rule that is about the object.
    pub(super) span: Span,
}

#[derive(Debug, PartialEq)]
enum Segment {
    /// A key, or the index of an item.
    One(String),
    Every,
    /// The items that have this value under this key.
    Having(String, String),
}

impl IgnoredFields {
    /// Takes an entry of an Application's list, if it is about the object.
    pub(super) fn add_if_about(&mut self, rule: &Node, object: Object) {
        let fits = |field, text| {
            Glob::extended(rule.text_at(&[field])).is_some_and(|glob| glob.across_slashes().matches(text))
        };
        let is_any_or = |field, text: &str| matches!(rule.text_at(&[field]), "") || rule.text_at(&[field]) == text;
        if fits("group", object.group())
            && fits("kind", object.kind())
            && is_any_or("name", object.name())
            && is_any_or("namespace", object.namespace())
        {
            self.add(rule, rule.span);
        }
    }

    /// An expression that does more than walk to some fields is passed over, so its fields count as applied.
    pub(super) fn add(&mut self, rule: &Node, span: Span) {
        self.paths.extend(items_at(rule, &["jsonPointers"]).iter().map(|pointer| of_pointer(pointer.text())));
        self.paths.extend(items_at(rule, &["jqPathExpressions"]).iter().filter_map(|path| of_jq(path.text())));
        self.span = self.span.or(span);
    }

    /// `new`, with the ignored fields as `old` has them. `None` if that changes nothing.
    pub(super) fn carried_over(&self, new: Object, old: Object) -> Option<Node> {
        let mut amended = new.0.clone();
        for path in &self.paths {
            carry_over(&mut amended, old.0, path);
        }
        (!amended.same_content(new.0)).then_some(amended)
    }
}

fn carry_over(new: &mut Node, old: &Node, path: &[Segment]) {
    let Some((segment, rest)) = path.split_first() else {
        *new = old.clone();
        return;
    };
    if let Some(items) = new.as_list_mut() {
        for (index, (item, former)) in items.iter_mut().zip(old.items()).enumerate() {
            let is_meant = match segment {
                Segment::One(position) => position.parse() == Ok(index),
                Segment::Every => true,
                Segment::Having(key, value) => item.text_at(&[key]) == value,
            };
            if is_meant {
                carry_over(item, former, rest);
            }
        }
        return;
    }
    let (Segment::One(key), Some(map)) = (segment, new.as_map_mut()) else { return };
    match (map.get_mut(key), old.get(key)) {
        (Some(value), Some(former)) => carry_over(value, former, rest),
        (Some(_), None) if rest.is_empty() => drop(map.remove(key)),
        (None, Some(former)) if rest.is_empty() => map.insert(Key::quoted(key.as_str(), former.span), former.clone()),
        _ => {}
    }
}

fn of_pointer(pointer: &str) -> Vec<Segment> {
    pointer.split('/').skip(1).map(|key| Segment::One(key.replace("~1", "/").replace("~0", "~"))).collect()
}

/// Reads keys, quoted keys, indexes, `[]`, and `select(.key == "value")` after `[]`.
fn of_jq(expression: &str) -> Option<Vec<Segment>> {
    let mut path = Vec::new();
    let mut rest = expression.trim();
    loop {
        rest = rest.trim_start_matches([' ', '|', '?']);
        if rest.is_empty() {
            return Some(path).filter(|path| !path.is_empty());
        }
        if let Some(after) = rest.strip_prefix("select(") {
            let (test, after) = after.split_once(')')?;
            let (key, value) = test.split_once("==")?;
            let value = value.trim().strip_prefix('"')?.strip_suffix('"').filter(|value| !value.contains('"'))?;
            *path.last_mut().filter(|last| **last == Segment::Every)? =
                Segment::Having(key.trim().strip_prefix('.')?.to_owned(), value.to_owned());
            rest = after;
        } else if let Some(after) = rest.strip_prefix('[').or(rest.strip_prefix(".[")) {
            let (inside, after) = after.split_once(']')?;
            path.push(if inside.is_empty() {
                Segment::Every
            } else {
                Segment::One(inside.trim_matches('"').to_owned())
            });
            rest = after;
        } else if let Some(after) = rest.strip_prefix(".\"") {
            let (key, after) = after.split_once('"')?;
            path.push(Segment::One(key.to_owned()));
            rest = after;
        } else {
            let after = rest.strip_prefix('.')?;
            let length = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            path.push(Segment::One(Some(&after[..length]).filter(|key| !key.is_empty())?.to_owned()));
            rest = &after[length..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Segment::{Every, Having, One};
    use super::*;

    #[test]
    fn an_expression_is_read_only_if_it_walks_to_fields() {
        let key = |text: &str| One(text.to_owned());
        assert_eq!(of_jq(".webhooks[]?.caBundle"), Some(vec![key("webhooks"), Every, key("caBundle")]));
        assert_eq!(of_jq(r#".data["a.b"]"#), Some(vec![key("data"), key("a.b")]));
        assert_eq!(of_jq(r#".data."a.b""#), Some(vec![key("data"), key("a.b")]));
        assert_eq!(
            of_jq(r#".env[] | select(.name == "A") | .value"#),
            Some(vec![key("env"), Having("name".to_owned(), "A".to_owned()), key("value")])
        );
        assert_eq!(of_jq(r#".env[] | select(.name == "A" or .name == "B")"#), None);
        assert_eq!(of_jq(".. | .image?"), None);
    }
}
