//! Changes that destroy data, or that the API server refuses.

use super::Change;
use crate::checks::admission::{Admission, Destination};
use crate::checks::update;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::Object;
use crate::kube::printed::{as_printed, subject};
use crate::kustomize::resource::Id;
use crate::session::Workspace;
use crate::targets::{App, ApplyMethod, TargetId};
use crate::yaml::Node;

pub(super) fn of_removal(id: &Id, object: &Node) -> Option<Diagnostic> {
    let loss = match (id.gvk().group, id.kind.as_str()) {
        ("", "Namespace") => "everything in it",
        ("", "PersistentVolumeClaim") => "the data on its volume, unless that is retained",
        ("apiextensions.k8s.io", "CustomResourceDefinition") => "every object of its kind",
        _ => return None,
    };
    let hazard =
        Diagnostic::finding(code::DESTRUCTIVE_REMOVAL, format_args!("{id} is removed: pruning it deletes {loss}"));
    Some(hazard.at(Object(object).name_span()).about(subject(object, "")))
}

/// Whether an object bears on the updates of others.
pub(crate) fn is_context(object: &Node) -> bool {
    matches!(Object(object).kind(), "CustomResourceDefinition" | "StorageClass")
}

/// Adds what the server refuses to each update of a target. `context` holds the target's objects that are such.
pub(crate) fn add_refusals(
    workspace: &Workspace,
    id: &TargetId,
    context: &[Node],
    changes: &mut [Change],
) -> Result<()> {
    if changes.iter().all(|change| change.past.is_none()) {
        return Ok(());
    }
    let snapshot = workspace.snapshot_of(id);
    let app = workspace.app(id);
    let mut storage_classes = context.to_vec();
    let mut crds_of_root = snapshot.given_crds()?;
    let crds = match app {
        Some((installation, app)) => {
            if changes.iter().any(|change| change.id.kind == "PersistentVolumeClaim") {
                let all = installation.expansion.apps.values();
                let neighbours = all.filter(|other| other.apply.destination == app.apply.destination);
                let classes = neighbours.flat_map(App::resources).filter(|it| it.id().kind == "StorageClass");
                storage_classes.extend(classes.map(|class| class.node.clone()));
            }
            installation.crds(app)
        }
        None => {
            crds_of_root.extend(context);
            &crds_of_root
        }
    };
    let destination = Destination {
        crds,
        release: snapshot.services.release.as_ref(),
        feature_gates: &snapshot.options.feature_gates,
        storage_classes: &storage_classes,
    };
    for change in changes {
        let Some(old) = &change.past else { continue };
        let new = as_printed(&change.resource.node)?;
        let method = app.map_or(ApplyMethod::Kubectl, |(installation, app)| installation.expansion.method(app, &new));
        let admission =
            Admission { new: Some(Object(&new)), old: Some(Object(old)), method, destination: &destination };
        change.hazards.extend(update::refusals(&admission));
    }
    Ok(())
}
