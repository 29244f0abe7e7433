//! `krender images`.

use std::path::PathBuf;

use super::clusters::ClusterFlags;
use super::flags::{BuildFlags, GateFlags, SearchFlags};
use super::settings::{Given, in_session};
use super::terminal;
use crate::diagnostic::fold;
use crate::report;
use crate::review::causes;
use crate::review::images::images;
use crate::session::settings::Purpose;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Each image with its roots below it, or JSON
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(super) fn run(mut args: Args) -> u8 {
    args.clusters.claim(&mut args.paths);
    let opening = args.gate.opening(&args.paths);
    let given = Given {
        opening,
        build: &args.flags,
        search: &args.search,
        clusters: &args.clusters,
        purpose: Purpose::Inspect,
    };
    in_session(given, 1, |session| {
        let found = images(&session.revisions()?, &args.paths)?;
        terminal::print(&match args.format {
            Format::Text => report::images::text(&found, terminal::stdout_look()),
            Format::Json => report::images::json(&found)?,
        })?;
        let skips = found.skips.iter().map(|(name, skip)| (name.as_str(), skip.clone()));
        terminal::print_reports(&fold::fold(causes::of_failures(skips)));
        let failures = found.failures.iter().map(|(name, error)| (name.as_str(), error.clone()));
        terminal::print_reports(&causes::of_failures(failures));
        let fails_on_skip = found.skips.iter().any(|(_, skip)| session.settings().policy.fails_on(skip));
        Ok(u8::from(!found.failures.is_empty() || fails_on_skip))
    })
}
