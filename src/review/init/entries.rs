//! Finding where clusters start: the definitions of apps that no other app leads to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use crate::diagnostic::secrets::mask_urls;
use crate::kustomize::Snapshot;
use crate::kustomize::inputs;
use crate::kustomize::load::YamlFile;
use crate::targets::root::{Roots, has_kustomization};
use crate::targets::{App, AppKind, Cluster, Expansion, SourceTrees, Status, Tool, same_repository};
use crate::util::parallel;
use crate::util::paths::{Paths, clean, is_hidden_under, relative_path, with_slashes};
use crate::yaml::Node;

/// More would be a collection of examples, and no set of clusters.
const MOST_CANDIDATES: usize = 64;

pub(super) fn find(snapshot: &Arc<Snapshot>, selection: &Roots, top: &Path, manifests: &[PathBuf]) -> Vec<Cluster> {
    let read = |path: &PathBuf| -> Option<Vec<(PathBuf, Node)>> {
        let bytes = snapshot.view().read(path).ok()?;
        ["fluxcd.", "argoproj.io/v1alpha1"].iter().find_map(|word| memmem::find(&bytes, word.as_bytes()))?;
        let file = YamlFile::decode(
            bytes,
            crate::diagnostic::source::SourceName::File(path.clone()),
            snapshot.sources(),
            false,
        )
        .ok()?;
        Some(
            file.resources(&mut Vec::new())
                .ok()?
                .iter()
                .map(|resource| (path.clone(), resource.node.clone()))
                .collect(),
        )
    };
    let objects = Vec::from_iter(parallel::map(manifests, true, read).into_iter().flatten().flatten());
    let has_folder =
        |path: &str| !matches!(path.trim_matches(['.', '/']), "") && snapshot.view().is_folder(&clean(&top.join(path)));
    let mut clusters = Vec::new();
    for tool in Tool::ALL {
        let repo_urls = own_urls(&objects, tool, &has_folder);
        let synced = objects
            .iter()
            .filter_map(|(_, object)| synced_path(object))
            .filter(|it| tool == Tool::Flux && has_folder(it));
        let mut entries: BTreeSet<PathBuf> = synced.map(|path| clean(&top.join(path))).collect();
        if entries.is_empty() {
            let is_app = |object: &Node| tool.app_kind(object).is_some_and(|kind| kind != AppKind::HelmRelease);
            entries = holders(
                snapshot,
                selection,
                &objects.iter().filter(|(_, it)| is_app(it)).map(|(file, _)| file.clone()).collect(),
                top,
            );
        }
        let cluster = |entry| Cluster { repo_urls: repo_urls.clone(), ..Cluster::new("".into(), tool, entry) };
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|entry| (is_hidden_under(entry, top), entry.iter().count()));
        entries.truncate(MOST_CANDIDATES);
        entries.sort();
        clusters.extend(outermost(snapshot, entries.into_iter().map(cluster).collect()));
    }
    name(&mut clusters, top);
    clusters
}

/// The folder that Flux was bootstrapped to sync.
fn synced_path(object: &Node) -> Option<&str> {
    let path = match (object.text_at(&["kind"]), object.text_at(&["metadata", "name"])) {
        ("Kustomization", "flux-system") => object.at(&["spec", "path"]),
        ("FluxInstance", _) => object.at(&["spec", "sync", "path"]),
        _ => object.at(&["spec", "values", "instance", "sync", "path"]),
    };
    path.map(Node::text)
}

/// The URLs most of whose paths are folders here.
fn own_urls(objects: &[(PathBuf, Node)], tool: Tool, has_folder: &dyn Fn(&str) -> bool) -> Vec<String> {
    fn sources<'a>(node: &'a Node, found: &mut Vec<(&'a str, &'a str)>) {
        let patterns = ["directories", "files"].into_iter().filter_map(|key| node.get(key)).flat_map(Node::items);
        found.extend([node].into_iter().chain(patterns).map(|it| (node.text_at(&["repoURL"]), it.text_at(&["path"]))));
        node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)).for_each(|it| sources(it, found));
    }
    let (mut found, all) = (Vec::new(), || objects.iter().map(|(_, object)| object));
    let repositories = all().filter(|it| it.text_at(&["kind"]) == "GitRepository");
    let urls: BTreeMap<&str, &str> =
        repositories.map(|it| (it.text_at(&["metadata", "name"]), it.text_at(&["spec", "url"]))).collect();
    for app in all().filter(|object| tool.app_kind(object).is_some()) {
        sources(app, &mut found);
        found.extend(
            urls.get(app.text_at(&["spec", "sourceRef", "name"])).map(|url| (*url, app.text_at(&["spec", "path"]))),
        );
    }
    let mut scores: BTreeMap<&str, isize> = BTreeMap::new();
    for (url, path) in
        found.into_iter().filter(|(url, _)| !url.is_empty() && !url.contains(['{', '$']) && mask_urls(url) == *url)
    {
        let fixed = path.split_once(['*', '{']).map_or(path, |(start, _)| start.rsplit_once('/').map_or("", |it| it.0));
        if !fixed.trim_matches(['.', '/']).is_empty() {
            *scores.entry(url).or_default() += if has_folder(fixed) { 1 } else { -1 };
        }
    }
    let mut own: Vec<String> = Vec::new();
    for (url, _) in scores.into_iter().filter(|(_, score)| *score > 0) {
        own.extend((!own.iter().any(|other| same_repository(other, url))).then(|| url.to_owned()));
    }
    own
}

