//! Values to and from JSON, YAML and TOML, as Go's libraries spell them.

pub(crate) mod json;
pub(crate) mod toml;
pub(crate) mod yaml;

use base64::Engine;
use smol_str::SmolStr;

use super::{Budget, Data, Error, Result, Value};

/// A value as Go's JSON sees it.
enum JsonShape<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(std::borrow::Cow<'a, str>),
    List(&'a [Value]),
    /// A map's entries are in byte order, and a struct's as declared.
    Object(Vec<(SmolStr, Value)>),
}

fn shape<'a>(value: &'a Value, budget: &Budget) -> Result<JsonShape<'a>> {
    Ok(match &value.data {
        Data::Absent | Data::Nil => JsonShape::Null,
        Data::List(list) if list.is_nil => JsonShape::Null,
        Data::Map(map) if map.is_nil => JsonShape::Null,
        Data::Bool(boolean) => JsonShape::Bool(*boolean),
        Data::Int(int, _) => JsonShape::Int(*int),
        Data::Float(float) if float.is_finite() => JsonShape::Float(*float),
        Data::Float(_) => return Err(Error::unsupported("encoding a number that is not finite")),
        Data::Text(text) => JsonShape::Text((&**text).into()),
        Data::Binary(_) | Data::Unknown(_) => return Err(value.not_text()),
        Data::Bytes(bytes) => JsonShape::Text(base64::engine::general_purpose::STANDARD.encode(&**bytes).into()),
        Data::List(list) => JsonShape::List(list.items()),
        Data::Map(map) => budget.spend(map.len()).map(|()| JsonShape::Object(map.entries()))?,
        Data::Record(record) => {
            let written = record
                .flat_fields()
                .filter(|field| !field.is_private())
                .filter(|field| !field.is_optional || field.value.is_true());
            JsonShape::Object(written.map(|field| (SmolStr::new_static(field.key), field.value.clone())).collect())
        }
        Data::Time(time) => JsonShape::Text(time.format("2006-01-02T15:04:05.999999999Z07:00").into()),
        Data::Version(version) => JsonShape::Text(version.to_string().into()),
        Data::Certificate(certificate) => {
            let field = |name: &'static str| Ok((name.into(), certificate.field(name)?.unwrap_or_default()));
            JsonShape::Object(["Cert", "Key"].into_iter().map(field).collect::<Result<_>>()?)
        }
    })
}
