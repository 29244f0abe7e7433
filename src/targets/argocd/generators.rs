//! The generators of an ApplicationSet: each gives sets of parameters.

mod git;
mod services;

use std::rc::Rc;

use indexmap::IndexMap;

use super::clusters::{self, HOME, OWN_SERVER, address};
use super::templates::{Dialect, Parameters, normalized};
use crate::diagnostic::source::SourceName;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::names::NameRule;
use crate::kube::printed::{as_str, present, subject};
use crate::targets::id::AppId;
use crate::targets::label_selector::selects;
use crate::targets::planning::Planning;
use crate::targets::tree::{self, items_at, with_strings};
use crate::targets::version::ControllerVersion;
use crate::targets::world::{self, ClusterAddress, Query};
use crate::template::encode::{json, yaml};
use crate::template::{Error, Map, Result, Value, go};
use crate::util::limits;
use crate::yaml::{Entry, Node};

const OFFLINE: [&str; 5] = ["list", "clusters", "git", "matrix", "merge"];
const ONLINE: [&str; 4] = ["pullRequest", "scmProvider", "plugin", "clusterDecisionResource"];

pub(super) struct Generators<'a, 'p> {
    pub(super) planning: &'a mut Planning<'p>,
    pub(super) dialect: &'a Dialect,
    pub(super) set: &'a Node,
    /// Of the set.
    pub(super) id: &'a AppId,
}

/// The generators of one entry of `generators`. Beside them it may have a `selector`.
pub(super) fn kinds_of(entry: &Node) -> Result<Vec<&Entry>> {
    let known = || OFFLINE.into_iter().chain(ONLINE);
    let is_generator = |it: &&Entry| !it.value.is_null() && known().any(|kind| it.key.is(kind));
    let found = Vec::from_iter(entry.entries().iter().filter(is_generator));
    if found.is_empty() {
        let first = entry.entries().iter().map(|it| &*it.key.text).find(|key| known().all(|kind| kind != *key));
        let error = Diagnostic::error("this is no generator that Argo CD knows").at(entry.span);
        return Err(error.suggest(first.unwrap_or_default(), known()).into());
    }
    Ok(found)
}

fn failed(message: impl std::fmt::Display, node: &Node) -> Error {
    Error::failed(message).at(node.span)
}

impl Generators<'_, '_> {
    /// The sets of one of an entry's generators that its selector keeps.
    pub(super) fn run(&mut self, entry: &Node, kind: &str, generator: &Node) -> Result<Vec<Parameters>> {
        let all = match kind {
            "list" => self.list(generator)?,
            "clusters" => self.clusters(generator)?,
            "git" => git::generate(self, generator)?,
            "matrix" => self.dialect.budget.nested(|| self.matrix(generator))?,
            "merge" => self.dialect.budget.nested(|| self.merge(generator))?,
            _ => services::generate(self, kind, generator)?,
        };
        self.dialect.budget.items(all.len())?;
        let Some(selector) = present(entry, "selector") else { return Ok(all) };
        check_selector(selector)?;
        let mut kept = Vec::new();
        for parameters in all {
            let flat = self.dialect.flattened(&parameters)?;
            kept.extend(selects(selector, |key| flat.get(key).map(String::as_str))?.then_some(parameters));
        }
        Ok(kept)
    }

    fn list(&self, generator: &Node) -> Result<Vec<Parameters>> {
        let mut all = Vec::new();
        for element in items_at(generator, &["elements"]) {
            all.push(if self.dialect.is_go { as_parameters(element)? } else { plain_element(element)? });
        }
        if let Some(text) = present(generator, "elementsYaml") {
            let read = tree::parse(
                SourceName::Embedded(text.span),
                text.text().to_owned(),
                self.planning.cluster.snapshot.sources(),
            )?;
            if !read.is_null() && read.as_list().is_none() {
                return Err(failed("`elementsYaml` has to be a list", text));
            }
            all.extend(read.items().iter().map(as_parameters).collect::<Result<Vec<_>>>()?);
        }
        Ok(all)
    }

