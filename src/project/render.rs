//! Rendering targets: build, check, rewrite, print.

use std::path::{Path, PathBuf};

use super::schemas::{self, FoundCrds};
use super::{Target, inputs};
use crate::apply;
use crate::checks::{self, Objects};
use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kube::crds::is_crd;
use crate::kube::printed::as_printed;
use crate::kube::secrets;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::Plan;
use crate::kustomize::engine::{Builder, Built};
use crate::kustomize::resource::Resource;
use crate::util::parallel;
use crate::yaml::{Node, json, parse_config};

/// A rendered target.
pub(crate) struct Output {
    pub(crate) resources: Vec<Resource>,
    /// One for each resource.
    pub(crate) documents: Vec<String>,
    /// The findings that the policy wants.
    pub(crate) reports: Vec<Report>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Yaml,
    /// One object a line.
    Json,
}

impl Output {
    /// The pieces of the YAML stream.
    pub(crate) fn stream(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().flat_map(|document| ["---\n", document]).skip(1)
    }

    /// Made from the printed YAML, since printing changes some values and both formats have to agree.
    pub(crate) fn json_lines(&self) -> Result<Vec<String>> {
        let line = |yaml: &String| {
            let source = Sources::default().add(SourceName::Label(String::new()), yaml.clone())?;
            let node = parse_config(&source, &mut Vec::new()).and_then(|node| json::compact(&node));
            // The error's place is in a text that the snapshot does not know.
            Ok(node.map_err(|error| Diagnostic::error(format_args!("cannot write JSON: {error}")))? + "\n")
        };
        self.documents.iter().map(line).collect()
    }
}

/// Some targets of one snapshot, with the bases that they share built once. Use it within [`parallel::run`].
pub(crate) struct Renderer<'a> {
    snapshot: &'a Snapshot,
    builder: Builder<'a>,
    count: usize,
}

/// Renders a folder or a URL, as the user typed it.
pub(crate) fn render_one(snapshot: &Snapshot, root: &Path) -> Result<Output> {
    Renderer::new(snapshot, &[Target::typed(root)])?.output(0)
}

impl<'a> Renderer<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, targets: &[Target]) -> Result<Self> {
        let folders = Vec::from_iter(targets.iter().map(|target| target.folder.as_path()));
        let view = snapshot.view();
        if snapshot.options.runs_plugins() && !view.here.ancestors().all(|folder| view.is_on_disk(folder)) {
            let inputs = inputs::of_units(&snapshot.loader, &Plan::outline(&snapshot.loader, &folders));
            view.write_out(inputs.into_iter().flatten().map(|input| input.path))?;
        }
        Ok(Renderer { snapshot, builder: Builder::new(snapshot, &folders), count: targets.len() })
    }

    /// Renders all side by side, and hands each result to `sink` with the target's index. Only what that returns is kept.
    pub(crate) fn each<T: Send>(&self, sink: impl Fn(usize, Result<Output>) -> T + Sync + Send) -> Vec<T> {
        parallel::map(&Vec::from_iter(0..self.count), true, |&index| sink(index, self.output(index)))
    }

    /// The reports of each target, where a CRD of any target, or in any file of `trees`, serves all.
    pub(crate) fn check(&self, trees: &[PathBuf]) -> Vec<Vec<Report>> {
        let snapshot = self.snapshot;
        let first_pass = parallel::map(&Vec::from_iter(0..self.count), true, |&index| {
            let mut unvalidated = Vec::new();
            let output = self.render(index, |objects| {
                unvalidated = objects;
                Ok(Vec::new())
            })?;
            let crds = output.resources.into_iter().map(|resource| resource.node).filter(is_crd);
            Ok((output.reports, unvalidated, Vec::from_iter(crds)))
        });
        let built = || first_pass.iter().flatten();
        let found = FoundCrds::gather(snapshot, built().flat_map(|it| &it.1), built().flat_map(|it| &it.2), trees);
        parallel::map(&first_pass, true, |outcome: &Result<_>| {
            let whole = outcome.as_ref().map_err(Clone::clone).and_then(|(reports, unvalidated, _)| {
                Ok([reports.clone(), snapshot.reports(schemas::validate(snapshot, unvalidated, &found)?)].concat())
            });
            whole.unwrap_or_else(|error| vec![snapshot.report(error)])
        })
    }

    pub(crate) fn output(&self, index: usize) -> Result<Output> {
        self.render(index, |objects| schemas::validate(self.snapshot, &objects, &FoundCrds::default()))
    }

    /// `validate` gets the objects for which the target has no schema.
    fn render(&self, index: usize, validate: impl FnOnce(Vec<Node>) -> Result<Vec<Diagnostic>>) -> Result<Output> {
        let mut built = self.builder.build(index)?;
        let documents = self.prepare(&mut built, validate).and_then(|()| built.print());
        // A plain build with nothing to say prints no text but its output.
        let snapshot = self.snapshot;
        if documents.is_err()
            || !built.findings.is_empty()
            || snapshot.view().is_contained()
            || snapshot.options.trace.is_some()
        {
            let (known, ids) = (&snapshot.sources().secrets, built.resources.iter().map(Resource::id));
            known.add_names(ids.flat_map(|id| [id.name.as_str(), id.namespace.as_str()]));
            built.resources.iter().for_each(|resource| secrets::learn(&resource.node, known));
        }
        Ok(Output { documents: documents?, reports: snapshot.reports(built.findings), resources: built.resources })
    }

    /// Runs the checks, and then the opt-in rewrites. A plain build does neither.
    fn prepare(
        &self,
        Built { resources, findings, .. }: &mut Built,
        validate: impl FnOnce(Vec<Node>) -> Result<Vec<Diagnostic>>,
    ) -> Result<()> {
        let Snapshot { options, policy, services, .. } = self.snapshot;
        let (mut crds, release) = (self.snapshot.given_crds()?, services.release.as_ref());
        if let Some(release) = release {
            checks::require_apis(resources, release, policy, findings)?;
        }
        let rewrites = options.normalize || options.save_config;
        if !policy.is_thorough && !rewrites {
            return Ok(());
        }
        let are_many = resources.len() >= checks::MANY_OBJECTS;
        let printed = parallel::map(resources, are_many, |resource| as_printed(&resource.node));
        let printed: Vec<Node> = printed.into_iter().collect::<Result<_>>()?;
        crds.extend(&printed);
        if policy.is_thorough {
            let objects = Objects { resources, printed: &printed, crds: &crds, release, options, policy };
            let unvalidated = checks::run(&objects, findings)?;
            findings.extend(validate(unvalidated)?);
        }
        let rewrite = |object: &Node| {
            let mut found = Vec::new();
            (apply::rewrite(object, &crds, release, options, &mut found), found)
        };
        let outcomes = if rewrites { parallel::map(&printed, are_many, rewrite) } else { Vec::new() };
        for (resource, (rewritten, found)) in resources.iter_mut().zip(outcomes) {
            findings.extend(found);
            if let Some(rewritten) = rewritten? {
                resource.node = rewritten;
            }
        }
        Ok(())
    }
}
