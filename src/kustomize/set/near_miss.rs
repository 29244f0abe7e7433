//! When nothing matches: the resources that nearly do, and how each differs.

use super::{Selection, Set};
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, suggest};
use crate::go::pattern::Pattern;
use crate::kustomize::resource::{Gvk, Id, Resource};

const MOST_SHOWN: usize = 3;
/// Findings about one set that are given their near misses. Each takes a pass over the resources.
const MOST_EXPLAINED: usize = 50;
/// Resources compared for one message.
const MOST_COMPARED: usize = 5_000;

/// What was looked for. A part that is `None` did not matter.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Selected(&'a Selection),
    Named {
        group: Option<&'a str>,
        version: Option<&'a str>,
        kind: Option<&'a str>,
        name: Option<&'a str>,
        namespace: Option<&'a str>,
    },
}

/// One part of what was looked for.
enum WantedPart<'a> {
    Pattern(&'a Pattern),
    Exact(Option<&'a str>),
}

impl WantedPart<'_> {
    fn fits(&self, text: &str) -> bool {
        match self {
            WantedPart::Pattern(pattern) => pattern.matches(text),
            WantedPart::Exact(wanted) => wanted.is_none_or(|wanted| wanted == text),
        }
    }

    fn text(&self) -> &str {
        match self {
            WantedPart::Pattern(pattern) => pattern.as_str(),
            WantedPart::Exact(wanted) => wanted.unwrap_or(""),
        }
    }

    fn resembles(&self, text: &str) -> bool {
        suggest::closest(self.text(), [text]).is_some()
    }
}

impl<'a> Wanted<'a> {
    pub(crate) fn id(id: &'a Id) -> Self {
        let Gvk { group, version, kind } = id.gvk();
        let namespace = Some(id.effective_namespace());
        Wanted::Named { group: Some(group), version: Some(version), kind: Some(kind), name: Some(&id.name), namespace }
    }

    /// Empty parts do not matter.
    pub(crate) fn filter(gvk: Gvk<'a>, name: &'a str, namespace: &'a str) -> Self {
        let [group, version, kind, name, namespace] =
            [gvk.group, gvk.version, gvk.kind, name, namespace].map(|part| (!part.is_empty()).then_some(part));
        Wanted::Named { group, version, kind, name, namespace }
    }

    fn parts(self) -> [WantedPart<'a>; 5] {
        match self {
            Wanted::Selected(s) => [&s.group, &s.version, &s.kind, &s.name, &s.namespace].map(WantedPart::Pattern),
            Wanted::Named { group, version, kind, name, namespace } => {
                [group, version, kind, name, namespace].map(WantedPart::Exact)
            }
        }
    }

    /// How far a resource is from what was wanted and in what ways, unless it is nothing like it.
    fn compare(self, resource: &Resource, sources: &Sources) -> Option<(usize, Vec<String>)> {
        let [group, version, kind, name, namespace] = self.parts();
        let (id, gvk, original) = (resource.id(), resource.gvk(), resource.original());
        let mut differences: Vec<(usize, String)> = Vec::new();
        let renamer = resource.books.history.renamer(|earlier| name.fits(earlier));
        let has_name = name.fits(&id.name)
            || name.fits(original.name)
            || (renamer.is_some() && !matches!(self, Wanted::Selected(_)));
        if !kind.fits(&id.kind) {
            let is_slip = kind.resembles(&id.kind);
            (has_name && (is_slip || !name.text().is_empty())).then_some(())?;
            differences.push((if is_slip { 1 } else { 4 }, "has another kind".to_owned()));
        }
        let renamed = renamer.filter(|_| !name.fits(&id.name)).and_then(|span| sources.locate(span));
        if !has_name && renamed.is_none() {
            let is_slip = name.resembles(&id.name) || name.resembles(original.name);
            differences.push((if is_slip { 2 } else { 6 }, "has another name".to_owned()));
        }
        if kind.fits(&id.kind) && !(group.fits(gvk.group) && version.fits(gvk.version)) {
            differences.push((1, format!("has the apiVersion `{}`", id.api_version)));
        }
        if !resource.identities().any(|identity| namespace.fits(identity.namespace)) {
            differences.push((
                1,
                match &*id.namespace {
                    _ if id.cluster_scoped => "is cluster-scoped".to_owned(),
                    "" => "has no namespace at this point".to_owned(),
                    other => format!("is in the namespace `{other}`"),
                },
            ));
        }
        if matches!(self, Wanted::Selected(selection) if !selection.fits_pairs(resource)) {
            differences.push((1, "lacks the selected labels or annotations".to_owned()));
        }
        differences.extend(renamed.map(|place| (0, format!("was renamed by {place}"))));
        if differences.is_empty() {
            differences
                .push((1, "has had that name and that namespace, but not in the way that is compared".to_owned()));
        }
        Some((
            differences.iter().map(|difference| difference.0).sum(),
            differences.into_iter().map(|difference| difference.1).collect(),
        ))
    }
}

impl Set {
    /// [`Set::with_near_misses`] for a finding, of which a build may have thousands.
    pub(crate) fn explain_miss(&mut self, finding: Diagnostic, wanted: Wanted, sources: &Sources) -> Diagnostic {
        self.misses += 1;
        if self.misses > MOST_EXPLAINED { finding } else { self.with_near_misses(finding, wanted, sources) }
    }

    /// Adds a note for each of the closest resources.
    pub(crate) fn with_near_misses(&self, mut diagnostic: Diagnostic, wanted: Wanted, sources: &Sources) -> Diagnostic {
        let compared = self.iter().take(MOST_COMPARED);
        let mut misses: Vec<_> =
            compared.filter_map(|resource| Some((wanted.compare(resource, sources)?, resource))).collect();
        misses.sort_by_key(|((distance, _), _)| *distance);
        let Some(&((best, _), _)) = misses.first() else {
            let kind = wanted.parts()[2].text().to_owned();
            return match self.iter().next() {
                Some(_) if !kind.is_empty() => {
                    diagnostic.note(format_args!("no resource at this point has the kind `{kind}`"))
                }
                Some(_) => diagnostic,
                None => diagnostic.note("there are no resources at this point"),
            };
        };
        for ((_, differences), resource) in
            misses.iter().take(MOST_SHOWN).take_while(|((distance, _), _)| *distance <= best + 2)
        {
            let place = sources.locate(resource.span()).map_or(String::new(), |place| format!(" ({place})"));
            let id = resource.id();
            diagnostic =
                diagnostic.note(format_args!("{} `{}`{place} {}", id.kind, id.name, differences.join(", and ")));
        }
        diagnostic
    }
}
