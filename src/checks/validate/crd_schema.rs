//! What the API server demands of a CRD's own schema: that it is structural, and that its defaults and rules fit it.

use super::{custom, not_among, wrong_type};
use crate::checks::faults::{Faults, invalid, missing};
use crate::checks::read::{entries, is_placeholder, items, known, word};
use crate::diagnostic::Diagnostic;
use crate::go::pattern;
use crate::kube::cel;
use crate::kube::crds::{EMBEDDED, INT_OR_STRING, OpenApiSchema, PRESERVES_UNKNOWN, RULES};
use crate::kube::printed::present;
use crate::yaml::{Entry, Node, Tag};

const TYPES: [&str; 6] = ["object", "array", "string", "integer", "number", "boolean"];
const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";
/// What cannot stand at the top of a schema whose kind has a status subresource.
const NOT_WITH_STATUS: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "enum", "default", "minProperties", "maxProperties", EMBEDDED];

/// Whether a keyword says anything.
fn is_set(value: &Node) -> bool {
    !value.is_null_or_empty() && (value.as_scalar().is_none() || !matches!(value.text(), "" | "false"))
}

pub(super) fn check(root: &Node, version: &Node, faults: &mut Faults) {
    let schema = OpenApiSchema(root);
    if !matches!(schema.text("type"), "" | "object") {
        faults.add_on_field(root, "type", invalid("has to be `object` at the top of a schema"));
    }
    let has_status = version.at(&["subresources", "status"]).is_some_and(|status| !status.is_null());
    for Entry { key, value } in root.entries().iter().filter(|entry| is_set(&entry.value)) {
        let key = key.text.as_str();
        if matches!(key, "additionalProperties" | "nullable") || (has_status && NOT_WITH_STATUS.contains(&key)) {
            faults.add(value, invalid("cannot be set at the top of this schema"));
        }
    }
    if let Some(metadata) = root.at(&["properties", "metadata"]) {
        only_the_name(metadata, faults);
    }
    object_fields(schema, faults);
    selectable_fields(schema, version, faults);
    structural(schema, true, true, faults);
}

fn only_the_name(metadata: &Node, faults: &mut Faults) {
    const FAULT: &str = "cannot be set: of `metadata`, a schema describes only the name";
    for keyword in metadata.entries() {
        if is_set(&keyword.value) && !matches!(keyword.key.text.as_str(), "type" | "properties" | "default") {
            faults.add_on_key(keyword, invalid(FAULT));
        }
    }
    for field in entries(metadata, "properties") {
        if !matches!(field.key.text.as_str(), "name" | "generateName") {
            faults.add_on_key(field, invalid(FAULT));
        }
    }
}

fn selectable_fields(schema: OpenApiSchema, version: &Node, faults: &mut Faults) {
    for selectable in items(version, "selectableFields") {
        let Some((node, path)) = word(selectable, "jsonPath") else { continue };
        let field_type = field_at(schema, path).map(|field| field.text("type"));
        if !path.contains('[') && !matches!(field_type, Some("string" | "integer" | "boolean")) {
            faults.add(node, invalid("has to lead to a string, an integer or a boolean of the schema"));
        }
    }
}

/// Follows a path such as `.spec.size`.
fn field_at<'a>(schema: OpenApiSchema<'a>, path: &str) -> Option<OpenApiSchema<'a>> {
    path.strip_prefix('.')?.split('.').try_fold(schema, OpenApiSchema::child)
}

fn object_fields(schema: OpenApiSchema, faults: &mut Faults) {
    for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        if let Some(field) = schema.0.at(&["properties", name]).filter(|it| it.text_at(&["type"]) != wanted) {
            faults.add_on_field(field, "type", invalid(format_args!("has to be `{wanted}`")));
        }
    }
}

