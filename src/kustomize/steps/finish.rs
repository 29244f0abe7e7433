//! The steps that run once, at the root.

mod references;
pub(crate) mod sort;
pub(crate) mod vars;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::{Config, FieldSpec};
use crate::kustomize::file::Kustomization;
use crate::kustomize::origin;
use crate::kustomize::resource::metadata::{self, ANNOTATIONS, LOCAL_CONFIG};
use crate::kustomize::resource::{Resource, Step, check_identity};
use crate::kustomize::set::Set;
use crate::kustomize::steps::transform::{hash, labels};
use crate::options::Reorder;
use crate::util::parallel;
use crate::yaml::Node;
use crate::yaml::de::{Pairs, Text};
use crate::yaml::typed::refused;

/// The release whose output we reproduce.
pub(crate) const KUSTOMIZE_VERSION: &str = "v5.8.1";

pub(crate) fn finish(
    mut set: Set,
    config: &Config,
    vars: &vars::Vars,
    root: &Kustomization,
    cx: &mut Context,
) -> Result<Vec<Resource>> {
    hash::apply(&mut set, cx.findings)?;
    cx.trace(&mut set, || Step::Hash, Span::NONE);
    references::follow(&mut set, &config.name_reference, cx)?;
    cx.trace(&mut set, || Step::Reference, Span::NONE);
    vars.expand(&mut set, &config.var_reference, cx)?;
    cx.trace(&mut set, || Step::Var, Span::NONE);
    drop_local_config(&mut set)?;
    set.check_unique()?;
    if cx.options.managed_by_label || root.wants_metadata("managedByLabel") {
        let span = root.build_metadata.first().map_or(root.kind.span, |option| option.span);
        let label = (
            Text::new("app.kubernetes.io/managed-by", span),
            Text::new(format!("kustomize-{KUSTOMIZE_VERSION}"), span),
        );
        labels::apply(&mut set, &Pairs(vec![label]), &[FieldSpec::everywhere("metadata/labels")], cx)?;
    }
    let mut resources = match &root.sort_options {
        Some(options) => sort::by_options(set.into_resources(), options)?,
        None if cx.options.reorder == Reorder::Legacy => sort::by_default_order(set.into_resources()),
        None => set.into_resources(),
    };
    let optional = [("originAnnotations", origin::ORIGIN), ("transformerAnnotations", origin::TRANSFORMATIONS)];
    let unwanted: Vec<&str> =
        optional.into_iter().filter(|(option, _)| !root.wants_metadata(option)).map(|(_, key)| key).collect();
    let many = resources.len() >= parallel::MANY_RESOURCES;
    let sources = cx.sources();
    for found in parallel::map_mut(&mut resources, many, |resource| {
        let mut findings = resource.take_standing_slips(sources);
        findings.extend(comma_in_name(resource));
        resource.finish_annotations(&unwanted).map(|()| findings)
    }) {
        cx.findings.extend(found?);
    }
    Ok(resources)
}

fn drop_local_config(set: &mut Set) -> Result<()> {
    set.edit_all(&mut Vec::new(), |resource, _| {
        // A patch may have taken a kind or a name away.
        if resource.id().name.is_empty() || resource.id().kind.is_empty() {
            check_identity(&resource.node)?;
        }
        if metadata::get(&resource.node, ANNOTATIONS, LOCAL_CONFIG).is_some_and(|value| value != "false") {
            resource.node = Node::default();
        }
        Ok(())
    })
}

/// kustomize keeps earlier names in a comma-separated list.
fn comma_in_name(resource: &Resource) -> Option<Diagnostic> {
    let mut identities = resource.books.history.identities();
    if !identities.any(|earlier| earlier.name.contains(',') || earlier.namespace.contains(',')) {
        return None;
    }
    let finding = refused("a comma in the name of a resource that it renames or patches");
    Some(finding.at(resource.span()).hint("remove the comma"))
}
