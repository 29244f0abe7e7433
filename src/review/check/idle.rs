//! The settings that match nothing in a run over the whole repository.

use foldhash::HashSet;

use crate::diagnostic::code::{Concern, Stage};
use crate::diagnostic::ignore::AllowComment;
use crate::diagnostic::source::{SourceName, decode};
use crate::diagnostic::{Code, Diagnostic, Result, code};
use crate::options::HelmEngine;
use crate::session::Workspace;

/// A typo in `roots`, or a folder that was renamed, would leave its roots unchecked for good.
pub(super) fn root_globs(workspace: &Workspace) -> Result<Vec<Diagnostic>> {
    let Some(declared) = workspace.settings.roots.as_ref().map(|filter| filter.declared()) else {
        return Ok(Vec::new());
    };
    let Some(globs) = &declared.roots else { return Ok(Vec::new()) };
    let listing = workspace.listings.of(workspace.view(), &declared.top)?;
    let folders = Vec::from_iter(listing.folders.iter().filter_map(|folder| folder.strip_prefix(&declared.top).ok()));
    let mut findings = Vec::new();
    for glob in globs.iter().filter(|glob| !folders.iter().any(|folder| glob.matches(folder))) {
        let message = format!("`{}` matches no kustomization", glob.text);
        findings
            .push(Diagnostic::finding(code::UNMATCHED_ROOT, message).at(glob.span).hint("correct it, or remove it"));
    }
    Ok(findings)
}

/// The ignores and the comments that have accepted no finding.
pub(super) fn acceptances(workspace: &Workspace) -> Vec<Diagnostic> {
    let snapshot = &workspace.snapshot;
    let could_arise = |code: &Code| {
        snapshot.policy.wants(code)
            && code.stage != Stage::Comparison
            && (code.tool != Concern::BuiltinEngine || snapshot.options.helm.engine == HelmEngine::Builtin)
    };
    snapshot.policy.ignores.unused(&comments(workspace), could_arise)
}

/// Those of the files that have been read, by their paths.
fn comments(workspace: &Workspace) -> Vec<AllowComment> {
    let sources = workspace.snapshot.sources();
    let mut seen = HashSet::default();
    let mut comments = Vec::new();
    for source in sources.files_under(&workspace.settings.file.with_file_name("")) {
        let SourceName::File(path) = &source.name else { continue };
        if !AllowComment::may_be_in(source.text.as_bytes()) {
            continue;
        }
        // A session also has the texts that its files once had.
        let is_current = workspace.view().read(path).is_ok_and(|now| decode(now).0.lines().eq(source.text.lines()));
        if is_current && seen.insert(path.clone()) {
            comments.extend(AllowComment::all_in(&source, sources));
        }
    }
    comments.sort_by(|one, other| one.place.file.cmp(&other.place.file));
    comments
}
