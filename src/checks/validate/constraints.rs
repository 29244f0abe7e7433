//! Holding a struct to the lines of the constraints table.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Validator, not_among};
use crate::checks::faults::{bad_name, invalid, missing};
use crate::checks::read::{amount, is_placeholder, known};
use crate::diagnostic::{Diagnostic, suggest};
use crate::kube::constraints::{Condition, Constraint, ConstraintPath, ConstraintStep, Demand};
use crate::kube::formats::{Mismatch, TextFormat};
use crate::kube::gates::GateState;
use crate::kube::names::NameRule;
use crate::kube::printed::{as_str, present};
use crate::kube::quantity::ONE;
use crate::yaml::{Entry, Node, Tag};

/// What stands at the end of a path.
#[derive(Clone, Copy)]
enum PathEnd<'a> {
    Value(&'a Node),
    Key(&'a Entry),
    /// The last node on the way, and the steps that were left from there.
    Unset(&'a Node, &'a [ConstraintStep]),
    /// A placeholder, or something of the wrong type, is in the way.
    Unknown,
}

fn follow<'a>(node: &'a Node, steps: &'a [ConstraintStep], visit: &mut impl FnMut(PathEnd<'a>)) {
    let Some((step, rest)) = steps.split_first() else {
        return visit(if is_placeholder(node.text()) { PathEnd::Unknown } else { PathEnd::Value(node) });
    };
    let is_readable = match step {
        ConstraintStep::Item(_) | ConstraintStep::Items => node.as_list().is_some(),
        _ => node.as_map().is_some() || node.is_null(),
    };
    let entries = node.entries().iter().filter(|entry| !entry.value.is_null());
    match *step {
        _ if !is_readable => visit(PathEnd::Unknown),
        ConstraintStep::Field { name, keeps_zero } => match present(node, name) {
            Some(value) if keeps_zero || !is_zero(value) || (!rest.is_empty() && value.as_map().is_some()) => {
                follow(value, rest, visit);
            }
            _ => visit(PathEnd::Unset(node, steps)),
        },
        ConstraintStep::Item(index) => match node.items().get(index) {
            Some(item) => follow(item, rest, visit),
            None => visit(PathEnd::Unset(node, steps)),
        },
        ConstraintStep::Items => {
            for item in node.items() {
                follow(item, rest, visit);
            }
        }
        ConstraintStep::Values => {
            for entry in entries {
                follow(&entry.value, rest, visit);
            }
        }
        ConstraintStep::Keys => {
            for entry in entries.filter(|entry| !is_placeholder(&entry.key.text)) {
                visit(PathEnd::Key(entry));
            }
        }
    }
}

/// For a path that leads to one place.
fn first<'a>(node: &'a Node, path: &'a ConstraintPath) -> PathEnd<'a> {
    let mut first = PathEnd::Unknown;
    follow(node, &path.steps, &mut |found| first = found);
    first
}

fn is_zero(node: &Node) -> bool {
    match node.tag {
        Tag::Str => node.text().is_empty(),
        Tag::Int => node.text() == "0",
        Tag::Bool => node.text() == "false",
        _ => node.is_null_or_empty(),
    }
}

