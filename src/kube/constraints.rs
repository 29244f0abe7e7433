//! The table of what the API server demands of built-in objects. `constraints.txt` opens with its syntax.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::formats::TextFormat;
use super::gates::{self, FeatureGate};
use super::types::{self, FieldType, Struct, StructId};

pub(crate) struct Constraint {
    pub(crate) paths: Vec<ConstraintPath>,
    pub(crate) demand: Demand,
    pub(crate) conditions: Vec<Condition>,
}

pub(crate) struct ConstraintPath {
    pub(crate) text: &'static str,
    pub(crate) steps: Vec<ConstraintStep>,
    pub(crate) is_quantity: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum ConstraintStep {
    /// A field or a map's key. `keeps_zero` says that the server tells its zero from nothing.
    Field {
        name: &'static str,
        keeps_zero: bool,
    },
    Item(usize),
    Items,
    Values,
    Keys,
}

pub(crate) enum Demand {
    In(Vec<&'static str>),
    Not(Vec<&'static str>),
    Range(Option<i64>, Option<i64>),
    Positive,
    Mode,
    Is(&'static TextFormat),
    Labels,
    Most(usize),
    UpTo(ConstraintPath),
    /// Each key with its default.
    Unique(Vec<(&'static str, Option<&'static str>)>),
    Required,
    Absent,
    One,
    Some,
    Apart,
    Unchecked,
}

pub(crate) enum Condition {
    IsSet(ConstraintPath, bool),
    IsAmong(ConstraintPath, Vec<&'static str>, bool),
    Kind(Vec<&'static str>),
    Since(u32),
    Before(u32),
    With(&'static FeatureGate),
    Without(&'static FeatureGate),
}

static TABLE: LazyLock<HashMap<StructId, Vec<Constraint>>> =
    LazyLock::new(|| read_table(include_str!("constraints.txt")));

pub(crate) fn of(structure: &Struct) -> &'static [Constraint] {
    TABLE.get(&structure.id).map_or(&[], Vec::as_slice)
}

/// The table is ours and a test reads all of it, so a fault in it is a bug and not an input error.
fn read_table(text: &'static str) -> HashMap<StructId, Vec<Constraint>> {
    let mut table: HashMap<StructId, Vec<Constraint>> = HashMap::default();
    let mut section = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(names) = line.strip_prefix('[') {
            section = names.trim_end_matches(']').split(' ').map(types::named).collect();
            continue;
        }
        for structure in &section {
            let constraint = read_line(line, structure).unwrap_or_else(|| panic!("{}: {line}", structure.name));
            table.entry(structure.id).or_default().push(constraint);
        }
    }
    table
}

fn read_line(line: &'static str, structure: &Struct) -> Option<Constraint> {
    let (rule, conditions) = line.split_once(" if ").unwrap_or((line, ""));
    let words: Vec<&str> = rule.split(' ').map(|word| if word == "\"\"" { "" } else { word }).collect();
    let demand = match words[1..] {
        ["in", ref values @ ..] => Demand::In(values.to_vec()),
        ["not", ref values @ ..] => Demand::Not(values.to_vec()),
        ["range", range] => {
            range.split_once("..").map(|(low, high)| Demand::Range(low.parse().ok(), high.parse().ok()))?
        }
        ["positive"] => Demand::Positive,
        ["mode"] => Demand::Mode,
        ["is", format] => Demand::Is(TextFormat::named(format)?),
        ["labels"] => Demand::Labels,
        ["most", count] => Demand::Most(count.parse().ok()?),
        ["upto", other] => Demand::UpTo(read_path(other, structure)?),
        ["unique", ref keys @ ..] => {
            let with_default = |key: &&'static str| key.split_once('=').map_or((*key, None), |(k, v)| (k, Some(v)));
            Demand::Unique(keys.iter().map(with_default).collect())
        }
        ["required"] => Demand::Required,
        ["absent"] => Demand::Absent,
        ["one"] => Demand::One,
        ["some"] => Demand::Some,
        ["apart"] => Demand::Apart,
        ["unchecked"] => Demand::Unchecked,
        _ => return None,
    };
    let paths = words[0].split(',').map(|path| read_path(path, structure)).collect::<Option<_>>()?;
    let conditions = conditions.split_terminator(" and ").map(|text| read_condition(text, structure));
    Some(Constraint { paths, demand, conditions: conditions.collect::<Option<_>>()? })
}

fn read_condition(text: &'static str, structure: &Struct) -> Option<Condition> {
    Some(match (text.split_once(':'), text.split_once('=')) {
        (Some(("kind", kinds)), _) => Condition::Kind(kinds.split('|').collect()),
        (Some(("since", minor)), _) => Condition::Since(minor.parse().ok()?),
        (Some(("before", minor)), _) => Condition::Before(minor.parse().ok()?),
        (Some(("with", gate)), _) => Condition::With(gates::named(gate)?),
        (Some(("without", gate)), _) => Condition::Without(gates::named(gate)?),
        (_, Some((path, values))) => {
            let values = values.split('|').collect();
            Condition::IsAmong(read_path(path.trim_end_matches('!'), structure)?, values, !path.ends_with('!'))
        }
        _ => Condition::IsSet(read_path(text.trim_start_matches('!'), structure)?, !text.starts_with('!')),
    })
}

fn read_path(text: &'static str, structure: &Struct) -> Option<ConstraintPath> {
    let (mut steps, mut within, mut is_quantity) = (Vec::new(), Some(structure), false);
    for part in text.split('.') {
        let (name, inner) = part.split_at(part.find(['[', '{']).unwrap_or(part.len()));
        let field = within?.field(name)?;
        steps.push(ConstraintStep::Field { name, keeps_zero: field.pointer });
        let (step, ty) = match (&field.ty, inner) {
            (ty, "") => (None, ty),
            (FieldType::List(item), "[]") => (Some(ConstraintStep::Items), &**item),
            (FieldType::List(item), _) => {
                (Some(ConstraintStep::Item(inner.trim_matches(['[', ']']).parse().ok()?)), &**item)
            }
            (FieldType::Map(value), "{}") => (Some(ConstraintStep::Values), &**value),
            (FieldType::Map(value), "{key}") => (Some(ConstraintStep::Keys), &**value),
            (FieldType::Map(value), _) => {
                (Some(ConstraintStep::Field { name: inner.trim_matches(['{', '}']), keeps_zero: true }), &**value)
            }
            _ => return None,
        };
        steps.extend(step);
        is_quantity = matches!(ty, FieldType::Quantity { .. });
        within = if let FieldType::Struct(id) = ty { Some(id.get()) } else { None };
    }
    Some(ConstraintPath { text, steps, is_quantity })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_names_fields_and_formats_that_exist() {
        assert!(of(types::named("core/v1.Container")).iter().any(|it| it.paths[0].text == "imagePullPolicy"));
    }
}
