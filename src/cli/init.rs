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
use crate::targets::Cluster;
use crate::util::count;

#[derive(clap::Args)]
#[command(
    after_help = "In kustomize, `init` is another name for `create`. It is that here too with any of the flags above, \
                        when run as `kustomize`, or in a folder that is to become a kustomization."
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
        let is_empty =
            snapshot.view().list_found(&here).is_ok_and(|entries| entries.iter().all(|(name, _)| name == ".git"));
        if is_bare || is_empty || (found.is_empty() && checkout.repository.is_none()) {
            create::write(&snapshot, create)?;
            terminal::print_line("Found no kustomization or cluster here, and so wrote an empty `kustomization.yaml`");
            return Ok(0);
        }
        if snapshot.view().kind(&file).is_some() {
            return Err(Diagnostic::error(format_args!("`{}` exists already", display_path(&file)))
                .hint("edit it, or delete it first"));
        }
        Staged::new(file.clone(), [found.text(&top).as_str()])?.commit()?;
        for line in summary(&found) {
            terminal::print_line(&line);
        }
        terminal::print_line(&format!("Wrote `{}`. Next, run `krender check`", display_path(&file)));
        Ok(0)
    })
}

fn summary(found: &init::Found) -> Vec<String> {
    let mut lines = vec![format!("Found {}", count(found.roots, "top-level root"))];
    if found.charts > 0 {
        lines.push(format!("  {} with charts, so helm is enabled", count(found.charts, "kustomization")));
    }
    for name in &found.excluded {
        lines.push(format!("  more under `{name}`, which is excluded"));
    }
    for cluster in &found.clusters {
        let Cluster { name, tool, entry, external, .. } = &cluster.settings;
        let version =
            cluster.version.map_or("of a version that is not known".to_owned(), |version| version.to_string());
        let apps = count(cluster.apps, "app");
        lines.push(format!(
            "Found the cluster `{name}`: {} at `{}`, {version}, with {apps}",
            tool.word(),
            display_path(entry)
        ));
        if !external.is_empty() {
            lines.push(format!("  {} that no app renders, listed under `external`", count(external.len(), "object")));
        }
        if !cluster.unknowable.is_empty() {
            lines.push(format!(
                "  {} that no checkout can render, accepted by name",
                count(cluster.unknowable.len(), "app")
            ));
        }
    }
    for chart in &found.own_charts {
        lines.push(format!(
            "Found the chart `{}`, with {}",
            display_path(&chart.folder),
            count(chart.releases, "environment")
        ));
    }
    lines.extend(found.undecided.iter().map(|what| format!("Could not tell {what}")));
    lines
}
