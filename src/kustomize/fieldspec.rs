//! Field specs: which fields of which kinds each transformer touches.

mod config;
mod crds;
mod walk;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashMap;
use smol_str::SmolStr;

pub(crate) use config::{Config, NameReference};
pub(crate) use crds::from_crd_definitions;
pub(crate) use walk::Blank;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::FieldSpecEntry;
use crate::kustomize::resource::{Gvk, kind_order};

/// A [`Gvk`] filter that owns its text, or borrows it from the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KindFilter {
    group: Cow<'static, str>,
    version: Cow<'static, str>,
    kind: Cow<'static, str>,
}

impl KindFilter {
    fn new(group: &str, version: &str, kind: &str) -> Self {
        let [group, version, kind] = [group, version, kind].map(|part| part.to_owned().into());
        KindFilter { group, version, kind }
    }

    #[inline]
    pub(crate) fn gvk(&self) -> Gvk<'_> {
        Gvk { group: &self.group, version: &self.version, kind: &self.kind }
    }

    fn sort_key(&self) -> (isize, String) {
        (kind_order::rank(&self.kind, &kind_order::FIRST, &kind_order::LAST), self.gvk().sort_text())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FieldSpec {
    pub(crate) kinds: KindFilter,
    pub(crate) path: SmolStr,
    /// Split on first use: a small build follows few of the 330 default specs, and splitting all took 10% of its work.
    steps: OnceLock<Arc<[walk::PathKey]>>,
    pub(crate) create: bool,
    pub(crate) span: Span,
}

impl FieldSpec {
    fn new(kinds: KindFilter, path: SmolStr, create: bool, span: Span) -> Self {
        FieldSpec { kinds, path, steps: OnceLock::new(), create, span }
    }

    /// A field of every kind, made if it is missing.
    pub(crate) fn everywhere(path: &'static str) -> Self {
        FieldSpec::new(KindFilter::default(), SmolStr::new_static(path), true, Span::NONE)
    }

    #[inline]
    pub(crate) fn applies_to(&self, gvk: Gvk) -> bool {
        self.kinds.gvk().admits(gvk)
    }
}

impl From<&FieldSpecEntry> for FieldSpec {
    fn from(entry: &FieldSpecEntry) -> Self {
        let kinds = KindFilter::new(&entry.group, &entry.version, &entry.kind);
        FieldSpec::new(kinds, entry.path.value.clone(), entry.create, entry.path.span)
    }
}

/// A list of field specs. Most builds have only the default lists, and merging a list with itself costs nothing.
#[derive(Clone, Debug)]
pub(crate) struct Specs {
    /// Made on first use: a small build needs few of the default lists, and making all took 8% more instructions.
    list: Arc<LazyLock<Vec<FieldSpec>, MakeList>>,
    /// Merging it into an empty list would change nothing.
    is_settled: bool,
}

type MakeList = Box<dyn FnOnce() -> Vec<FieldSpec> + Send>;

impl Default for Specs {
    fn default() -> Self {
        Specs::made_by(Vec::new)
    }
}

impl std::ops::Deref for Specs {
    type Target = [FieldSpec];

    fn deref(&self) -> &[FieldSpec] {
        &self.list
    }
}

impl FromIterator<FieldSpec> for Specs {
    fn from_iter<I: IntoIterator<Item = FieldSpec>>(specs: I) -> Self {
        let list = Vec::from_iter(specs);
        Specs::made_by(|| list)
    }
}

impl Specs {
    fn made_by(make: impl FnOnce() -> Vec<FieldSpec> + Send + 'static) -> Self {
        Specs { list: Arc::new(LazyLock::new(Box::new(make))), is_settled: false }
    }

    pub(crate) fn from_entries(entries: &[FieldSpecEntry]) -> Self {
        entries.iter().map(FieldSpec::from).collect()
    }

    /// Appends the specs that are new. kustomize drops one if the list has its path for the same kind, or a narrower one.
    pub(crate) fn merge(&self, incoming: &Specs) -> Result<Specs> {
        if Arc::ptr_eq(&self.list, &incoming.list) || incoming.is_empty() {
            return Ok(self.clone());
        }
        if self.is_empty() && incoming.is_settled {
            return Ok(incoming.clone());
        }
        let mut by_path: HashMap<&str, Vec<&FieldSpec>> = HashMap::default();
        self.iter().for_each(|spec| by_path.entry(&spec.path).or_default().push(spec));
        let mut added = Vec::new();
        for spec in incoming.iter() {
            let same_path = by_path.entry(&spec.path).or_default();
            match same_path.iter().find(|known| spec.applies_to(known.kinds.gvk())) {
                Some(known) if known.create != spec.create => return Err(conflict(known, spec)),
                Some(_) => {}
                None => {
                    same_path.push(spec);
                    added.push(spec);
                }
            }
        }
        Ok(match added.len() {
            0 => self.clone(),
            all if all == incoming.len() && self.is_empty() => Specs { is_settled: true, ..incoming.clone() },
            _ => self.iter().chain(added).cloned().collect(),
        })
    }

    fn sorted(&self) -> Specs {
        by_kind(self).into_iter().collect()
    }

    /// Merges two sorted lists into a sorted one.
    fn merge_sorted(&self, incoming: &Specs) -> Result<Specs> {
        let merged = self.merge(incoming)?;
        let is_reused = [self, incoming].iter().any(|known| Arc::ptr_eq(&known.list, &merged.list));
        Ok(if is_reused { merged } else { merged.sorted() })
    }
}

fn by_kind(specs: &[FieldSpec]) -> Vec<FieldSpec> {
    let mut runs: Vec<&[FieldSpec]> = specs.chunk_by(|a, b| a.kinds == b.kinds).collect();
    runs.sort_by_cached_key(|run| run[0].kinds.sort_key());
    runs.concat()
}

fn conflict(known: &FieldSpec, spec: &FieldSpec) -> Diagnostic {
    let error = Diagnostic::error(format_args!("two field specs for `{}` disagree on `create`", spec.path));
    let built_in = [known, spec].into_iter().find(|spec| spec.span.is_none());
    error.at(spec.span).during(known.span, "the other").hint(match built_in {
        Some(built_in) => format!("the built-in one has `create: {}`: write the same", built_in.create),
        None => "give both the same value".to_owned(),
    })
}
