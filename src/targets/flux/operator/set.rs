//! A ResourceSet: its templates, once for each set of inputs.

use foldhash::HashSet;

use super::templates::Template;
use super::{inputs, mark};
use crate::diagnostic::secrets::placeholder;
use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::printed::{as_written, present, string, title};
use crate::kube::{Object, ObjectKey};
use crate::kustomize::file::settings;
use crate::targets::flux::spec::{CommonMetadata, add_metadata};
use crate::targets::id::AppId;
use crate::targets::outcome::of_template_error;
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe};
use crate::targets::tree::{self, items_at, map_of};
use crate::targets::world::Query;
use crate::template::Budget;
use crate::yaml::de::Spanned;
use crate::yaml::{Key, Node, parse_stream};

settings! {
    struct Spec {
        common_metadata: Spanned<CommonMetadata>,
    }
}

pub(in crate::targets::flux) fn plan(id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let spec: Spec = tree::spec(definition)?;
    let all_inputs = inputs::of(id, definition, planning)?.unwrap_or_else(|| vec![Node::empty_map(definition.span)]);
    let mut objects = Vec::new();
    let mut seen = HashSet::default();
    for object in generate(id, definition, &all_inputs, planning)? {
        let identity = (Object(&object).api_version().to_owned(), Object(&object).key());
        if !mark::is(&object, "reconcile", "disabled") && seen.insert(identity) {
            objects.push(with_copied_data(object, planning)?);
        }
    }
    Ok(Recipe::of(Part::Objects(objects), move |mut built, cluster| {
        add_metadata(&mut built, &spec.common_metadata, cluster);
        Ok(built)
    }))
}

fn generate(id: &AppId, definition: &Node, all_inputs: &[Node], planning: &Planning) -> Result<Vec<Node>> {
    let snapshot = &planning.cluster.snapshot;
    let entropy = snapshot.services.helm.entropy().for_purpose(id.to_string());
    let budget = Budget::default();
    let mut objects = Vec::new();
    for step in definition.get("spec").into_iter().chain(items_at(definition, &["spec", "steps"])) {
        for written in items_at(step, &["resources"]).iter().chain(present(step, "resourcesTemplate")) {
            let failed = |error| of_template_error(error).at(written.span);
            let template = match written.as_scalar() {
                Some(text) => Template::of_text(text),
                None => Template::of_object(written, &budget),
            };
            let template = template.map_err(failed)?;
            for inputs in all_inputs {
                let text = template.render(inputs, &budget, &entropy).map_err(failed)?;
                objects.extend(read(text, written, snapshot.sources())?);
            }
        }
    }
    Ok(objects)
}

fn read(text: String, written: &Node, sources: &Sources) -> Result<Vec<Node>> {
    let mut objects = Vec::new();
    for document in parse_stream(&*sources.add(SourceName::Embedded(written.span), text)?)?.documents {
        if document.is_null() {
            continue;
        }
        let mut object = as_written(&document)?;
        if written.as_map().is_some() {
            take_places(&mut object, written);
        }
        if Object(&object).kind().is_empty() || Object(&object).api_version().is_empty() {
            return Err(Diagnostic::error("this object needs an `apiVersion` and a `kind`").at(object.span));
        }
        objects.push(object);
    }
    Ok(objects)
}

/// Points each field at the line of the ResourceSet that wrote it.
fn take_places(rendered: &mut Node, written: &Node) {
    rendered.span = written.span;
    for (index, item) in rendered.as_list_mut().into_iter().flatten().enumerate() {
        take_places(item, written.items().get(index).unwrap_or(written));
    }
    if let Some(map) = rendered.as_map_mut() {
        map.retain(|entry| {
            let own = written.as_map().and_then(|map| map.entry(&entry.key.text));
            entry.key.span = own.map_or(written.span, |own| own.key.span);
            take_places(&mut entry.value, own.map_or(written, |own| &own.value));
            true
        });
    }
}

fn with_copied_data(mut object: Node, planning: &mut Planning) -> Result<Node> {
    let Some(from) = mark::of(&object, "copyFrom").cloned() else { return Ok(object) };
    let Some((namespace, name)) = from.text().split_once('/') else {
        return Err(Diagnostic::error("`copyFrom` has to be `NAMESPACE/NAME`").at(from.span));
    };
    let key = ObjectKey::named(Object(&object).kind(), namespace, name);
    let Some(original) = planning.ask(Query::Object(key.clone())).objects.pop() else {
        let unknown = placeholder(from.text());
        let field = if key.kind == "Secret" { "stringData" } else { "data" };
        if let Some(map) = object.as_map_mut() {
            map.insert(Key::new(field, from.span), map_of([(&*unknown, string(&unknown, from.span))], from.span));
        }
        let message = format!("only the cluster has {key}, from which {} is copied", title(&object));
        let finding = Diagnostic::finding(code::UNKNOWN_INPUT, message);
        planning.findings.push(finding.at(from.span));
        return Ok(object);
    };
    for field in ["type", "data", "stringData", "binaryData"] {
        if let Some((map, value)) = object.as_map_mut().zip(original.get(field)) {
            map.insert(Key::new(field, from.span), value.clone());
        }
    }
    Ok(object)
}
