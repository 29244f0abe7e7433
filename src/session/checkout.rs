//! Opening a checkout for a gate: which state of its files to look at, what may be read, and what has changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::GitUrl;
use crate::kube::crd_files;
use crate::kustomize::steps::plugin::plugin_home;
use crate::options::Options;
use crate::system::cache;
use crate::system::files::{Boundary, Revision, View};
use crate::system::git::{Blob, Difference, Repository, Unseen, Version};
use crate::util::paths::Paths;

/// What the user has asked a gate to look at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Opening<'a> {
    /// The files and folders on the command line.
    pub(crate) paths: &'a [PathBuf],
    /// A path in the repository to ask about a change. The default is the working directory.
    pub(crate) anchor: Option<&'a Path>,
    /// The revision to compare with, and the flag that names it.
    pub(crate) base: Option<(&'a str, &'static str)>,
    /// Looks at what would be committed, and not at the work tree.
    pub(crate) is_staged: bool,
    /// `--allow-read`.
    pub(crate) allowed: &'a [PathBuf],
}

#[derive(Default)]
pub(crate) struct Change {
    pub(crate) paths: Paths,
    pub(crate) unseen: Vec<Unseen>,
}

impl Change {
    /// A change, if there is one, and some more paths that count as changed.
    pub(crate) fn with(change: Option<&Change>, more: Vec<PathBuf>) -> Change {
        let paths = change.into_iter().flat_map(|change| change.paths.iter().cloned()).chain(more).collect();
        Change { paths, unseen: change.map(|change| change.unseen.clone()).unwrap_or_default() }
    }
}

pub(crate) struct Checkout {
    /// The one that holds the anchor.
    pub(crate) repository: Option<Repository>,
    /// Present if there is a base, or the index is looked at.
    pub(crate) change: Option<Change>,
    pub(crate) is_staged: bool,
    /// The commit that the change starts from, with its files if they are known already.
    base: Option<(String, Option<Entries>)>,
}

type Entries = Vec<(PathBuf, Option<Blob>)>;

impl Checkout {
    /// Also returns the files to look at.
    pub(crate) fn open(opening: Opening, options: &Options) -> Result<(Checkout, View)> {
        let disk = View::disk();
        let boundary = boundary(&disk, opening, options);
        let view = disk.within(boundary);
        let anchor = opening.anchor.map(|path| view.destination(path)).filter(|path| view.admit(path).is_ok());
        let anchor = anchor.unwrap_or_else(|| view.here.clone());
        let flag = opening.base.map(|(_, flag)| flag).or(opening.is_staged.then_some("--staged"));
        let Some(flag) = flag else {
            let repository = Repository::around(&anchor);
            let sparse = repository.as_ref().filter(|it| it.may_be_sparse());
            let view = overlaid(view, sparse.map(Repository::left_out).transpose()?.unwrap_or_default(), None);
            return Ok((Checkout { repository, change: None, is_staged: false, base: None }, view));
        };
        let repository = Repository::for_flag(&anchor, flag)?;
        let given = opening.base.map(|(revision, _)| repository.commit(revision)).transpose()?;
        let (base, change, view) = match given {
            Some(commit) if !opening.is_staged => {
                let Difference { changed, entries, left_out, unseen } =
                    repository.difference(Version::Beside(&commit))?;
                ((commit, Some(entries)), (changed, unseen), overlaid(view, left_out, None))
            }
            given => {
                let (from, to) = staged_range(&repository, given)?;
                let Difference { changed, unseen, .. } = repository.committed_since(&from, to.as_deref())?;
                let staged = repository.difference(to.as_deref().map_or(Version::Index, Version::Commit))?;
                let view =
                    overlaid(view, staged.entries, Some("is in the work tree, but not in what is being committed"));
                if options.runs_plugins()
                    && let Ok(head) = repository.commit("HEAD")
                {
                    view.pose_as_clone(&repository, &head)?;
                }
                ((from, None), (changed, unseen.into_iter().chain(staged.unseen).collect()), view)
            }
        };
        let change =
            Change { paths: change.0.into_iter().filter(|path| view.admit(path).is_ok()).collect(), unseen: change.1 };
        Ok((
            Checkout {
                repository: Some(repository),
                change: Some(change),
                is_staged: opening.is_staged,
                base: Some(base),
            },
            view,
        ))
    }

    /// The commit that the change starts from.
    pub(super) fn base_commit(&self) -> Option<&str> {
        self.base.as_ref().map(|(commit, _)| commit.as_str())
    }

