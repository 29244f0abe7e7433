//! Finding a repository's clusters, and what has to be said of each for its first `check` to be of use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::candidates::Layout;
use super::{definitions, outermost, urls};
use crate::diagnostic::code;
use crate::diagnostic::ignore::ObjectPattern;
use crate::kustomize::Snapshot;
use crate::system::git::Repository;
use crate::targets::{AppId, Cluster, ControllerVersion, Expansion, SourceTrees, Tool};
use crate::util::parallel;
use crate::util::paths::relative_path;

/// More would be a collection of examples, and no set of clusters.
const MOST_CANDIDATES: usize = 256;
/// An object that only the cluster has may hold back an app that needs another.
const ROUNDS_OF_EXTERNALS: usize = 4;

pub(crate) struct FoundCluster {
    /// Its paths are absolute.
    pub(crate) settings: Cluster,
    pub(crate) version: Option<ControllerVersion>,
    pub(crate) apps: usize,
    /// What its apps read.
    pub(super) read: Vec<PathBuf>,
    /// The apps that no checkout can render, each with the reason.
    pub(crate) unknowable: Vec<(AppId, String)>,
}

pub(super) fn find(snapshot: &Arc<Snapshot>, layout: &Layout, undecided: &mut Vec<String>) -> Vec<FoundCluster> {
    let trees = SourceTrees::new(Arc::default());
    let mut found = Vec::new();
    for tool in Tool::ALL {
        let mut candidates = layout.candidates(tool);
        if candidates.len() > MOST_CANDIDATES {
            undecided.push(format!(
                "whether the {} deepest places with apps are clusters",
                candidates.len() - MOST_CANDIDATES
            ));
            candidates.truncate(MOST_CANDIDATES);
        }
        candidates.sort_by(|one, other| (&one.entry, &one.values).cmp(&(&other.entry, &other.values)));
        if candidates.is_empty() {
            continue;
        }
        let urls = own_urls(layout, &candidates, snapshot);
        for url in &urls.doubtful {
            undecided.push(format!("whether `{url}` is this repository; if so, add it to `repo-urls`"));
        }
        for candidate in &mut candidates {
            candidate.repo_urls.clone_from(&urls.own);
        }
        let expansions = expand(snapshot, &trees, &candidates);
        let chosen = outermost::choose(&expansions, snapshot, undecided);
        found.extend(parallel::map(&chosen, true, |&index| {
            let mut settings = expansions[index].cluster().clone();
            settings.namespace = namespace_of(&settings.entry, &expansions, layout.top);
            completed(settings, &expansions[index], snapshot, &trees)
        }));
    }
    name(&mut found, layout.top);
    found
}

fn expand(snapshot: &Arc<Snapshot>, trees: &Arc<SourceTrees>, candidates: &[Cluster]) -> Vec<Expansion> {
    parallel::map(candidates, true, |cluster| Expansion::new(snapshot, trees, cluster, None).ok())
        .into_iter()
        .flatten()
        .collect()
}

fn own_urls(layout: &Layout, candidates: &[Cluster], snapshot: &Arc<Snapshot>) -> urls::Urls {
    // A chart's apps are in no file.
    let mut charts = candidates.to_vec();
    charts.retain(|cluster| snapshot.view().is_file(&cluster.entry.join(super::candidates::CHART_FILE)));
    let values = charts.iter().filter_map(|chart| definitions::settings(snapshot, &chart.entry.join("values.yaml")));
    let mut of_charts = Vec::from_iter(values);
    for expansion in expand(snapshot, &SourceTrees::new(Arc::default()), &charts) {
        of_charts.extend(expansion.entry().resources().iter().map(|resource| resource.node.clone()));
    }
    let objects = Vec::from_iter(layout.written.iter().map(|written| &written.object).chain(&of_charts));
    let remotes = Repository::around(layout.top).map(|repository| repository.remote_urls()).unwrap_or_default();
    urls::judge(&objects, &remotes, layout)
}

