//! What a template works with: Go's values, each with the place that set it.

pub(super) mod certificate;
mod collections;
mod record;
mod text;
mod types;
mod version;

use std::rc::Rc;

use smol_str::SmolStr;

pub(crate) use collections::{List, Map};
pub(crate) use record::{Field, Record};
pub(crate) use text::{Output, Text};
pub(crate) use types::{Element, Integer, Type, go};
pub(crate) use version::Version;

use self::certificate::Certificate;
use super::time::Time;
use super::{Budget, Error, Result};
use crate::diagnostic::source::Span;

#[derive(Clone, Default)]
pub(crate) struct Value {
    pub(crate) data: Data,
    /// The key or item of a values file that this came from, if it came straight from one.
    pub(crate) origin: Span,
}

#[derive(Clone, Default)]
pub(crate) enum Data {
    /// What a pipeline makes of nil. It has every field, where nil has none.
    Absent,
    #[default]
    Nil,
    Bool(bool),
    Int(i64, Integer),
    Float(f64),
    Text(Text),
    /// A string that is not UTF-8. Few functions take one.
    Binary(Rc<Vec<u8>>),
    /// A string that is not empty, and that only Go could spell: the message of one of its libraries.
    Unknown(&'static &'static str),
    /// A `[]byte`.
    Bytes(Bytes),
    List(Rc<List>),
    Map(Rc<Map>),
    Record(Rc<Record>),
    Time(Rc<Time>),
    Version(Rc<Version>),
    Certificate(Rc<Certificate>),
}

pub(crate) type Bytes = std::sync::Arc<Vec<u8>>;

impl Value {
    pub(crate) const ABSENT: Value = Value { data: Data::Absent, origin: Span::NONE };
    pub(crate) const NIL: Value = Value { data: Data::Nil, origin: Span::NONE };

    pub(crate) fn int(int: i64) -> Self {
        Data::Int(int, Integer::Int).into()
    }

    pub(crate) fn int64(int: i64) -> Self {
        Data::Int(int, Integer::Int64).into()
    }

