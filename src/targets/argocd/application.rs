//! An Application: each of its sources by the tool that it calls for, and then all of their objects together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::environment::Environment;
use super::{directory, helm, kustomize, plugin, settings, source, tool};
use crate::diagnostic::source::{SourceName, Span, decode};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::fetch::charts::Registry;
use crate::fetch::oci::TagRule;
use crate::kube::crds::is_crd;
use crate::kube::printed::{as_printed, as_str, present, string, subject, title};
use crate::kustomize::engine::Built;
use crate::kustomize::file::FILE_NAMES;
use crate::targets::chart;
use crate::targets::id::AppId;
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe, untrack};
use crate::targets::sources::{ClusterSources, Origin, Tree};
use crate::targets::tree::{self, Null, lay_over, map_of};
use crate::util::paths::{clean, relative_path, with_slashes};
use crate::yaml::{Entry, Node};

const TRACKING: [&str; 1] = ["argocd.argoproj.io/tracking-id"];

pub(super) fn has_only_pulled_charts(application: &Node) -> bool {
    let all = source::all_of(application);
    !all.is_empty() && all.iter().all(|source| !source.text_at(&["chart"]).is_empty() || is_only_a_ref(source, all))
}

fn is_only_a_ref(source: &Node, all: &[Node]) -> bool {
    let is_pathless = source.text_at(&["path"]).is_empty() && source.text_at(&["chart"]).is_empty();
    is_pathless && !source.text_at(&["repoURL"]).starts_with("oci://") && (all.len() > 1 || source.get("ref").is_some())
}

pub(super) fn plan_entry(definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let (cluster, id) = (planning.cluster, AppId::default());
    let tree = source::plain(cluster, &Origin::Checkout)?;
    let path = tree.view().absolute(&cluster.settings.entry);
    let file_name = path.file_name().filter(|_| tree.view().is_file(&path));
    let part = match (file_name, path.parent()) {
        (Some(name), _) if !FILE_NAMES.iter().any(|it| name == *it) => {
            planning.reads(&tree, &path);
            Part::files(planning, tree, vec![path], directory::read)
        }
        (name, parent) => {
            let path = name.and(parent).unwrap_or(&path);
            let folder = folder(planning, &tree, path, &cluster.settings.entry.to_string_lossy())?;
            let source = &entry_source(cluster, &tree);
            let environment =
                Environment { cluster, id: &id, instance_name: "", definition, source, origin: &tree.origin };
            by_tool(planning, environment, &tree, folder)?
        }
    };
    Ok(Recipe::of(part, |built, _| Ok(built)))
}

/// An entry with values files is a chart. Their paths start at the top of the repository.
fn entry_source(cluster: &ClusterSources, tree: &Tree) -> Node {
    let mut files = Vec::new();
    for file in &cluster.settings.values {
        let path = relative_path(&tree.view().absolute(file), &tree.top);
        files.push(string(format!("/{}", with_slashes(&path)), Span::NONE));
    }
    if files.is_empty() {
        return Node::default();
    }
    map_of([("helm", map_of([("valueFiles", Node::list(files, Span::NONE))], Span::NONE))], Span::NONE)
}

pub(super) fn plan(id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let all = source::all_of(definition);
    if all.is_empty() {
        return Err(Diagnostic::error("this Application has no `source`"));
    }
    check_refs(all)?;
    let instance_name = &settings::instance_name(planning, id);
    let mut planned = Vec::new();
    // All are planned, so that the inputs of the later ones are known though an earlier one fails.
    for source in all.iter().filter(|source| !is_only_a_ref(source, all)) {
        let source = &plugin::unwrapped(source, planning.cluster);
        let environment =
            Environment { cluster: planning.cluster, id, instance_name, definition, source, origin: &Origin::Checkout };
        let part = plan_source(planning, environment);
        if part.is_err() {
            helm::note_named_files(planning, environment);
        }
        planned.push(part.map_err(|error| error.at(place_of(source))));
    }
    let tracked = settings::tracked_fields(planning);
    let parts = planned.into_iter().collect::<Result<_>>()?;
    let namespace = definition.text_at(&["spec", "destination", "namespace"]).to_owned();
    let finish = move |parts, _: &_| {
        let mut built = combined(parts, &namespace);
        built.resources.iter().try_for_each(|resource| check_trackable(&resource.node, tracked))?;
        untrack(&mut built, &TRACKING);
        Ok(built)
    };
    Ok(Recipe { parts, finish: Box::new(finish) })
}

fn check_refs(sources: &[Node]) -> Result<()> {
    let mut seen = HashSet::default();
    for name in sources.iter().filter_map(|source| present(source, "ref")).filter(|name| !name.text().is_empty()) {
        if !name.text().chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(Diagnostic::error("a `ref` has only letters, digits, `-` and `_`").at(name.span));
        }
        if !seen.insert(name.text()) {
            return Err(Diagnostic::error(format_args!("two sources have `ref: {}`", name.text())).at(name.span));
        }
    }
    Ok(())
}

/// Argo CD adds its mark only among strings, and to no CRD. It fails on a null that the API server would take.
fn check_trackable(object: &Node, fields: &[&str]) -> Result<()> {
    for pairs in fields.iter().filter_map(|field| object.at(&["metadata", field])).filter(|_| !is_crd(object)) {
        if let Some(Entry { key, value }) = as_printed(pairs)?.entries().iter().find(|it| as_str(&it.value).is_none()) {
            let (key, found) = (&key.text, value.describe());
            let error =
                Diagnostic::error(format_args!("Argo CD cannot track {}: its `{key}` is {found}", title(object)));
            return Err(error.at(value.span).hint("write the value as a string, in quotes"));
        }
    }
    Ok(())
}