/// The roots that read some of the files, and the folders of the files that no kustomization reads.
fn holders(snapshot: &Snapshot, selection: &Roots, files: &BTreeSet<PathBuf>, top: &Path) -> BTreeSet<PathBuf> {
    let (survey, read) = (&selection.survey, selection.read_by_any());
    let is_included = survey.included();
    let reads_one = |&root: &usize| {
        let mut own = inputs::included(&survey.outline, [root]).into_iter().flat_map(|unit| &survey.inputs()[unit]);
        !is_included[root] && own.any(|input| files.contains(&input.path))
    };
    let roots = survey.buildable().filter(reads_one).map(|root| selection.folder(root).to_owned());
    let loose = files.iter().filter(|file| !read.covers(file)).map(|file| match file.parent() {
        Some(folder) if folder != top && !has_kustomization(folder, snapshot.view()) => folder.to_owned(),
        _ => file.clone(),
    });
    roots.chain(loose).collect()
}

/// Those that deploy something of this repository, and that no other leads to.
fn outermost(snapshot: &Arc<Snapshot>, candidates: Vec<Cluster>) -> Vec<Cluster> {
    let trees = SourceTrees::new(Arc::default());
    let read = parallel::map(&candidates, true, |cluster| {
        let expansion = Expansion::new(snapshot, &trees, cluster, None).ok()?;
        let apps = || expansion.apps.values().skip(1).filter(|app| app.outcome().status() == Status::Rendered);
        let reads_here = |app: &App| !app.inputs().paths.is_empty() || !app.inputs().pinned.is_empty();
        let deploys = apps().any(|app| !app.id.kind.is_generator() && reads_here(app));
        let of_entry = expansion.apps.values().take(1).flat_map(|entry| entry.resources());
        let defining = of_entry
            .filter(|it| cluster.tool.app_kind(&it.node).is_some())
            .filter_map(|it| snapshot.sources().locate(it.span()));
        let defining = Vec::from_iter(defining.map(|place| snapshot.view().absolute(place.file.as_ref())));
        let read = expansion.apps.values().take(1).chain(apps()).flat_map(|app| app.inputs().paths.iter().cloned());
        // A file that the kustomization beside it leaves out has been retired, unless it is there to start other apps.
        let view = snapshot.view();
        let is_left_out = view.is_file(&cluster.entry)
            && cluster.entry.parent().is_some_and(|folder| has_kustomization(folder, view));
        let is_retired =
            is_left_out && candidates.len() > 1 && expansion.apps.values().all(|app| app.parent.is_entry());
        (deploys && !is_retired).then(|| (Paths::from_iter(read), defining))
    });
    let leads = |from: usize, to: usize| {
        let (Some((paths, _)), Some((_, defining))) = (&read[from], &read[to]) else { return false };
        let entry = &candidates[to].entry;
        let is_root = has_kustomization(entry, snapshot.view());
        if is_root {
            paths.covers(&entry.join("kustomization.yaml"))
        } else {
            defining.iter().all(|file| paths.covers(file))
        }
    };
    let is_inner = |own: usize| {
        (0..candidates.len()).any(|other| other != own && leads(other, own) && (other < own || !leads(own, other)))
    };
    let kept = Vec::from_iter((0..candidates.len()).map(|index| read[index].is_some() && !is_inner(index)));
    candidates.into_iter().zip(kept).filter_map(|(cluster, is_kept)| is_kept.then_some(cluster)).collect()
}

/// By the last part of its entry, or by all of that where two would be alike.
fn name(clusters: &mut [Cluster], top: &Path) {
    let short = |cluster: &Cluster| cluster.entry.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let shorts = Vec::from_iter(clusters.iter().map(short));
    for (cluster, own) in clusters.iter_mut().zip(&shorts) {
        let long = || {
            format!("{}-{}", cluster.tool.word(), with_slashes(&relative_path(&cluster.entry, top)).replace('/', "-"))
        };
        cluster.name = if shorts.iter().filter(|other| *other == own).count() == 1 { own.clone() } else { long() }
            .replace(':', "-")
            .into();
    }
}