/// The server looks at no default below `additionalProperties`.
fn structural(schema: OpenApiSchema, is_object: bool, checks_defaults: bool, faults: &mut Faults) {
    let node = schema.0;
    let ty = schema.text("type");
    if ty.is_empty() && !schema.has(INT_OR_STRING) && !schema.has(PRESERVES_UNKNOWN) {
        faults.add_on_field(node, "type", missing("is required"));
    } else if ty == "array" && present(node, "items").is_none_or(|items| known(items).is_some()) {
        faults.add_on_field(node, "items", missing("is required in an array"));
    }
    for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
        keyword(schema, entry, faults);
        let value = &entry.value;
        match entry.key.text.as_str() {
            "properties" => {
                for field in value.entries().iter().map(|it| OpenApiSchema(&it.value)).filter(|it| !it.0.is_null()) {
                    structural(field, field.has(EMBEDDED), checks_defaults, faults);
                }
            }
            "items" | "additionalProperties" if value.as_map().is_some() => {
                let checks_defaults = checks_defaults && entry.key.is("items");
                structural(OpenApiSchema(value), OpenApiSchema(value).has(EMBEDDED), checks_defaults, faults);
            }
            "allOf" | "anyOf" | "oneOf" => {
                for inner in value.items() {
                    alternative(inner, schema, faults);
                }
            }
            "not" => alternative(value, schema, faults),
            "default" if checks_defaults && !custom::accepts_default(value, schema) => {
                faults.add(value, invalid("is not valid by its own schema"));
            }
            LIST_TYPE | LIST_KEYS => list(schema, faults),
            RULES => {
                for rule in value.items() {
                    rule_fields(rule, schema, is_object, faults);
                }
            }
            EMBEDDED if is_set(value) => embedded(schema, faults),
            _ => {}
        }
    }
}

/// What holds of a keyword wherever it stands.
fn keyword(schema: OpenApiSchema, Entry { key, value }: &Entry, faults: &mut Faults) {
    let has_properties = || entries(schema.0, "properties").next().is_some();
    let among = |choices: &[&str]| {
        known(value).filter(|text| !choices.contains(text)).map(|_| not_among(value, choices.iter().copied()))
    };
    let finding = match key.text.as_str() {
        "type" if is_set(value) => among(&TYPES),
        LIST_TYPE => among(&["atomic", "set", "map"]),
        MAP_TYPE if schema.text("type") != "object" => Some(invalid("can be set only on an object")),
        MAP_TYPE => among(&["atomic", "granular"]),
        "$ref" | "$schema" | "id" | "definitions" | "dependencies" | "patternProperties" | "additionalItems" => {
            is_set(value).then(|| invalid("is not supported in a CRD"))
        }
        "uniqueItems" if is_set(value) => {
            Some(invalid("is not supported in a CRD").hint(format_args!("use `{LIST_TYPE}: set`")))
        }
        "items" if !value.items().is_empty() => Some(invalid("has to be one schema, not a list")),
        "additionalProperties"
            if value.as_map().is_none() && value.tag != Tag::Bool && !is_placeholder(value.text()) =>
        {
            Some(wrong_type(value, "a map or a boolean"))
        }
        "additionalProperties" if value.text() != "true" && has_properties() => {
            Some(invalid("cannot be set together with `properties`"))
        }
        PRESERVES_UNKNOWN if value.text() == "false" => Some(invalid("has to be true, or left out")),
        PRESERVES_UNKNOWN | EMBEDDED if is_set(value) && schema.has(INT_OR_STRING) => {
            Some(invalid(format_args!("cannot be set together with `{INT_OR_STRING}`")))
        }
        "pattern" => known(value)
            .and_then(pattern::syntax_error)
            .map(|why| invalid(format_args!("is not a valid regular expression: {why}"))),
        _ => None,
    };
    if let Some(finding) = finding {
        faults.add(value, finding);
    }
}

/// A schema under `oneOf` and its kin, which may only narrow the values of `outer`.
fn alternative(node: &Node, outer: OpenApiSchema, faults: &mut Faults) {
    for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
        keyword(OpenApiSchema(node), entry, faults);
        let value = &entry.value;
        let is_refused = match entry.key.text.as_str() {
            "type" => is_set(value) && !matches!(value.text(), "integer" | "string"),
            "default" | "additionalProperties" => true,
            "description" | "title" | "nullable" => is_set(value),
            "allOf" | "anyOf" | "oneOf" => {
                for inner in value.items() {
                    alternative(inner, outer, faults);
                }
                false
            }
            "not" | "items" => {
                alternative(value, outer, faults);
                false
            }
            "properties" => {
                for field in value.entries() {
                    alternative(&field.value, outer, faults);
                }
                false
            }
            other => other.starts_with("x-kubernetes-") && is_set(value),
        };
        let is_typed = entry.key.is("type") && is_set(value) && !is_integer_or_string(outer.0);
        if is_refused || is_typed {
            faults.add(value, invalid("cannot be set under `allOf`, `anyOf`, `oneOf` or `not`"));
        }
    }
}

/// The one use of `type` in an alternative that is allowed.
fn is_integer_or_string(schema: &Node) -> bool {
    let is_pair = |holder: &Node| {
        let is_bare = |it: &Node| it.entries().iter().filter(|entry| is_set(&entry.value)).count() == 1;
        let bare = items(holder, "anyOf").iter().map(|it| if is_bare(it) { it.text_at(&["type"]) } else { "" });
        bare.eq(["integer", "string"])
    };
    is_pair(schema) || items(schema, "allOf").first().is_some_and(is_pair)
}

