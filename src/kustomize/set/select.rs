//! Target selectors.

use super::{IndexQuery, Set, Slot};
use crate::diagnostic::{Diagnostic, Result};
use crate::go::pattern::{LabelSelector, Pattern};
use crate::kustomize::file::Selector;
use crate::kustomize::resource::metadata::{self, ANNOTATIONS, LABELS};
use crate::kustomize::resource::{INTERNAL_PREFIX, Resource};
use crate::yaml::de::Text;

/// A selector, compiled.
pub(crate) struct Selection {
    pub(super) group: Pattern,
    pub(super) version: Pattern,
    pub(super) kind: Pattern,
    pub(super) name: Pattern,
    pub(super) namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
    sees_bookkeeping: bool,
    /// kustomize reads label selectors late, so a broken one is an error only once some resource gets that far.
    pub(crate) broken: Option<Diagnostic>,
}

impl Selection {
    pub(crate) fn new(selector: &Selector) -> Result<Self> {
        let pattern = |text: &Text| Pattern::new(&text.value).map_err(|error| Diagnostic::from(error).at(text.span));
        let mut broken = None;
        let mut label_selector = |text: &Text| {
            LabelSelector::parse(text).unwrap_or_else(|why| {
                let error = Diagnostic::error(format_args!("this selector is not valid: {why}")).at(text.span);
                broken.get_or_insert(error.hint("write it as kubectl's `-l` does: `app=web,tier in (a,b)`"));
                LabelSelector::default()
            })
        };
        Ok(Selection {
            group: pattern(&selector.group)?,
            version: pattern(&selector.version)?,
            kind: pattern(&selector.kind)?,
            name: pattern(&selector.name)?,
            namespace: pattern(&selector.namespace)?,
            labels: label_selector(&selector.label_selector),
            annotations: label_selector(&selector.annotation_selector),
            sees_bookkeeping: selector.annotation_selector.contains(INTERNAL_PREFIX),
            broken,
        })
    }

    pub(crate) fn index_query(&self) -> IndexQuery<'_> {
        IndexQuery {
            kind: self.kind.literal(),
            name: self.name.literal(),
            name_prefix: self.name.prefix(),
            namespace: self.namespace.literal(),
            labels: Some(&self.labels),
            annotations: Some(&self.annotations),
        }
    }

    pub(crate) fn tests_ids(&self) -> bool {
        [&self.group, &self.version, &self.kind, &self.name, &self.namespace]
            .iter()
            .any(|pattern| !pattern.as_str().is_empty())
    }

    pub(crate) fn tests_pairs(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    /// A patch's rule: the current kind, and the original or the current name and namespace.
    fn fits_as_patch_target(&self, resource: &Resource) -> bool {
        let (id, original) = (resource.id(), || resource.original());
        self.kind.matches(&id.kind)
            && (self.name.matches(&id.name) || self.name.matches(original().name))
            && (self.namespace.matches(id.effective_namespace()) || self.namespace.matches(original().namespace))
            && self.fits_api_version(resource)
    }

    /// A replacement's rule: any one id that the resource has had, with the current namespace as written.
    pub(crate) fn fits_some_id(&self, resource: &Resource) -> bool {
        let id = resource.id();
        let fits = |kind, name, namespace| {
            self.kind.matches(kind) && self.name.matches(name) && self.namespace.matches(namespace)
        };
        let fitted =
            || resource.books.history.identities().any(|earlier| fits(earlier.kind, earlier.name, earlier.namespace));
        (fits(&id.kind, &id.name, &id.namespace) || fitted()) && self.fits_api_version(resource)
    }

    fn fits_api_version(&self, resource: &Resource) -> bool {
        let gvk = resource.gvk();
        self.group.matches(gvk.group) && self.version.matches(gvk.version)
    }

    pub(crate) fn fits_pairs(&self, resource: &Resource) -> bool {
        let exposed = self.sees_bookkeeping.then(|| resource.exposed());
        let node = exposed.as_ref().unwrap_or(&resource.node);
        self.labels.matches(|key| metadata::get(node, LABELS, key))
            && self.annotations.matches(|key| metadata::get(node, ANNOTATIONS, key))
    }
}

impl Set {
    /// The targets of a patch.
    pub(crate) fn select(&mut self, selection: &Selection) -> Result<Vec<Slot>> {
        let found = self.find(&selection.index_query(), |resource| {
            selection.fits_as_patch_target(resource) && selection.fits_pairs(resource)
        });
        selection.broken.clone().filter(|_| !found.is_empty()).map_or(Ok(found), Err)
    }
}
