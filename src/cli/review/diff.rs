//! `krender diff`.

mod json;
mod markdown;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::flags::{BuildFlags, GateFlags, SearchFlags};
use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Policy, Result, fold};
use crate::kustomize::Snapshot;
use crate::project::checkout::{Checkout, Opening};
use crate::project::{Filter, Query};
use crate::review::causes;
use crate::review::diff::{self, Diff, Root};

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
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

pub(super) fn run(args: Args) -> ! {
    let opening = Opening {
        paths: &args.dirs,
        anchor: args.dirs.first().map(AsRef::as_ref),
        base: args.base.as_deref().map(|revision| (revision, "--base")),
        ..args.gate.opening()
    };
    terminal::in_checkout(opening, args.flags.options(), Policy::of_build, TROUBLE, |snapshot, checkout| {
        let Diff { mut roots, unread } = match (&args.base, &args.dirs[..]) {
            (Some(_), trees) => with_base(snapshot, checkout, trees, &args.search.filter()?, args.show_secrets)?,
            _ if args.search.is_given() => return Err(Diagnostic::error("`--include` and `--exclude` need `--base`")),
            (None, [old, new]) => diff::of_overlays(snapshot, old, new, args.show_secrets)?,
            _ => {
                let error = Diagnostic::error("there is nothing to compare with");
                return Err(error.hint("pass `--base REV`, such as `--base HEAD`, or name two folders"));
            }
        };
        match args.format {
            Format::Text => text::page(&roots)?.print()?,
            Format::Markdown => terminal::print_text(&markdown::comment(&roots, unread.len())?)?,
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
            let findings = roots.iter_mut().flat_map(|root| std::mem::take(&mut root.findings));
            terminal::print_findings(fold::distinct(findings), &snapshot.policy)?;
        }
        Ok(if errors.is_empty() { u8::from(roots.iter().any(Root::differs)) } else { TROUBLE })
    })
}

fn with_base(
    snapshot: &Snapshot,
    checkout: &Checkout,
    typed: &[PathBuf],
    filter: &Filter,
    shows_secrets: bool,
) -> Result<Diff> {
    let trees = checkout.trees(snapshot.view(), typed)?;
    let old = snapshot.beside(checkout.before(snapshot.view(), &snapshot.options)?, snapshot.policy.without_checks());
    let query = Query { are_named: !typed.is_empty(), change: checkout.change.as_ref(), ..Query::of(&trees, filter) };
    diff::of_change([&old, snapshot], query, shows_secrets)
}
