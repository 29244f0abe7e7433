//! Objects as CEL values, and the types that Kubernetes adds to CEL's own.

use std::any::Any;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::net::IpAddr;

use cel::ExecutionError;
use cel::common::traits::{Adder, Comparer, Subtractor};
use cel::common::types::{
    self, CelBool, CelBytes, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, Type,
};
use cel::common::value::{CowVal, StaticVal, Val};

use super::budget::doubt;
use crate::kube::crds::OpenApiSchema;
use crate::kube::net::Cidr;
use crate::kube::printed::is_placeholder;
use crate::kube::{base64, time};
use crate::yaml::{Node, Tag, Value};

/// What a conversion met that makes some rules unsafe to judge.
#[derive(Default)]
pub(super) struct Conversion<'a> {
    /// The nearest field above each value that is not known. `None` if there is no field between it and `self`.
    pub(super) unknown_fields: Vec<Option<&'a str>>,
    /// The server compares sets, and lists of type `map`, without regard to order.
    pub(super) has_unordered_list: bool,
}

impl<'a> Conversion<'a> {
    pub(super) fn value(
        &mut self,
        node: &'a Node,
        schema: Option<OpenApiSchema>,
        field: Option<&'a str>,
    ) -> Box<dyn Val + 'a> {
        let keyword = |name| schema.map_or("", |schema| schema.text(name));
        match &node.value {
            Value::List(items) => {
                self.has_unordered_list |= matches!(keyword("x-kubernetes-list-type"), "set" | "map");
                let schema = schema.and_then(OpenApiSchema::item);
                let items = items.iter().map(|item| self.value(item, schema, field));
                Box::new(CelList::from(items.collect::<Vec<_>>()))
            }
            Value::Map(map) => {
                let mut entries = HashMap::with_capacity(map.len());
                for entry in map.entries().iter().filter(|entry| !entry.value.is_null()) {
                    let name = entry.key.text.as_str();
                    let is_field = schema.is_none_or(|schema| schema.0.get("additionalProperties").is_none());
                    let field = if is_field { Some(name) } else { field };
                    let value = self.value(&entry.value, schema.and_then(|it| it.child(name)), field);
                    entries.insert(CelMapKey::from(name), value);
                }
                Box::new(CelMap::from(entries))
            }
            Value::Scalar(text) => {
                let value = scalar(node, keyword("type"), keyword("format")).filter(|_| !is_placeholder(text));
                value.unwrap_or_else(|| {
                    self.unknown_fields.push(field);
                    Box::new(CelString::from(text.as_str()))
                })
            }
        }
    }
}

fn scalar<'a>(node: &'a Node, ty: &str, format: &str) -> Option<Box<dyn Val + 'a>> {
    let text = node.text();
    Some(match (node.tag, format) {
        (Tag::Null, _) => Box::new(CelNull),
        (Tag::Bool, _) => Box::new(CelBool::from(text == "true")),
        (Tag::Int, _) if ty != "number" => Box::new(CelInt::from(text.parse::<i64>().ok()?)),
        (Tag::Int | Tag::Float, _) => Box::new(CelDouble::from(text.parse::<f64>().ok()?)),
        (_, "byte") => Box::new(CelBytes::from(base64::decode(text)?)),
        (_, "duration") => Box::new(Added::Duration(time::duration(text)?)),
        (_, "date") => Box::new(Added::Instant(time::date(text)?)),
        (_, "date-time") => Box::new(Added::Instant(time::instant(text)?)),
        _ => Box::new(CelString::from(text)),
    })
}

/// The crate has times only together with a table of every time zone, which would slow each start of the program.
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

static OPAQUE: Type = Type::new_unspecified_type("kubernetes");
static DURATION: Type = types::DURATION_TYPE;
static INSTANT: Type = types::TIMESTAMP_TYPE;

impl Val for Added {
    fn get_type(&self) -> &Type {
        match self {
            Added::Duration(_) => &DURATION,
            Added::Instant(_) => &INSTANT,
            _ => &OPAQUE,
        }
    }

    fn cel_type() -> &'static Type {
        &OPAQUE
    }

    fn as_adder<'b, 'v>(&'b self) -> Option<&'b (dyn Adder + 'v)> {
        Some(self)
    }

    fn as_subtractor<'b, 'v>(&'b self) -> Option<&'b (dyn Subtractor + 'v)> {
        Some(self)
    }

    fn as_comparer(&self) -> Option<&dyn Comparer> {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Added>() == Some(self)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl StaticVal for Added {}

pub(super) fn unsupported() -> ExecutionError {
    doubt("it uses a function or an operator on values that are not supported")
}

impl Comparer for Added {
    fn compare(&self, other: &dyn Val) -> Result<Ordering, ExecutionError> {
        match (self, other.downcast_ref::<Added>()) {
            (Added::Duration(a), Some(Added::Duration(b))) | (Added::Instant(a), Some(Added::Instant(b))) => {
                Ok(a.cmp(b))
            }
            (Added::Quantity(a), Some(Added::Quantity(b))) => Ok(a.nanos.cmp(&b.nanos)),
            (Added::Version(a), Some(Added::Version(b))) => Ok(a.cmp_precedence(b)),
            _ => Err(unsupported()),
        }
    }
}

impl Adder for Added {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(CowVal::owned(match (self, other.downcast_ref::<Added>()) {
            (Added::Duration(a), Some(Added::Duration(b))) => Added::Duration(a.saturating_add(*b)),
            (Added::Duration(a), Some(Added::Instant(b))) | (Added::Instant(a), Some(Added::Duration(b))) => {
                Added::Instant(a.saturating_add(*b))
            }
            _ => return Err(unsupported()),
        }))
    }
}

impl Subtractor for Added {
    fn sub<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(CowVal::owned(match (self, other.downcast_ref::<Added>()) {
            (Added::Duration(a), Some(Added::Duration(b))) | (Added::Instant(a), Some(Added::Instant(b))) => {
                Added::Duration(a.saturating_sub(*b))
            }
            (Added::Instant(a), Some(Added::Duration(b))) => Added::Instant(a.saturating_sub(*b)),
            _ => return Err(unsupported()),
        }))
    }
}
