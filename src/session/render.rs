//! Rendering targets: build, check, rewrite, print.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Target;
use super::schemas::{self, FoundCrds};
use crate::apply;
use crate::checks::{self, Objects};
use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::as_printed;
use crate::kube::secrets;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::Plan;
use crate::kustomize::engine::{Builder, Built};
use crate::kustomize::inputs;
use crate::kustomize::resource::Resource;
use crate::targets::Conduct;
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
    /// Each target, as ignores know it.
    names: Vec<String>,
}

/// What `check` has to say of one target.
#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) reports: Vec<Report>,
    /// It did not build, so nothing in it was checked. The first report says why.
    pub(crate) has_stopped: bool,
    /// The kinds for which there was no schema.
    pub(crate) unvalidated: Vec<String>,
}

/// What a target is, besides its objects.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// As ignores know it.
    pub(super) name: &'a str,
    /// For an app: how it is applied, and the CRDs of its cluster.
    pub(super) app: Option<(&'a Conduct, &'a Crds)>,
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
        let names = folders.iter().map(|folder| snapshot.policy.ignores.name_of(&view.absolute(folder))).collect();
        Ok(Renderer { snapshot, builder: Builder::new(snapshot, &folders), names })
    }

    /// Renders all side by side, and hands each result to `sink` with the target's index. Only what that returns is kept.
    pub(crate) fn each<T: Send>(&self, sink: impl Fn(usize, Result<Output>) -> T + Sync + Send) -> Vec<T> {
        parallel::map(&Vec::from_iter(0..self.names.len()), true, |&index| sink(index, self.output(index)))
    }

    fn setting(&self, index: usize) -> Setting<'_> {
        Setting { snapshot: self.snapshot, name: &self.names[index], app: None }
    }

    pub(crate) fn check(&self, trees: &[PathBuf]) -> Vec<Verdict> {
        let settings = Vec::from_iter((0..self.names.len()).map(|index| self.setting(index)));
        check_all(&settings, |index| self.builder.build(index), trees)
    }

    pub(crate) fn output(&self, index: usize) -> Result<Output> {
        self.setting(index).output(self.builder.build(index)?)
    }
}

/// A CRD of any target, or in any file of `trees`, serves all.
pub(super) fn check_all(
    settings: &[Setting],
    build: impl Fn(usize) -> Result<Built> + Sync,
    trees: &[PathBuf],
) -> Vec<Verdict> {
    let (indexes, Some(first)) = (Vec::from_iter(0..settings.len()), settings.first()) else { return Vec::new() };
    let first_pass = parallel::map(&indexes, true, |&index| {
        let mut unvalidated = Vec::new();
        let output = settings[index].render(build(index)?, |objects| {
            unvalidated = objects;
            Ok(Vec::new())
        })?;
        let crds = output.resources.into_iter().map(|resource| resource.node).filter(is_crd);
        Result::<_>::Ok((output.reports, unvalidated, Vec::from_iter(crds)))
    });
    let built = || first_pass.iter().flatten();
    let found = FoundCrds::gather(first.snapshot, built().flat_map(|it| &it.1), built().flat_map(|it| &it.2), trees);
    parallel::map(&indexes, true, |&index| {
        let Setting { snapshot, name, .. } = settings[index];
        let whole = first_pass[index].as_ref().map_err(Clone::clone).and_then(|(reports, unvalidated, _)| {
            let (findings, unvalidated) = schemas::validate(snapshot, unvalidated, &found)?;
            Ok(Verdict {
                reports: [reports.clone(), snapshot.reports(findings, name)].concat(),
                has_stopped: false,
                unvalidated,
            })
        });
        whole.unwrap_or_else(|error| Verdict {
            reports: vec![snapshot.report(error)],
            has_stopped: true,
            ..Verdict::default()
        })
    })
}

impl Setting<'_> {
    pub(super) fn output(self, built: Built) -> Result<Output> {
        self.render(built, |objects| Ok(schemas::validate(self.snapshot, &objects, &FoundCrds::default())?.0))
    }

    /// `validate` gets the objects for which the target has no schema.
    fn render(self, mut built: Built, validate: impl FnOnce(Vec<Node>) -> Result<Vec<Diagnostic>>) -> Result<Output> {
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
        Ok(Output {
            documents: documents?,
            reports: snapshot.reports(built.findings, self.name),
            resources: built.resources,
        })
    }

    /// Runs the checks, and then the opt-in rewrites. A plain build does neither.
    fn prepare(
        self,
        Built { resources, findings, .. }: &mut Built,
        validate: impl FnOnce(Vec<Node>) -> Result<Vec<Diagnostic>>,
    ) -> Result<()> {
        let Snapshot { options, policy, services, .. } = self.snapshot;
        let (given, release) = (self.snapshot.given_crds()?, services.release.as_ref());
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
        let mut crds = self.app.map_or(Cow::Owned(given), |(_, of_cluster)| Cow::Borrowed(of_cluster));
        if printed.iter().any(is_crd) {
            crds.to_mut().extend(&printed);
        }
        if policy.is_thorough {
            let objects = Objects {
                resources,
                printed: &printed,
                crds: &crds,
                release,
                options,
                policy,
                is_app: self.app.is_some(),
            };
            let unvalidated = checks::run(&objects, findings)?;
            findings.extend(validate(unvalidated)?);
            if let Some((conduct, _)) = self.app {
                checks::keep_those_of_conduct(findings, conduct, &printed);
            }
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
