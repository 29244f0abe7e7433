//! A release that helm cannot store.

use crate::diagnostic::{Diagnostic, Level, code};
use crate::helm::{Chart, stored};
use crate::kube::Object;
use crate::kube::printed::subject;
use crate::kustomize::Snapshot;
use crate::kustomize::resource::Resource;
use crate::targets::chart::is_from_crds_folder;
use crate::yaml::{Node, emit};

pub(super) fn finding(
    chart: &Chart,
    resources: &[Resource],
    definition: &Node,
    snapshot: &Snapshot,
) -> Option<Diagnostic> {
    if !snapshot.policy.wants(code::RELEASE_TOO_LARGE) {
        return None;
    }
    let objects = || resources.iter().map(|it| &it.node).filter(|node| !is_from_crds_folder(node, snapshot.sources()));
    let most_rendered = objects().map(|object| object.measure(stored::MOST_BYTES).0).sum();
    let manifests = || objects().filter_map(|object| emit::document(object, &mut Vec::new()).ok()).collect();
    let size = stored::excessive_size(chart, most_rendered, manifests)?;

    let message = format!("this release takes about {} KiB in helm's Secret, which holds 1,024", size / 1024);
    let finding = Diagnostic::finding(code::RELEASE_TOO_LARGE, message)
        .at(Object(definition).name_span())
        .about(subject(definition, ""))
        .hint("helm stores every file of the chart, so name those that it does not need in `.helmignore`");
    let is_close = size < stored::MOST_BYTES + stored::MOST_BYTES / 10;
    Some(if is_close { finding.at_most(Level::Warning) } else { finding })
}