    /// The folders that the user typed, which have to be in the repository, or else all of that.
    pub(crate) fn trees(&self, view: &View, typed: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let top = self.repository.as_ref().map_or(&view.here, |repository| &repository.top);
        if let Some(outside) = typed.iter().map(|tree| view.destination(tree)).find(|tree| !tree.starts_with(top)) {
            let message = format!("`{}` is not in the repository `{}`", outside.display(), top.display());
            return Err(Diagnostic::error(message).hint("compare one repository at a time"));
        }
        Ok(if typed.is_empty() { vec![top.clone()] } else { typed.to_vec() })
    }

    /// The files as they were before the change.
    pub(crate) fn before(&self, view: &View, options: &Options) -> Result<View> {
        let (Some(repository), Some((commit, known))) = (&self.repository, &self.base) else {
            return Err(Diagnostic::error("there is nothing to compare with").hint("pass `--since REV` or `--staged`"));
        };
        let entries = known
            .clone()
            .map_or_else(|| Ok(repository.difference(Version::Commit(commit))?.entries), Result::<_>::Ok)?;
        let before = view.of(Arc::new(Revision::new(entries, None)));
        if options.runs_plugins() {
            before.pose_as_clone(repository, commit)?;
        }
        Ok(before)
    }
}

#[cfg(test)]
impl Checkout {
    /// Of files that no repository holds.
    pub(crate) fn of(changed: Option<Paths>) -> Self {
        let change = changed.map(|paths| Change { paths, unseen: Vec::new() });
        Checkout { repository: None, change, is_staged: false, base: None }
    }
}

fn overlaid(view: View, entries: Entries, absence: Option<&'static str>) -> View {
    if entries.is_empty() { view } else { view.of(Arc::new(Revision::new(entries, absence))) }
}

/// Where a staged change starts, and the commit that it ends in unless that is the index. pre-commit may name both.
fn staged_range(repository: &Repository, given: Option<String>) -> Result<(String, Option<String>)> {
    let (Ok(from), Ok(to)) = (std::env::var("PRE_COMMIT_FROM_REF"), std::env::var("PRE_COMMIT_TO_REF")) else {
        return Ok((given.map_or_else(|| repository.head(), Ok)?, None));
    };
    let to = repository.commit(&to)?;
    Ok((given.map_or_else(|| repository.merge_base(&repository.commit(&from)?, &to), Ok)?, Some(to)))
}

/// The repositories of the paths, and whatever else the user has named. Outside any repository, only `.git` is closed.
fn boundary(disk: &View, opening: Opening, options: &Options) -> Boundary {
    let home = Repository::around(&disk.here);
    // A link in the repository may be the work of the change, so where it leads does not count as named.
    let is_at_home = |path: &Path| home.as_ref().is_some_and(|home| disk.absolute(path).starts_with(&home.top));
    let mut boundary = Boundary::default();
    let crds = options.crds.iter().filter_map(|given| crd_files::on_disk(given)).filter(|path| !is_at_home(path));
    let outside = crds.chain(opening.allowed.iter().cloned());
    boundary.named.extend(outside.map(|path| disk.destination(&path)));
    let urls = opening.paths.iter().filter_map(|path| GitUrl::parse(path.to_str()?)?.local_path());
    boundary.named.extend(urls.map(|path| disk.destination(&path)));
    boundary.folders.extend(plugin_home().filter(|_| options.runs_plugins()).map(|home| disk.destination(&home)));

    let asks_here =
        opening.paths.is_empty() || (opening.anchor.is_none() && (opening.is_staged || opening.base.is_some()));
    for path in opening.paths.iter().chain(asks_here.then_some(&disk.here)) {
        let real = disk.destination(path);
        match if is_at_home(path) { home.clone() } else { Repository::around(&real) } {
            Some(repository) => {
                boundary.closed.push(repository.git_dir().to_owned());
                boundary.folders.push(repository.top);
            }
            None => boundary.named.extend(real.ancestors().last().map(Path::to_owned)),
        }
    }
    // `.git` is closed by its name, with a message of its own.
    boundary.closed.retain(|folder| !folder.iter().any(|name| name == ".git"));
    boundary.closed.extend(cache::layout_dir(options.fetch.cache_dir.as_deref()).map(|cache| disk.destination(&cache)));
    boundary.folders.extend(boundary.named.iter().cloned());
    for list in [&mut boundary.folders, &mut boundary.closed] {
        list.sort();
        list.dedup();
    }
    boundary
}
