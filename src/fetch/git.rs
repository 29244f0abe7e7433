//! Checking out one commit of a repository through the `git` command.

mod reach;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Attempt, Fetcher, GitUrl, log_cached, not_cached, with_retries};
use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::system::cache::Key;
use crate::system::files::View;
use crate::system::git::REPOSITORY_VARIABLES;
use crate::system::process::{self, Command};
use crate::system::temporary::Temporary;

/// The work tree's name inside a staged directory.
const WORK_TREE: &str = "checkout";

/// What git prints for faults that a second try may get past.
const PASSING_FAULTS: [&str; 7] = [
    "returned error: 5",
    "returned error: 429",
    "Connection reset",
    "Empty reply from server",
    "early EOF",
    "unexpected disconnect",
    "RPC failed",
];

impl Fetcher {
    /// The canonical path of the top of the work tree.
    pub(super) fn checkout(&self, url: &GitUrl) -> Result<PathBuf> {
        url.check()?;
        self.hosts.admit_written(&url.repository)?;
        self.checkouts.get_or_compute(tree_key(url, url.reference_or_head()), || {
            let started = Instant::now();
            let last_seen = self.last_checkout(url);
            if url.is_pinned() || self.offline {
                match last_seen {
                    Some(tree) => {
                        log_cached(&url.describe(), started);
                        return Ok(tree);
                    }
                    None if self.offline => return Err(not_cached(&url.describe())),
                    None => {}
                }
            }
            self.over_network(&url.describe(), || self.fetch_checkout(url, last_seen.is_some()))
                .map_err(unreachable_unless_refused)
        })
    }

    /// The names of a repository's tags, one a line.
    pub(super) fn list_tags(&self, url: &GitUrl) -> Result<String> {
        let (key, what) = (Key::new(&["git-tags", &url.repository]), format!("the tags of `{}`", url.repository));
        if self.offline {
            return Ok(String::from_utf8_lossy(&self.cache.record(&key).ok_or_else(|| not_cached(&what))?).into());
        }
        let list = || {
            Git::init(self, url, &Temporary::folder()?)?.ask_server(&[
                "ls-remote",
                "--tags",
                "--refs",
                "--",
                &url.repository,
            ])
        };
        let listing = self.over_network(&what, list).map_err(unreachable_unless_refused)?;
        let tags: String =
            listing.split_inclusive('\n').filter_map(|it| Some(it.split_once("refs/tags/")?.1)).collect();
        self.cache.set_record(&key, tags.as_bytes());
        Ok(tags)
    }

    /// What the ref was when it was last fetched, if that is still in the cache.
    pub(super) fn last_checkout(&self, url: &GitUrl) -> Option<PathBuf> {
        if url.is_pinned() {
            return self.cache.tree(&tree_key(url, &url.reference.to_ascii_lowercase()));
        }
        let object = String::from_utf8(self.cache.record(&ref_key(url))?).ok()?;
        self.cache.tree(&tree_key(url, &object))
    }

    fn fetch_checkout(&self, url: &GitUrl, was_seen: bool) -> Result<PathBuf> {
        let started = Instant::now();
        let current = if was_seen { Git::init(self, url, &Temporary::folder()?)?.advertised_object()? } else { None };
        let cached = current.as_ref().and_then(|object| self.cache.tree(&tree_key(url, object)));
        let mut object = current.unwrap_or_default();
        let check_out = |staged: &Temporary| {
            object = Git::init(self, url, staged)?.check_out()?;
            Ok((tree_key(url, &object), WORK_TREE.into()))
        };
        let tree =
            cached.inspect(|_| log_cached(&url.describe(), started)).map_or_else(|| self.cache.store(check_out), Ok)?;
        if !url.is_pinned() {
            self.cache.set_record(&ref_key(url), object.as_bytes());
        }
        Ok(tree)
    }
}

fn unreachable_unless_refused(error: Diagnostic) -> Diagnostic {
    if error.kind == Kind::NotAllowed { error } else { error.of_kind(Kind::Unreachable) }
}

fn tree_key(url: &GitUrl, object: &str) -> Key {
    Key::new(&["git-tree", &url.repository, object, if url.submodules { "submodules" } else { "" }])
}

fn ref_key(url: &GitUrl) -> Key {
    Key::new(&["git-ref", &url.repository, url.reference_or_head()])
}

/// An empty repository to fetch into.
struct Git<'a> {
    fetcher: &'a Fetcher,
    url: &'a GitUrl,
    staged: &'a Temporary,
}

impl<'a> Git<'a> {
    fn init(fetcher: &'a Fetcher, url: &'a GitUrl, staged: &'a Temporary) -> Result<Self> {
        let git = Self { fetcher, url, staged };
        staged.make_folder(Path::new(WORK_TREE)).map_err(|error| git.io_failure(&error))?;
        git.run(&["init", "--quiet"])?;
        // Relative submodule URLs, Git LFS and `includeIf "hasconfig:remote.*.url:..."` all go by the remote.
        git.run(&["remote", "add", "--", "origin", &url.repository])?;
        Ok(git)
    }