    fn clusters(&mut self, generator: &Node) -> Result<Vec<Parameters>> {
        let mut secrets = self.planning.ask(Query::Clusters).objects;
        secrets.retain(|secret| [&self.id.namespace, HOME].contains(&secret.text_at(&["metadata", "namespace"])));
        let selector = generator.get("selector").cloned().unwrap_or_default();
        check_selector(&selector)?;
        let is_open = selector.entries().iter().all(|entry| entry.value.is_null_or_empty());
        if secrets.is_empty() && !is_open {
            let finding = Diagnostic::finding(code::SKIPPED_APP, "the apps of this generator are skipped")
                .at(selector.span)
                .label("no cluster Secret is known")
                .caused_by("no cluster Secret is known, so a generator finds no cluster")
                .about(subject(self.set, "spec.generators"));
            self.planning.findings.push(finding.hint("supply them with `--clusters FILE`"));
        }
        let mut by_name = IndexMap::new();
        for secret in &secrets {
            if selects(&selector, |key| secret.at(&["metadata", "labels", key]).map(Node::text))? {
                by_name.insert(address(secret).name, secret);
            }
        }
        by_name.sort_keys();
        let mut all = Vec::from_iter(by_name.values().map(|secret| self.of_cluster(address(secret), Some(secret))));
        if is_open && by_name.values().all(|secret| address(secret).server != OWN_SERVER) {
            all.push(self.of_cluster(clusters::own(), None));
        }
        all.iter().try_for_each(|parameters| self.add_values(generator, parameters))?;
        if generator.text_at(&["flatList"]) == "true" {
            let clusters = Value::from(Vec::from_iter(all.into_iter().map(Value::from)));
            return Ok(vec![Rc::new(Map::from_iter([("clusters", clusters)]))]);
        }
        Ok(all)
    }

    fn of_cluster(&self, ClusterAddress { name, server }: ClusterAddress, secret: Option<&Node>) -> Parameters {
        let project = secret.and_then(|secret| world::datum(secret, "project")).map(|it| it.text).unwrap_or_default();
        let fields = [("nameNormalized", normalized(&name)), ("name", name), ("server", server), ("project", project)];
        let parameters = Map::from_iter(fields.map(|(key, text)| (key, Value::from(text))));
        let Some(secret) = secret else { return Rc::new(parameters) };
        let metadata = Map::default();
        for field in ["labels", "annotations"] {
            let entries = secret.at(&["metadata", field]).map_or(&[][..], Node::entries).iter();
            let pairs = Vec::from_iter(entries.map(|entry| (entry.key.text.clone(), Value::from(entry.value.text()))));
            if !self.dialect.is_go {
                pairs.into_iter().for_each(|(key, value)| parameters.insert(format!("metadata.{field}.{key}"), value));
            } else if !pairs.is_empty() {
                metadata.insert(field, Map::typed(&go::STRING_MAP, pairs));
            }
        }
        if self.dialect.is_go {
            parameters.insert("metadata", metadata);
        }
        Rc::new(parameters)
    }

    /// Adds a generator's `values`, which may use its other parameters but not each other.
    pub(super) fn add_values(&self, generator: &Node, parameters: &Parameters) -> Result<()> {
        let render = |it: &Entry| {
            Ok((it.key.text.clone(), Value::from(self.dialect.text(it.value.text(), it.value.span, parameters)?)))
        };
        let values =
            generator.get("values").map_or(&[][..], Node::entries).iter().map(render).collect::<Result<Vec<_>>>()?;
        if !self.dialect.is_go {
            values.into_iter().for_each(|(key, value)| parameters.insert(format!("values.{key}"), value));
        } else if !values.is_empty() {
            parameters.insert("values", Map::typed(&go::STRING_MAP, values));
        }
        Ok(())
    }

    /// A child of a matrix or a merge, which may use the parameters of the child before it.
    fn child(&mut self, entry: &Node, earlier: Option<&Parameters>) -> Result<Vec<Parameters>> {
        let [only] = kinds_of(entry)?[..] else {
            return Err(failed("this has to be exactly one generator", entry));
        };
        let Some(earlier) = earlier.filter(|parameters| parameters.len() > 0) else {
            return self.run(entry, &only.key.text, &only.value);
        };
        // Its `values` wait for its own parameters. Before Argo CD 3.4 they see the earlier ones first.
        let mut generator = only.value.clone();
        let values = generator.as_map_mut().and_then(|map| map.remove("values"));
        let mut generator = self.dialect.tree(&generator, earlier)?;
        if let Some((map, values)) = generator.as_map_mut().zip(values) {
            let sees_earlier = self.planning.is_older_than(ControllerVersion::new(3, 4));
            let values =
                with_strings(&values, &|text| self.dialect.text_if_known(text, earlier).filter(|_| sees_earlier));
            map.insert(crate::yaml::Key::new("values", values.span), values);
        }
        self.run(entry, &only.key.text, &generator)
    }

    fn matrix(&mut self, generator: &Node) -> Result<Vec<Parameters>> {
        let [first, second] = items_at(generator, &["generators"]) else {
            return Err(failed("a matrix has exactly two generators", generator));
        };
        let mut all = Vec::new();
        let firsts = self.child(first, None)?;
        if firsts.is_empty() && self.planning.skipped_for.is_some() {
            // The set is skipped already. Only what the second one reads is of interest.
            return self.child(second, None).map(|_| Vec::new());
        }
        for one in firsts {
            for other in self.child(second, Some(&one))? {
                all.push(self.combined(&one, &other).map_err(|error| error.at(generator.span))?);
            }
            if all.len() > limits::APPS {
                return Err(failed("this matrix makes more than the limit of 50,000 apps", generator));
            }
        }
        Ok(all)
    }