    /// A string of any bytes.
    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Data::Binary(Rc::new(error.into_bytes())).into(), Value::from)
    }

    /// A `[]string`.
    pub(crate) fn strings<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        List::typed(&go::STRINGS, items.into_iter().map(Into::into).collect()).into()
    }

    pub(crate) fn set_at(self, origin: Span) -> Self {
        Self { origin, ..self }
    }

    pub(crate) fn is_nil(&self) -> bool {
        matches!(self.data, Data::Nil | Data::Absent)
    }

    #[inline]
    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// The text of an argument whose type has been checked.
    #[inline]
    pub(crate) fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The bytes of a string or a `[]byte`.
    pub(crate) fn as_bytes(&self) -> Option<&[u8]> {
        match &self.data {
            Data::Text(text) => Some(text.as_bytes()),
            Data::Binary(bytes) => Some(bytes),
            Data::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.as_bytes().unwrap_or_default()
    }

    /// The number of an argument whose type has been checked.
    pub(crate) fn integer(&self) -> i64 {
        if let Data::Int(int, _) = self.data { int } else { 0 }
    }

    #[inline]
    pub(crate) fn as_map(&self) -> Option<&Rc<Map>> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    /// A map of exactly the type that YAML is read into.
    pub(crate) fn as_table(&self) -> Option<&Rc<Map>> {
        self.as_map().filter(|map| *map.ty == go::MAP)
    }

    pub(crate) fn as_list(&self) -> Option<&[Value]> {
        if let Data::List(list) = &self.data { Some(list.items()) } else { None }
    }

    pub(crate) fn as_record(&self) -> Option<&Record> {
        if let Data::Record(record) = &self.data { Some(record) } else { None }
    }

    /// What `if` makes of it.
    #[inline]
    pub(crate) fn is_true(&self) -> bool {
        match &self.data {
            Data::Absent | Data::Nil => false,
            Data::Bool(boolean) => *boolean,
            Data::Int(int, _) => *int != 0,
            Data::Float(float) => *float != 0.0,
            Data::Text(text) => !text.is_empty(),
            Data::Bytes(bytes) => !bytes.is_empty(),
            Data::List(list) => !list.items().is_empty(),
            Data::Map(map) => map.len() > 0,
            _ => true,
        }
    }

    /// Why a string that is not plain text cannot be used as such.
    #[cold]
    pub(crate) fn not_text(&self) -> Error {
        match self.data {
            Data::Unknown(what) => Error::unsupported(what),
            _ => Error::unsupported("text that is not UTF-8"),
        }
    }

    /// A copy that shares no map with this.
    pub(crate) fn deep_copy(&self, budget: &Budget) -> Result<Value> {
        let data = match &self.data {
            Data::Map(map) => Data::Map(Rc::new(budget.nested(|| map.deep_copy(budget))?)),
            Data::List(list) if !list.is_nil => {
                budget.items(list.items().len())?;
                let items = budget.nested(|| list.items().iter().map(|item| item.deep_copy(budget)).collect())?;
                Data::List(Rc::new(List::typed(list.ty, items)))
            }
            // Go's copy leaves out private fields, which are all that a version has.
            Data::Version(_) => return Err(Error::unsupported("a copy of what `semver` returns")),
            other => other.clone(),
        };
        Ok(Value { data, origin: self.origin })
    }

    /// Go's `reflect.DeepEqual`, for which types have to match exactly.
    pub(crate) fn deep_equal(&self, other: &Value, budget: &Budget) -> Result<bool> {
        budget.spend(1 + self.bytes().len().min(other.bytes().len()) / 64)?;
        if self.ty() != other.ty() {
            return Ok(false);
        }
        let all = |pairs: &mut dyn Iterator<Item = (Value, Option<Value>)>| {
            budget.nested(|| {
                for (a, b) in pairs {
                    if !b.map_or(Ok(false), |b| a.deep_equal(&b, budget))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            })
        };
        Ok(match (&self.data, &other.data) {
            (Data::Absent | Data::Nil, _) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Int(a, _), Data::Int(b, _)) => a == b,
            (Data::Float(a), Data::Float(b)) => a == b,
            (Data::Unknown(_), _) => return Err(self.not_text()),
            (_, Data::Unknown(_)) => return Err(other.not_text()),
            (Data::Text(_) | Data::Binary(_) | Data::Bytes(_), _) => self.bytes() == other.bytes(),
            (Data::List(a), Data::List(b)) => {
                (a.is_nil, a.items().len()) == (b.is_nil, b.items().len())
                    && all(&mut a.items().iter().cloned().zip(b.items().iter().cloned().map(Some)))?
            }
            (Data::Map(a), Data::Map(b)) if Rc::ptr_eq(a, b) => true,
            (Data::Map(a), Data::Map(b)) => {
                (a.is_nil, a.len()) == (b.is_nil, b.len())
                    && budget.items(a.len()).map(|()| true)?
                    && all(&mut a.entries().into_iter().map(|(key, value)| (value, b.get(&key))))?
            }
            (Data::Record(a), Data::Record(b)) => {
                all(&mut a.fields.iter().zip(&b.fields).map(|(a, b)| (a.value.clone(), Some(b.value.clone()))))?
            }
            _ => return Err(Error::unsupported(format_args!("a comparison of two `{}`", self.ty().name))),
        })
    }
}

impl From<Data> for Value {
    #[inline]
    fn from(data: Data) -> Self {
        Value { data, origin: Span::NONE }
    }
}

macro_rules! conversions {
    ($($ty:ty: |$given:ident| $data:expr;)*) => {
        $(impl From<$ty> for Value {
            #[inline]
            fn from($given: $ty) -> Self {
                $data.into()
            }
        })*
    };
}

conversions! {
    bool: |boolean| Data::Bool(boolean);
    f64: |float| Data::Float(float);
    u8: |byte| Data::Int(byte.into(), Integer::Uint8);
    &str: |text| Data::Text(Text::Shared(text.into()));
    SmolStr: |text| Data::Text(Text::Shared(text));
    String: |text| Data::Text(text.into());
    Vec<Value>: |items| List::typed(&go::LIST, items);
    List: |list| Data::List(Rc::new(list));
    Map: |map| Data::Map(Rc::new(map));
    Rc<Map>: |map| Data::Map(map);
    Record: |record| Data::Record(Rc::new(record));
    Time: |time| Data::Time(Rc::new(time));
    Version: |version| Data::Version(Rc::new(version));
}
