//! The files that a build's output is made from. Writing it replaces none of them, and shows it to no further reader.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::crd_files;
use crate::kustomize::engine::plan::Plan;
use crate::kustomize::{Snapshot, inputs};
use crate::session::{Output, config};
use crate::system::files::View;
use crate::system::readers::{Readers, Secrecy};
use crate::targets::root::Root;
use crate::util::parallel;
use crate::util::paths::Paths;

pub(crate) struct Provenance {
    disk: View,
    inputs: Paths,
    /// One for each root. The apps of a cluster hand values to each other, and so share one.
    secrecies: Vec<Secrecy>,
}

impl Provenance {
    /// `out` is the file or the folder that will be written.
    pub(crate) fn of_roots(snapshot: &Snapshot, targets: &[Root], out: &Path) -> Self {
        let disk = View::disk();
        let out = disk.destination(out);
        let outline = Plan::outline(&snapshot.loader, &Vec::from_iter(targets.iter().map(|target| &target.folder)));
        let by_unit = inputs::of_units(&snapshot.loader, &outline);
        let of_units = parallel::map(&by_unit, true, |own| Secrecy::of(own.iter().map(|input| &input.path), &out));
        let secrecies = parallel::map(&outline.roots, true, |root| {
            let units = inputs::included(&outline, root.iter().copied());
            units.into_iter().map(|id| of_units[id]).fold(Secrecy::default(), Secrecy::and)
        });
        // A plugin may read its whole folder, which would leave no place in it for output.
        let certain = by_unit.into_iter().flatten().filter(|input| input.is_certain).map(|input| input.path);
        let inputs = certain.chain(settings(snapshot, &disk)).collect();
        Provenance { disk, inputs, secrecies }
    }

    pub(crate) fn of_cluster(snapshot: &Snapshot, read: Vec<PathBuf>, out: &Path) -> Self {
        let disk = View::disk();
        let secrecies = vec![Secrecy::of(&read, &disk.destination(out))];
        let inputs = read.into_iter().chain(settings(snapshot, &disk)).collect();
        Provenance { disk, inputs, secrecies }
    }

    pub(crate) fn is_input(&self, file: &Path) -> bool {
        if self.disk.kind(file).is_none() {
            return false;
        }
        let file = self.disk.absolute(file);
        let link = self.disk.destination(file.parent().unwrap_or(&file)).join(file.file_name().unwrap_or_default());
        self.inputs.covers(&link) || self.inputs.covers(&self.disk.destination(&link))
    }

    /// Fails if a file that is about to be written is an input.
    pub(crate) fn spare(&self, file: &Path) -> Result<()> {
        if !self.is_input(file) {
            return Ok(());
        }
        let message = format!("the output would replace `{}`, which this build reads", display_path(file));
        Err(Diagnostic::error(message).hint("write the output elsewhere, or rename that file"))
    }

    /// Who may read an output of the root at `index`, or of a cluster at 0.
    ///
    /// Any file that is closed to others may hold a secret. A closed folder is often just a home or a temporary one, so
    /// it counts only for an output with a Secret.
    pub(crate) fn readers(&self, index: usize, output: &Output) -> Readers {
        let secrecy = self.secrecies[index];
        let has_secret = output.resources.iter().any(|resource| resource.id().kind == "Secret");
        if has_secret { secrecy.in_effect() } else { secrecy.by_mode }
    }
}

/// The files that flags and `krender.toml` bring in.
fn settings(snapshot: &Snapshot, disk: &View) -> Vec<PathBuf> {
    let crds = snapshot.options.crds.iter().filter_map(|given| crd_files::on_disk(given));
    crds.chain([config::place(disk, &disk.here)]).map(|path| disk.destination(&path)).collect()
}
