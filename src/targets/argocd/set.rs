//! An ApplicationSet: its objects are the Applications that it generates.

use foldhash::HashSet;

use super::generators::{Generators, kinds_of};
use super::patch::{self, FINALIZER, FINALIZERS};
use super::shape;
use super::templates::{Dialect, Parameters};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::{present, string};
use crate::targets::id::AppId;
use crate::targets::outcome::of_template_error;
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe};
use crate::targets::tree::{Null, items_at, lay_over, map_of};
use crate::template;
use crate::yaml::{Key, Node};

pub(super) fn plan(id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let applications = generate(id, definition, planning).map_err(of_template_error)?;
    let mut names = HashSet::default();
    for application in &applications {
        let name = application
            .at(&["metadata", "name"])
            .ok_or_else(|| Diagnostic::error("this set gives an Application no name"))?;
        if !names.insert(name.text()) {
            let error = Diagnostic::error(format_args!("this set generates two Applications called `{}`", name.text()));
            return Err(error.at(name.span).hint("put a parameter that tells them apart into the name"));
        }
    }
    Ok(Recipe::of(Part::Objects(applications), |built, _| Ok(built)))
}

fn generate(id: &AppId, set: &Node, planning: &mut Planning) -> template::Result<Vec<Node>> {
    // Another set may have used up the room already.
    planning.room.take(0)?;
    let spec = &set.get("spec").cloned().unwrap_or_default();
    let dialect = &Dialect::of(spec, planning.cluster.snapshot.services.helm.entropy().for_purpose(id.to_string()))?;
    let mut applications = Vec::new();
    for entry in items_at(spec, &["generators"]) {
        for generator in kinds_of(entry)? {
            let all = Generators { planning, dialect, set, id }.run(entry, &generator.key.text, &generator.value)?;
            planning.room.take(all.len())?;
            // What a generator's own template sets wins.
            let mut template = shape::of_template(&spec.get("template").cloned().unwrap_or_default())?;
            if let Some(own) = present(&generator.value, "template") {
                lay_over(&mut template, &without_empty(shape::of_template(own)?), Null::IsIgnored);
            }
            for parameters in &all {
                applications.push(application(id, spec, &template, (dialect, parameters), planning)?);
            }
        }
    }
    Ok(applications)
}

fn without_empty(mut node: Node) -> Node {
    if let Some(map) = node.as_map_mut() {
        map.retain(|entry| {
            entry.value = without_empty(std::mem::take(&mut entry.value));
            entry.value.as_scalar().is_none_or(|text| !text.is_empty())
        });
    }
    node
}

fn application(
    id: &AppId,
    spec: &Node,
    template: &Node,
    (dialect, parameters): (&Dialect, &Parameters),
    planning: &Planning,
) -> template::Result<Node> {
    let (mut application, span) = (template.clone(), template.span);
    // With no parameters, Argo CD takes the template as it is.
    if parameters.len() > 0 {
        application = dialect.tree(template, parameters)?;
        if items_at(&application, &FINALIZERS).is_empty()
            && spec.text_at(&["syncPolicy", "preserveResourcesOnDeletion"]) != "true"
        {
            set_metadata(&mut application, "finalizers", Node::list(vec![string(FINALIZER, span)], span));
        }
    }
    if let Some(written) = present(spec, "templatePatch") {
        let text = dialect.text(written.text(), written.span, parameters)?;
        patch::apply(&mut application, patch::read(text, written.span, planning.cluster.snapshot.sources())?)?;
    }
    set_metadata(&mut application, "namespace", string(&id.namespace, span));
    let mut object =
        map_of([("apiVersion", string("argoproj.io/v1alpha1", span)), ("kind", string("Application", span))], span);
    lay_over(&mut object, &shape::of_template(&application)?, Null::Stays);
    Ok(object)
}

fn set_metadata(application: &mut Node, key: &str, value: Node) {
    if let Some(metadata) = application.ensure_map("metadata") {
        metadata.insert(Key::new(key, Span::NONE), value);
    }
}
