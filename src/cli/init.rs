//! `krender init`.

use std::path::Path;
use std::sync::Arc;

use super::{create, drop_in, terminal};
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Policy};
use crate::kustomize::{Services, Snapshot};
use crate::options::{HelmEngine, Options};
use crate::review::init;
use crate::session::checkout::{Checkout, Opening, Trust};
use crate::session::config;
use crate::system::files::View;
use crate::system::write::Staged;
use crate::util::count;

#[derive(clap::Args)]
#[command(
    after_help = "In kustomize, `init` is another name for `create`. It is that here too with any of the flags above, \
                        when run as `kustomize`, or where there is no kustomization or cluster to find."
)]
pub(super) struct Args {
    #[command(flatten, next_help_heading = "As `create`")]
    create: create::Args,
}

pub(super) fn run(Args { create }: Args) -> u8 {
    if create != create::Args::default() || drop_in::is_called_kustomize() {
        return create::run(create);
    }
    let mut options = Options { is_gate: true, ..Options::default() };
    // To look around needs no network, and starts no helm.
    (options.fetch.offline, options.helm.enabled, options.helm.engine) = (true, true, HelmEngine::Builtin);
    terminal::run(None, 1, |sources| {
        let checkout = Checkout::open(&View::disk(), &Opening::default(), &options, Trust::Owner)?;
        let view = checkout.view().again();
        let file = config::place(&view, Path::new("."));
        let (top, here) = (file.with_file_name(""), view.here.clone());
        let services = Services::new(&options)?;
        let snapshot = Arc::new(Snapshot::new(view, Arc::clone(sources), options, Policy::default(), services));
        let found = init::find(&snapshot, &crate::util::paths::clean(&top))?;
        // Scripts run `kustomize init` in a folder that is to become a kustomization.
        let is_bare = checkout.repository.is_some() && here != top && init::find(&snapshot, &here)?.is_empty();
        if found.is_empty() || is_bare {
            create::write(&snapshot, create)?;
            terminal::print_line("Found no kustomization or cluster here, and so wrote an empty `kustomization.yaml`");
            return Ok(0);
        }
        if snapshot.view().kind(&file).is_some() {
            return Err(Diagnostic::error(format_args!("`{}` exists already", display_path(&file)))
                .hint("edit it, or delete it first"));
        }
        Staged::new(file.clone(), [found.text(&top).as_str()])?.commit()?;
        terminal::print_line(&format!("Found {}", count(found.roots, "top-level root")));
        if found.charts > 0 {
            terminal::print_line(&format!(
                "  {} with charts, so helm is enabled",
                count(found.charts, "kustomization")
            ));
        }
        found
            .excluded
            .iter()
            .for_each(|name| terminal::print_line(&format!("  more under `{name}`, which is excluded")));
        for cluster in &found.clusters {
            terminal::print_line(&format!(
                "Found the cluster `{}`: {} at `{}`",
                cluster.name,
                cluster.tool.word(),
                display_path(&cluster.entry)
            ));
        }
        terminal::print_line(&format!("Wrote `{}`. Next, run `krender check`", display_path(&file)));
        Ok(0)
    })
}
