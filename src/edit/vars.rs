//! `edit fix --vars`: each var becomes a replacement, and each `$(NAME)` a placeholder that it overwrites.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::tree::{self, field, items, text};
use super::{Draft, Rewritten, saved};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::load::YamlFile;
use crate::kustomize::resource::split_api_version;
use crate::system::files::Found;
use crate::yaml::Node;
use crate::yaml::de::Text;

/// A local file of resources or patches.
struct Manifest {
    bytes: Vec<u8>,
    file: Arc<YamlFile>,
    /// The `target` of the patch that it is.
    target: Option<Node>,
}

/// Returns the other files that change.
pub(crate) fn convert(draft: &mut Draft) -> Result<Vec<Rewritten>> {
    let vars = items(&draft.root, "vars").to_vec();
    if vars.is_empty() {
        return Ok(Vec::new());
    }
    let mut manifests = IndexMap::new();
    collect(draft, &mut IndexSet::from([draft.folder.path.clone()]), &mut manifests)?;
    for var in &vars {
        let (mut replacement, mut targets) = (Node::default(), Vec::new());
        for manifest in manifests.values() {
            targets.extend(targets_in(manifest, &reference(var))?);
        }
        if targets.is_empty() {
            draft.warn(format_args!("no local resource or patch file uses `{}`, so it is dropped", reference(var)));
            continue;
        }
        tree::set(&mut replacement, "source", source(var));
        tree::set(&mut replacement, "targets", Node::list(targets, Span::NONE));
        tree::with_list(&mut draft.root, "replacements", |replacements| replacements.push(replacement));
    }
    tree::remove(&mut draft.root, "vars");
    let rewrite = |(path, manifest): (PathBuf, Manifest)| {
        let old = &manifest.file.source.text;
        let placeholder = |var| format!("{}_PLACEHOLDER", text(var, "name"));
        let new = vars.iter().fold(old.clone(), |new, var| new.replace(&reference(var), &placeholder(var)));
        (new != *old).then(|| (path, saved::like(manifest.bytes, &new)))
    };
    Ok(manifests.into_iter().filter_map(rewrite).collect())
}

fn reference(var: &Node) -> String {
    format!("$({})", text(var, "name"))
}

fn collect(draft: &Draft, seen: &mut IndexSet<PathBuf>, manifests: &mut IndexMap<PathBuf, Manifest>) -> Result<()> {
    let Draft { loader, folder, root, .. } = draft;
    let lists = ["resources", "bases", "components", "patchesStrategicMerge"].into_iter();
    let plain = lists.flat_map(|list| items(root, list)).map(|path| (path, None));
    let patches =
        items(root, "patches").iter().filter_map(|patch| Some((field(patch, "path")?, field(patch, "target"))));
    for (path, target) in plain.chain(patches) {
        let entry = Text::new(path.text(), path.span);
        if crate::kustomize::file::is_inline(&entry) || loader.is_remote(folder, &entry) {
            continue;
        }
        match loader.find(folder, &entry)? {
            Found::Folder(base) if !seen.insert(base.clone()) => {}
            Found::Folder(base) => collect(&Draft::open(draft.snapshot, &loader.folder(base))?, seen, manifests)?,
            _ => {
                let ((path, bytes), file) = (loader.bytes(folder, &entry)?, loader.yaml(folder, &entry)?);
                manifests.entry(path).or_insert(Manifest { bytes, file, target: target.cloned() });
            }
        }
    }
    Ok(())
}

fn selector(api_version: &str, kind: &str, name: &str, namespace: &str) -> Node {
    let (group, version) = split_api_version(api_version);
    tree::texts([("group", group), ("version", version), ("kind", kind), ("name", name), ("namespace", namespace)])
}

fn source(var: &Node) -> Node {
    let object = field(var, "objref").cloned().unwrap_or_default();
    let [api_version, kind, name, namespace] =
        ["apiVersion", "kind", "name", "namespace"].map(|key| text(&object, key));
    let mut source = selector(api_version, kind, name, namespace);
    // A var writes an index as `ports[0]`, and a replacement as `ports.0`.
    let path = field(var, "fieldref").map_or("", |reference| text(reference, "fieldPath"));
    let steps = path.split(['[', ']']).map(|step| step.trim_matches('.')).filter(|step| !step.is_empty());
    let steps = steps.map(|step| if path.contains(&format!("[{step}]")) { path_step(step) } else { step.to_owned() });
    tree::set_text(&mut source, "fieldPath", &steps.collect::<Vec<_>>().join("."));
    source
}

fn path_step(key: &str) -> String {
    if key.contains('.') { format!("[{key}]") } else { key.to_owned() }
}

fn targets_in(manifest: &Manifest, reference: &str) -> Result<Vec<Node>> {
    let source = &manifest.file.source;
    let Some(first_use) = source.text.find(reference) else { return Ok(Vec::new()) };
    let resources = manifest.file.resources(&mut Vec::new()).map_err(|_| {
        let error = Diagnostic::error(format_args!("`{reference}` cannot be converted in this kind of file"));
        error.at(source.span(first_use)).hint("write its replacement by hand")
    })?;
    let mut targets = Vec::new();
    for resource in resources {
        let mut uses = Vec::new();
        find_uses(&resource.node, reference, &mut Vec::new(), &mut uses);
        let id = resource.id();
        for (path, value) in uses {
            let own = || selector(&id.api_version, &id.kind, &id.name, &id.namespace);
            let mut target = Node::default();
            tree::set(&mut target, "select", manifest.target.clone().unwrap_or_else(own));
            tree::with_list(&mut target, "fieldPaths", |paths| paths.push(tree::string(&path)));
            let options = options(value, reference)?;
            tree::with_field(&mut target, "options", |field| *field = options);
            targets.push(target);
        }
    }
    Ok(targets)
}

fn find_uses<'a>(node: &'a Node, reference: &str, path: &mut Vec<String>, uses: &mut Vec<(String, &'a Node)>) {
    if node.text().contains(reference) {
        uses.push((path.join("."), node));
    }
    let entries = node.entries().iter().map(|entry| (path_step(&entry.key.text), &entry.value));
    for (step, child) in entries.chain(node.items().iter().enumerate().map(|(at, item)| (at.to_string(), item))) {
        path.push(step);
        find_uses(child, reference, path, uses);
        path.pop();
    }
}

/// A replacement can change part of a value only between two of the same character.
fn options(value: &Node, reference: &str) -> Result<Node> {
    let (before, after) = value.text().split_once(reference).unwrap_or_default();
    let Some(delimiter) = before.chars().next_back().or(after.chars().next()) else { return Ok(Node::default()) };
    let index = value.text().split(delimiter).position(|part| part == reference).filter(|_| !after.contains(reference));
    let index = index.ok_or_else(|| {
        let error =
            Diagnostic::error(format_args!("`{reference}` has to stand once, between two of the same character"));
        error.at(value.span).hint("a replacement can change no other part of a value: restructure this one")
    })?;
    let mut options = tree::texts([("delimiter", delimiter.to_string().as_str())]);
    tree::set(&mut options, "index", Node::plain(index.to_string(), Span::NONE));
    Ok(options)
}
