//! Mirrors: a URL, and all below it, stands for another URL or for a checkout on this machine.

use std::path::{Path, PathBuf};

use super::address::Endpoint;
use super::git_url::same_repository;
use crate::diagnostic::{Diagnostic, Result};
use crate::options::{Mirror, MirrorTarget};
use crate::system::files::View;
use crate::util::paths::{clean, lies_in, under};

/// Where a source is really read from.
pub(super) enum Mirrored {
    Url(String),
    /// A path in a checkout, free of links.
    Local(PathBuf),
}

pub(super) struct Mirrors(pub(super) Vec<Mirror>);

impl Mirrors {
    /// The longest URL that fits decides, and of equal ones the last.
    pub(super) fn of(&self, url: &str) -> Result<Mirrored> {
        let fitting = self.0.iter().filter_map(|mirror| Some((mirror, rest_below(url, &mirror.from)?)));
        match fitting.max_by_key(|(mirror, _)| mirror.from.trim_end_matches('/').len()) {
            Some((mirror, rest)) => follow(mirror, rest),
            None => Ok(Mirrored::Url(url.to_owned())),
        }
    }

    /// A mirror of one git repository holds for it over any protocol, with or without `.git`.
    pub(super) fn of_repository(&self, url: &str) -> Result<Mirrored> {
        match self.0.iter().rfind(|mirror| same_repository(&mirror.from, url)) {
            Some(mirror) => follow(mirror, ""),
            None => self.of(url),
        }
    }
}

/// Whether a mirror's URL names a server, and so nothing of this machine's disk.
pub(crate) fn names_server(url: &str) -> bool {
    (url.contains("://") || url.contains('@')) && Endpoint::of(url).is_some()
}

/// The host and the port of a mirror's URL, as `--allow-host` takes them.
pub(crate) fn host_of(url: &str) -> Option<String> {
    Endpoint::of(url).map(|endpoint| format!("{}:{}", endpoint.host, endpoint.port))
}

fn rest_below<'a>(url: &'a str, start: &str) -> Option<&'a str> {
    url.strip_prefix(start.trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}

fn follow(mirror: &Mirror, rest: &str) -> Result<Mirrored> {
    let folder = match &mirror.to {
        MirrorTarget::Url(url) => return Ok(Mirrored::Url(format!("{}{rest}", url.trim_end_matches('/')))),
        MirrorTarget::Checkout(folder) => folder,
    };
    let disk = View::disk();
    let top = disk.destination(folder);
    let inner = clean(&Path::new("/").join(rest.split('?').next().unwrap_or_default()));
    let mut path = disk.destination(&under(&top, &inner));
    if !disk.exists(&path) && path.extension().is_some_and(|end| end == "git") {
        path = disk.destination(&path.with_extension(""));
    }
    // The rest of the URL is the change's own text.
    let is_inside =
        lies_in(&path, &top) && path.strip_prefix(&top).is_ok_and(|it| it.iter().all(|part| part != ".git"));
    if !is_inside || !disk.exists(&path) {
        let (from, folder) = (&mirror.from, folder.display());
        return Err(Diagnostic::error(format_args!(
            "`{folder}`, the mirror of `{from}`, has no `{}`",
            inner.display()
        )));
    }
    Ok(Mirrored::Local(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_start_that_ends_at_a_slash_decides() {
        let mirror = |from: &str, to: &str| Mirror { from: from.into(), to: MirrorTarget::Url(to.into()) };
        let mirrors =
            Mirrors(vec![mirror("https://a.test/b/", "https://c.test/"), mirror("https://a.test", "https://d.test/a")]);
        let url = |found: Result<Mirrored>| match found.unwrap() {
            Mirrored::Url(url) => url,
            Mirrored::Local(_) => unreachable!(),
        };
        assert_eq!(url(mirrors.of("https://a.test/b/x?y")), "https://c.test/x?y");
        assert_eq!(url(mirrors.of("https://a.test/bb")), "https://d.test/a/bb");
        assert_eq!(url(mirrors.of("https://a.test.other/b")), "https://a.test.other/b");
        assert_eq!(url(mirrors.of_repository("git@a.test:b.git")), "https://c.test");
    }
}
