//! A Go struct that a caller hands to templates.

use super::{Type, Value};

#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) ty: &'static Type,
    pub(crate) fields: Vec<Field>,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    /// Its key in JSON, and so in YAML.
    pub(crate) key: &'static str,
    /// JSON leaves it out when it is empty.
    pub(crate) is_optional: bool,
    pub(crate) value: Value,
}

impl Field {
    pub(crate) fn new(name: &'static str, value: impl Into<Value>) -> Self {
        Self { name, key: name, is_optional: false, value: value.into() }
    }

    /// A record whose fields count as those of the record around it.
    pub(crate) fn embedded(name: &'static str, record: Record) -> Self {
        Self { key: "", ..Self::new(name, record) }
    }

    /// Go hides such a field from JSON.
    pub(crate) fn is_private(&self) -> bool {
        self.name.starts_with(|c: char| c.is_ascii_lowercase())
    }

    pub(crate) fn optional(name: &'static str, key: &'static str, value: impl Into<Value>) -> Self {
        Self { name, key, is_optional: true, value: value.into() }
    }
}

impl Record {
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.flat_fields().chain(&self.fields).find(|field| field.name == name).map(|field| &field.value)
    }

    /// The field that its `String` method gives: the private one, or else the first.
    pub(crate) fn printed_field(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.is_private()).or(self.fields.first())
    }

    /// With the fields of an embedded record in its place.
    pub(crate) fn flat_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().flat_map(|field| match field.value.as_record() {
            Some(embedded) if field.key.is_empty() => &embedded.fields,
            _ => std::slice::from_ref(field),
        })
    }
}