fn place_of(source: &Node) -> Span {
    ["chart", "path"].iter().find_map(|key| source.get(key)).unwrap_or(source).span
}

fn plan_source(planning: &mut Planning, environment: Environment) -> Result<Part> {
    let Environment { cluster, source, .. } = environment;
    let [url, path, chart, revision] = ["repoURL", "path", "chart", "targetRevision"].map(|key| source.text_at(&[key]));
    if present(source, "plugin").is_some() {
        if cluster.is_checked_out(url, revision) {
            let tree = source::plain(cluster, &Origin::Checkout)?;
            plugin::note_inputs(planning, &tree, &tree.place(path));
        }
        return Err(plugin::skipped());
    }
    let (tree, folder) = match () {
        () if !chart.is_empty() => {
            let repo = if url.contains("://") { url.to_owned() } else { format!("oci://{url}") };
            // Argo CD 3.1 takes a chart's whole address, with its name once more beside it.
            let repo = repo.strip_suffix(&format!("/{chart}")).filter(|_| url.starts_with("oci://")).unwrap_or(&repo);
            pulled(planning, [repo, chart, revision])?
        }
        () if Path::new(path).is_absolute() => {
            return Err(Diagnostic::error("`path` has to start at the top of the repository"));
        }
        () => {
            let at = |error: Diagnostic| error.at(source.get("repoURL").unwrap_or(source).span);
            let tree = source::plain(cluster, &source::origin(cluster, url, revision).map_err(at)?)?;
            let folder = folder(planning, &tree, &clean(&tree.top.join(path)), path)?;
            (tree, folder)
        }
    };
    let source = with_overrides(planning, &tree, &folder, source, environment.instance_name)?;
    by_tool(planning, Environment { source: &source, origin: &tree.origin, ..environment }, &tree, folder)
}

fn pulled(planning: &Planning, [repo, name, revision]: [&str; 3]) -> Result<(Arc<Tree>, PathBuf)> {
    let registry = Registry { tags: TagRule::ArgoCd, ..Registry::default() };
    let tree = chart::pull(planning.cluster, [repo, name, if revision == "*" { "" } else { revision }], registry)?;
    Ok((tree.clone(), tree.top.clone()))
}

fn folder(planning: &mut Planning, tree: &Tree, path: &Path, written: &str) -> Result<PathBuf> {
    planning.enters(tree, path);
    tree.folder(path, written)
}

/// A source with the files in its folder that override it. The controller drops a tool's section that has no options.
fn with_overrides(planning: &mut Planning, tree: &Tree, folder: &Path, source: &Node, app: &str) -> Result<Node> {
    let mut source = source.clone();
    let is_idle =
        |options: &Node| options.entries().iter().all(|it| it.value.is_null_or_empty() || it.value.text() == "false");
    source
        .as_map_mut()
        .into_iter()
        .for_each(|map| map.retain(|it| !tool::SECTIONS.contains(&&*it.key.text) || !is_idle(&it.value)));
    for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", app.replace('/', "_"))] {
        let path = folder.join(&name);
        if !tree.view().is_file(&path) {
            planning.reads_stops(tree, [path]);
            continue;
        }
        planning.reads(tree, &path);
        let mut patch =
            tree::parse(SourceName::File(path.clone()), decode(tree.read(&path, &name)?).0, tree.snapshot.sources())?;
        if let Some(map) = patch.as_map_mut() {
            map.retain(|entry| tool::SECTIONS.contains(&&*entry.key.text));
            lay_over(&mut source, &patch, Null::IsIgnored);
        }
    }
    Ok(source)
}

fn by_tool(planning: &mut Planning, environment: Environment, tree: &Arc<Tree>, folder: PathBuf) -> Result<Part> {
    let source = environment.source;
    let tool = tool::choose(planning, source, tree, &folder)?;
    let options = source.get(tool).filter(|it| !it.is_null()).cloned().unwrap_or_else(|| Node::empty_map(source.span));
    match tool {
        "kustomize" => kustomize::plan(planning, environment, folder, &tree::typed(&options)?),
        "helm" => helm::plan(planning, environment, (tree, &folder), &tree::typed(&options)?, place_of(source)),
        "directory" => directory::plan(planning, tree, &folder, &tree::typed(&options)?),
        _ => {
            plugin::note_inputs(planning, tree, &folder);
            Err(plugin::skipped())
        }
    }
}

/// Of an object that is rendered twice, Argo CD applies the last.
fn combined(parts: Vec<Built>, namespace: &str) -> Built {
    let (mut all, mut places) = (Built::default(), HashMap::default());
    for part in parts {
        let first = all.resources.len();
        all.findings.extend(part.findings);
        for resource in part.resources {
            let id = resource.id();
            let own = if id.cluster_scoped {
                ""
            } else if id.namespace.is_empty() {
                namespace
            } else {
                &id.namespace
            };
            let key = [resource.gvk().group, &id.kind, own, &id.name].map(smol_str::SmolStr::new);
            match *places.entry(key).or_insert(all.resources.len()) {
                place if place < all.resources.len() && !id.name.is_empty() => {
                    // A later source overrides on purpose.
                    all.findings.extend((place >= first).then(|| repeated(&all.resources[place].node, &resource.node)));
                    all.resources[place] = resource;
                }
                _ => all.resources.push(resource),
            }
        }
    }
    all
}

fn repeated(first: &Node, last: &Node) -> Diagnostic {
    Diagnostic::finding(code::OWNED_TWICE, format_args!("this source has {} twice", title(last)))
        .at(last.span)
        .about(subject(last, ""))
        .related(first.span, "this one is not applied")
}
