//! `images`: each image, with the roots and apps that run it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::diagnostic::secrets::MASK;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kube::images;
use crate::session::{Output, Renderer, Request, Revisions, select};
use crate::targets::Outcome;
use crate::util::parallel;

#[derive(Default)]
pub(crate) struct Images {
    pub(crate) roots_of: BTreeMap<String, BTreeSet<String>>,
    pub(crate) failures: Vec<(String, Report)>,
    pub(crate) skips: Vec<(String, Report)>,
}

fn images_in(output: Output) -> Result<Vec<String>> {
    let all = output.resources.iter().flat_map(|resource| images::of(&resource.node));
    Ok(all.map(|(_, image)| image.to_owned()).collect())
}

pub(crate) fn images(revisions: &Revisions, trees: &[PathBuf]) -> Result<Images> {
    let workspace = &revisions.new;
    let snapshot = &workspace.snapshot;
    let selection = select(revisions, Request { within: trees, ..Request::default() })?;
    let targets = selection.new_targets();
    if targets.is_empty() {
        return Err(Diagnostic::error("there is no root or app to look at").hint("check the folder and the globs"));
    }
    let renderer = Renderer::new(workspace, targets.iter().copied())?;
    let outcomes = parallel::map(&targets, true, |id| renderer.output(id).and_then(images_in));

    let finder = snapshot.sources().secrets.finder();
    let mut found = Images::default();
    for (id, outcome) in targets.into_iter().zip(outcomes) {
        let name = workspace.name_of(id);
        match outcome {
            Outcome::Rendered(images) => {
                for image in images {
                    found.roots_of.entry(finder.mask_text(&image, MASK).into_owned()).or_default().insert(name.clone());
                }
            }
            Outcome::Failed(error) => found.failures.push((name, snapshot.report(error))),
            Outcome::Skipped(reason) => {
                let unaccepted = snapshot.reports(vec![workspace.skip_finding(id, &reason)], &name).pop();
                found.skips.extend(unaccepted.map(|report| (name, report)));
            }
            Outcome::Absent => {}
        }
    }
    Ok(found)
}
