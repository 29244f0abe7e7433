//! `check`: every finding of the roots in question, each once.

mod scope;

use std::path::PathBuf;

pub(crate) use scope::Scope;

use super::causes::{self, Cause};
use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::project::checkout::Checkout;
use crate::project::{Filter, Renderer, strays};

pub(crate) struct Checked {
    pub(crate) scope: Scope,
    /// Errors come last, where a terminal leaves them in sight.
    pub(crate) findings: Vec<Cause>,
}

/// `paths` are files and folders, as the user typed them.
pub(crate) fn check(snapshot: &Snapshot, checkout: &Checkout, paths: &[PathBuf], filter: &Filter) -> Result<Checked> {
    let scope = Scope::new(snapshot, checkout, paths, filter)?;
    Ok(Checked { findings: findings(snapshot, &scope)?, scope })
}

fn findings(snapshot: &Snapshot, scope: &Scope) -> Result<Vec<Cause>> {
    let by_root = Renderer::new(snapshot, &scope.targets)?.check(&scope.repositories);
    let strays = scope.strays.iter().filter_map(|path| strays::finding(&snapshot.loader, path)).collect();
    let built = scope.targets.iter().zip(by_root).map(|(target, reports)| (Some(target.name.as_str()), reports));
    let all = built.chain([(None, snapshot.reports(strays))]);
    let mut findings = causes::group(all.flat_map(|(root, reports)| reports.into_iter().map(move |it| (root, it))));
    findings.sort_by_key(|finding| finding.report.level());
    Ok(findings)
}
