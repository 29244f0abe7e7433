//! Asking git what has changed. Nothing here writes to the work tree, the index or the repository.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::{Diagnostic, Result};
use crate::system::process::{self, Output, private_temp_dir, with_message};
use crate::util::parallel;

const SUBMODULE_MODE: &str = "160000";
const ABSENT_MODE: &str = "000000";

#[derive(Clone, PartialEq)]
pub(crate) struct Repository {
    /// The top of the work tree.
    pub(crate) top: PathBuf,
}

/// A path that differs from a commit.
pub(crate) struct Change {
    pub(crate) path: PathBuf,
    /// What the commit has there.
    pub(crate) old: Option<Blob>,
}

pub(crate) struct Blob {
    pub(crate) repository: Repository,
    /// As `git update-index --index-info` reads it.
    index_entry: Vec<u8>,
}

impl Repository {
    /// The one whose work tree holds an absolute path.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        path.ancestors().find(|folder| folder.join(".git").exists()).map(|top| Repository { top: top.to_owned() })
    }

    /// The same, for a flag that cannot do without.
    pub(crate) fn for_flag(path: &Path, flag: &str) -> Result<Self> {
        Self::around(path).ok_or_else(|| {
            let message = format!("`{flag}` needs a git repository, and `{}` is not in one", path.display());
            Diagnostic::error(message).hint("run it in a clone")
        })
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        // A hook inherits these, and they describe the repository and folder that the hook started in.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(name);
        }
        git.current_dir(&self.top).args(["--literal-pathspecs", "-c", "core.splitIndex=false"]);
        git.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
        git
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        answer(self.git().args(arguments), Vec::new())
    }

    /// The id of the commit that a revision names.
    pub(crate) fn commit(&self, revision: &str) -> Result<String> {
        let name = format!("{revision}^{{commit}}");
        let found = run(self.git().args(["rev-parse", "--quiet", "--verify", "--end-of-options", &name]), Vec::new())?;
        let id = String::from_utf8_lossy(found.stdout.trim_ascii()).into_owned();
        if found.status.success() && id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Ok(id);
        }
        if self.ask(&["rev-parse", "--is-shallow-repository"])?.trim_ascii() == b"true" {
            return Err(Diagnostic::error(format_args!("this shallow clone does not have the revision `{revision}`"))
                .hint("fetch it, as with `git fetch --unshallow`")
                .hint("in GitHub Actions, give `actions/checkout` `fetch-depth: 0`"));
        }
        let names = self.ask(&["for-each-ref", "--format=%(refname:short)"])?;
        let error = Diagnostic::error(format_args!("git knows no revision `{revision}` in `{}`", self.top.display()));
        Err(with_message(error, &found.stderr)
            .suggest(revision, String::from_utf8_lossy(&names).lines())
            .hint("name one branch, tag or commit; a remote's may need `git fetch` first"))
    }

    /// Every path of the work tree that differs from a commit, in submodules too. A rename is two paths.
    pub(crate) fn changes_since(&self, commit: &str) -> Result<Vec<Change>> {
        let (listed, untracked) = parallel::join(
            true,
            || self.raw_diff(commit),
            || self.ask(&["ls-files", "-z", "--others", "--exclude-standard"]),
        );
        let (listed, mut changes) = (listed?, Vec::new());
        let mut fields = listed.split(|&byte| byte == 0);
        while let (Some(status), Some(name)) = (fields.next(), fields.next()) {
            let status = String::from_utf8_lossy(status);
            let [mode, _, id, ..] = status.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] else { continue };
            let path = self.top.join(path_of(name));
            if mode == SUBMODULE_MODE && path.join(".git").exists() {
                let submodule = Repository { top: path };
                changes.extend(submodule.changes_since(&submodule.commit(id)?)?);
                continue;
            }
            let index_entry = [format!("{mode} {id}\t").as_bytes(), name, b"\0"].concat();
            let was_file = mode != ABSENT_MODE && mode != SUBMODULE_MODE;
            changes.push(Change { path, old: was_file.then(|| Blob { repository: self.clone(), index_entry }) });
        }
        changes.extend(self.paths(&untracked?).map(|path| Change { path, old: None }));
        Ok(changes)
    }

    /// `git diff` refreshes the index as it goes, so it gets a copy.
    fn raw_diff(&self, commit: &str) -> Result<Vec<u8>> {
        let scratch = private_temp_dir()?;
        let (index, copy) = (self.own_file("index")?, scratch.path().join("index"));
        if let Ok(modified) = fs::metadata(&index).and_then(|metadata| metadata.modified()) {
            // By the index's age, git tells which files it has to read again.
            let copied = fs::copy(&index, &copy)
                .and_then(|_| fs::File::options().write(true).open(&copy))
                .and_then(|file| file.set_modified(modified));
            copied.map_err(|error| Diagnostic::error(format_args!("cannot copy git's index: {error}")))?;
        }
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", copy).args(["-c", "diff.autoRefreshIndex=true", "diff", "--raw", "-z"]);
        answer(git.args(["--no-renames", "--no-abbrev", "--ignore-submodules=none", commit, "--"]), Vec::new())
    }

    /// A file or folder of the repository itself, such as `objects`.
    pub(crate) fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.top.join(path_of(self.ask(&["rev-parse", "--git-path", name])?.trim_ascii_end())))
    }

    /// The paths that the next commit changes, or those of the commits that pre-commit was asked about.
    pub(crate) fn staged(&self) -> Result<Vec<PathBuf>> {
        let mut git = self.git();
        git.args(["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"]);
        match (std::env::var("PRE_COMMIT_FROM_REF"), std::env::var("PRE_COMMIT_TO_REF")) {
            (Ok(from), Ok(to)) => git.arg(format!("{}...{}", self.commit(&from)?, self.commit(&to)?)),
            // `git commit -a` stages in an index of its own.
            _ => git.arg("--cached").envs(std::env::var_os("GIT_INDEX_FILE").map(|index| ("GIT_INDEX_FILE", index))),
        };
        Ok(self.paths(&answer(git.arg("--"), Vec::new())?).collect())
    }

    /// Whether any commit up to `HEAD` had this path.
    pub(crate) fn once_had(&self, path: &Path) -> bool {
        answer(self.git().args(["rev-list", "-1", "HEAD", "--"]).arg(path), Vec::new()).is_ok_and(|id| !id.is_empty())
    }

    /// Writes this repository's blobs under `top` as a checkout would: with their modes, line ends and filters.
    pub(crate) fn write(&self, blobs: &[&Blob], top: &Path) -> Result<()> {
        let scratch = private_temp_dir()?;
        let git = || {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", scratch.path().join("index")).args(["-c", "core.sparseCheckout=false"]);
            git
        };
        let entries = blobs.iter().flat_map(|blob| &blob.index_entry).copied().collect();
        answer(git().args(["update-index", "-z", "--index-info"]), entries)?;
        answer(git().args(["checkout-index", "--all", "--force", "--prefix"]).arg(top.join("")), Vec::new()).map(drop)
    }

    fn paths<'a>(&'a self, listed: &'a [u8]) -> impl Iterator<Item = PathBuf> + 'a {
        listed.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(|name| self.top.join(path_of(name)))
    }
}

fn run(git: &mut Command, input: Vec<u8>) -> Result<Output> {
    process::run(git, input, None)
        .map_err(|error| Diagnostic::error(format_args!("cannot run `git`: {error}")).hint("put git on `PATH`"))
}

fn answer(git: &mut Command, input: Vec<u8>) -> Result<Vec<u8>> {
    Ok(run(git, input)?.success("git")?.stdout)
}

#[cfg(unix)]
fn path_of(name: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn path_of(name: &[u8]) -> PathBuf {
    OsStr::new(&*String::from_utf8_lossy(name)).into()
}
