//! Checking a built-in object against the Go types of its fields.

use super::{Path, Validator, is_placeholder};
use crate::kube::base64;
use crate::kube::printed::{self, as_str, present};
use crate::kube::quantity;
use crate::kube::types::{Struct, Type};
use crate::yaml::{Node, Tag};

impl Validator<'_> {
    pub(super) fn structure(&mut self, node: &Node, structure: &Struct, path: Path) {
        for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
            let path = Path::Key(&path, &entry.key.text);
            match structure.field(&entry.key.text) {
                Some(field) => self.value(&entry.value, &field.ty, path),
                None => self.unknown_field(&entry.key, path, structure.fields.iter().map(|field| field.name)),
            }
        }
        for field in structure.fields.iter().filter(|field| field.required && !is_in_status(path)) {
            let value = present(node, field.name);
            let is_blank = |value| !field.pointer && field.ty == Type::String && as_str(value) == Some("");
            if value.is_none_or(is_blank) {
                self.missing_field(value.unwrap_or(node).span, Path::Key(&path, field.name));
            }
        }
        self.names(node, structure, path);
    }

    fn value(&mut self, node: &Node, ty: &Type, path: Path) {
        if node.is_null() || is_placeholder(node.text()) {
            return;
        }
        let fits = |range: std::ops::RangeInclusive<i64>| {
            node.tag == Tag::Int && node.text().parse().is_ok_and(|integer| range.contains(&integer))
        };
        let is_int32 = || fits(i32::MIN.into()..=i32::MAX.into());
        match ty {
            Type::Struct(id) | Type::StructOrOther(id) if node.as_map().is_some() => {
                self.structure(node, id.get(), path)
            }
            Type::Map(inner) if node.as_map().is_some() => {
                node.entries()
                    .iter()
                    .for_each(|entry| self.value(&entry.value, inner, Path::Key(&path, &entry.key.text)));
            }
            Type::List(inner) if node.as_list().is_some() => {
                node.items()
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.value(item, inner, Path::Index(&path, index)));
            }
            Type::Struct(_) | Type::Map(_) => self.wrong_type(node, path, "a map"),
            Type::List(_) => self.wrong_type(node, path, "a list"),
            // Go also takes bytes as a list of numbers.
            Type::Bytes if node.as_list().is_some() => {}
            Type::String | Type::Time | Type::Bytes if node.tag != Tag::Str => self.wrong_type(node, path, "a string"),
            Type::Bytes if base64::decode(node.text()).is_none() => {
                self.invalid_value(
                    node,
                    path,
                    "valid base64",
                    "encode it, with its `=` padding; a Secret takes text in `stringData`",
                );
            }
            Type::Bool if node.tag != Tag::Bool => self.wrong_type(node, path, "a boolean"),
            Type::Int32 if !is_int32() => self.wrong_type(node, path, "a 32-bit integer"),
            Type::Int64 if !fits(i64::MIN..=i64::MAX) => self.wrong_type(node, path, "a 64-bit integer"),
            Type::Float if !matches!(node.tag, Tag::Int | Tag::Float) => self.wrong_type(node, path, "a number"),
            Type::IntOrString if node.tag != Tag::Str && !is_int32() => {
                self.wrong_type(node, path, "an integer or a string")
            }
            Type::Quantity { .. } if !printed::as_quantity_text(node).is_some_and(|text| quantity::is_valid(&text)) => {
                self.invalid_value(
                    node,
                    path,
                    "a quantity",
                    "write a number with a suffix such as `m`, `k`, `M`, `Mi` or `Gi`",
                );
            }
            _ => {}
        }
    }
}

/// The server decodes a manifest's `status`, and then discards it.
fn is_in_status(path: Path) -> bool {
    match path {
        Path::Root => false,
        Path::Key(Path::Root, key) => key == "status",
        Path::Key(parent, _) | Path::Index(parent, _) => is_in_status(*parent),
    }
}
