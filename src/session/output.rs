//! From a target's built objects to its output: check, rewrite, print.

use std::borrow::Cow;
use std::path::Path;

use super::installation::{Examination, Installation};
use super::rulebooks;
use super::schemas::{self, FoundCrds};
use crate::apply;
use crate::checks::admission::ControllerRelease;
use crate::checks::{self, Objects};
use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Report, Result, code};
use crate::kube::Object;
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::as_printed;
use crate::kube::secrets;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::Plan;
use crate::kustomize::engine::{Builder, Built};
use crate::kustomize::inputs;
use crate::kustomize::resource::Resource;
use crate::targets::root::Root;
use crate::targets::{App, Kubectl};
use crate::util::parallel;
use crate::yaml::{Node, json, parse_config};

/// A rendered target.
#[derive(Default)]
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
        let mut lines = Vec::new();
        for yaml in &self.documents {
            let source = Sources::default().add(SourceName::Label(String::new()), yaml.clone())?;
            let line = parse_config(&source, &mut Vec::new()).and_then(|node| json::compact(&node));
            // The error's place is in a text that the snapshot does not know.
            lines.push(line.map_err(|error| Diagnostic::error(format_args!("cannot write JSON: {error}")))? + "\n");
        }
        Ok(lines)
    }
}

/// Some roots of one snapshot, with the bases that they share built once. Use it within [`parallel::run`].
pub(crate) struct RootRenderer<'a> {
    snapshot: &'a Snapshot,
    builder: Builder<'a>,
    /// Each root, as ignores know it.
    names: Vec<String>,
}

/// Renders a folder or a URL, as the user typed it.
pub(crate) fn render_one(snapshot: &Snapshot, root: &Path) -> Result<Output> {
    RootRenderer::new(snapshot, &[Root::typed(root)])?.output(0)
}

impl<'a> RootRenderer<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, roots: &[Root]) -> Result<Self> {
        let folders = Vec::from_iter(roots.iter().map(|root| root.folder.as_path()));
        let view = snapshot.view();
        if snapshot.options.runs_plugins() && !view.here.ancestors().all(|folder| view.is_on_disk(folder)) {
            let inputs = inputs::of_units(&snapshot.loader, &Plan::outline(&snapshot.loader, &folders));
            view.write_out(inputs.into_iter().flatten().map(|input| input.path))?;
        }
        let names = folders.iter().map(|folder| snapshot.policy.ignores.name_of(&view.absolute(folder))).collect();
        Ok(RootRenderer { snapshot, builder: Builder::new(snapshot, &folders), names })
    }

    /// Renders all side by side, and hands each result to `sink` with the root's index. Only what that returns is kept.
    pub(crate) fn each<T: Send>(&self, sink: impl Fn(usize, Result<Output>) -> T + Sync + Send) -> Vec<T> {
        parallel::map(&Vec::from_iter(0..self.names.len()), true, |&index| sink(index, self.output(index)))
    }

    pub(super) fn build(&self, index: usize) -> Result<Built> {
        self.builder.build(index)
    }

    pub(crate) fn output(&self, index: usize) -> Result<Output> {
        Surroundings { snapshot: self.snapshot, app: None }.output(self.build(index)?, &self.names[index])
    }
}

/// What a target is, besides its objects.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// `None` for a root, of whose cluster nothing is known.
    pub(super) app: Option<(&'a Installation, &'a App)>,
}