fn embedded(schema: OpenApiSchema, faults: &mut Faults) {
    if schema.text("type") != "object" {
        faults.add_on_field(schema.0, "type", invalid("has to be `object` in an embedded resource"));
    }
    if !schema.has(PRESERVES_UNKNOWN) && schema.properties().next().is_none() {
        faults.add(schema.0, missing(format_args!("needs `properties` or `{PRESERVES_UNKNOWN}`")));
    }
    object_fields(schema, faults);
}

fn list(schema: OpenApiSchema, faults: &mut Faults) {
    let node = schema.0;
    let keys = schema.list(LIST_KEYS);
    let list_type = schema.text(LIST_TYPE);
    if !list_type.is_empty() && schema.text("type") != "array" {
        faults.add_on_field(node, LIST_TYPE, invalid("can be set only on an array"));
    }
    if keys.is_empty() == (list_type == "map") {
        faults.add_on_field(
            node,
            LIST_KEYS,
            invalid(format_args!("has to be set if, and only if, `{LIST_TYPE}` is `map`")),
        );
    }
    let Some(item) = schema.item().filter(|_| matches!(list_type, "set" | "map")) else { return };
    let fault = match (list_type, item.text("type")) {
        _ if item.has("nullable") => Some("cannot be nullable in a set or a map"),
        ("set", "object") if item.text(MAP_TYPE) != "atomic" => Some("has to be atomic in a set"),
        ("set", "array") if !matches!(item.text(LIST_TYPE), "" | "atomic") => Some("has to be atomic in a set"),
        ("map", ty) if ty != "object" => Some("has to be an object in a list of type `map`"),
        _ => None,
    };
    if let Some(fault) = fault {
        faults.add(item.0, invalid(fault));
    }
    list_keys(keys, item, faults);
}

fn list_keys(keys: &[Node], item: OpenApiSchema, faults: &mut Faults) {
    let mut seen = foldhash::HashSet::default();
    for key in keys {
        let is_required = || item.list("required").iter().any(|name| name.text() == key.text());
        let fault = match item.0.at(&["properties", key.text()]).map(OpenApiSchema) {
            _ if !seen.insert(key.text()) => "is the same as an earlier key",
            None => "is no property of the items",
            Some(field) if matches!(field.text("type"), "object" | "array") => "has to name a scalar",
            Some(field) if field.has("nullable") => "cannot name a nullable property",
            Some(field) if field.default().is_none() && !is_required() => "has to be required, or have a default",
            Some(_) => continue,
        };
        faults.add(key, invalid(fault));
    }
}

/// The server compiles each rule against the schema. Only the fields that it reads straight from `self` are held to it.
fn rule_fields(rule: &Node, schema: OpenApiSchema, is_object: bool, faults: &mut Faults) {
    let Some((node, text)) = word(rule, "rule") else { return };
    let Ok(program) = cel::compile(text) else { return };
    if let Some(name) = program.undeclared() {
        return faults
            .add(node, invalid(format_args!("uses `{name}`, which is not declared: a rule has `self` and `oldSelf`")));
    }
    if let Some(flag) = present(rule, "optionalOldSelf").filter(|_| !program.reads_old_self()) {
        faults.add(flag, invalid("can be set only for a rule that uses `oldSelf`"));
    }
    if let Some((node, path)) = word(rule, "fieldPath").filter(|(_, path)| !path.contains('['))
        && field_at(schema, path).is_none()
    {
        faults.add(node, invalid("has to lead to a field of the schema, as `.name` does"));
    }
    for path in program.fields() {
        if let Some(finding) = unknown_step(path, schema, is_object) {
            return faults.add(node, finding);
        }
    }
}

/// The first of a chain of fields that the schema lacks. A whole object has three that its schema need not list.
fn unknown_step(path: &[String], mut within: OpenApiSchema, mut is_object: bool) -> Option<Diagnostic> {
    for name in path {
        if is_object && matches!(name.as_str(), "apiVersion" | "kind" | "metadata") {
            return None;
        }
        let Some(child) = within.child(name) else {
            if within.text("type").is_empty() || within.has("additionalProperties") {
                return None;
            }
            let finding = invalid(format_args!("reads `{name}`, which is not in the schema"));
            return Some(finding.suggest(name, within.properties().map(|(name, _)| name)));
        };
        within = child;
        is_object = child.has(EMBEDDED);
    }
    None
}
