//! `images`: each image, with the roots and apps that run it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::diagnostic::secrets::MASK;
use crate::diagnostic::{Report, Result};
use crate::kube::images;
use crate::kustomize::Snapshot;
use crate::kustomize::resource::Resource;
use crate::session::clusters::{self, AppQuery, name_of};
use crate::session::installed::Installed;
use crate::session::{Project, Query, Renderer, select};
use crate::targets::Status;

#[derive(Default)]
pub(crate) struct Images {
    pub(crate) roots_of: BTreeMap<String, BTreeSet<String>>,
    /// How many roots and apps there were to look at.
    pub(crate) targets: usize,
    pub(crate) failures: Vec<(String, Report)>,
    pub(crate) skips: Vec<(String, Report)>,
}

fn of_all(resources: &[Resource]) -> Vec<String> {
    resources.iter().flat_map(|resource| images::of(&resource.node)).map(|(_, image)| image.to_owned()).collect()
}

pub(crate) fn images(snapshot: &Snapshot, project: &Project, trees: &[PathBuf]) -> Result<Images> {
    let named = if project.filter.is_closed { &[] } else { trees };
    let mut reached = clusters::reach(snapshot, project, AppQuery { named, ..AppQuery::default() }, true)?;
    let targets = select(snapshot, Query::of(trees, &clusters::filter_beside(project, &reached)))?.targets;
    let of_roots = Renderer::new(snapshot, &targets)?.each(|_, output| output.map(|output| of_all(&output.resources)));
    let mut outcomes = Vec::from_iter(targets.into_iter().map(|target| target.name).zip(of_roots));
    let mut found = Images::default();
    for reached in &mut reached {
        reached.render();
        let installed = Installed::new(&reached.now)?;
        for (app, name) in reached.apps().map(|app| (app, name_of(&reached.now, &app.id))) {
            match app.status() {
                Status::Skipped => found.skips.extend(installed.skip(app).map(|report| (name, report))),
                _ => outcomes.push((name, installed.output(app).map(|output| of_all(&output.resources)))),
            }
        }
    }
    found.targets = outcomes.len();
    let finder = snapshot.sources().secrets.finder();
    for (name, outcome) in outcomes {
        match outcome {
            Ok(images) => images.iter().for_each(|image| {
                found.roots_of.entry(finder.mask_text(image, MASK).into_owned()).or_default().insert(name.clone());
            }),
            Err(error) => found.failures.push((name, snapshot.report(error))),
        }
    }
    Ok(found)
}