impl Surroundings<'_> {
    /// `name` is what ignores know the target by.
    pub(super) fn output(self, mut built: Built, name: &str) -> Result<Output> {
        let documents = self.prepare(&mut built).and_then(|unvalidated| {
            if !unvalidated.is_empty() {
                built.findings.extend(
                    schemas::validate(self.snapshot, &unvalidated, &FoundCrds::default(), self.controller())?.findings,
                );
            }
            built.print()
        });
        // A plain build with nothing to say prints no text but its output.
        let snapshot = self.snapshot;
        let has_other_text = snapshot.view().is_contained() || snapshot.options.trace.is_some();
        if documents.is_err() || !built.findings.is_empty() || has_other_text {
            self.learn_secrets(&built);
        }
        Ok(Output { documents: documents?, reports: self.reports(built.findings, name), resources: built.resources })
    }

    /// Runs every rule that needs no other target.
    pub(super) fn examine(self, mut built: Built) -> Result<Examination> {
        // Only printing finds some of what kustomize refuses.
        let unvalidated = self.prepare(&mut built).and_then(|unvalidated| built.print().map(|_| unvalidated));
        self.learn_secrets(&built);
        let crds = built.resources.into_iter().map(|resource| resource.node).filter(is_crd).collect();
        Ok(Examination { findings: built.findings, unvalidated: unvalidated?, crds })
    }

    /// The findings that the policy wants.
    pub(super) fn reports(self, mut findings: Vec<Diagnostic>, name: &str) -> Vec<Report> {
        if let Some((installation, _)) = self.app {
            findings.retain(|finding| !installation.excuses(finding));
        }
        if self.app.is_some() {
            findings.iter_mut().for_each(|finding| advise_on_variable(finding, self.snapshot.sources()));
        }
        self.snapshot.reports(findings, name)
    }

    pub(super) fn controller(self) -> ControllerRelease {
        let (installation, app) = self.app?;
        installation.controller(app)
    }

    fn learn_secrets(self, built: &Built) {
        let known = &self.snapshot.sources().secrets;
        let ids = built.resources.iter().map(Resource::id);
        known.add_names(ids.flat_map(|id| [id.name.as_str(), id.namespace.as_str()]));
        for resource in &built.resources {
            secrets::learn(&resource.node, known);
        }
    }

    /// Runs the checks, and then the opt-in rewrites. A plain build does neither.
    ///
    /// Returns the objects for which the target has no schema.
    fn prepare(self, built: &mut Built) -> Result<Vec<Node>> {
        let Snapshot { options, policy, services, .. } = self.snapshot;
        let mut crds = match self.app {
            Some((installation, app)) => Cow::Borrowed(installation.crds(app)),
            None => Cow::Owned(self.snapshot.given_crds()?),
        };
        if let Some(release) = &services.release {
            checks::require_apis(&built.resources, release, policy, &mut built.findings)?;
        }
        let rewrites = options.normalize || options.save_config;
        if !policy.is_thorough && !rewrites {
            return Ok(Vec::new());
        }
        let are_many = built.resources.len() >= checks::MANY_OBJECTS;
        let printed = parallel::map(&built.resources, are_many, |resource| self.printed(&resource.node));
        let printed: Vec<Node> = printed.into_iter().collect::<Result<_>>()?;
        if printed.iter().any(is_crd) {
            crds.to_mut().extend(&printed);
        }
        let unvalidated = if policy.is_thorough { self.check(built, &printed, &crds)? } else { Vec::new() };
        if rewrites {
            self.rewrite(built, &printed, &crds)?;
        }
        Ok(unvalidated)
    }

    fn printed(self, object: &Node) -> Result<Node> {
        match self.app {
            Some((installation, _)) => installation.printed(object),
            None => as_printed(object),
        }
    }

    fn check(self, built: &mut Built, printed: &[Node], crds: &Crds) -> Result<Vec<Node>> {
        let applier = match self.app {
            Some((installation, app)) => installation.expansion.applier(app, self.snapshot),
            None => Box::new(Kubectl),
        };
        let method_of = |object: &Node| applier.method(Object(object));
        let objects = Objects {
            resources: &built.resources,
            printed,
            crds,
            release: self.snapshot.services.release.as_ref(),
            options: &self.snapshot.options,
            policy: &self.snapshot.policy,
            apply: self.app.map(|(_, app)| &app.apply),
            is_entry: self.app.is_some_and(|(_, app)| app.id.is_entry()),
            method_of: &method_of,
        };
        let unvalidated = checks::run(&objects, &mut built.findings)?;
        // An app is held to the rules of its whole destination, once that is known.
        if self.app.is_none() {
            built.findings.extend(rulebooks::findings_in_root(&built.resources, printed, crds, self.snapshot)?);
        }
        Ok(unvalidated)
    }

    fn rewrite(self, built: &mut Built, printed: &[Node], crds: &Crds) -> Result<()> {
        let release = self.snapshot.services.release.as_ref();
        let outcomes = parallel::map(printed, printed.len() >= checks::MANY_OBJECTS, |object| {
            let mut findings = Vec::new();
            let rewritten = apply::rewrite(object, crds, release, &self.snapshot.options, &mut findings);
            (rewritten, findings)
        });
        for (resource, (rewritten, findings)) in built.resources.iter_mut().zip(outcomes) {
            built.findings.extend(findings);
            if let Some(rewritten) = rewritten? {
                resource.node = rewritten;
            }
        }
        Ok(())
    }
}

/// kustomize drops the quotes around `"${var}"` before Flux substitutes it, and those around the variable's value
/// are YAML's. So where the written text has quotes, more of them would not help.
fn advise_on_variable(finding: &mut Diagnostic, sources: &Sources) {
    let asks_for_quotes =
        finding.code == Some(code::WRONG_TYPE) && finding.hints.iter().any(|hint| hint.ends_with("in quotes"));
    let Some(place) = asks_for_quotes.then(|| sources.locate(finding.span)).flatten() else { return };
    if place.line_text().get(place.byte..).is_some_and(|written| written.starts_with(['"', '\'', '$'])) {
        finding.hints =
            vec!["quotes around a variable do not reach Flux: put them into its value, as in `'\"80\"'`".to_owned()];
    }
}
