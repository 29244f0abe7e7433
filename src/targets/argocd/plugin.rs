//! Config-management plugins. None is ever run: the user may say which only wrap kustomize or helm.

use std::path::Path;

use super::environment::PLUGIN_VARIABLES;
use crate::diagnostic::Diagnostic;
use crate::kube::printed::present;
use crate::kustomize::engine::plan::Plan;
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::inputs;
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::sources::{ClusterSources, Tree};
use crate::targets::tree::items_at;
use crate::yaml::{Key, Node};

/// The source with the section of the tool that its plugin wraps, if the settings name one.
pub(super) fn unwrapped(source: &Node, cluster: &ClusterSources) -> Node {
    let mut source = source.clone();
    let Some(plugin) = present(&source, "plugin").cloned() else { return source };
    let wrappers = &cluster.settings.plugins;
    let named = |name: &str| wrappers.iter().find(|wrapper| wrapper.name == name);
    if let Some((wrapper, map)) = named(plugin.text_at(&["name"])).or_else(|| named("*")).zip(source.as_map_mut()) {
        map.remove("plugin");
        map.insert(Key::new(wrapper.tool, plugin.span), wrapper.options.clone());
        map.insert(
            Key::new(PLUGIN_VARIABLES, plugin.span),
            Node::list(items_at(&plugin, &["env"]).to_vec(), plugin.span),
        );
    }
    source
}

pub(super) fn skipped() -> Diagnostic {
    skip("it is rendered by a config-management plugin, which only the cluster has")
        .hint("if that only wraps kustomize or helm, say so under the cluster's `plugins` in krender.toml")
}

/// A plugin runs in its source's folder, and most build a kustomization there.
pub(super) fn note_inputs(planning: &mut Planning, tree: &Tree, folder: &Path) {
    planning.reads(tree, folder);
    if FILE_NAMES.iter().any(|name| tree.view().is_file(&folder.join(name))) {
        let loader = &tree.snapshot.loader;
        let by_unit = inputs::of_units(loader, &Plan::outline(loader, &[folder]));
        planning.reads_stops(tree, by_unit.into_iter().flatten().map(|input| input.path));
    }
}
