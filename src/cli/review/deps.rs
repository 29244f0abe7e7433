//! `krender deps`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BuildFlags, GateFlags};
use crate::cli::settings::{Given, in_session};
use crate::cli::terminal;
use crate::diagnostic::Result;
use crate::report::graph::{dot, mermaid};
use crate::review::deps;
use crate::session::settings::Purpose;
use crate::session::{Request, Session, select};
use crate::targets::root::has_kustomization;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folders that hold the kustomizations, or clusters and apps as `list` prints them [default: .]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// One file a line, or a graph of the kustomizations
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Mermaid,
    Dot,
}

pub(super) fn run(mut args: Args) -> u8 {
    args.clusters.claim(&mut args.dirs);
    let opening = args.gate.opening(&args.dirs);
    let search = &Default::default();
    let given = Given { opening, build: &args.flags, search, clusters: &args.clusters, purpose: Purpose::Inspect };
    in_session(given, 1, |session| {
        let settings = session.settings();
        let is_rootless = args.dirs.is_empty() && !has_kustomization(".".as_ref(), session.snapshot()?.view());
        if settings.roots.is_none() || (is_rootless && !settings.clusters.is_empty()) {
            of_apps(session, &args)?;
        } else {
            of_roots(session, &args)?;
        }
        Ok(0)
    })
}

fn of_apps(session: &mut Session, args: &Args) -> Result<()> {
    let revisions = session.revisions()?;
    let selection = select(&revisions, Request { within: &args.dirs, ..Request::default() })?;
    match args.format {
        Format::Text => {
            terminal::print_paths(deps::files_of_apps(&revisions.new, &selection)?.iter().map(String::as_str))
        }
        Format::Mermaid => terminal::print_text(&mermaid(&deps::graph_of_apps(&revisions.new, &selection))),
        Format::Dot => terminal::print_text(&dot(&deps::graph_of_apps(&revisions.new, &selection))),
    }
}

fn of_roots(session: &Session, args: &Args) -> Result<()> {
    let snapshot = session.snapshot()?;
    let here = [PathBuf::from(".")];
    let roots = if args.dirs.is_empty() { &here } else { &args.dirs[..] };
    let shared = session.settings().shared_inputs(snapshot.view());
    match args.format {
        Format::Text => terminal::print_paths(deps::files(&snapshot, roots, &shared)?.iter().map(String::as_str)),
        Format::Mermaid => terminal::print_text(&mermaid(&deps::graph(&snapshot, roots)?)),
        Format::Dot => terminal::print_text(&dot(&deps::graph(&snapshot, roots)?)),
    }
}
