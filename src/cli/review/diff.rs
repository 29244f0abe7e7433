//! `krender diff`.

mod json;
mod markdown;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BuildFlags, GateFlags, SearchFlags};
use crate::cli::settings::{Given, in_project};
use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Policy, Report, code, fold};
use crate::review::causes;
use crate::review::diff::noise::Noise;
use crate::review::diff::{self, Diff, Root};
use crate::session::checkout::Opening;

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
    let opening = Opening {
        paths: &args.dirs,
        anchor: args.dirs.first().map(AsRef::as_ref),
        base: args.base.as_deref().map(|revision| (revision, "--base")),
        ..args.gate.opening()
    };
    let is_strict = args.flags.options().strict;
    let policy = if is_strict { Policy::of_build } else { Policy::without_findings };
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, policy, is_gate: true };
    in_project(given, TROUBLE, |snapshot, project| {
        let Diff { mut roots, unread } = match (&args.base, &args.dirs[..]) {
            (Some(_), trees) => {
                let old = project.checkout.before(snapshot.view(), &snapshot.options)?;
                let old = snapshot.beside(old, snapshot.policy.without_checks());
                diff::of_change([&old, snapshot], project, trees, args.show_secrets)?
            }
            _ if args.clusters.name_any() => return Err(Diagnostic::error("to compare a cluster needs `--base REV`")),
            _ if args.search.is_given() => return Err(Diagnostic::error("`--include` and `--exclude` need `--base`")),
            (None, [old, new]) => diff::of_overlays(snapshot, old, new, args.show_secrets)?,
            _ => {
                let error = Diagnostic::error("there is nothing to compare with");
                return Err(error.hint("pass `--base REV`, such as `--base HEAD`, or name two folders"));
            }
        };
        let noise = if args.all_fields { Noise::default() } else { Noise::with(&project.ignored_fields) };
        match args.format {
            Format::Text => text::page(&roots, &noise)?.print()?,
            Format::Markdown => terminal::print_text(&markdown::comment(&roots, &noise, unread.len())?)?,
            Format::Json => terminal::print_json(&json::document(&roots, &unread)?, false)?,
        }
        if !matches!(args.format, Format::Json) {
            terminal::print_unread(&unread);
        }
        let failures = roots.iter().filter_map(|root| Some((root.name.as_ref(), root.error()?.clone())));
        let errors = causes::of_failures(failures);
        if !errors.is_empty() {
            terminal::print_line("");
            terminal::print_reports(&errors);
        }
        if snapshot.policy.is_strict {
            // The file's `strict` leaves findings to `check`, which can tell the new from the old. It still fails on a skip.
            let is_wanted = |report: &Report| is_strict || report.code() == Some(code::SKIPPED_APP.name);
            let findings = roots.iter_mut().flat_map(|root| std::mem::take(&mut root.findings)).filter(is_wanted);
            terminal::print_findings(fold::distinct(findings), &snapshot.policy)?;
        }
        Ok(if errors.is_empty() { u8::from(roots.iter().any(Root::differs)) } else { TROUBLE })
    })
}