impl Validator<'_> {
    pub(super) fn is_unchecked(&self, node: &Node, field: &str, rules: &[Constraint]) -> bool {
        rules.iter().any(|rule| {
            matches!(rule.demand, Demand::Unchecked)
                && rule.paths.iter().any(|path| path.text == field)
                && self.applies(node, rule)
        })
    }

    fn applies(&self, node: &Node, rule: &Constraint) -> bool {
        rule.conditions.iter().all(|condition| match condition {
            Condition::IsSet(path, wanted) => match first(node, path) {
                PathEnd::Unknown => false,
                found => matches!(found, PathEnd::Value(_)) == *wanted,
            },
            Condition::IsAmong(path, values, wanted) => match first(node, path) {
                PathEnd::Value(value) => values.contains(&value.text_unless_null()) == *wanted,
                PathEnd::Unset(..) => values.contains(&"") == *wanted,
                _ => false,
            },
            Condition::Kind(kinds) => kinds.contains(&self.kind()),
            Condition::Since(minor) => self.minor >= *minor,
            Condition::Before(minor) => self.minor < *minor,
            Condition::With(gate) => self.state_of(gate) == GateState::On,
            Condition::Without(gate) => self.state_of(gate) != GateState::On,
        })
    }

    pub(super) fn constraint(&mut self, node: &Node, rule: &Constraint) {
        if !self.applies(node, rule) {
            return;
        }
        match rule.conditions.last() {
            Some(Condition::Without(gate)) => self.without_gate(gate, |validator| validator.demand(node, rule)),
            _ => self.demand(node, rule),
        }
    }

    fn demand(&mut self, node: &Node, rule: &Constraint) {
        if matches!(rule.demand, Demand::One | Demand::Some | Demand::Apart) {
            return self.choice(node, rule);
        }
        for path in &rule.paths {
            follow(node, &path.steps, &mut |found| match (found, &rule.demand) {
                (PathEnd::Value(value), Demand::Labels) => self.labels(value),
                (PathEnd::Value(list), Demand::Unique(keys)) => self.unique(list, keys),
                (PathEnd::Value(value), _) => {
                    if let Some(mut finding) = breach(value, path, rule, node) {
                        if let Demand::In(choices) = &rule.demand {
                            finding = self.about_choice(finding, value, choices);
                        }
                        self.faults.add(value, with_reason(finding, rule));
                    }
                }
                (PathEnd::Key(entry), _) => {
                    let key = Node::string(entry.key.text.clone(), entry.key.span);
                    if let Some(mut finding) = breach(&key, path, rule, node) {
                        finding.message = finding.message.replace("valid name", "valid key");
                        self.faults.add_on_key(entry, finding);
                    }
                }
                (PathEnd::Unset(last, steps), Demand::Required) => self.absent(last, steps, rule),
                _ => {}
            });
        }
    }

    /// A field is required only where the optional structs and the lists around it are there.
    fn absent(&mut self, last: &Node, steps: &[ConstraintStep], rule: &Constraint) {
        let mut names = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            match *step {
                ConstraintStep::Field { name, keeps_zero } if !keeps_zero || index + 1 == steps.len() => {
                    names.push(name)
                }
                _ => return,
            }
        }
        let finding = with_reason(missing("is required"), rule);
        match names[..] {
            [name] => self.faults.add_on_field(last, name, finding),
            _ => self.faults.add_below(last, &names.join("."), finding),
        }
    }

    fn choice(&mut self, node: &Node, rule: &Constraint) {
        let mut set: SmallVec<[(&ConstraintPath, &Node); 2]> = SmallVec::new();
        for path in &rule.paths {
            match first(node, path) {
                PathEnd::Value(value) => set.push((path, value)),
                PathEnd::Unknown => return,
                _ => {}
            }
        }
        match (&set[..], &rule.demand) {
            ([], Demand::One | Demand::Some) => {
                let names = suggest::list(rule.paths.iter().map(|path| path.text), 6);
                let one_of = if rule.paths.len() > 1 { "one of " } else { "" };
                self.faults.add(node, with_reason(missing(format_args!("needs {one_of}{names}")), rule));
            }
            ([a, b, ..], Demand::One | Demand::Apart) => {
                // A patch that adds one and leaves the other is the usual cause, so blame the one from further away.
                let distance = |value: &Node| value.span.0.wrapping_sub(node.span.0);
                let ((other, kept), (_, added)) = if distance(a.1) <= distance(b.1) { (a, b) } else { (b, a) };
                let finding = invalid(format_args!("cannot be set together with `{}`", other.text));
                let finding = finding.at(added.span).related(kept.span, "the other one");
                self.faults.add(added, finding.hint("remove one; a patch does that by setting it to `null`"));
            }
            _ => {}
        }
    }

    pub(super) fn labels(&mut self, labels: &Node) {
        for entry in labels.entries().iter().filter(|entry| !entry.value.is_null()) {
            if !NameRule::LabelKey.accepts(&entry.key.text) && !is_placeholder(&entry.key.text) {
                let hint = format!("use {}", NameRule::LabelKey.describe());
                self.faults.add_on_key(entry, bad_name("is not a valid key").hint(hint));
            }
            if known(&entry.value).is_some_and(|text| !NameRule::LabelValue.accepts(text)) {
                let hint = format!("use {}", NameRule::LabelValue.describe());
                self.faults.add(&entry.value, invalid("is not a valid label value").hint(hint));
            }
        }
    }

    /// Items that lack a key with no default are left to the rule that requires it.
    fn unique(&mut self, list: &Node, keys: &[(&str, Option<&str>)]) {
        if list.items().len() < 2 {
            return;
        }
        let mut firsts: HashMap<SmallVec<[&str; 2]>, &Node> = HashMap::default();
        for item in list.items() {
            let Some(identity) = identity_in_list(item, keys) else { continue };
            let place = keys.first().and_then(|(key, _)| item.get(key)).unwrap_or(item);
            let first = *firsts.entry(identity).or_insert(place);
            if !std::ptr::eq(first, place) {
                self.faults.add(place, repeated_item(keys).at(place.span).related(first.span, "the earlier one"));
            }
        }
    }
}