/// An Application that names the entry says where it goes, even one that cannot be rendered itself.
fn namespace_of(entry: &Path, expansions: &[Expansion], top: &Path) -> Option<String> {
    let mut definitions = expansions.iter().flat_map(|expansion| expansion.apps.values()).map(|app| app.definition());
    let naming =
        definitions.find(|it| it.at(&["spec", "source", "path"]).is_some_and(|path| top.join(path.text()) == entry))?;
    Some(naming.text_at(&["spec", "destination", "namespace"]).to_owned()).filter(|it| !matches!(&**it, "" | "argocd"))
}

/// Lists as `external` the ConfigMaps and Secrets that apps need and none renders, and notes what is skipped for good.
fn completed(
    mut settings: Cluster,
    first: &Expansion,
    snapshot: &Arc<Snapshot>,
    trees: &Arc<SourceTrees>,
) -> FoundCluster {
    let mut later = settings.namespace.as_ref().and_then(|_| Expansion::new(snapshot, trees, &settings, None).ok());
    for _ in 0..ROUNDS_OF_EXTERNALS {
        if !add_externals(later.as_ref().unwrap_or(first), &mut settings.external) {
            break;
        }
        later = Expansion::new(snapshot, trees, &settings, None).ok();
    }
    let expansion = later.as_ref().unwrap_or(first);
    let mut unknowable = Vec::new();
    for app in expansion.apps.values().skip(1) {
        let whole = app.outcome().error().filter(|reason| reason.is_lasting);
        let in_part = app.findings().iter().find(|finding| finding.code == Some(code::SKIPPED_APP));
        if let Some(reason) = whole.or(in_part) {
            let text = reason.shared_cause.as_ref().unwrap_or(&reason.message);
            unknowable.push((app.id.clone(), snapshot.sources().secrets.finder().mask_text(text, "***").into_owned()));
        }
    }
    FoundCluster {
        settings,
        version: expansion.controller_version(),
        apps: expansion.apps.len() - 1,
        read: expansion.read().iter().cloned().collect(),
        unknowable,
    }
}

/// Returns whether it added any. A near miss of what an app renders is a mistake, and is left for `check`.
fn add_externals(expansion: &Expansion, external: &mut Vec<ObjectPattern>) -> bool {
    let before = external.len();
    for app in expansion.apps.values() {
        let Some(key) = app.missing_dependency().filter(|key| matches!(&*key.kind, "ConfigMap" | "Secret")) else {
            continue;
        };
        let pattern = ObjectPattern::parse(&format!("{}/{}/{}", key.kind, key.namespace, key.name));
        if !expansion.has_near_miss(key) {
            external.extend(pattern.ok().filter(|pattern| !external.contains(pattern)));
        }
    }
    external.len() > before
}

/// Each by as much of the end of its path as tells it from the others.
fn name(clusters: &mut [FoundCluster], top: &Path) {
    let all = Vec::from_iter(clusters.iter().map(|cluster| words(&cluster.settings, top)));
    let end = |words: &[String], length: usize| words[words.len().saturating_sub(length)..].join("-");
    for (cluster, own) in clusters.iter_mut().zip(&all) {
        let is_unique =
            |length: &usize| all.iter().filter(|other| end(other, *length) == end(own, *length)).count() == 1;
        cluster.settings.name = end(own, (1..own.len()).find(is_unique).unwrap_or(own.len())).into();
    }
}

fn words(cluster: &Cluster, top: &Path) -> Vec<String> {
    let path = relative_path(cluster.values.first().unwrap_or(&cluster.entry), top);
    let mut words = vec![cluster.tool.word().to_owned()];
    for part in path.iter().map(|part| part.to_string_lossy()).filter(|part| part != ".") {
        let bare = part.trim_end_matches(".yaml").trim_end_matches(".yml");
        let bare = bare.strip_prefix("values-").or(bare.strip_suffix("-values")).unwrap_or(bare);
        words.push(bare.replace(|c: char| !c.is_alphanumeric() && !"._".contains(c), "-"));
    }
    words
}
