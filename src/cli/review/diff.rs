//! `krender diff`.

mod json;
mod markdown;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BaseFlags, BuildFlags, GateFlags, SearchFlags};
use crate::cli::settings::{Given, in_session};
use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, fold};
use crate::review::causes;
use crate::review::diff::noise::Noise;
use crate::review::diff::{self, TargetDiff};
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;
use crate::util::Sides;

/// As for `kubectl diff`, after 0 for the same and 1 for different.
pub(super) const TROUBLE: u8 = 2;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Two overlays to compare. With `--base`, the folders to search [default: the whole repository]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Compare the working tree with this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Text, Markdown for a pull request, or JSON with a patch for each resource
    #[arg(long, default_value = "text")]
    format: Format,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
    /// Show `helm.sh/chart`, `checksum/*` and the `ignore-fields` of krender.toml too
    #[arg(long)]
    all_fields: bool,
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
    Json,
}

pub(super) fn run(mut args: Args) -> ! {
    args.clusters.claim(&mut args.dirs);
    let opening = Opening { base: args.exactness.base(args.base.as_ref(), "--base"), ..args.gate.opening(&args.dirs) };
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, purpose: Purpose::Diff };
    in_session(given, TROUBLE, |session| {
        let mut diff = match (&args.base, &args.dirs[..]) {
            (Some(_), trees) => diff::of_change(&session.revisions()?, trees, args.show_secrets)?,
            _ if args.clusters.choice().names_any() => {
                return Err(Diagnostic::error("to compare a cluster needs `--base REV`"));
            }
            _ if args.search.is_given() => return Err(Diagnostic::error("`--include` and `--exclude` need `--base`")),
            (None, [old, new]) => diff::of_overlays(&session.snapshot()?, Sides { old, new }, args.show_secrets)?,
            _ => {
                let error = Diagnostic::error("there is nothing to compare with");
                return Err(error.hint("pass `--base REV`, such as `--base HEAD`, or name two folders"));
            }
        };
        let settings = session.settings();
        let noise = if args.all_fields { Noise::default() } else { Noise::with(&settings.ignored_fields) };
        match args.format {
            Format::Text => text::page(&diff.targets, &noise)?.print()?,
            Format::Markdown => terminal::print_text(&markdown::comment(&diff, &noise)?)?,
            Format::Json => terminal::print_json(&json::document(&diff)?, false)?,
        }
        if !matches!(args.format, Format::Json) {
            terminal::print_unread(&diff.unread);
            terminal::print_base(diff.base.as_ref());
            terminal::print_remarks(&diff.remarks);
        }
        let failures = diff.targets.iter().filter_map(|target| {
            let error = target.error().or(target.unaccepted_skip(&settings.policy))?;
            Some((target.name.as_str(), error.clone()))
        });
        let errors = causes::of_failures(failures);
        if !errors.is_empty() {
            terminal::print_line("");
            terminal::print_reports(&errors);
        }
        if settings.policy.is_thorough {
            let findings = diff.targets.iter_mut().flat_map(|target| std::mem::take(&mut target.findings));
            terminal::print_findings(fold::distinct(findings), &settings.policy)?;
        }
        Ok(if errors.is_empty() { u8::from(diff.targets.iter().any(TargetDiff::differs)) } else { TROUBLE })
    })
}
