//! Respelling a resource as the API server returns it, so that a second apply has nothing to send.
//!
//! kubectl compares the manifest with the live object. A field that the manifest leaves out is ignored, except inside
//! a list without a merge key: such an *atomic* list is compared whole, so it has to hold every default too.
//!
//! Outside such a list, an empty value is an order to clear what the live object has. It stays, whatever that costs.

mod built_in;
mod custom;
mod owned;
mod report;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::kube::Release;
use crate::kube::crds::CustomKind;
use crate::kube::types::{self, BuiltInKind};
use crate::yaml::{Key, Node};

/// One difference between the manifest and what the server returns.
struct Respelling {
    span: Span,
    /// What the server does, in a few words. Never a secret value.
    what: String,
    problem: Option<ApplyProblem>,
    /// It is left as it is, since an update may need it.
    is_kept: bool,
}

/// What a spelling does, beyond making kubectl say `configured`.
#[derive(Clone, Copy)]
enum ApplyProblem {
    WipesCaBundle,
    WipesAggregatedRules,
    WritesEveryTime,
    PastedFromLiveObject(&'static str),
}

/// One walk over a resource, and what it has changed.
#[derive(Default)]
pub(crate) struct Normalization {
    changes: Vec<Respelling>,
    /// Before 1.34, the server returns `creationTimestamp: null` in the metadata of every template.
    has_null_timestamps: bool,
}

impl Normalization {
    fn add(&mut self, span: Span, what: String) {
        self.changes.push(Respelling { span, what, problem: None, is_kept: false });
    }

    /// Notes a value that the server does not return as written.
    fn not_returned(&mut self, key: &Key, problem: Option<ApplyProblem>, is_kept: bool) {
        let what = format!("the server does not keep `{}` as written", key.text);
        self.changes.push(Respelling { span: key.span, what, problem, is_kept });
    }

    fn dropped(&mut self, key: &Key, problem: Option<ApplyProblem>) {
        self.not_returned(key, problem, false);
    }

    fn filled(&mut self, span: Span, name: &str) {
        self.add(span, format!("the server adds `{name}` here"));
    }

    /// Leaves only what still differs in the rewritten resource. Each is kept on purpose, and so is only worth a note.
    pub(crate) fn forget_rewritten(&mut self) {
        self.changes.retain(|change| change.is_kept);
        for change in &mut self.changes {
            change.problem = None;
        }
    }

    /// What to tell someone who applies the resource.
    pub(crate) fn findings(self, resource: &Node) -> Vec<Diagnostic> {
        report::findings(self.changes, resource)
    }
}

/// Rewrites a resource in its printed form. Of a kind with no schema, only `metadata` is known.
pub(crate) fn normalize(
    resource: &mut Node,
    built_in: Option<&BuiltInKind>,
    custom: Option<&CustomKind>,
    release: Option<&Release>,
) -> Normalization {
    let mut pass =
        Normalization { changes: Vec::new(), has_null_timestamps: release.is_some_and(|release| release.minor < 34) };
    owned::drop_metadata(resource, &mut pass);
    if let Some(kind) = built_in {
        // A Node is the one kind that takes its status from the manifest.
        if kind.root().field("status").is_some() && kind.root().family() != ("core", "Node") {
            owned::drop_status(resource, false, &mut pass);
        }
        built_in::structure(resource, kind.root(), false, &mut pass);
        return pass;
    }
    if let Some(metadata) = resource.get_mut("metadata") {
        built_in::structure(metadata, types::object_meta(), false, &mut pass);
    }
    if let Some(kind) = custom {
        if kind.has_status_subresource {
            owned::drop_status(resource, true, &mut pass);
        }
        custom::resource(resource, kind.schema, &mut pass);
    }
    pass
}