    fn work_tree(&self) -> PathBuf {
        self.staged.path().join(WORK_TREE)
    }

    /// The object that the ref names on the server now.
    fn advertised_object(&self) -> Result<Option<String>> {
        let reference = self.url.reference_or_head();
        Ok(resolve(&self.ask_server(&["ls-remote", "--", &self.url.repository, reference])?, reference))
    }

    /// Fills the work tree, and returns the object that the ref named.
    fn check_out(&self) -> Result<String> {
        let repository = &self.url.repository;
        self.ask_server(&["fetch", "--quiet", "--depth=1", "--", repository, self.url.reference_or_head()])?;
        let object = self.run(&["rev-parse", "--verify", "FETCH_HEAD"])?;
        self.run(&["checkout", "--quiet", "FETCH_HEAD", "--"])?;
        if self.url.submodules && self.fetcher.hosts.are_restricted() {
            self.check_out_judged_submodules(&self.work_tree(), 0)?;
        } else if self.url.submodules && View::disk().exists(&self.work_tree().join(".gitmodules")) {
            self.run(&["submodule", "--quiet", "update", "--init", "--recursive"])?;
        }
        // It doubles the size, and holds the URL with its credentials.
        self.staged.remove(&Path::new(WORK_TREE).join(".git")).map_err(|error| self.io_failure(&error))?;
        Ok(object.trim().to_owned())
    }

    fn ask_server(&self, arguments: &[&str]) -> Result<String> {
        self.reach(&self.url.repository, &self.work_tree(), arguments)
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        self.run_in(&self.work_tree(), &[], arguments)
    }

    fn run_in(&self, folder: &Path, settings: &[String], arguments: &[&str]) -> Result<String> {
        let what = format!("`git {}` of {}", arguments[0], self.url.describe());
        let mut command = Command::new("git");
        // Background maintenance would write to `.git` while it is being removed.
        command.args(["-c", "maintenance.auto=false", "-c", "gc.auto=0", "-c", "core.fsmonitor=false"]);
        if arguments[0] == "submodule" && self.url.local_path().is_none() {
            // A server's repository must not bring in one of this machine's.
            command.args(["-c", "protocol.file.allow=never"]);
        }
        for setting in settings {
            command.args(["-c", setting]);
        }
        command.args(arguments).current_dir(folder).env("LANGUAGE", "en");
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        with_retries(|| match process::run(&mut command, Vec::new(), Some(self.url.timeout)) {
            Ok(output) if output.status.success() => Attempt::Final(Ok(String::from_utf8_lossy(&output.stdout).into())),
            Ok(output) if PASSING_FAULTS.iter().any(|fault| output.stderr.contains(fault)) => {
                Attempt::Passing(output.failure(&what))
            }
            Ok(output) => Attempt::Final(Err(self.with_ref_hint(output.failure(&what), &output.stderr))),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Attempt::Final(Err(Diagnostic::error(format!("{what} timed out after {:?}", self.url.timeout))
                    .hint("allow more time with `timeout=120s` in the URL's query")))
            }
            Err(error) => Attempt::Final(Err(
                Diagnostic::error(format!("cannot run `git`: {error}")).hint("remote bases need git on `PATH`")
            )),
        })
    }

    fn with_ref_hint(&self, failure: Diagnostic, stderr: &str) -> Diagnostic {
        let reference = &self.url.reference;
        let is_short_id = (7..40).contains(&reference.len()) && reference.bytes().all(|b| b.is_ascii_hexdigit());
        if is_short_id && stderr.contains("couldn't find remote ref") {
            failure.hint("a commit must be written in full: servers do not resolve abbreviations")
        } else {
            failure
        }
    }

    fn io_failure(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::error(format!(
            "cannot check out {} in `{}`: {error}",
            self.url.describe(),
            self.work_tree().display()
        ))
    }
}

/// Picks from the output of `git ls-remote` what `git fetch` would, by the order in gitrevisions(7).
fn resolve(listing: &str, reference: &str) -> Option<String> {
    ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].into_iter().find_map(|prefix| {
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        refs.find(|(_, name)| name.strip_prefix(prefix) == Some(reference)).map(|(object, _)| object.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn a_tag_wins_over_a_branch_and_a_suffix_is_no_match() {
        let listing = "1\trefs/heads/a/v1\n2\trefs/heads/v1\n3\trefs/tags/v1\n4\trefs/tags/v1^{}\n";
        assert_eq!(resolve(listing, "v1").as_deref(), Some("3"));
        assert_eq!(resolve(listing, "heads/v1").as_deref(), Some("2"));
        assert_eq!(resolve("1\trefs/heads/a/v1\n", "v1"), None);
    }
}
