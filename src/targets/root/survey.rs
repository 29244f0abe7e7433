//! The kustomizations of some trees with all that they include, and which of them are top-level roots.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::kustomize::engine::graph;
use crate::kustomize::engine::plan::{Link, Plan, Unit, UnitId};
use crate::kustomize::inputs::{self, Input};
use crate::kustomize::load::Loader;
use crate::util::paths::Paths;

pub(crate) struct Survey<'a> {
    loader: &'a Loader,
    pub(crate) outline: Plan,
    inputs: OnceLock<Vec<Vec<Input>>>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(loader: &'a Loader, folders: &[PathBuf]) -> Self {
        let mut outline = Plan::outline(loader, folders);
        // With its closing entry cut, a cycle has a root, which then reports it.
        graph::children_first(&mut outline);
        Survey { loader, outline, inputs: OnceLock::new() }
    }

    /// Those of the surveyed folders that can be built by themselves.
    pub(crate) fn buildable(&self) -> impl Iterator<Item = UnitId> {
        self.outline.roots.iter().flatten().copied().filter(|&id| !is_component(&self.outline.units[id]))
    }

    /// For each unit, whether another deploys it. A component deploys nothing by itself, so its bases do not count.
    pub(crate) fn included(&self) -> Vec<bool> {
        let mut is_included = vec![false; self.outline.units.len()];
        for unit in &self.outline.units {
            let own_bases = unit.content.iter().filter(|_| is_component(unit)).map(|it| it.resources.len()).sum();
            unit.links().skip(own_bases).filter_map(Link::unit).for_each(|id| is_included[id] = true);
        }
        is_included
    }

    /// Each unit's own inputs.
    pub(crate) fn inputs(&self) -> &[Vec<Input>] {
        self.inputs.get_or_init(|| inputs::of_units(self.loader, &self.outline))
    }

    /// All that some units read, or may.
    pub(crate) fn read_by(&self, units: impl IntoIterator<Item = UnitId>) -> Paths {
        units.into_iter().flat_map(|id| &self.inputs()[id]).map(|input| input.path.clone()).collect()
    }
}

/// A kustomization that cannot be read is taken for none, so that it is a root and its error is seen.
pub(crate) fn is_component(unit: &Unit) -> bool {
    unit.content.as_ref().is_ok_and(|content| content.file.is_component())
}
