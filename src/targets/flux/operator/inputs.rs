//! The sets of inputs of a ResourceSet: its own, and those of its providers.

use super::mark::GROUP;
use crate::diagnostic::secrets::placeholder;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::{present, string};
use crate::kube::{Object, ObjectKey};
use crate::targets::flux::spec::HOME;
use crate::targets::id::AppId;
use crate::targets::label_selector::selects;
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::stand_in;
use crate::targets::tree::{Null, items_at, lay_over, map_of};
use crate::targets::world::Query;
use crate::yaml::Node;

const PROVIDER: &str = "ResourceSetInputProvider";
const MOST_PERMUTATIONS: usize = 10_000;

/// An object, and the sets of inputs that it gives.
struct Provided {
    name: String,
    sets: Vec<Node>,
}

/// `None` if the ResourceSet takes no inputs at all.
pub(super) fn of(id: &AppId, set: &Node, planning: &mut Planning) -> Result<Option<Vec<Node>>> {
    let own = items_at(set, &["spec", "inputs"]);
    let references = items_at(set, &["spec", "inputsFrom"]);
    if own.is_empty() && references.is_empty() {
        return Ok(None);
    }
    let mut all = Vec::new();
    if !own.is_empty() {
        all.push(provided(set, own.to_vec()));
    }
    for reference in references {
        for provider in providers(id, reference, planning)? {
            all.push(provided(&provider, exported(id, &provider, planning)?));
        }
    }
    if set.text_at(&["spec", "inputStrategy", "name"]) != "Permute" {
        return Ok(Some(all.into_iter().flat_map(|provided| provided.sets).collect()));
    }
    if set.text_at(&["spec", "inputStrategy", "includeEmptyProviders"]) != "true" {
        all.retain(|provided| !provided.sets.is_empty());
    }
    permutations(&all, set).map(Some)
}

fn providers(id: &AppId, reference: &Node, planning: &mut Planning) -> Result<Vec<Node>> {
    if let Some(selector) = present(reference, "selector") {
        let mut selected = Vec::new();
        for provider in planning.ask(Query::Kind(PROVIDER)).objects {
            let label = |key: &str| provider.at(&["metadata", "labels", key]).map(Node::text);
            if Object(&provider).namespace() == id.namespace && selects(selector, label)? {
                selected.push(provider);
            }
        }
        selected.sort_by(|one, other| Object(one).name().cmp(Object(other).name()));
        return Ok(selected);
    }
    let key = ObjectKey::named(PROVIDER, &id.namespace, reference.text_at(&["name"]));
    let span = reference.get("name").unwrap_or(reference).span;
    Ok(vec![crate::targets::flux::source::find(planning, key, "inputsFrom", span)?])
}

fn exported(id: &AppId, provider: &Node, planning: &mut Planning) -> Result<Vec<Node>> {
    let defaults = provider.at(&["spec", "defaultValues"]).cloned().unwrap_or_else(|| Node::empty_map(provider.span));
    if provider.text_at(&["spec", "type"]) == "Static" {
        return Ok(vec![defaults]);
    }
    let name = Object(provider).name();
    let Some(answers) = stand_in::find(planning, id, HOME, name, "inputs") else {
        let reason = skip(format_args!("its provider `{name}` asks a service that only the cluster can reach"));
        return Err(reason.at(Object(provider).name_span()).hint(stand_in::hint(name, "inputs")));
    };
    let mut sets = Vec::new();
    for answer in &answers {
        let mut set = defaults.clone();
        lay_over(&mut set, answer, Null::Stays);
        sets.push(set);
    }
    Ok(sets)
}

/// Adds the built-in inputs. An `id` that the operator would draw from the live object is a placeholder.
fn provided(provider: &Node, written: Vec<Node>) -> Provided {
    let (object, span) = (Object(provider), provider.span);
    let api_version = format!("{GROUP}/v1");
    let identity = [
        ("apiVersion", &*api_version),
        ("kind", object.kind()),
        ("name", object.name()),
        ("namespace", object.namespace()),
    ];
    let identity = map_of([("provider", map_of(identity.map(|(key, text)| (key, string(text, span))), span))], span);
    let mut sets = Vec::new();
    for (index, inputs) in written.iter().enumerate() {
        let mut set = map_of([("id", string(placeholder(&format!("{}/{index}", object.name())), span))], span);
        lay_over(&mut set, inputs, Null::Stays);
        lay_over(&mut set, &identity, Null::Stays);
        sets.push(set);
    }
    Provided { name: object.name().to_owned(), sets }
}

fn permutations(all: &[Provided], set: &Node) -> Result<Vec<Node>> {
    let count = all.iter().fold(1, |count: usize, provided| count.saturating_mul(provided.sets.len()));
    if count > MOST_PERMUTATIONS {
        return Err(Diagnostic::error("the operator refuses more than 10,000 permutations of inputs"));
    }
    let mut permutations = Vec::new();
    for number in 0..if all.is_empty() { 0 } else { count } {
        let id = placeholder(&format!("{}/{number}", Object(set).name()));
        let mut permutation = map_of([("id", string(id, set.span))], set.span);
        let mut rest = number;
        for Provided { name, sets } in all.iter().rev() {
            let part = map_of([(&*as_key(name), sets[rest % sets.len()].clone())], set.span);
            lay_over(&mut permutation, &part, Null::Stays);
            rest /= sets.len();
        }
        permutations.push(permutation);
    }
    Ok(permutations)
}

/// The words of a name, with `_` between.
fn as_key(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("_").to_lowercase()
}
