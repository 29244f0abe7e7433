//! What a file renders to, and how that differs from the last commit.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::footprint::Footprint;
use super::readers::{Readers, ids_of_readers};
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::{Result, printable};
use crate::kube::secrets::{masked, without_copies};
use crate::report::Look;
use crate::report::diff::noise::Noise;
use crate::report::diff::text;
use crate::review::diff;
use crate::session::{Renderer, Revisions, Workspace};
use crate::targets::root::is_kustomization;
use crate::yaml::emit;

/// Both are masked.
pub(crate) struct Preview {
    pub(crate) rendered: String,
    /// Empty if nothing differs, or there is no commit to compare with.
    pub(crate) diff: String,
}

pub(crate) fn preview(mut revisions: Revisions, file: &Path) -> Result<Preview> {
    let workspace = revisions.new.clone();
    let mut diff_text = String::new();
    if revisions.old.is_some() {
        let mut diff = diff::of_change(&revisions, &[], false)?;
        let mut names = HashSet::default();
        for side in revisions.old.take().map(Arc::new).iter().chain([&workspace]) {
            names.extend(ids_of_readers(side, file)?.iter().map(|id| side.name_of(id)));
        }
        diff.targets.retain(|target| names.contains(&target.name));
        diff_text = text::page(&diff, &Noise::with(&workspace.settings.ignored_fields), Look::default())?;
    }
    Ok(Preview { rendered: rendered(&workspace, file)?, diff: diff_text })
}

/// The objects that the file has a part in. A kustomization, or a file that leaves no trace, has a part in all.
fn rendered(workspace: &Arc<Workspace>, file: &Path) -> Result<String> {
    let readers = Readers::of(workspace, file)?;
    let sources = readers.sources();
    let footprint = Footprint::of(sources, file, 1..usize::MAX);
    let mut resources = readers.targets.iter().flat_map(|reader| &reader.output.resources);
    let shows_all = is_kustomization(file) || !resources.any(|resource| footprint.is_in(&resource.node));
    let finder = sources.secrets.finder();
    let mut text = String::new();
    for reader in &readers.targets {
        let name = printable::inline(&reader.name);
        let is_defined_here = workspace.app(&reader.id).is_some_and(|(_, app)| footprint.contains(app.span()));
        for resource in &reader.output.resources {
            if shows_all || is_defined_here || footprint.is_in(&resource.node) {
                let shown = without_copies(&masked(&resource.node, MASK), &finder, MASK);
                let _ = write!(text, "---\n# {name}\n{}", emit::document(&shown, &mut Vec::new())?);
            }
        }
        if reader.output.resources.is_empty()
            && let Some(error) = Renderer::new(workspace, [&reader.id])?.output(&reader.id).error()
        {
            let report = workspace.snapshot.report(error.clone());
            let _ = writeln!(text, "---\n# {name} cannot be rendered: {}", printable::inline(report.message()));
        }
    }
    if readers.targets.is_empty() {
        text.push_str("# No root or app reads this file.\n");
    }
    Ok(text)
}
