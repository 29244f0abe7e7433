//! Sync options, such as `Prune=false`. Those in an object's annotation win over its Application's.

use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::targets::app::ApplyMethod;
use crate::targets::tree::items_at;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(super) struct SyncOptions<'a>(&'a [Node]);

impl<'a> SyncOptions<'a> {
    pub(super) fn of(application: &'a Node) -> Self {
        SyncOptions(items_at(application, &["spec", "syncPolicy", "syncOptions"]))
    }

    /// Whether the Application has an option.
    pub(super) fn has(self, option: &str) -> bool {
        self.0.iter().any(|own| own.text() == option)
    }

    /// Where an object has an option itself.
    pub(super) fn on_object(object: Object, option: &str) -> Option<Span> {
        of_object(object).find(|(own, _)| *own == option).map(|(_, span)| span)
    }

    /// What follows `name=`, and where.
    pub(super) fn value(self, name: &str, object: Object<'a>) -> Option<(&'a str, Span)> {
        let mut all = of_object(object).chain(self.0.iter().map(|own| (own.text(), own.span)));
        all.find_map(|(option, span)| Some((option.strip_prefix(name)?.strip_prefix('=')?, span)))
    }

    /// For one object, or for those that do not choose.
    pub(super) fn method(self, object: Option<Object>) -> ApplyMethod {
        let on_object = |option| object.is_some_and(|object| Self::on_object(object, option).is_some());
        let is_set = |option| self.has(option) || on_object(option);
        if is_set("Replace=true") {
            ApplyMethod::Replace
        } else if is_set("ServerSideApply=true") && !on_object("ServerSideApply=false") {
            ApplyMethod::ServerSide
        } else {
            ApplyMethod::ClientSide
        }
    }
}

fn of_object(object: Object<'_>) -> impl Iterator<Item = (&str, Span)> {
    let annotation = object.0.at(&["metadata", "annotations", "argocd.argoproj.io/sync-options"]);
    annotation.into_iter().flat_map(|list| list.text().split(',').map(|option| (option.trim(), list.span)))
}
