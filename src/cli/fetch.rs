//! `krender fetch`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::clusters::ClusterFlags;
use super::flags::{BaseFlags, BuildFlags, GateFlags, SearchFlags};
use super::settings::{Given, in_session};
use super::terminal;
use crate::diagnostic::{Diagnostic, fold};
use crate::review::causes;
use crate::review::prefetch::prefetch;
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;

/// Threads mostly wait for servers here, so there are more of them than cores.
const JOBS: Option<NonZeroUsize> = NonZeroUsize::new(16);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also fetch what a comparison with this git revision needs
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    base: BaseFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

pub(super) fn run(mut args: Args) -> u8 {
    args.clusters.claim(&mut args.paths);
    args.flags.jobs = args.flags.jobs.or(JOBS);
    args.flags.shows_progress = true;
    let base = args.base.base(args.since.as_ref(), "--since");
    let opening = Opening { base, ..args.gate.opening(&args.paths) };
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, purpose: Purpose::Check };
    in_session(given, 1, |session| {
        if session.settings().options.fetch.offline {
            return Err(Diagnostic::error("`fetch` needs the network, and `--offline` is given"));
        }
        let fetched = prefetch(&session.revisions()?, &args.paths)?;
        let lacks = fetched.lacking.iter().map(|(name, report)| (name.as_str(), report.clone()));
        terminal::print_reports(&fold::fold(causes::of_failures(lacks)));
        let mut summary =
            format!("Fetched for {} of {} targets", fetched.targets - fetched.lacking.len(), fetched.targets);
        if fetched.broken > 0 {
            summary += &format!("; `krender check` shows why {} cannot be built", fetched.broken);
        }
        terminal::print_line(&summary);
        Ok(u8::from(!fetched.lacking.is_empty()))
    })
}
