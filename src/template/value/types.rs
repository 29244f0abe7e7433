//! Go's types, as far as a template can tell them apart.

use super::{Data, Value};
use crate::template::Function;

pub(crate) struct Type {
    /// As `%T` prints it.
    pub(crate) name: &'static str,
    /// As `kindOf` gives it.
    pub(crate) kind: &'static str,
    pub(crate) element: Element,
    /// Those of a caller's own type. The library has those of times and versions.
    pub(crate) methods: &'static [Function],
    /// For a field whose methods need its address: the type that a copy of it has.
    pub(crate) copied: Option<&'static Type>,
}

/// What a map or a list holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Element {
    Any,
    String,
    Bytes,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Integer {
    Int,
    Int64,
    Uint8,
    Uint64,
}

impl Type {
    pub(crate) const fn new(name: &'static str, kind: &'static str) -> Self {
        Self { name, kind, element: Element::Other, methods: &[], copied: None }
    }

    pub(crate) const fn of(self, element: Element) -> Self {
        Self { element, ..self }
    }

    pub(crate) const fn with(self, methods: &'static [Function]) -> Self {
        Self { methods, ..self }
    }

    /// What a map of this type has under a key that it lacks.
    pub(crate) fn zero_element(&self) -> Value {
        match self.element {
            Element::String => "".into(),
            Element::Bytes => Data::Bytes(Default::default()).into(),
            Element::Any | Element::Other => Value::NIL,
        }
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The types of Go and of sprig.
pub(crate) mod go {
    use super::{Element, Type};

    pub(crate) static NIL: Type = Type::new("<nil>", "invalid");
    pub(crate) static BOOL: Type = Type::new("bool", "bool");
    pub(crate) static INT: Type = Type::new("int", "int");
    pub(crate) static INT64: Type = Type::new("int64", "int64");
    pub(crate) static UINT8: Type = Type::new("uint8", "uint8");
    pub(crate) static UINT64: Type = Type::new("uint64", "uint64");
    pub(crate) static FLOAT: Type = Type::new("float64", "float64");
    pub(crate) static STRING: Type = Type::new("string", "string");
    pub(crate) static BYTES: Type = Type::new("[]uint8", "slice");
    pub(crate) static LIST: Type = Type::new("[]interface {}", "slice").of(Element::Any);
    pub(crate) static LISTS: Type = Type::new("[][]interface {}", "slice");
    pub(crate) static MAPS: Type = Type::new("[]map[string]interface {}", "slice");
    pub(crate) static STRINGS: Type = Type::new("[]string", "slice").of(Element::String);
    pub(crate) static INTS: Type = Type::new("[]int", "slice");
    pub(crate) static MAP: Type = Type::new("map[string]interface {}", "map").of(Element::Any);
    pub(crate) static STRING_MAP: Type = Type::new("map[string]string", "map").of(Element::String);
    pub(crate) static TIME: Type = Type::new("time.Time", "struct");
    pub(crate) static VERSION: Type = Type::new("semver.Version", "struct");
    pub(crate) static VERSION_POINTER: Type = Type::new("*semver.Version", "ptr");
    pub(crate) static CERTIFICATE: Type = Type::new("sprig.certificate", "struct");
}

impl Value {
    #[inline]
    pub(crate) fn ty(&self) -> &'static Type {
        match &self.data {
            Data::Absent | Data::Nil => &go::NIL,
            Data::Bool(_) => &go::BOOL,
            Data::Int(_, Integer::Int) => &go::INT,
            Data::Int(_, Integer::Int64) => &go::INT64,
            Data::Int(_, Integer::Uint8) => &go::UINT8,
            Data::Int(_, Integer::Uint64) => &go::UINT64,
            Data::Float(_) => &go::FLOAT,
            Data::Text(_) | Data::Binary(_) | Data::Unknown(_) => &go::STRING,
            Data::Bytes(_) => &go::BYTES,
            Data::List(list) => list.ty,
            Data::Map(map) => map.ty,
            Data::Record(record) => record.ty,
            Data::Time(_) => &go::TIME,
            Data::Version(version) if version.is_derived => &go::VERSION,
            Data::Version(_) => &go::VERSION_POINTER,
            Data::Certificate(_) => &go::CERTIFICATE,
        }
    }

    /// What this is, for a message. It never shows the value.
    pub(crate) fn describe(&self) -> String {
        if self.is_nil() { "nil".to_owned() } else { format!("a value of type `{}`", self.ty().name) }
    }
}
