//! The field specs of every transformer: the defaults, with whatever `configurations` and `crds` add.

mod defaults;

use std::sync::{Arc, LazyLock};

use super::{KindFilter, Specs};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::{FieldSpecEntry, settings};
use crate::yaml::Node;
use crate::yaml::de::{self, Rules, Text};

/// The fields that may hold the name of a resource of one kind.
#[derive(Clone, Debug)]
pub(crate) struct NameReference {
    pub(crate) target: KindFilter,
    pub(crate) referrers: Specs,
}

/// Every list is sorted by kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    pub(crate) name_prefix: Specs,
    pub(crate) name_suffix: Specs,
    pub(crate) namespace: Specs,
    pub(crate) common_labels: Specs,
    pub(crate) labels: Specs,
    pub(crate) template_labels: Specs,
    pub(crate) common_annotations: Specs,
    pub(crate) var_reference: Specs,
    pub(crate) images: Specs,
    pub(crate) replicas: Specs,
    pub(crate) name_reference: Vec<NameReference>,
}

settings! {
    struct ConfigFile {
        name_prefix: Vec<FieldSpecEntry>,
        name_suffix: Vec<FieldSpecEntry>,
        namespace: Vec<FieldSpecEntry>,
        common_labels: Vec<FieldSpecEntry>,
        labels: Vec<FieldSpecEntry>,
        template_labels: Vec<FieldSpecEntry>,
        common_annotations: Vec<FieldSpecEntry>,
        var_reference: Vec<FieldSpecEntry>,
        images: Vec<FieldSpecEntry>,
        replicas: Vec<FieldSpecEntry>,
        name_reference: Vec<NameReferenceEntry>,
    }

    struct NameReferenceEntry {
        group: Text,
        version: Text,
        kind: Text,
        field_specs: Vec<FieldSpecEntry>,
    }
}

/// Builds a [`Config`] by computing each plain list from the lists of the same name in the given values.
macro_rules! each_list {
    (|$($list:ident = $from:ident),+| $compute:expr, $references:expr) => {
        each_list!(@fields [name_prefix name_suffix namespace common_labels labels template_labels common_annotations
            var_reference images replicas] ($($list = $from),+) $compute, $references)
    };
    (@fields [$($field:ident)*] $sources:tt $compute:expr, $references:expr) => {
        Config { $($field: each_list!(@one $field $sources $compute),)* name_reference: $references }
    };
    (@one $field:ident ($($list:ident = $from:ident),+) $compute:expr) => {{
        $(let $list = &$from.$field;)+
        $compute
    }};
}

impl Config {
    pub(crate) fn builtin() -> &'static Arc<Config> {
        static BUILTIN: LazyLock<Arc<Config>> = LazyLock::new(|| Arc::new(defaults::config()));
        &BUILTIN
    }

    /// Reads a file named under `configurations`.
    pub(crate) fn read(node: &Node, findings: &mut Vec<Diagnostic>) -> Result<Config> {
        let file: ConfigFile = de::from_node(node, Rules::Strict, findings)?;
        let reference = |entry: &NameReferenceEntry| NameReference {
            target: KindFilter::new(&entry.group, &entry.version, &entry.kind),
            referrers: Specs::from_entries(&entry.field_specs),
        };
        let references = file.name_reference.iter().map(reference).collect();
        Ok(each_list!(|entries = file| Specs::from_entries(entries).sorted(), references))
    }

    pub(crate) fn merge(&self, incoming: &Config) -> Result<Config> {
        let mut references = self.name_reference.clone();
        for reference in &incoming.name_reference {
            match references.iter_mut().find(|known| known.target == reference.target) {
                Some(known) => known.referrers = known.referrers.merge(&reference.referrers)?,
                None => references.push(reference.clone()),
            }
        }
        if references.len() > self.name_reference.len() {
            references.sort_by_cached_key(|reference| reference.target.sort_key());
        }
        let known = self;
        Ok(each_list!(|a = known, b = incoming| a.merge_sorted(b)?, references))
    }

    /// Adds a base's or a kustomization's specs to those gathered so far.
    pub(crate) fn gather(gathered: &mut Option<Arc<Config>>, incoming: &Arc<Config>) -> Result<()> {
        *gathered = Some(match gathered.as_ref() {
            Some(known) if Arc::ptr_eq(known, incoming) => return Ok(()),
            None if Arc::ptr_eq(incoming, Config::builtin()) => incoming.clone(),
            Some(known) => Arc::new(known.merge(incoming)?),
            None => Arc::new(Config::default().merge(incoming)?),
        });
        Ok(())
    }
}
