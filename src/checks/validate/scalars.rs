//! The keywords of a schema that bound one value: ranges, lengths, counts and formats.

use crate::checks::faults::invalid;
use crate::diagnostic::Diagnostic;
use crate::kube::crds::OpenApiSchema;
use crate::kube::schema_formats;
use crate::yaml::{Node, Tag};

fn number(node: &Node) -> Option<f64> {
    if matches!(node.tag, Tag::Int | Tag::Float) { node.text().parse().ok() } else { None }
}

pub(super) fn breach(node: &Node, keyword: &str, argument: &Node, schema: OpenApiSchema) -> Option<Diagnostic> {
    if keyword == "format" {
        return format(node, argument.text());
    }
    let bound = number(argument)?;
    let shown = argument.text();
    let (size, unit) = match keyword {
        "minLength" | "maxLength" if node.tag == Tag::Str => (node.text().chars().count() as f64, " characters"),
        "minItems" | "maxItems" => (node.as_list()?.len() as f64, " items"),
        "minProperties" | "maxProperties" => (node.as_map()?.len() as f64, " keys"),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => (number(node)?, ""),
        _ => return None,
    };
    let (demand, is_met) = demand(keyword, schema, node.tag, size, bound);
    if is_met {
        return None;
    }
    let verb = if unit.is_empty() { "be" } else { "have" };
    let unit = if shown == "1" { unit.trim_end_matches('s') } else { unit };
    Some(invalid(format_args!("has to {verb} {demand} {shown}{unit}")))
}

/// What a keyword asks of a size, in words, and whether the size meets that.
fn demand(keyword: &str, schema: OpenApiSchema, tag: Tag, size: f64, bound: f64) -> (&'static str, bool) {
    // A CRD makes a bound exclusive with a flag beside it, and later drafts of JSON Schema with a keyword of its own.
    let is_exclusive = |plain, exclusive| keyword == exclusive || (keyword == plain && schema.has(exclusive));
    match keyword {
        "multipleOf" => ("a multiple of", is_multiple(size, bound)),
        _ if is_exclusive("minimum", "exclusiveMinimum") => ("more than", size > bound),
        _ if is_exclusive("maximum", "exclusiveMaximum") => ("less than", size < bound),
        // The server holds an integer to the whole part of a bound.
        "minimum" if tag == Tag::Int => ("at least", size >= bound.trunc().min(bound)),
        _ if keyword.starts_with("min") => ("at least", size >= bound),
        _ => ("at most", size <= bound),
    }
}

fn is_multiple(number: f64, factor: f64) -> bool {
    let times = number / factor;
    !times.is_finite() || (times - times.round()).abs() <= 1e-9 * times.abs().max(1.0)
}

fn format(node: &Node, name: &str) -> Option<Diagnostic> {
    let fits = match (node.tag, name) {
        (Tag::Int, "int32") => node.text().parse::<i32>().is_ok(),
        (Tag::Int, "int64") => node.text().parse::<i64>().is_ok(),
        (Tag::Str, _) => schema_formats::accepts(name, node.text())?,
        _ => true,
    };
    (!fits).then(|| invalid(format_args!("is not of the format `{name}`")))
}
