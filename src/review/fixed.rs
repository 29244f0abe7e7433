//! Whether an unsaved `edit fix` leaves the output of every root as it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Kind, Policy, Result};
use crate::edit::Rewritten;
use crate::kustomize::engine::Builder;
use crate::kustomize::engine::plan::{Link, Plan, UnitId};
use crate::kustomize::{Services, Snapshot, inputs};
use crate::options::HelmEngine;
use crate::system::files::{Overlay, View};
use crate::system::git::Repository;
use crate::targets::root::search;
use crate::util::paths::Paths;

/// Outside a repository, how many folders above the edited one are searched for roots.
const LEVELS_ABOVE: usize = 3;

/// Fails if a root would build to something else. Returns the roots that do not build as they are, with the reason.
///
/// `edited` is the folder of the kustomization that was fixed.
pub(crate) fn compare(snapshot: &Snapshot, edited: &Path, changes: &[Rewritten]) -> Result<Vec<Unbuilt>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let mut options = snapshot.options.clone();
    options.helm.enabled = true;
    options.helm.engine = HelmEngine::Builtin;
    // A gate gives both sides one clock and the same random values.
    options.is_gate = true;
    let services = Services::new(&options)?;
    let before =
        Snapshot::new(View::disk(), Arc::new(snapshot.sources().beside()), options, Policy::default(), services);
    let after = before.elsewhere(View::disk().overlaid(&Overlay::of(changes)), before.options.clone());

    let roots = reached_roots(&before, edited, &changes.iter().map(|(path, _)| path.clone()).collect());
    let (old_builder, new_builder) = (Builder::new(&before, &roots), Builder::new(&after, &roots));
    let mut unbuilt = Vec::new();
    for (index, root) in roots.iter().enumerate() {
        let name = display_path(root);
        let documents = |builder: &Builder| builder.build(index)?.print();
        let error = match (documents(&old_builder), documents(&new_builder)) {
            (Ok(old), Ok(new)) if old == new => continue,
            (Err(error), _) => {
                let reason = format!("`{name}` does not build here: {}", before.report(error.clone()).message());
                unbuilt.push(Unbuilt { reason, may_build_elsewhere: error.kind != Kind::Broken });
                continue;
            }
            (Ok(_), Ok(_)) => Diagnostic::error(format_args!("the fix would change what `{name}` builds to")),
            (Ok(_), Err(error)) => {
                let why = after.report(error);
                Diagnostic::error(format_args!("after the fix, `{name}` would not build: {}", why.message()))
            }
        };
        return Err(error);
    }
    Ok(unbuilt)
}

pub(crate) struct Unbuilt {
    pub(crate) reason: String,
    /// It needs a plugin or the network. Otherwise it is broken, and has no output to change.
    pub(crate) may_build_elsewhere: bool,
}

/// The edited kustomization, all that include it, and the top-level roots that read another changed file.
fn reached_roots(snapshot: &Snapshot, edited: &Path, changed: &Paths) -> Vec<PathBuf> {
    let mut folders = kustomizations_around(snapshot.view(), edited);
    folders.push(edited.to_owned());
    let outline = Plan::outline(&snapshot.loader, &folders);
    let mut parents = vec![Vec::new(); outline.units.len()];
    for (id, unit) in outline.units.iter().enumerate() {
        for child in unit.links().filter_map(Link::unit) {
            parents[child].push(id);
        }
    }
    let with_includers = |mut pending: Vec<UnitId>| {
        let mut found = HashSet::default();
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(&parents[id]);
            }
        }
        found
    };
    let own_inputs = inputs::of_units(&snapshot.loader, &outline);
    let reads_change = |&id: &UnitId| own_inputs[id].iter().any(|input| changed.touches(&input.path));
    let reached = with_includers((0..outline.units.len()).filter(reads_change).collect());
    let above = with_includers(outline.roots.last().into_iter().flatten().copied().collect());
    let roots = reached.into_iter().filter(|id| above.contains(id) || parents[*id].is_empty());
    let mut roots = Vec::from_iter(roots.map(|id| outline.units[id].folder.path.clone()));
    roots.sort();
    roots
}

/// Those of the repository, or else of the widest folder nearby that is no home or temporary folder.
fn kustomizations_around(view: &View, edited: &Path) -> Vec<PathBuf> {
    let shared = [dirs::home_dir(), Some(std::env::temp_dir())];
    let shared = Vec::from_iter(shared.iter().flatten().map(|folder| view.destination(folder)));
    let is_shared = |folder: &Path| folder.parent().is_none() || shared.iter().any(|it| it.starts_with(folder));
    let trees = match Repository::around(edited) {
        Some(repository) => Vec::from_iter(edited.ancestors().take_while(|it| it.starts_with(&repository.top))),
        None => Vec::from_iter(edited.ancestors().take(LEVELS_ABOVE + 1).take_while(|it| !is_shared(it))),
    };
    // A wide search may meet a folder that cannot be read.
    trees.iter().rev().find_map(|tree| search(view, tree).ok()).unwrap_or_default().folders
}
