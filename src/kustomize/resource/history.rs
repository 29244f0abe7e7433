//! A resource's earlier ids, prefixes and suffixes, as lists that overlays share and extend in constant time.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Identity;
use crate::diagnostic::source::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    latest: Option<Arc<EarlierId>>,
    first: Option<Arc<EarlierId>>,
    pub(crate) prefixes: Affixes,
    pub(crate) suffixes: Affixes,
}

#[derive(Clone, Debug)]
struct EarlierId {
    kind: SmolStr,
    name: SmolStr,
    namespace: SmolStr,
    /// The entry that last recorded it, and so changed it if anything did.
    cause: Span,
    /// Times recorded in a row. Every JSON patch records the id, and thousands may hit one resource.
    times: usize,
    earlier: Option<Arc<EarlierId>>,
}

impl EarlierId {
    fn identity(&self) -> Identity<'_> {
        Identity { kind: &self.kind, name: &self.name, namespace: &self.namespace }
    }
}

impl History {
    pub(crate) fn is_empty(&self) -> bool {
        self.latest.is_none()
    }

    pub(super) fn push(&mut self, identity: Identity, cause: Span) {
        let id = Arc::new(match self.latest.take() {
            Some(latest) if latest.identity() == identity => {
                EarlierId { cause, times: latest.times + 1, ..Arc::unwrap_or_clone(latest) }
            }
            earlier => {
                let Identity { kind, name, namespace } = identity;
                EarlierId {
                    kind: kind.into(),
                    name: name.into(),
                    namespace: namespace.into(),
                    cause,
                    times: 1,
                    earlier,
                }
            }
        });
        self.first.get_or_insert_with(|| id.clone());
        self.latest = Some(id);
    }

    #[inline]
    pub(super) fn first(&self) -> Option<Identity<'_>> {
        self.first.as_deref().map(EarlierId::identity)
    }

    fn earlier_ids(&self) -> impl Iterator<Item = &EarlierId> {
        std::iter::successors(self.latest.as_deref(), |id| id.earlier.as_deref())
    }

    /// Newest first.
    pub(crate) fn identities(&self) -> impl Iterator<Item = Identity<'_>> {
        self.earlier_ids().map(EarlierId::identity)
    }

    /// The entry after which the resource stopped having a name.
    pub(crate) fn renamer(&self, is_name: impl Fn(&str) -> bool) -> Option<Span> {
        self.earlier_ids().find(|id| is_name(&id.name)).map(|id| id.cause)
    }

    /// Oldest first, with repeats, as kustomize lists them.
    pub(super) fn records(&self) -> Vec<Identity<'_>> {
        let mut records: Vec<_> =
            self.earlier_ids().flat_map(|id| std::iter::repeat_n(id.identity(), id.times)).collect();
        records.reverse();
        records
    }
}

/// The prefixes, or the suffixes, that a name has been given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Affixes(Option<Arc<(SmolStr, Affixes)>>);

impl Affixes {
    pub(crate) fn push(&mut self, affix: SmolStr) {
        self.0 = Some(Arc::new((affix, std::mem::take(self))));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Outermost overlay first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(self.0.as_deref(), |(_, inner)| inner.0.as_deref()).map(|(affix, _)| affix.as_str())
    }

    /// Whether both have none, or both came through the same outer overlays for as long as the shorter list goes.
    pub(crate) fn agree(&self, other: &Affixes) -> bool {
        self.is_empty() == other.is_empty() && self.iter().zip(other.iter()).all(|(a, b)| a == b)
    }
}
