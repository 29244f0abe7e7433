//! The names under which `localize` saves what it fetches. They are kustomize's.

use std::path::{Component, Path, PathBuf};

use url::Url;

use crate::diagnostic::{Diagnostic, Result, secrets};
use crate::fetch::GitUrl;

pub(super) const REMOTE_FOLDER: &str = "localized-files";

/// A repository's URL, which has to say what to check out.
pub(crate) fn pinned(url: &str) -> Result<GitUrl> {
    GitUrl::parse(url).filter(|url| !url.reference.is_empty()).ok_or_else(|| {
        Diagnostic::error(format_args!("`{}` names no version to copy", secrets::mask_urls(url))).hint("add `?ref=TAG`")
    })
}

/// `remote` is the target's URL, and whether the target is the top of that repository.
pub(crate) fn default_destination(target: &Path, remote: Option<(&GitUrl, bool)>) -> PathBuf {
    let name = |path: &Path| path.file_name().map(|name| format!("-{}", name.display())).unwrap_or_default();
    match remote {
        Some((url, is_top)) => {
            let name = if is_top { name(Path::new(url.repository.trim_end_matches(".git"))) } else { name(target) };
            format!("localized{name}-{}", url.reference.replace('/', "-")).into()
        }
        None => format!("localized{}", name(target)).into(),
    }
}

pub(super) fn of_file(url: &str) -> PathBuf {
    let (host, path) = host_and_path(url);
    below_remote_folder([&host, &path])
}

pub(super) fn of_repository(url: &GitUrl) -> PathBuf {
    let (host, path) = host_and_path(&url.repository);
    below_remote_folder([&host, path.trim_end_matches(".git"), &url.reference])
}

fn host_and_path(url: &str) -> (String, String) {
    // `user@host:path` is git's short form of an ssh URL.
    let full = if url.contains("://") { url.to_owned() } else { format!("ssh://{}", url.replacen(':', "/", 1)) };
    match Url::parse(&full) {
        Ok(url) if url.scheme() == "file" => ("file-schemed".into(), url.path().into()),
        Ok(url) => (url.host_str().unwrap_or_default().into(), url.path().into()),
        Err(_) => (String::new(), secrets::mask_urls(url).into_owned()),
    }
}

/// No part of a URL can lead out of the folder.
fn below_remote_folder<const N: usize>(parts: [&str; N]) -> PathBuf {
    let names = [REMOTE_FOLDER].into_iter().chain(parts).flat_map(|part| Path::new(part).components());
    names.filter(|name| matches!(name, Component::Normal(_))).collect()
}
