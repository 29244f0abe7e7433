//! Paying for a validation before it starts. The validator cannot be stopped, and references can double its work at each level.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

use crate::template::{Budget, Error, Result};

struct CostWalk<'a> {
    budget: &'a Budget,
    root: &'a Json,
    /// The documents that references led to, each with its URL.
    fetched: &'a [(String, Json)],
    /// The parts that have an `$id` or an anchor, by its last segment.
    named: std::cell::OnceCell<HashMap<&'a str, Vec<&'a Json>>>,
}

/// Spends a step on each pair of a part of the schema and a value that it may be tried on.
pub(super) fn pay(schema: &Json, fetched: &[(String, Json)], instance: &Json, budget: &Budget) -> Result<()> {
    CostWalk { budget, root: schema, fetched, named: Default::default() }.visit(schema, schema, instance)
}

fn last_segment(address: &str) -> &str {
    address.trim_end_matches('#').rsplit(['/', '#']).next().unwrap_or_default()
}

fn collect_names<'a>(part: &'a Json, named: &mut HashMap<&'a str, Vec<&'a Json>>) {
    for name in ["$id", "id", "$anchor", "$dynamicAnchor"].into_iter().filter_map(|key| part.get(key)?.as_str()) {
        named.entry(last_segment(name)).or_default().push(part);
    }
    members(part).for_each(|member| collect_names(member, named));
}

fn members(value: &Json) -> impl Iterator<Item = &Json> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|object| object.values()))
}

impl<'a> CostWalk<'a> {
    /// `document` is what a reference that starts with `#` looks in.
    fn visit(&self, schema: &'a Json, document: &'a Json, instance: &Json) -> Result<()> {
        let has_own_id = ["$id", "id"].iter().any(|key| schema[key].as_str().is_some_and(|id| !id.starts_with('#')));
        let document = if has_own_id { schema } else { document };
        let visit = |part: &'a Json, instance: &Json| match part {
            Json::Array(parts) => parts.iter().try_for_each(|part| self.visit(part, document, instance)),
            part => self.visit(part, document, instance),
        };
        self.budget.nested(|| {
            for (keyword, part) in schema.as_object().into_iter().flatten() {
                self.budget.spend(4 + part.as_array().map_or(0, Vec::len))?;
                match keyword.as_str() {
                    "$ref" | "$dynamicRef" | "$recursiveRef" => {
                        self.follow(part.as_str().unwrap_or("#"), document, instance)?
                    }
                    "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => visit(part, instance)?,
                    "dependencies" | "dependentSchemas" => members(part).try_for_each(|part| visit(part, instance))?,
                    "properties" => {
                        for (key, value) in instance.as_object().into_iter().flatten() {
                            part.get(key).map_or_else(|| self.budget.spend(1), |part| visit(part, value))?;
                        }
                    }
                    "patternProperties" => {
                        members(part)
                            .try_for_each(|part| members(instance).try_for_each(|value| visit(part, value)))?;
                    }
                    "additionalProperties"
                    | "unevaluatedProperties"
                    | "items"
                    | "prefixItems"
                    | "additionalItems"
                    | "unevaluatedItems"
                    | "contains" => members(instance).try_for_each(|value| visit(part, value))?,
                    "propertyNames" => members(instance).try_for_each(|_| visit(part, &Json::Null))?,
                    "pattern" | "format" => self.budget.spend(instance.as_str().map_or(0, str::len))?,
                    _ => {}
                }
            }
            Ok(())
        })
    }

    fn follow(&self, reference: &str, document: &'a Json, instance: &Json) -> Result<()> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let is_pointer = fragment.is_empty() || fragment.starts_with('/');
        let is_meant = |url: &str| !address.is_empty() && last_segment(url) == last_segment(address);
        let fetched =
            Vec::from_iter(self.fetched.iter().filter(|(url, _)| is_meant(url)).map(|(_, document)| document));
        let documents = if is_pointer && !fetched.is_empty() {
            fetched
        } else if is_pointer && (address.is_empty() || last_segment(address) == "values.schema.json") {
            vec![if document.pointer(&fragment).is_some() { document } else { self.root }]
        } else {
            let named = self.named.get_or_init(|| {
                let mut named = HashMap::default();
                collect_names(self.root, &mut named);
                for (_, document) in self.fetched {
                    collect_names(document, &mut named);
                }
                named
            });
            named.get(if is_pointer { last_segment(address) } else { &fragment }).cloned().unwrap_or_default()
        };
        let targets = documents
            .into_iter()
            .filter_map(|document| Some((document, document.pointer(if is_pointer { &fragment } else { "" })?)));
        let targets: Vec<_> = targets.collect();
        // The standard's own schemas are built in, and known to be harmless.
        if targets.is_empty() && !address.contains("json-schema.org/") {
            return Err(Error::unsupported(format_args!("the reference `{reference}` in a schema")));
        }
        targets.into_iter().try_for_each(|(document, target)| self.visit(target, document, instance))
    }
}
