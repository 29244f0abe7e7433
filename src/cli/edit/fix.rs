//! `krender edit fix`.

use std::path::Path;

use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::fix::{PatchOrder, fix, may_change_output};
use crate::edit::{self, Draft, Rewritten, tree, vars};
use crate::kustomize::Snapshot;
use crate::kustomize::load::Folder;
use crate::review::fixed;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Also turn `vars` into `replacements`, which rewrites the files that use them
    #[arg(long)]
    vars: bool,
    /// Do not check that every root builds to the same output
    #[arg(long)]
    no_verify: bool,
}

/// A fix that has not been saved.
struct Proposal {
    changes: Vec<Rewritten>,
    warnings: Vec<Diagnostic>,
    may_change_output: bool,
}

pub(super) fn run(snapshot: &Snapshot, args: &Args) -> Result<()> {
    let folder = snapshot.loader.folder(snapshot.loader.root(Path::new("."))?);
    let mut proposal = propose(snapshot, &folder, args, PatchOrder::Appended)?;
    if !args.no_verify
        && let Err(refusal) = verify(snapshot, &folder, &mut proposal)
    {
        let mut reordered = propose(snapshot, &folder, args, PatchOrder::AsRun)?;
        if reordered.changes == proposal.changes || verify(snapshot, &folder, &mut reordered).is_err() {
            let refusal = refusal.note("no file was changed");
            return Err(refusal.hint("convert the fields by hand, or pass `--no-verify` and check the result yourself"));
        }
        proposal = reordered;
    }
    terminal::print_reports(&snapshot.reports(proposal.warnings, ""));
    edit::save(proposal.changes)
}

fn propose(snapshot: &Snapshot, folder: &Folder, args: &Args, order: PatchOrder) -> Result<Proposal> {
    let mut draft = Draft::open(snapshot, folder)?;
    let has_vars = !tree::items(&draft.root, "vars").is_empty();
    let may_change_output = may_change_output(&draft.root) || (has_vars && args.vars);
    fix(&mut draft, order)?;
    let others = if args.vars { vars::convert(&mut draft)? } else { Vec::new() };
    if has_vars && !args.vars {
        draft.warn("`vars` stays; `edit fix --vars` converts it, and rewrites the files that use it");
    }
    Ok(Proposal { changes: draft.changes(others)?, warnings: draft.warnings, may_change_output })
}

fn verify(snapshot: &Snapshot, folder: &Folder, proposal: &mut Proposal) -> Result<()> {
    for root in fixed::compare(snapshot, &folder.path, &proposal.changes)? {
        if !proposal.may_change_output {
            continue;
        }
        let message = format!("the outputs before and after the fix cannot be compared, since {}", root.reason);
        if root.may_build_elsewhere {
            return Err(Diagnostic::error(message));
        }
        proposal.warnings.push(edit::warning(message).hint("check the change before you commit it"));
    }
    Ok(())
}
