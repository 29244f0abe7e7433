//! `explain`: which step wrote each value of a resource.

mod resource;

use std::sync::Arc;

use super::blame::{Blame, Write};
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::source::{Location, Sources, Span};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kube::secrets::{masked, without_copies};
use crate::kustomize::resource::{EVERY_NAME, Resource, Step, Version};
use crate::session::{Output, Renderer, Request, Revisions, select};
use crate::targets::{Outcome, TargetId};
use crate::yaml::{emit, path};

/// A root that has been built with the trail of one resource.
pub(crate) struct Traced {
    sources: Arc<Sources>,
    output: Output,
    /// Into the output's resources.
    chosen: usize,
    shows_secrets: bool,
}

/// A write, in words.
pub(crate) struct Author {
    pub(crate) place: Option<Location>,
    /// If that is a line of a template: the line of values that set what it printed.
    pub(crate) value: Option<Location>,
    pub(crate) step: Step,
    /// The entry that asked for the step, if it stands in another file.
    pub(crate) through: Option<Location>,
    /// It is the resource's own file, and no later step.
    pub(crate) is_original: bool,
}

/// The resource that the user asks about.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    /// `KIND/NAME`.
    pub(crate) resource: &'a str,
    pub(crate) namespace: Option<&'a str>,
    pub(crate) shows_secrets: bool,
}

/// The objects of all apps that can be rendered, as one build.
pub(crate) fn render_apps(revisions: &Revisions) -> Result<Output> {
    let workspace = &revisions.new;
    let selection = select(revisions, Request::default())?;
    let renderer = Renderer::new(workspace, selection.targets.keys())?;
    let mut all = Output::default();
    for id in selection.targets.keys() {
        let is_needed = matches!(id, TargetId::Entry(_)) || !workspace.settings.apps.is_empty();
        match renderer.output(id) {
            Outcome::Rendered(output) => all.resources.extend(output.resources),
            Outcome::Failed(error) | Outcome::Skipped(error) if is_needed => return Err(error),
            _ => {}
        }
    }
    Ok(all)
}

impl Traced {
    /// `render` builds with the trail of each resource that may come to have a name.
    pub(crate) fn new(
        sources: Arc<Sources>,
        render: impl Fn(&str) -> Result<Output>,
        question: Question,
    ) -> Result<Self> {
        let trace = |name: &str| -> Result<Traced> {
            let mut output = render(name)?;
            for resource in &mut output.resources {
                resource.record(name, &Step::Output, Span::NONE);
            }
            let found = resource::named(&output.resources, question.resource, question.namespace)?;
            let chosen = output.resources.iter().position(|it| std::ptr::eq(it, found)).unwrap_or_default();
            Ok(Traced { sources: sources.clone(), output, chosen, shows_secrets: question.shows_secrets })
        };
        let name = question.resource.split_once('/').map_or(question.resource, |(_, name)| name);
        let traced = trace(name)?;
        let trail = &traced.resource().trail;
        if trail.is_whole(name) {
            return Ok(traced);
        }
        // A patch has given it another name altogether.
        trace(trail.first_name())
    }

    /// For a build that has kept the trail of every resource.
    pub(crate) fn of(sources: Arc<Sources>, resources: Vec<Resource>, chosen: usize) -> Self {
        let mut output = Output { resources, ..Output::default() };
        output.resources[chosen].record(EVERY_NAME, &Step::Output, Span::NONE);
        Traced { sources, output, chosen, shows_secrets: false }
    }

    /// Those of the build.
    pub(crate) fn findings(&self) -> &[Report] {
        &self.output.reports
    }

    pub(crate) fn resource(&self) -> &Resource {
        &self.output.resources[self.chosen]
    }

    fn blame(&self) -> Blame<'_> {
        Blame { sources: &self.sources, resources: &self.output.resources, versions: self.resource().trail.versions() }
    }

    fn shown(&self, version: &Version) -> Version {
        if self.shows_secrets {
            return version.clone();
        }
        let node = without_copies(&masked(&version.node, MASK), &self.sources.secrets.finder(), MASK);
        Version { node, ..version.clone() }
    }

    fn author(&self, Write { version, place }: Write) -> Author {
        let Version { step, entry, .. } = &self.resource().trail.versions()[version];
        let is_elsewhere = |entry: &Location| place.as_ref().is_none_or(|place| place.file != entry.file);
        let through = self.sources.locate(*entry).filter(is_elsewhere);
        let value = place.as_ref().and_then(|place| self.sources.setter(place.value));
        Author { place, value, step: step.clone(), through, is_original: version == 0 }
    }

    /// Each value that a field had, as YAML, oldest first. `None` is a removal.
    pub(crate) fn history(&self, field: &str) -> Result<Vec<(Author, Option<String>)>> {
        let (mut path, resource) = (path::split(field), self.resource());
        if path::follow(&resource.node, &path).ok().and_then(|lookup| lookup.found()).is_none() {
            path = path::split(&path::with_dotted_indexes(field));
        }
        let writes = self.writes(&path)?;
        if writes.is_empty() {
            let error = Diagnostic::error(format_args!("{resource} has no field `{field}`, and never had"));
            return Err(path::follow(&resource.node, &path)?.explain(&path, error));
        }
        Ok(writes)
    }

    /// The same by a path that is split. It is empty for a field that the resource never had.
    pub(crate) fn writes(&self, path: &[String]) -> Result<Vec<(Author, Option<String>)>> {
        let blame = self.blame();
        let writes = blame.writes(path.last().map_or("", String::as_str), &blame.states(path)?);
        // Masking copies a tree, so only the versions to be shown are masked.
        let mut versions = blame.versions.to_vec();
        writes.iter().for_each(|write| versions[write.version] = self.shown(&blame.versions[write.version]));
        let values = Blame { versions: &versions, ..blame }.states(path)?;
        let describe = |write: Write| {
            let value = values[write.version].map(|value| emit::document(value, &mut Vec::new())).transpose()?;
            Ok((self.author(write), value))
        };
        writes.into_iter().map(describe).collect()
    }

    /// Each line of the resource, with its last writer.
    pub(crate) fn lines(&self) -> Result<Vec<(Option<Author>, String)>> {
        let blame = self.blame();
        let last = blame.versions.last().map(|last| emit::document(&self.shown(last).node, &mut Vec::new()));
        let document = last.transpose()?.unwrap_or_default();
        let authors = blame.lines(&document)?.into_iter().map(|write| write.map(|write| self.author(write)));
        Ok(authors.zip(document.lines().map(str::to_owned)).collect())
    }
}
