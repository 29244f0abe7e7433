//! The values of expressions. A list or a map of a manifest is a value as it stands, and is never converted.

use std::net::IpAddr;
use std::rc::Rc;

use crate::diagnostic::source::Span;
use crate::kube::crds::OpenApiSchema;
use crate::kube::net::Cidr;
use crate::kube::printed::{is_placeholder, string};
use crate::kube::{base64, time};
use crate::yaml::{Node, Tag, Value};

pub(super) const NOT_KNOWN_YET: &str = "it reads a value that is not known yet";
pub(super) const UNSUPPORTED: Stop = Stop::Unknown("it uses a function on values that are not supported");
// Both look like placeholders to all code that knows those.
const UNKNOWN_VALUE: &str = "${value} ";
const UNKNOWN_FIELD: &str = "${field} ";

pub(super) type CelResult<'a, T = CelValue<'a>> = Result<T, Stop<'a>>;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stop<'a> {
    /// The server may have one. The text says what is lacking here.
    Unknown(&'a str),
    /// With the field's name, unless that is computed, and so may be a secret.
    NoSuchField(Option<&'a str>),
    NoSuchItem,
    /// An operator got a type that it does not take.
    WrongType,
    Arithmetic,
    /// A function does not take the value.
    Refused(&'a str),
}

#[derive(Clone, Debug)]
pub(super) enum CelValue<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(&'a str),
    BuiltText(Rc<str>),
    Bytes(Rc<[u8]>),
    List(Rc<Vec<CelValue<'a>>>),
    Map(Rc<Vec<(CelValue<'a>, CelValue<'a>)>>),
    Subtree(Subtree<'a>),
    Optional(Option<Rc<CelValue<'a>>>),
    Type(&'static str),
    Added(Rc<Added>),
}

/// A node with what is known about it.
#[derive(Clone, Copy)]
pub(super) struct Subtree<'a> {
    pub(super) node: &'a Node,
    pub(super) schema: Option<OpenApiSchema<'a>>,
    pub(super) owner: TreeOwner,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TreeOwner {
    /// The object that is judged, at whose fields findings point.
    Subject,
    OtherObject,
    Expression,
}

/// The types that Kubernetes adds to CEL's own, and those of time.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Added {
    /// In nanoseconds.
    Duration(i128),
    Instant(i128),
    Quantity(Quantity),
    Ip(IpAddr),
    Cidr(Cidr),
    Url(String),
    Version(semver::Version),
    Format(String),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Quantity {
    pub nanos: i128,
    /// It was written as an integer, or is a sum of such.
    pub is_integer: bool,
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

/// Stands for a value that only the cluster has. `why` is a clause about the rule that reads it.
pub(crate) fn unknown_value(why: &str) -> Node {
    string([UNKNOWN_VALUE, why].concat(), Span::NONE)
}

/// The same, for a field that may not be set at all.
pub(crate) fn unknown_field(why: &str) -> Node {
    string([UNKNOWN_FIELD, why].concat(), Span::NONE)
}

impl std::fmt::Debug for Subtree<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.node.describe())
    }
}

impl<'a> Subtree<'a> {
    #[inline]
    pub(super) fn value(self) -> CelResult<'a> {
        let Value::Scalar(text) = &self.node.value else { return Ok(CelValue::Subtree(self)) };
        let keyword = |name| self.schema.map_or("", |schema| schema.text(name));
        let value = match self.node.tag {
            Tag::Null => Some(CelValue::Null),
            Tag::Bool => Some(CelValue::Bool(text == "true")),
            Tag::Int if keyword("type") != "number" => text.parse().ok().map(CelValue::Int),
            Tag::Int | Tag::Float => text.parse().ok().map(CelValue::Double),
            _ if self.owner != TreeOwner::Expression && is_placeholder(text) => return Err(self.why_unknown()),
            _ if self.schema.is_none() => Some(CelValue::Text(text)),
            _ => of_format(text, keyword("format")),
        };
        value.ok_or(Stop::Unknown(NOT_KNOWN_YET))
    }

    #[cold]
    fn why_unknown(self) -> Stop<'a> {
        let text = self.node.text();
        let why = text.strip_prefix(UNKNOWN_VALUE).or(text.strip_prefix(UNKNOWN_FIELD));
        Stop::Unknown(why.filter(|_| self.node.span.is_none()).unwrap_or(NOT_KNOWN_YET))
    }

    /// To the rules of a CRD, a null is no field.
    #[inline]
    pub(super) fn field(self, name: &str) -> CelResult<'a, Option<Subtree<'a>>> {
        let Some(node) = self.node.get(name).filter(|node| self.schema.is_none() || !node.is_null()) else {
            return Ok(None);
        };
        let field = Subtree { node, schema: self.schema.and_then(|schema| schema.child(name)), owner: self.owner };
        if node.span.is_none() && node.text().starts_with(UNKNOWN_FIELD) {
            return Err(field.why_unknown());
        }
        Ok(Some(field))
    }

    pub(super) fn item(self, node: &'a Node) -> Subtree<'a> {
        Subtree { node, schema: self.schema.and_then(OpenApiSchema::item), owner: self.owner }
    }

    /// The server compares and joins sets, and lists of type `map`, without regard to order.
    pub(super) fn is_unordered(self) -> bool {
        self.schema.is_some_and(|schema| matches!(schema.text("x-kubernetes-list-type"), "set" | "map"))
    }
}

fn of_format<'a>(text: &'a str, format: &str) -> Option<CelValue<'a>> {
    Some(match format {
        "byte" => CelValue::Bytes(base64::decode(text)?.into()),
        "duration" => CelValue::added(Added::Duration(time::duration(text)?)),
        "date" => CelValue::added(Added::Instant(time::date(text)?)),
        "date-time" => CelValue::added(Added::Instant(time::instant(text)?)),
        _ => CelValue::Text(text),
    })
}

impl<'a> CelValue<'a> {
    pub(super) fn text(text: impl AsRef<str>) -> Self {
        CelValue::BuiltText(text.as_ref().into())
    }

    pub(super) fn list(items: Vec<CelValue<'a>>) -> Self {
        CelValue::List(Rc::new(items))
    }

    pub(super) fn optional(value: Option<CelValue<'a>>) -> Self {
        CelValue::Optional(value.map(Rc::new))
    }

    pub(super) fn added(value: Added) -> Self {
        CelValue::Added(Rc::new(value))
    }

    #[inline]
    pub(super) fn as_text(&self) -> Option<&str> {
        match self {
            CelValue::Text(text) => Some(text),
            CelValue::BuiltText(text) => Some(text),
            _ => None,
        }
    }

    /// The number of items, if it is a list.
    #[inline]
    pub(super) fn list_length(&self) -> Option<usize> {
        match self {
            CelValue::List(items) => Some(items.len()),
            CelValue::Subtree(tree) => tree.node.as_list().map(<[Node]>::len),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn item(&self, index: usize) -> CelResult<'a> {
        match self {
            CelValue::List(items) => items.get(index).cloned().ok_or(Stop::NoSuchItem),
            CelValue::Subtree(tree) => tree.item(tree.node.items().get(index).ok_or(Stop::NoSuchItem)?).value(),
            _ => Err(Stop::WrongType),
        }
    }

    pub(super) fn items(&self) -> CelResult<'a, Rc<Vec<CelValue<'a>>>> {
        if let CelValue::List(items) = self {
            return Ok(items.clone());
        }
        let length = self.list_length().ok_or(Stop::WrongType)?;
        Ok(Rc::new((0..length).map(|index| self.item(index)).collect::<Result<_, _>>()?))
    }

    pub(super) fn is_map(&self) -> bool {
        match self {
            CelValue::Map(_) => true,
            CelValue::Subtree(tree) => tree.node.as_map().is_some(),
            _ => false,
        }
    }

    pub(super) fn keys(&self) -> CelResult<'a, Vec<CelValue<'a>>> {
        let tree = match self {
            CelValue::Map(entries) => return Ok(entries.iter().map(|(key, _)| key.clone()).collect()),
            CelValue::Subtree(tree) if self.is_map() => tree,
            _ => return Err(Stop::WrongType),
        };
        let mut keys = Vec::new();
        for entry in tree.node.entries() {
            if is_placeholder(&entry.key.text) {
                return Err(Stop::Unknown(NOT_KNOWN_YET));
            }
            if tree.field(&entry.key.text)?.is_some() {
                keys.push(CelValue::Text(&entry.key.text));
            }
        }
        Ok(keys)
    }

    pub(super) fn type_name(&self) -> CelResult<'a, &'static str> {
        Ok(match self {
            CelValue::Null => "null_type",
            CelValue::Bool(_) => "bool",
            CelValue::Int(_) => "int",
            CelValue::Uint(_) => "uint",
            CelValue::Double(_) => "double",
            CelValue::Text(_) | CelValue::BuiltText(_) => "string",
            CelValue::Bytes(_) => "bytes",
            CelValue::Optional(_) => "optional_type",
            CelValue::Type(_) => "type",
            CelValue::Added(_) => return Err(UNSUPPORTED),
            _ if self.is_map() => "map",
            _ => "list",
        })
    }
}
