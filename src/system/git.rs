//! Asking git about a checkout. Nothing here writes to the work tree, the index or the repository.

mod blobs;
mod difference;
mod ignored;
mod known;
mod listing;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use blobs::Blob;
pub(crate) use difference::{Difference, Unseen, Version};
pub(crate) use known::{KnownRepository, Repositories};

use super::process::{self, Command, Output, with_message};
use crate::diagnostic::{Diagnostic, Result};
use crate::util::paths::{Paths, clean};

/// Git sets these for its hooks. They would aim a command at the repository that the hook started in.
pub(crate) const REPOSITORY_VARIABLES: [&str; 15] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Repository {
    /// The top of the work tree.
    pub(crate) top: PathBuf,
    /// `.git`, or the folder that it names in a submodule or a linked work tree.
    git_dir: PathBuf,
}

impl Repository {
    /// The one whose work tree holds an absolute path.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    /// The top of the work tree that holds a folder, or else that folder.
    pub(crate) fn top_around(folder: &Path) -> PathBuf {
        Self::around(folder).map_or_else(|| folder.to_owned(), |repository| repository.top)
    }

    /// The one whose work tree starts at this folder.
    pub(crate) fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let git_dir = match fs::metadata(&dot_git).ok()?.is_dir() {
            true => dot_git,
            false => clean(&top.join(path_of(fs::read(dot_git).ok()?.strip_prefix(b"gitdir:")?.trim_ascii()))),
        };
        Some(Repository { top: top.to_owned(), git_dir })
    }

    /// The same as [`Self::around`], for a flag that cannot do without.
    pub(crate) fn for_flag(path: &Path, flag: &str) -> Result<Self> {
        Self::around(path).ok_or_else(|| {
            let message = format!("`{flag}` needs a git repository, and `{}` is not in one", path.display());
            Diagnostic::error(message).hint("run it in a clone")
        })
    }

    pub(crate) fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// Whether a sparse checkout may have left tracked files out.
    pub(crate) fn may_be_sparse(&self) -> bool {
        self.git_dir.join("info/sparse-checkout").exists()
    }

    /// The patterns that this clone ignores besides those of `.gitignore`.
    pub(crate) fn own_ignore_rules(&self) -> Vec<u8> {
        let shared = fs::read(self.git_dir.join("commondir")).unwrap_or_default();
        fs::read(self.git_dir.join(path_of(shared.trim_ascii())).join("info/exclude")).unwrap_or_default()
    }

    /// `git commit -a` stages in an index of its own, and names it to its hooks. That of another repository is no use.
    fn index(&self) -> PathBuf {
        let named = std::env::var_os("GIT_INDEX_FILE").map(|index| self.top.join(index));
        let is_ours = |folder: &Path| {
            !folder.join("HEAD").exists() || fs::canonicalize(folder).ok() == fs::canonicalize(&self.git_dir).ok()
        };
        let named = named.filter(|index| index.parent().is_some_and(|folder| folder.is_dir() && is_ours(folder)));
        named.unwrap_or_else(|| self.git_dir.join("index"))
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            git.env_remove(name);
        }
        git.env("GIT_INDEX_FILE", self.index());
        if self.top.join(".git").exists() {
            git.current_dir(&self.top);
        } else {
            // A submodule that has been removed has no work tree left.
            git.current_dir(&self.git_dir).env("GIT_DIR", ".").env("GIT_WORK_TREE", ".");
        }
        git.args(["--literal-pathspecs", "-c", "core.splitIndex=false"]);
        git.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
        git
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        answer(self.git().args(arguments), Vec::new())
    }

    fn ask_line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(self.ask(arguments)?.trim_ascii()).into_owned())
    }

    fn is_shallow(&self) -> Result<bool> {
        Ok(self.ask_line(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// The id of the commit that a revision names, or else what git has said.
    fn find_commit(&self, revision: &str) -> Result<Result<String, String>> {
        let name = format!("{revision}^{{commit}}");
        let found = run(self.git().args(["rev-parse", "--quiet", "--verify", "--end-of-options", &name]), Vec::new())?;
        let id = String::from_utf8_lossy(found.stdout.trim_ascii()).into_owned();
        let is_found = found.status.success() && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        Ok(if is_found { Ok(id) } else { Err(found.stderr) })
    }

    /// The id of the commit that a revision names.
    pub(crate) fn commit(&self, revision: &str) -> Result<String> {
        let complaint = match self.find_commit(revision)? {
            Ok(id) => return Ok(id),
            Err(complaint) => complaint,
        };
        if self.is_shallow()? {
            return Err(too_shallow(&format!("the revision `{revision}`")));
        }
        let names = self.ask(&["for-each-ref", "--format=%(refname:short)"])?;
        let error = Diagnostic::error(format_args!("git knows no revision `{revision}` in `{}`", self.top.display()));
        Err(with_message(error, &complaint)
            .suggest(revision, String::from_utf8_lossy(&names).lines())
            .hint("name one branch, tag or commit; a remote's may need `git fetch` first"))
    }

    /// `HEAD`, or before the first commit the empty tree.
    pub(crate) fn head(&self) -> Result<String> {
        self.commit("HEAD").or_else(|_| self.ask_line(&["hash-object", "-t", "tree", "--stdin"]))
    }

    /// Where the history of a commit parts from that of `end`, or else from that of the work tree.
    pub(crate) fn merge_base(&self, commit: &str, end: Option<&str>) -> Result<String> {
        let mut arguments = vec!["merge-base", commit, end.unwrap_or("HEAD")];
        // Until a merge is committed, the work tree has what both of its parents have.
        if end.is_none() && self.git_dir.join("MERGE_HEAD").exists() {
            arguments.push("MERGE_HEAD");
        }
        self.ask_line(&arguments).map_err(|_| match self.is_shallow() {
            Ok(true) => too_shallow("the commit where the two branches part"),
            _ => Diagnostic::error(format_args!("the commit {commit} shares no history with this branch")),
        })
    }

    /// Without git, none.
    pub(crate) fn remote_urls(&self) -> Vec<String> {
        let listed = self.ask_line(&["config", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
        listed.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect()
    }

    /// The branch that `origin` checks out, if this clone has asked.
    pub(crate) fn default_branch(&self) -> Option<String> {
        let target = self.ask_line(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).ok()?;
        target.strip_prefix("refs/remotes/origin/").map(str::to_owned)
    }

    /// The branch that is checked out. CI checks out a branch's last commit instead, and then each at `HEAD` counts.
    pub(crate) fn checked_out_branches(&self) -> Vec<String> {
        let attached = self.ask_line(&["symbolic-ref", "--quiet", "HEAD"]);
        let at_head = ["for-each-ref", "--points-at=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes/origin"];
        let refs = attached.or_else(|_| self.ask_line(&at_head)).unwrap_or_default();
        let name = |line: &str| {
            Some(line.strip_prefix("refs/heads/").or(line.strip_prefix("refs/remotes/origin/"))?.to_owned())
        };
        refs.lines().filter_map(name).collect()
    }

    /// Their names, one a line.
    pub(crate) fn tags(&self) -> Result<String> {
        self.ask_line(&["tag", "--list"])
    }

    /// All that the index holds.
    pub(crate) fn tracked(&self) -> Result<Paths> {
        Ok(self.paths(&self.ask(&["ls-files", "-z"])?).collect())
    }

    /// Whether its disk finds a file by its name in any letter case.
    pub(crate) fn ignores_case(&self) -> bool {
        self.top.join(".GIT").exists()
    }

    /// The files of the work tree that git does not ignore, as git spells them: the tracked ones, and the others.
    pub(crate) fn tracked_and_new(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let tracked = self.ask(&["ls-files", "-z", "--recurse-submodules"])?;
        let new = self.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok((self.paths(&tracked).collect(), self.paths(&new).collect()))
    }

    pub(super) fn objects(&self) -> Result<PathBuf> {
        Ok(self.top.join(path_of(self.ask(&["rev-parse", "--git-path", "objects"])?.trim_ascii_end())))
    }

    /// Whether any commit up to `HEAD` had this path.
    pub(crate) fn once_had(&self, path: &Path) -> bool {
        answer(self.git().args(["rev-list", "-1", "HEAD", "--"]).arg(path), Vec::new()).is_ok_and(|id| !id.is_empty())
    }

    fn paths<'a>(&'a self, listed: &'a [u8]) -> impl Iterator<Item = PathBuf> + 'a {
        listed.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(|name| self.place(name))
    }

    /// Git ends the name of a folder with a slash.
    fn place(&self, name: &[u8]) -> PathBuf {
        self.top.components().chain(path_of(name).components()).collect()
    }
}

fn too_shallow(missing: &str) -> Diagnostic {
    Diagnostic::error(format_args!("this shallow clone does not have {missing}"))
        .hint("fetch it, as with `git fetch --unshallow`")
        .hint("in GitHub Actions, give `actions/checkout` `fetch-depth: 0`")
}

fn run(git: &mut Command, input: Vec<u8>) -> Result<Output> {
    process::run(git, input, None)
        .map_err(|error| Diagnostic::error(format_args!("cannot run `git`: {error}")).hint("put git on `PATH`"))
}

fn answer(git: &mut Command, input: Vec<u8>) -> Result<Vec<u8>> {
    Ok(run(git, input)?.success("git")?.stdout)
}

#[cfg(unix)]
pub(super) fn path_of(name: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
pub(super) fn path_of(name: &[u8]) -> PathBuf {
    OsStr::new(&*String::from_utf8_lossy(name)).into()
}
