//! `krender diff`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::new_findings;
use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BaseFlags, BuildFlags, GateFlags, SearchFlags};
use crate::cli::settings::{Given, in_session};
use crate::cli::{terminal, watch};
use crate::diagnostic::{Diagnostic, Policy, Result, fold};
use crate::report::diff::noise::Noise;
use crate::report::diff::{html, json, markdown, text};
use crate::report::remarks;
use crate::review::causes;
use crate::review::diff::{self, Diff};
use crate::session::Session;
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;
use crate::util::Sides;

/// As for `kubectl diff`, after 0 for the same and 1 for different.
pub(super) const TROUBLE: u8 = 2;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Two overlays, apps, clusters or values files to compare. With `--base`, the folders to search [default: the whole repository]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Compare the working tree with this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Text, Markdown for a pull request, a page of HTML, or JSON with a patch for each resource
    #[arg(long, default_value = "text")]
    format: Format,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
    /// Show `helm.sh/chart`, `checksum/*` and the `ignore-fields` of krender.toml too
    #[arg(long)]
    all_fields: bool,
    /// Stay running, and print again whenever an input changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    exactness: BaseFlags,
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
    Markdown,
    Html,
    Json,
}

pub(super) fn run(mut args: Args) -> u8 {
    let promotion = if args.base.is_none() { args.clusters.claim_pair(&mut args.dirs) } else { None };
    args.clusters.claim(&mut args.dirs);
    let opening = Opening { base: args.exactness.base(args.base.as_ref(), "--base"), ..args.gate.opening(&args.dirs) };
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, purpose: Purpose::Diff };
    let command = |session: &mut Session| {
        if args.show_secrets && matches!(args.format, Format::Html) {
            let error = Diagnostic::error("`--show-secrets` cannot be used with `--format html`");
            return Err(error.hint("a page is kept and passed on, so it never holds a secret; use `--format text`"));
        }
        let diff = match &promotion {
            Some([old, new]) => diff::of_promotion(&session.revisions()?.new, Sides { old, new }, args.show_secrets)?,
            None => compare(session, &args)?,
        };
        let settings = session.settings();
        let noise = if args.all_fields { Noise::default() } else { Noise::with(&settings.ignored_fields) };
        print(&diff, &noise, &args, &given)?;
        conclude(diff, &settings.policy)
    };
    let given = given.clone();
    if args.watch { watch::in_session(given, TROUBLE, command) } else { in_session(given, TROUBLE, command) }
}

fn compare(session: &mut Session, args: &Args) -> Result<Diff> {
    if args.base.is_some() {
        return diff::of_change(&session.revisions()?, &args.dirs, args.show_secrets);
    }
    if args.clusters.choice().names_any() {
        return Err(Diagnostic::error("to compare a cluster needs `--base REV`, or a second cluster"));
    }
    if args.search.is_given() {
        return Err(Diagnostic::error("`--include` and `--exclude` need `--base`"));
    }
    let [old, new] = &args.dirs[..] else {
        let error = Diagnostic::error("there is nothing to compare with");
        return Err(error.hint("pass `--base REV`, such as `--base HEAD`, or name two folders"));
    };
    diff::of_overlays(&session.snapshot()?, Sides { old, new }, args.show_secrets)
}

fn print(diff: &Diff, noise: &Noise, args: &Args, given: &Given) -> Result<()> {
    let look = terminal::stdout_look();
    match args.format {
        Format::Text => {
            terminal::print(&text::page(diff, noise, look)?)?;
            terminal::print_lines(&text::lines_of_no_difference(diff, look));
        }
        Format::Markdown => terminal::print_text(&markdown::comment(diff, noise)?)?,
        Format::Html => terminal::print(&html::page(diff, &new_findings::of_change(given, &args.dirs), noise)?)?,
        Format::Json => return terminal::print(&json::document(diff)?),
    }
    terminal::print_lines(&remarks::lines(&diff.unread, diff.base.as_ref(), &diff.remarks, look));
    Ok(())
}

/// Prints what kept targets from being compared, and under `--strict` their findings.
fn conclude(diff: Diff, policy: &Policy) -> Result<u8> {
    let mut failures = Vec::new();
    for target in &diff.targets {
        if let Some(error) = target.error().or(target.unaccepted_skip(policy)) {
            failures.push((target.name.as_str(), error.clone()));
        }
    }
    let errors = causes::of_failures(failures.into_iter());
    if !errors.is_empty() {
        terminal::print_line("");
        terminal::print_reports(&errors);
    }
    let status = if errors.is_empty() { u8::from(diff.differs()) } else { TROUBLE };
    if policy.is_thorough {
        terminal::print_findings(fold::distinct(diff.targets.into_iter().flat_map(|target| target.findings)), policy)?;
    }
    Ok(status)
}
