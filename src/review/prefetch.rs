//! `fetch`: rendering every target for the sake of what that puts in the cache.

use std::path::PathBuf;

use super::check::{Novelty, check};
use crate::diagnostic::{Kind, Report, Result};
use crate::fetch::is_http;
use crate::session::{Renderer, Request, Revisions, Workspace, select};
use crate::targets::{Outcome, TargetId};
use crate::util::parallel;

#[derive(Default)]
pub(crate) struct Prefetched {
    pub(crate) targets: usize,
    /// The targets that lack something, unless that is accepted.
    pub(crate) lacking: Vec<(String, Report)>,
    /// How many fail for a fault of their own, and so may need more once that is mended.
    pub(crate) broken: usize,
}

pub(crate) fn prefetch(revisions: &Revisions, trees: &[PathBuf]) -> Result<Prefetched> {
    let present = Revisions::of(revisions.new.clone());
    let everything = select(&present, Request { within: trees, ..Request::default() })?;
    let mut fetched = Prefetched::default();
    fetched.render(&present.new, &everything.new_targets())?;
    if let Some(old) = &revisions.old {
        let reached = select(revisions, Request { within: trees, ..Request::default() })?;
        let in_old = reached.targets.iter().filter(|(_, selected)| selected.is_in.old);
        fetched.render(old, &Vec::from_iter(in_old.map(|(id, _)| id)))?;
    }
    // Only a check knows which kinds need a schema from a catalog.
    let options = &present.new.settings.options;
    if options.fetch_schemas || options.crds.iter().any(|given| is_http(&given.to_string_lossy())) {
        check(&present, trees, Novelty::All)?;
    }
    Ok(fetched)
}

impl Prefetched {
    fn render(&mut self, workspace: &Workspace, targets: &[&TargetId]) -> Result<()> {
        let snapshot = &workspace.snapshot;
        let renderer = Renderer::new(workspace, targets.iter().copied())?;
        let outcomes = parallel::map(targets, true, |id| renderer.output(id).and_then(|_| Ok(())));
        self.targets += targets.len();
        for (id, outcome) in targets.iter().zip(outcomes) {
            let name = workspace.name_of(id);
            match outcome {
                Outcome::Failed(error) if error.kind == Kind::Broken => self.broken += 1,
                Outcome::Failed(error) => self.lacking.push((name, snapshot.report(error))),
                Outcome::Skipped(reason) => {
                    let unaccepted = snapshot.reports(vec![workspace.skip_finding(id, &reason)], &name).pop();
                    let unaccepted = unaccepted.filter(|report| snapshot.policy.fails_on(report));
                    self.lacking.extend(unaccepted.map(|report| (name, report)));
                }
                Outcome::Rendered(()) | Outcome::Absent => {}
            }
        }
        Ok(())
    }
}
