//! `krender check`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BaseFlags, BuildFlags, GateFlags, SearchFlags};
use crate::cli::settings::{Given, in_session};
use crate::cli::{terminal, watch};
use crate::report::check::{annotations, github, gitlab, json, lines, sarif, text};
use crate::review::check::{Novelty, check};
use crate::session::Session;
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A folder means the top-level roots under it, and a file those that read it [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check the roots that read any file changed since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check what would be committed: the roots that read any staged file, as the index has them
    #[arg(long)]
    staged: bool,
    /// With --since or --staged, report only the findings that the other revision lacks
    #[arg(long)]
    new_only: bool,
    /// Text goes to standard error, and the others to standard output
    #[arg(long, default_value = "text")]
    format: Format,
    /// Stay running, and print again whenever an input changes
    #[arg(long)]
    watch: bool,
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
    Github,
    Gitlab,
    Sarif,
    Line,
}

pub(super) fn run(mut args: Args) -> u8 {
    args.clusters.claim(&mut args.paths);
    let base = args.base.base(args.since.as_ref(), "--since");
    let opening = Opening { anchor: None, base, is_staged: args.staged, ..args.gate.opening(&args.paths) };
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, purpose: Purpose::Check };
    let command = |session: &mut Session| {
        let revisions = session.revisions()?;
        let checked = check(&revisions, &args.paths, if args.new_only { Novelty::NewOnly } else { Novelty::All })?;
        let view = revisions.new.view();
        if let Some(tree) = &checked.guessed_tree {
            terminal::print_line(&format!(
                "note: there is no git repository, so only `{}` is searched",
                tree.display()
            ));
        }
        let look = terminal::stderr_look();
        match args.format {
            Format::Text => terminal::print_aside(&text::findings(&checked, look)),
            Format::Json => terminal::print(&json::document(&checked)?)?,
            Format::Github => terminal::print(&github::commands(&annotations(&checked, view)))?,
            Format::Gitlab => terminal::print(&gitlab::code_quality(&annotations(&checked, view))?)?,
            Format::Sarif => terminal::print(&sarif::log(&annotations(&checked, view))?)?,
            Format::Line => terminal::print_text(&lines(&checked))?,
        }
        if !matches!(args.format, Format::Json) {
            terminal::print_aside(&text::summary(&checked, look));
        }
        Ok(u8::from(checked.fails))
    };
    if args.watch { watch::in_session(given, 1, command) } else { in_session(given, 1, command) }
}