    /// In Go's dialect the first wins. In the other, both have to agree.
    fn combined(&self, first: &Parameters, second: &Parameters) -> Result<Parameters> {
        let (budget, both) = (&self.dialect.budget, Map::default());
        if self.dialect.is_go {
            // As in Argo CD, the rows share their nested maps, so a merge that changes one changes all.
            for parameters in [second, first] {
                budget.items(parameters.len())?;
                lay_over(&both, parameters);
            }
            return Ok(Rc::new(both));
        }
        for (key, value) in first.entries().into_iter().chain(second.entries()) {
            let text = crate::template::format::plain(&value, budget)?.into_owned();
            budget.text(text.len())?;
            if both.get(&key).is_some_and(|earlier| earlier.text() != text) {
                return Err(Error::failed(format_args!(
                    "both generators of this matrix give `{key}`, with different values"
                )));
            }
            both.insert(key, text);
        }
        Ok(Rc::new(both))
    }

    fn merge(&mut self, generator: &Node) -> Result<Vec<Parameters>> {
        let (children, keys) = (items_at(generator, &["generators"]), items_at(generator, &["mergeKeys"]));
        if children.len() < 2 || keys.is_empty() {
            return Err(failed("a merge needs `mergeKeys`, and two generators or more", generator));
        }
        let mut merged: Option<IndexMap<String, Parameters>> = None;
        for child in children {
            let mut by_key = IndexMap::new();
            for parameters in self.child(child, None)? {
                let key = Vec::from_iter(keys.iter().map(|key| parameters.get(key.text()).unwrap_or_default()));
                let key = json::write(&key.into(), json::Layout::Compact, &self.dialect.budget)?;
                if by_key.insert(key.clone(), parameters).is_some() {
                    return Err(failed(format_args!("this generator gives the merge key {key} twice"), child));
                }
            }
            match &merged {
                Some(base) => by_key
                    .iter()
                    .filter_map(|(key, over)| base.get(key).zip(Some(over)))
                    .for_each(|(a, b)| lay_over(a, b)),
                None => merged = Some(by_key),
            }
        }
        Ok(merged.unwrap_or_default().into_values().collect())
    }
}

fn lay_over(lower: &Map, upper: &Map) {
    for (key, value) in upper.unordered_entries() {
        match (lower.get(&key).as_ref().and_then(Value::as_map), value.as_map()) {
            (Some(lower), Some(upper)) => lay_over(lower, upper),
            _ => lower.insert(key, value),
        }
    }
}

pub(super) fn as_parameters(node: &Node) -> Result<Parameters> {
    let value = if node.is_null() { Map::default().into() } else { yaml::from_node(node)? };
    value
        .as_map()
        .cloned()
        .ok_or_else(|| failed(format_args!("parameters have to be a map, not {}", node.describe()), node))
}

/// Without `goTemplate`, an element has only strings, and under `values` a map of them.
fn plain_element(element: &Node) -> Result<Parameters> {
    let parameters = Map::default();
    for entry in element.entries() {
        let (prefix, entries) = match entry.value.as_map().filter(|_| entry.key.is("values")) {
            Some(values) => ("values.", values.entries()),
            None => ("", std::slice::from_ref(entry)),
        };
        for Entry { key, value } in entries {
            let fault = || {
                failed(format_args!("without `goTemplate`, this has to be a string, not {}", value.describe()), value)
            };
            parameters.insert(format!("{prefix}{}", key.text), as_str(value).ok_or_else(fault)?);
        }
    }
    Ok(Rc::new(parameters))
}

/// A malformed selector fails, even with nothing to select from.
fn check_selector(selector: &Node) -> Result<()> {
    let labels =
        selector.get("matchLabels").map_or(&[][..], Node::entries).iter().map(|it| (&*it.key.text, it.key.span));
    let expressions = items_at(selector, &["matchExpressions"]).iter().map(|it| (it.text_at(&["key"]), it.span));
    if let Some((key, span)) = labels.chain(expressions).find(|(key, _)| !NameRule::LabelKey.accepts(key)) {
        let error = Diagnostic::error(format_args!("a selector cannot have the key `{key}`")).at(span);
        return Err(error.hint(format!("use {}", NameRule::LabelKey.describe())).into());
    }
    selects(selector, |_| None)?;
    Ok(())
}
