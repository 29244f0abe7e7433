//! `edit fix`: from each deprecated field to the one that replaces it.

use super::tree::{self, field, items};
use super::{Draft, metadata};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Key, Node};

/// The fields of an old chart entry that a build reads, and their names in `helmCharts`.
const CHART_FIELDS: [(&str, &str); 7] = [
    ("chartName", "name"),
    ("chartVersion", "version"),
    ("chartRepoUrl", "repo"),
    ("values", "valuesFile"),
    ("valuesLocal", "valuesInline"),
    ("valuesMerge", "valuesMerge"),
    ("releaseName", "releaseName"),
];

/// Where the entries of `patchesStrategicMerge` go among `patches`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PatchOrder {
    /// Last, where kustomize's `edit fix` puts them.
    Appended,
    /// First, where a build runs them.
    AsRun,
}

/// Whether the fix moves a step or changes what it does, and so may change an output. The rest is only spelling.
pub(crate) fn may_change_output(root: &Node) -> bool {
    let has = |name| field(root, name).is_some_and(|value| !value.is_null_or_empty());
    ["patchesStrategicMerge", "patchesJson6902", "helmChartInflationGenerator"].into_iter().any(has)
}

pub(crate) fn fix(draft: &mut Draft, order: PatchOrder) -> Result<()> {
    let root = &mut draft.root;
    add_header(root);
    tree::with_list(root, "patchesStrategicMerge", |patches| {
        for patch in patches {
            let name = if draft.loader.view.is_file(&draft.folder.path.join(patch.text())) { "path" } else { "patch" };
            *patch = Node::map([(Key::new(name, Span::NONE), patch.clone())].into_iter().collect(), patch.span);
        }
    });
    let strategic = items(root, "patchesStrategicMerge").len();
    convert_charts(root);
    for (old, new) in [
        ("bases", "resources"),
        ("imageTags", "images"),
        ("patchesJson6902", "patches"),
        ("patchesStrategicMerge", "patches"),
        ("helmChartInflationGenerator", "helmCharts"),
    ] {
        tree::merge_lists(root, old, new);
    }
    if order == PatchOrder::AsRun && strategic > 0 {
        tree::with_list(root, "patches", |patches| {
            let moved = strategic.min(patches.len());
            patches.rotate_right(moved);
        });
    }
    for generators in ["configMapGenerator", "secretGenerator"] {
        tree::with_list(root, generators, |entries| entries.iter_mut().for_each(convert_env));
    }
    convert_labels(root)
}

/// Adds `apiVersion` and `kind` where they are missing.
pub(crate) fn add_header(root: &mut Node) {
    let version = if tree::text(root, "kind") == "Component" { "v1alpha1" } else { "v1beta1" };
    for (name, value) in [("kind", "Kustomization"), ("apiVersion", &format!("kustomize.config.k8s.io/{version}"))] {
        if tree::text(root, name).is_empty() {
            tree::remove(root, name);
            let at = usize::from(root.entries().first().is_some_and(|first| first.key.text == "apiVersion"));
            tree::with_entries(root, |fields| fields.insert(at, (Key::new(name, Span::NONE), tree::string(value))));
        }
    }
}

fn convert_env(generator: &mut Node) {
    if let Some(env) = field(generator, "env").filter(|env| !env.text().is_empty()).cloned() {
        tree::set(generator, "env", Node::list(vec![env], Span::NONE));
        tree::merge_lists(generator, "env", "envs");
    }
}

fn convert_charts(root: &mut Node) {
    let charts = items(root, "helmChartInflationGenerator").to_vec();
    let last = |name| charts.iter().map(|chart| tree::text(chart, name)).rfind(|text| !text.is_empty()).unwrap_or("");
    if field(root, "helmGlobals").is_none() {
        let globals = tree::texts([("chartHome", last("chartHome")), ("configHome", last("helmHome"))]);
        tree::with_field(root, "helmGlobals", |field| *field = globals);
    }
    tree::with_list(root, "helmChartInflationGenerator", |charts| {
        for chart in charts {
            tree::with_entries(chart, |fields| {
                fields.retain_mut(|(key, _)| {
                    let known = CHART_FIELDS.iter().find(|(old, _)| old.eq_ignore_ascii_case(&key.text));
                    known.map(|&(_, new)| key.rename(new)).is_some()
                })
            });
        }
    });
}

fn convert_labels(root: &mut Node) -> Result<()> {
    let Some(common) = field(root, metadata::LABELS).filter(|labels| !labels.is_null_or_empty()).cloned() else {
        tree::remove(root, metadata::LABELS);
        return Ok(());
    };
    let mut others = items(root, "labels").iter().filter_map(|entry| field(entry, "pairs")).flat_map(Node::entries);
    if let Some(both) = others.find(|other| common.get(&other.key.text).is_some()) {
        let error = Diagnostic::error(format_args!("`{}` is in both `commonLabels` and `labels`", both.key.text));
        return Err(error.at(both.key.span).hint("remove one"));
    }
    let mut entry = Node::default();
    tree::set(&mut entry, "pairs", common);
    tree::set(&mut entry, "includeSelectors", tree::yes());
    tree::set(root, metadata::LABELS, Node::list(vec![entry], Span::NONE));
    tree::merge_lists(root, metadata::LABELS, "labels");
    Ok(())
}