/// The values that tell an item from the others, or its own text if there are no keys. `None` if one is not known.
fn identity_in_list<'a>(item: &'a Node, keys: &[(&str, Option<&'a str>)]) -> Option<SmallVec<[&'a str; 2]>> {
    let mut parts: SmallVec<[&str; 2]> = SmallVec::new();
    if keys.is_empty() {
        parts.push(item.text());
    }
    for &(key, default) in keys {
        let written = present(item, key).filter(|value| !is_zero(value));
        parts.push(written.map(Node::text).or(default)?);
    }
    if parts.iter().any(|part| is_placeholder(part)) { None } else { Some(parts) }
}

fn repeated_item(keys: &[(&str, Option<&str>)]) -> Diagnostic {
    match keys {
        [] | [_] => invalid("is the same as in an earlier item"),
        [_, others @ ..] => {
            let others = suggest::list(others.iter().map(|(key, _)| key), 3);
            invalid(format_args!("is the same as in an earlier item with the same {others}"))
        }
    }
}

/// What a rule has against a value that is set. Values of the wrong type are reported elsewhere.
fn breach(value: &Node, path: &ConstraintPath, rule: &Constraint, holder: &Node) -> Option<Diagnostic> {
    let text = if value.is_null() { Some("") } else { as_str(value) };
    match &rule.demand {
        Demand::In(choices) if !choices.contains(&text?) => Some(not_among(value, choices.iter().copied())),
        Demand::Not(refused) if value.as_scalar().is_some() && refused.contains(&value.text_unless_null()) => {
            Some(match value.text_unless_null() {
                "" => invalid("cannot be empty"),
                text => invalid(format_args!("cannot be `{text}`")),
            })
        }
        Demand::Range(low, high) => {
            // A string that is no quantity names a port, or is a percentage.
            let number = amount(value).filter(|_| value.tag != Tag::Str || path.is_quantity)?;
            let is_within = low.is_none_or(|low| number >= i128::from(low) * ONE)
                && high.is_none_or(|high| number <= i128::from(high) * ONE);
            (!is_within).then(|| out_of_range(*low, *high))
        }
        Demand::Positive if amount(value)? <= 0 => Some(invalid("has to be more than 0")),
        Demand::Mode if !(0..=0o777 * ONE).contains(&amount(value)?) => {
            Some(invalid("is not a file mode").hint("write it in octal with a leading zero, as in `0644`"))
        }
        Demand::Is(format) => mismatch(text?, format),
        Demand::Most(most) if value.items().len() > *most => Some(invalid(format_args!("has more than {most} items"))),
        Demand::Most(most) if text?.len() > *most => Some(invalid(format_args!("is longer than {most} bytes"))),
        Demand::UpTo(other) => match first(holder, other) {
            PathEnd::Value(limit) if value.tag == Tag::Int && amount(value)? > amount(limit)? => Some(
                invalid(format_args!("is more than `{}`", other.text)).at(value.span).related(limit.span, "that limit"),
            ),
            _ => None,
        },
        Demand::Required if text == Some("") => Some(missing("is required")),
        Demand::Absent => Some(invalid("cannot be set")),
        _ => None,
    }
}

fn out_of_range(low: Option<i64>, high: Option<i64>) -> Diagnostic {
    invalid(match (low, high) {
        (Some(0), None) => "cannot be negative".to_owned(),
        (Some(low), None) => format!("has to be at least {low}"),
        (Some(low), Some(high)) if low == high => format!("has to be {low}"),
        (Some(low), Some(high)) => format!("has to be from {low} to {high}"),
        (None, high) => format!("has to be at most {}", high.unwrap_or_default()),
    })
}

fn mismatch(text: &str, format: &TextFormat) -> Option<Diagnostic> {
    Some(match format.mismatch(text)? {
        Mismatch::Name(_) if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            bad_name("is not a valid name").hint("if it is meant as a number, remove the quotes")
        }
        Mismatch::Name(advice) => bad_name("is not a valid name").hint(format_args!("use {advice}")),
        Mismatch::Value(wanted) => invalid(format_args!("has to be {wanted}")),
    })
}

/// Ends the message with the conditions under which the rule holds.
fn with_reason(mut finding: Diagnostic, rule: &Constraint) -> Diagnostic {
    let mut joint = "when";
    for condition in &rule.conditions {
        let reason = match condition {
            Condition::IsSet(path, _) if path.text.ends_with("[1]") => "there are several".to_owned(),
            Condition::IsSet(path, wanted) => format!("`{}` is {}set", path.text, if *wanted { "" } else { "not " }),
            Condition::IsAmong(path, values, wanted) => {
                match values.iter().copied().filter(|value| !value.is_empty()).collect::<Vec<_>>().join("` or `") {
                    named if named.is_empty() => format!("`{}` is not set", path.text),
                    named => format!("`{}` is {}`{named}`", path.text, if *wanted { "" } else { "not " }),
                }
            }
            Condition::Before(minor) => {
                finding = finding.note(format_args!("this holds before Kubernetes 1.{minor}: see `--kube-version`"));
                continue;
            }
            Condition::Kind(_) | Condition::Since(_) | Condition::With(_) | Condition::Without(_) => continue,
        };
        finding.message += &format!(" {joint} {reason}");
        joint = "and";
    }
    finding
}
