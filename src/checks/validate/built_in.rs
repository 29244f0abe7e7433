//! Checking a built-in object against the Go types of its fields, and handing each struct to the rules about it.

use super::{Validator, possibly_newer, unknown_field, wrong_type};
use crate::checks::faults::{invalid, missing};
use crate::checks::read::is_placeholder;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::constraints::Demand;
use crate::kube::printed::{self, present};
use crate::kube::types::{FieldType, Struct, StructField};
use crate::kube::{base64, constraints, fields, quantity, time};
use crate::yaml::{Entry, Node, Tag};

impl Validator<'_> {
    /// Where `is_checked` is false, the server reads the values and asks nothing more of them.
    pub(super) fn structure(&mut self, node: &Node, structure: &Struct, is_checked: bool) {
        let rules = if is_checked { constraints::of(structure) } else { &[] };
        let unreadable = self.unreadable;
        let newer_fields = self.newer_fields;
        for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
            let Some(field) = self.field(entry, structure) else { continue };
            let is_discarded = field.name == "status" && matches!(field.ty, FieldType::Struct(_));
            let is_checked = is_checked && !is_discarded && !self.is_unchecked(node, field.name, rules);
            self.value(&entry.value, &field.ty, is_checked);
        }
        if !is_checked {
            return;
        }
        for field in structure.fields.iter().filter(|field| field.required) {
            self.required(node, field);
        }
        // A newer field may be one more of those that the struct needs one of.
        let is_newer = |entry: &Entry| {
            structure.field(&entry.key.text).is_none() && self.may_have_field(structure, &entry.key.text)
        };
        let has_newer_field = self.newer_fields > newer_fields && node.entries().iter().any(is_newer);
        for rule in rules.iter().filter(|rule| !has_newer_field || !matches!(rule.demand, Demand::One | Demand::Some)) {
            self.constraint(node, rule);
        }
        if self.unreadable == unreadable {
            self.across_fields(node, structure);
        }
    }

    /// The field that an entry sets, if the release has it.
    fn field<'s>(&mut self, entry: &Entry, structure: &'s Struct) -> Option<&'s StructField> {
        let field = structure.field(&entry.key.text);
        let unknown = |fault| Diagnostic::finding(code::UNKNOWN_FIELD, fault);
        let finding = match self.release.and_then(|it| Some((it, fields::releases_with(structure, &entry.key.text)?))) {
            Some((release, having)) if release.table_minor() < *having.start() => {
                unknown(format!("is not a field in {release}: it is new in 1.{}", having.start()))
            }
            Some((release, having)) if release.table_minor() > *having.end() => {
                unknown(format!("is not a field in {release}: it was last in 1.{}", having.end()))
            }
            None if field.is_none() && !self.ignores_unknown && !is_placeholder(&entry.key.text) => {
                if self.may_have_field(structure, &entry.key.text) {
                    self.newer_fields += 1;
                    possibly_newer(unknown_field(entry, []))
                } else {
                    unknown_field(entry, structure.fields.iter().map(|field| field.name))
                }
            }
            _ => return field,
        };
        self.faults.add_on_key(entry, finding);
        None
    }

    fn required(&mut self, node: &Node, field: &StructField) {
        let finding = match (present(node, field.name), &field.ty) {
            (None, _) => missing("is required"),
            _ if field.pointer => return,
            (Some(value), FieldType::String | FieldType::IntOrString) if printed::as_str(value) == Some("") => {
                missing("is required")
            }
            (Some(value), FieldType::List(_)) if value.as_list().is_some_and(<[_]>::is_empty) => {
                missing("needs at least one item")
            }
            (Some(value), FieldType::Int32 | FieldType::IntOrString)
                if value.tag == Tag::Int && value.text() == "0" =>
            {
                invalid("cannot be 0")
            }
            _ => return,
        };
        self.faults.add_on_field(node, field.name, finding);
    }

    pub(super) fn value(&mut self, node: &Node, ty: &FieldType, is_checked: bool) {
        match ty {
            // A null in a list is read as the item's zero.
            FieldType::Struct(id) if node.is_null() => self.structure(node, id.get(), is_checked),
            _ if node.is_null() => {}
            FieldType::Struct(id) if node.as_map().is_some() => self.structure(node, id.get(), is_checked),
            FieldType::StructOrOther(id) if node.as_map().is_some() => {
                let outer = std::mem::replace(&mut self.ignores_unknown, true);
                self.structure(node, id.get(), is_checked);
                self.ignores_unknown = outer;
            }
            FieldType::Map(inner) if node.as_map().is_some() => {
                for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
                    self.value(&entry.value, inner, is_checked);
                }
            }
            FieldType::List(inner) if node.as_list().is_some() => {
                for item in node.items() {
                    self.value(item, inner, is_checked);
                }
            }
            _ => {
                self.unreadable +=
                    usize::from(matches!(ty, FieldType::Struct(_) | FieldType::Map(_) | FieldType::List(_)));
                if let Some(finding) = misfit(node, ty).filter(|_| !is_placeholder(node.text())) {
                    self.faults.add(node, finding);
                }
            }
        }
    }
}

/// Why a value that is not looked into cannot be read as this type.
fn misfit(node: &Node, ty: &FieldType) -> Option<Diagnostic> {
    let is_int32 = || node.tag == Tag::Int && node.text().parse::<i32>().is_ok();
    let wanted = match ty {
        FieldType::Struct(_) | FieldType::Map(_) => "a map",
        FieldType::List(_) => "a list",
        // Go also takes bytes as a list of numbers.
        FieldType::Bytes if node.as_list().is_some_and(|items| items.iter().all(|item| item.tag == Tag::Int)) => {
            return None;
        }
        FieldType::String | FieldType::Time | FieldType::Bytes if node.tag != Tag::Str => "a string",
        FieldType::Bool if node.tag != Tag::Bool => "a boolean",
        FieldType::Int32 if !is_int32() => "a 32-bit integer",
        FieldType::Int64 if node.tag != Tag::Int || node.text().parse::<i64>().is_err() => "a 64-bit integer",
        FieldType::Float if !matches!(node.tag, Tag::Int | Tag::Float) => "a number",
        FieldType::IntOrString if node.tag != Tag::Str && !is_int32() => "an integer or a string",
        FieldType::Bytes if base64::decode(node.text()).is_none() => {
            let hint = "encode it, with its `=` padding; a Secret takes text in `stringData`";
            return Some(invalid("is not valid base64").hint(hint));
        }
        FieldType::Time if time::instant(node.text()).is_none() => {
            return Some(invalid("is not a time").hint("write one such as `2024-01-31T12:00:00Z`"));
        }
        FieldType::Quantity { .. }
            if !printed::as_quantity_text(node).is_some_and(|text| quantity::is_valid(&text)) =>
        {
            let hint = "write a number with a suffix such as `m`, `k`, `M`, `Mi` or `Gi`";
            return Some(invalid("is not a quantity").hint(hint));
        }
        _ => return None,
    };
    Some(wrong_type(node, wanted))
}
