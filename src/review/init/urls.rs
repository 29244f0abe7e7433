//! Which of the URLs in a repository's sources mean that repository itself.

use std::collections::{BTreeMap, BTreeSet};

use super::candidates::Layout;
use crate::diagnostic::secrets::mask_urls;
use crate::targets::same_repository;
use crate::yaml::Node;

/// So many of another project's paths are not all folders here by chance.
const ENOUGH_PATHS: usize = 3;

#[derive(Default)]
pub(super) struct Urls {
    pub(super) own: Vec<String>,
    /// Their paths are folders here, and nothing else speaks for them.
    pub(super) doubtful: Vec<String>,
}

/// For each URL, the fixed starts of the paths that are read from it.
type PathsByUrl<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// `objects` may be any documents that hold sources.
pub(super) fn judge(objects: &[&Node], remotes: &[String], layout: &Layout) -> Urls {
    let by_url = paths_by_url(objects);
    let is_remote = |url: &str| remotes.iter().any(|remote| same_repository(remote, url));
    let folders = |url: &str| by_url[url].iter().filter(|path| layout.has_folder(path)).count();
    // Where no source names a remote, this is a fork or a mirror of the URL that fits it best.
    let original = by_url.keys().max_by_key(|url| folders(url)).filter(|_| !by_url.keys().any(|url| is_remote(url)));

    let mut urls = Urls::default();
    for (url, paths) in &by_url {
        let found = folders(url);
        let fits = 2 * found > paths.len();
        let is_namesake = remotes.iter().any(|remote| last_part(remote) == last_part(url));
        let is_original = original == Some(url) && (remotes.is_empty() || found > 1);
        if urls.own.iter().any(|known| same_repository(known, url)) {
            continue;
        } else if is_remote(url) || (fits && (is_namesake || is_original || found >= ENOUGH_PATHS)) {
            urls.own.push((*url).to_owned());
        } else if fits {
            urls.doubtful.push((*url).to_owned());
        }
    }
    urls
}

fn last_part(url: &str) -> String {
    let name = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next();
    name.unwrap_or_default().to_lowercase()
}

fn paths_by_url<'a>(objects: &[&'a Node]) -> PathsByUrl<'a> {
    let mut flux_sources = BTreeMap::new();
    for source in objects.iter().filter(|object| matches!(object.text_at(&["kind"]), "GitRepository" | "OCIRepository"))
    {
        let key = (source.text_at(&["kind"]), source.text_at(&["metadata", "name"]));
        flux_sources.insert(key, source.text_at(&["spec", "url"]));
    }
    let mut by_url = PathsByUrl::new();
    for object in objects {
        add_argocd_sources(object, &mut by_url);
        let key = (object.text_at(&["spec", "sourceRef", "kind"]), object.text_at(&["spec", "sourceRef", "name"]));
        if let Some(url) = flux_sources.get(&key) {
            add(url, object.text_at(&["spec", "path"]), &mut by_url);
        }
    }
    by_url
}

fn add_argocd_sources<'a>(node: &'a Node, by_url: &mut PathsByUrl<'a>) {
    let url = node.text_at(&["repoURL"]);
    add(url, node.text_at(&["path"]), by_url);
    for pattern in ["directories", "files"].into_iter().filter_map(|key| node.get(key)).flat_map(Node::items) {
        add(url, pattern.text_at(&["path"]), by_url);
    }
    for inner in node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)) {
        add_argocd_sources(inner, by_url);
    }
}

fn add<'a>(url: &'a str, path: &'a str, by_url: &mut PathsByUrl<'a>) {
    let fixed = match path.split_once(['*', '{', '$']) {
        Some((start, _)) => start.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => path,
    };
    let is_plain = !url.is_empty() && !url.contains(['{', '$']) && mask_urls(url) == url;
    if is_plain && !fixed.trim_matches(['.', '/']).is_empty() {
        by_url.entry(url).or_default().insert(fixed);
    }
}
