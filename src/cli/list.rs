//! `krender list`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::clusters::ClusterFlags;
use super::flags::{BaseFlags, BuildFlags, GateFlags, SearchFlags};
use super::settings::{Given, in_session};
use super::terminal;
use crate::report;
use crate::review::list::{Listed, list};
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search [default: `.`, or the whole repository when asking about a change]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print only the roots that read one of these files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    affected_by: Vec<PathBuf>,
    /// Print only the roots that read a file changed since this git revision, committed or not
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// One root a line, or a JSON array for a CI matrix
    #[arg(long, default_value = "text")]
    format: Format,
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

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(super) fn run(mut args: Args) -> u8 {
    args.clusters.claim(&mut args.paths);
    let named =
        if args.paths.is_empty() { [&[".".into()], &args.affected_by[..]].concat() } else { args.paths.clone() };
    let base = args.base.base(args.since.as_ref(), "--since");
    let opening = Opening { paths: named, base, ..args.gate.opening(&args.paths) };
    let given = Given {
        opening,
        build: &args.flags,
        search: &args.search,
        clusters: &args.clusters,
        purpose: Purpose::Inspect,
    };
    in_session(given, 1, |session| {
        let revisions = session.revisions()?;
        let Listed { names, unread } = list(&revisions, &args.paths, &args.affected_by)?;
        match args.format {
            Format::Text => terminal::print_paths(names.iter().map(String::as_str))?,
            Format::Json => terminal::print(&report::json_line(&names)?)?,
        }
        let look = terminal::stderr_look();
        let unread = if args.since.is_some() || look.is_verbose { &unread[..] } else { &[] };
        terminal::print_lines(&report::remarks::lines(unread, revisions.base.as_ref(), &[], look));
        Ok(0)
    })
}
