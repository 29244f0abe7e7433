//! Hearing of changes on the disk.

use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{Config, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::git::Repository;
use crate::diagnostic::{Diagnostic, Result};

/// An editor's save and git's checkout are several writes. This much quiet is taken for their end.
pub(crate) const SETTLING_TIME: Duration = Duration::from_millis(40);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DiskChange {
    /// A file, a link or a folder has been written, made or removed.
    Path(PathBuf),
    /// Something has been staged or unstaged.
    Index,
    /// A branch has moved, another is checked out, or changes were lost.
    Everything,
}

/// It watches until it is dropped.
pub(crate) struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Each folder stands for all of its repository, if it has one. The folders are absolute, and free of links.
    pub(crate) fn start(folders: &[PathBuf], tell: impl Fn(DiskChange) + Send + 'static) -> Result<Self> {
        let mut watched = Vec::new();
        let mut git_dirs = Vec::new();
        for folder in folders {
            git_dirs.extend(Repository::around(folder).map(|repository| repository.git_dir().to_owned()));
            watched.push(Repository::top_around(folder));
        }
        watched.extend(git_dirs.iter().cloned());
        watched.sort();
        watched.dedup_by(|inner, outer| inner.starts_with(outer));

        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if matches!(event.kind, EventKind::Access(_)) => {}
            Ok(event) if !event.need_rescan() => {
                event.paths.into_iter().filter_map(|path| classify(path, &git_dirs)).for_each(&tell);
            }
            _ => tell(DiskChange::Everything),
        };
        let failure = |error| Diagnostic::error(format_args!("cannot watch for changes: {error}"));
        let mut watcher =
            RecommendedWatcher::new(handler, Config::default().with_follow_symlinks(false)).map_err(failure)?;
        for folder in &watched {
            watcher.watch(folder, RecursiveMode::Recursive).map_err(failure)?;
        }
        Ok(Watch { _watcher: watcher })
    }
}

fn classify(path: PathBuf, git_dirs: &[PathBuf]) -> Option<DiskChange> {
    let Some(inner) = git_dirs.iter().find_map(|git_dir| path.strip_prefix(git_dir).ok()) else {
        return Some(DiskChange::Path(path));
    };
    // A linked work tree keeps its branches elsewhere, and has only its log to show for a commit.
    let names_commit = ["HEAD", "packed-refs", "logs/HEAD", "reftable/tables.list"].map(Path::new).contains(&inner);
    let is_branch = inner.starts_with("refs") && inner.extension().is_none_or(|end| end != "lock");
    if names_commit || is_branch {
        return Some(DiskChange::Everything);
    }
    (inner == Path::new("index")).then_some(DiskChange::Index)
}

/// Makes messages name files from a folder.
pub(crate) fn work_in(folder: &Path) -> Result<()> {
    std::env::set_current_dir(folder)
        .map_err(|error| Diagnostic::error(format_args!("cannot open `{}`: {error}", folder.display())))
}
