//! `explain`: which step wrote each value of a resource.

mod select;

use super::blame::{Blame, Write};
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::source::{Location, Span};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kube::secrets::{masked, without_copies};
use crate::kustomize::Snapshot;
use crate::kustomize::resource::{Resource, Step, Version};
use crate::session::clusters::{self, AppQuery};
use crate::session::installed::Installed;
use crate::session::{Output, Project};
use crate::yaml::{emit, path};

/// A root that has been built with the trail of one resource.
pub(crate) struct Traced {
    snapshot: Snapshot,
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

/// The objects of all the project's apps that can be rendered, as one build.
pub(crate) fn render_apps(snapshot: &Snapshot, project: &Project) -> Result<Output> {
    let mut all = Output { resources: Vec::new(), documents: Vec::new(), reports: Vec::new() };
    for mut reached in clusters::reach(snapshot, project, AppQuery::default(), true)? {
        reached.render();
        let installed = Installed::new(&reached.now)?;
        for app in reached.apps() {
            match installed.output(app) {
                Ok(output) => all.resources.extend(output.resources),
                Err(error) if app.id.is_entry() || !project.apps.is_empty() => return Err(error),
                Err(_) => {}
            }
        }
    }
    Ok(all)
}

impl Traced {
    /// `wanted` is `KIND/NAME`. The findings of the build go to `on_findings`.
    pub(crate) fn new(
        mut snapshot: Snapshot,
        render_all: impl Fn(&Snapshot) -> Result<Output>,
        (wanted, namespace): (&str, Option<&str>),
        shows_secrets: bool,
        on_findings: impl FnOnce(Vec<Report>) -> Result<()>,
    ) -> Result<Self> {
        let render = |snapshot: &mut Snapshot, name: &str| -> Result<(Output, usize)> {
            snapshot.options.trace = Some(name.to_owned());
            let mut output = render_all(snapshot)?;
            output.resources.iter_mut().for_each(|resource| resource.record(name, &Step::Output, Span::NONE));
            let found = select::resource(&output.resources, wanted, namespace)?;
            let chosen = output.resources.iter().position(|it| std::ptr::eq(it, found)).unwrap_or_default();
            Ok((output, chosen))
        };
        let name = wanted.split_once('/').map_or(wanted, |(_, name)| name);
        let (mut output, mut chosen) = render(&mut snapshot, name)?;
        let trail = output.resources[chosen].trail.clone();
        if !trail.is_whole(name) {
            // A patch has given it another name altogether.
            (output, chosen) = render(&mut snapshot, trail.first_name())?;
        }
        on_findings(std::mem::take(&mut output.reports))?;
        Ok(Traced { snapshot, output, chosen, shows_secrets })
    }

    pub(crate) fn resource(&self) -> &Resource {
        &self.output.resources[self.chosen]
    }

    fn blame(&self) -> Blame<'_> {
        Blame {
            sources: self.snapshot.sources(),
            resources: &self.output.resources,
            versions: self.resource().trail.versions(),
        }
    }

    fn shown(&self, version: &Version) -> Version {
        if self.shows_secrets {
            return version.clone();
        }
        let node = without_copies(&masked(&version.node, MASK), &self.snapshot.sources().secrets.finder(), MASK);
        Version { node, ..version.clone() }
    }

    fn author(&self, Write { version, place }: Write) -> Author {
        let Version { step, entry, .. } = &self.resource().trail.versions()[version];
        let is_elsewhere = |entry: &Location| place.as_ref().is_none_or(|place| place.file != entry.file);
        let through = self.snapshot.sources().locate(*entry).filter(is_elsewhere);
        let value = place.as_ref().and_then(|place| self.snapshot.sources().locate(place.value));
        Author { place, value, step: step.clone(), through, is_original: version == 0 }
    }

    /// Each value that a field had, as YAML, oldest first. `None` is a removal.
    pub(crate) fn history(&self, field: &str) -> Result<Vec<(Author, Option<String>)>> {
        let (blame, mut path, resource) = (self.blame(), path::split(field), self.resource());
        if path::follow(&resource.node, &path).ok().and_then(|lookup| lookup.found()).is_none() {
            path = path::split(&path::with_dotted_indexes(field));
        }
        let states = blame.states(&path)?;
        let writes = blame.writes(path.last().map_or("", String::as_str), &states);
        if writes.is_empty() {
            let error = Diagnostic::error(format_args!("{resource} has no field `{field}`, and never had"));
            return Err(path::follow(&resource.node, &path)?.explain(&path, error));
        }
        // Masking copies a tree, so only the versions to be shown are masked.
        let mut versions = blame.versions.to_vec();
        writes.iter().for_each(|write| versions[write.version] = self.shown(&blame.versions[write.version]));
        let values = Blame { versions: &versions, ..blame }.states(&path)?;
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
