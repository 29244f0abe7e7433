//! Generates `docs/krender.schema.json` from the structs that `krender.toml` is read into.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::{ENGINES, FILE_NAME, File, LEVELS};
use crate::diagnostic::code::{self, tests::assert_is_current};
use crate::yaml::de::{Spanned, Text};

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

pub(super) fn release(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "pattern": r"^v?[0-9]+\.[0-9]+" })
}

pub(super) fn engine(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "enum": ENGINES.map(|(name, _)| name) })
}

pub(super) fn helm_version(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": [3, 4, "3", "4"] })
}

pub(super) fn texts_by_text(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": { "type": "string" } })
}

pub(super) fn code(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "$ref": "#/definitions/code" })
}

pub(super) fn levels(generator: &mut SchemaGenerator) -> Schema {
    let level = json!({ "enum": LEVELS.map(|(name, _)| name) });
    json_schema!({ "type": "object", "propertyNames": code(generator), "additionalProperties": level })
}

pub(super) fn one_or_more_texts(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "array"], "items": { "type": "string" } })
}

pub(super) fn each_required(keys: &[&str]) -> Vec<Value> {
    keys.iter().map(|key| json!({ "required": [key] })).collect()
}

/// TOML has no null, and krender refuses a key that it does not know.
fn as_read(schema: &mut Schema) {
    schema.remove("default");
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only, null] = types.as_slice()
        && null == "null"
    {
        schema.insert("type".to_owned(), only.clone());
    }
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".to_owned(), false.into());
    }
}

#[test]
fn the_schema_is_current() {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(as_read));
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<File>();
    let mut codes = Vec::from_iter(code::all().map(|code| code.name));
    codes.sort_unstable();
    schema.insert("title".to_owned(), FILE_NAME.into());
    schema.insert("definitions".to_owned(), json!({ "code": { "enum": codes } }));
    assert_is_current("docs/krender.schema.json", &(serde_json::to_string_pretty(&schema).unwrap() + "\n"));
}
