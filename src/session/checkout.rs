//! Opening a checkout for a gate: which state of its files to look at, what may be read, and what has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::untrusted;
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::GitUrl;
use crate::kube::crd_files;
use crate::kustomize::steps::plugin::plugin_home;
use crate::options::Options;
use crate::system::cache;
use crate::system::files::{Boundary, Revision, Spellings, View};
use crate::system::git::{Blob, Difference, Repository, Unseen, Version};
use crate::targets::root::Change;

/// What the user has asked a gate to look at.
#[derive(Clone, Default)]
pub(crate) struct Opening {
    /// The files and folders on the command line.
    pub(crate) paths: Vec<PathBuf>,
    /// A path in the repository to ask about a change. The default is the working directory.
    pub(crate) anchor: Option<PathBuf>,
    pub(crate) base: Option<NamedBase>,
    /// Looks at what would be committed, and not at the work tree.
    pub(crate) is_staged: bool,
    /// `--allow-read`.
    pub(crate) allowed: Vec<PathBuf>,
}

/// The revision to compare with, as the user named it.
#[derive(Clone)]
pub(crate) struct NamedBase {
    pub(crate) revision: String,
    pub(crate) flag: &'static str,
    /// Otherwise the comparison starts where the histories part.
    pub(crate) is_exact: bool,
}

/// The commit that a change starts from.
#[derive(Clone)]
pub(crate) struct Base {
    pub(crate) commit: String,
    pub(crate) choice: BaseChoice,
}

#[derive(Clone)]
pub(crate) enum BaseChoice {
    /// The commit that is checked out.
    Head,
    /// The one that this revision names.
    Named(String),
    /// The last one that the change has in common with this revision.
    MergeBase(String),
}

impl Opening {
    fn is_comparison(&self) -> bool {
        self.base.is_some() || self.is_staged
    }

    /// The path whose settings hold.
    pub(super) fn subject(&self) -> &Path {
        let first = self.paths.first().filter(|_| !self.is_comparison());
        self.anchor.as_ref().or(first).map_or(Path::new("."), PathBuf::as_path)
    }
}

pub(crate) struct Checkout {
    /// The one that holds the anchor.
    pub(crate) repository: Option<Repository>,
    /// Present if there is a base, or the index is looked at.
    pub(super) change: Option<Change>,
    pub(super) is_staged: bool,
    base: Option<Base>,
    view: View,
    /// What the base has where the disk has something else.
    base_files: OnceLock<Arc<Revision>>,
}

type Entries = Vec<(PathBuf, Option<Blob>)>;

/// Whether the run may read what git ignores.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    /// The output is the user's own to deploy.
    Owner,
    Gate,
}

impl Checkout {
    pub(crate) fn open(disk: &View, opening: &Opening, options: &Options, trust: Trust) -> Result<Self> {
        let view = disk.again().within(boundary(disk, opening, options));
        let anchor = opening.anchor.as_ref().map(|path| view.destination(path));
        let anchor = anchor.filter(|path| view.admit(path).is_ok()).unwrap_or_else(|| view.here.clone());
        let mut checkout = Checkout {
            repository: Repository::around(&anchor),
            change: None,
            is_staged: opening.is_staged,
            base: None,
            view,
            base_files: OnceLock::new(),
        };
        match &opening.base {
            named if opening.is_staged => {
                let flag = named.as_ref().map_or("--staged", |named| named.flag);
                checkout.compare_index(&Repository::for_flag(&anchor, flag)?, named.as_ref())?;
            }
            Some(named) => checkout.compare_work_tree(&Repository::for_flag(&anchor, named.flag)?, named)?,
            None => checkout.fill_sparse_work_tree()?,
        }
        // Where git cannot run, the disk's word has to do.
        if let Some(repository) = checkout.repository.as_ref().filter(|repository| repository.ignores_case())
            && let Ok((tracked, new)) = repository.tracked_and_new()
        {
            checkout.view = checkout.view.spelling(Spellings::new(&tracked, &new));
        }
        if trust == Trust::Gate {
            let ignored = untrusted::ignored_files(&checkout.view, &checkout.scope(opening), options);
            checkout.view = checkout.view.ignoring(ignored);
        }
        Ok(checkout)
    }

    fn scope<'a>(&'a self, opening: &'a Opening) -> untrusted::Scope<'a> {
        let mut changed = self.change.iter().flat_map(|change| change.paths.iter());
        let changes_rules = changed.any(|path| path.ends_with(".gitignore"));
        untrusted::Scope {
            repository: self.repository.as_ref(),
            paths: &opening.paths,
            allowed: &opening.allowed,
            former_rules: self.base_commit().filter(|_| changes_rules),
        }
    }

    fn fill_sparse_work_tree(&mut self) -> Result<()> {
        if let Some(repository) = self.repository.as_ref().filter(|repository| repository.may_be_sparse()) {
            self.lay_over(repository.left_out()?, None);
        }
        Ok(())
    }

    fn compare_work_tree(&mut self, repository: &Repository, named: &NamedBase) -> Result<()> {
        let base = resolve(repository, named, None)?;
        let Difference { changed, entries, left_out, unseen } = repository.difference(Version::Beside(&base.commit))?;
        self.lay_over(left_out, None);
        self.base_files = Arc::new(Revision::new(entries, None)).into();
        self.set_change(base, changed, unseen);
        Ok(())
    }

    fn compare_index(&mut self, repository: &Repository, named: Option<&NamedBase>) -> Result<()> {
        let range = hook_range();
        let end = range.as_ref().map(|range| repository.commit(&range.to)).transpose()?;
        let base = match named.or(range.as_ref().map(|range| &range.from)) {
            Some(named) => resolve(repository, named, end.as_deref())?,
            None => Base { commit: repository.head()?, choice: BaseChoice::Head },
        };
        let Difference { changed, mut unseen, .. } = repository.committed_since(&base.commit, end.as_deref())?;
        let staged = repository.difference(end.as_deref().map_or(Version::Index, Version::Commit))?;
        unseen.extend(staged.unseen);
        self.lay_over(staged.entries, Some("is in the work tree, but not in what is being committed"));
        self.set_change(base, changed, unseen);
        Ok(())
    }

    fn lay_over(&mut self, entries: Entries, absence: Option<&'static str>) {
        if !entries.is_empty() {
            self.view = self.view.of(Arc::new(Revision::new(entries, absence)));
        }
    }

    fn set_change(&mut self, base: Base, changed: Vec<PathBuf>, unseen: Vec<Unseen>) {
        let paths = changed.into_iter().filter(|path| self.view.admit(path).is_ok()).collect();
        self.change = Some(Change { paths, unseen });
        self.base = Some(base);
    }

    /// The files to look at.
    pub(crate) fn view(&self) -> &View {
        &self.view
    }

    pub(super) fn base(&self) -> Option<&Base> {
        self.base.as_ref()
    }

    pub(super) fn base_commit(&self) -> Option<&str> {
        self.base.as_ref().map(|base| base.commit.as_str())
    }

    pub(super) fn changes(&self, path: &Path) -> bool {
        let stops = self.view.route(path, Path::new(""));
        self.change.as_ref().is_some_and(|change| stops.iter().any(|stop| change.paths.covers(stop)))
    }

    /// The files as they were before the change, if there is one.
    pub(super) fn old_view(&self) -> Result<Option<View>> {
        let (Some(repository), Some(commit)) = (&self.repository, self.base_commit()) else { return Ok(None) };
        let files = match self.base_files.get() {
            Some(files) => files,
            None => {
                let entries = repository.difference(Version::Commit(commit))?.entries;
                self.base_files.get_or_init(|| Arc::new(Revision::new(entries, None)))
            }
        };
        Ok(Some(self.view.of(files.clone())))
    }

    /// A plugin may ask git, so the copy of the old files that it runs in has to be a repository.
    pub(super) fn prepare_old_for_plugins(&self, old: &View) -> Result<()> {
        match (&self.repository, self.base_commit()) {
            (Some(repository), Some(commit)) => old.pose_as_clone(repository, commit),
            _ => Ok(()),
        }
    }

    /// The same goes for the copy of what is staged.
    pub(super) fn prepare_new_for_plugins(&self, new: &View) -> Result<()> {
        let Some(repository) = self.repository.as_ref().filter(|_| self.is_staged) else { return Ok(()) };
        match repository.commit("HEAD") {
            Ok(head) => new.pose_as_clone(repository, &head),
            Err(_) => Ok(()),
        }
    }
}

/// What the target of a branch has gained since the branch left it is no part of the change.
///
/// `end` is the commit in which the change ends, unless that is the one that is checked out.
fn resolve(repository: &Repository, named: &NamedBase, end: Option<&str>) -> Result<Base> {
    let commit = repository.commit(&named.revision)?;
    if named.revision == "HEAD" && end.is_none() {
        return Ok(Base { commit, choice: BaseChoice::Head });
    }
    if !named.is_exact {
        let exact = "to compare with that very commit, pass `--exact`";
        let parted = repository.merge_base(&commit, end).map_err(|error: Diagnostic| error.hint(exact))?;
        if parted != commit {
            return Ok(Base { commit: parted, choice: BaseChoice::MergeBase(named.revision.clone()) });
        }
    }
    Ok(Base { commit, choice: BaseChoice::Named(named.revision.clone()) })
}

/// The commits that pre-commit has been asked about. It stages nothing then.
struct HookRange {
    from: NamedBase,
    to: String,
}

fn hook_range() -> Option<HookRange> {
    let revision = std::env::var("PRE_COMMIT_FROM_REF").ok()?;
    let to = std::env::var("PRE_COMMIT_TO_REF").ok()?;
    Some(HookRange { from: NamedBase { revision, flag: "--staged", is_exact: false }, to })
}

/// The repositories of the paths, and whatever else the user has named. Outside any repository, only `.git` is closed.
fn boundary(disk: &View, opening: &Opening, options: &Options) -> Boundary {
    let home = Repository::around(&disk.here);
    // A link in the repository may be the work of the change, so where it leads does not count as named.
    let is_at_home = |path: &Path| home.as_ref().is_some_and(|home| disk.absolute(path).starts_with(&home.top));
    let mut boundary = Boundary::default();

    let crds = options.crds.iter().filter_map(|given| crd_files::on_disk(given));
    let given = crds.chain(options.policies.iter().cloned()).filter(|path| !is_at_home(path));
    let local_urls = opening.paths.iter().filter_map(|path| GitUrl::parse(path.to_str()?)?.local_path());
    for path in given.chain(opening.allowed.iter().cloned()).chain(local_urls) {
        boundary.named.push(disk.destination(&path));
    }
    if let Some(plugins) = plugin_home().filter(|_| options.runs_plugins()) {
        boundary.folders.push(disk.destination(&plugins));
    }

    let mut subjects = opening.paths.clone();
    if opening.paths.is_empty() || (opening.anchor.is_none() && opening.is_comparison()) {
        subjects.push(disk.here.clone());
    }
    for path in &subjects {
        let real = disk.destination(path);
        let repository = if is_at_home(path) { home.clone() } else { Repository::around(&real) };
        match repository {
            Some(repository) => {
                boundary.closed.push(repository.git_dir().to_owned());
                boundary.folders.push(repository.top);
            }
            None => boundary.named.extend(real.ancestors().last().map(Path::to_owned)),
        }
    }

    // `.git` is closed by its name, with a message of its own.
    boundary.closed.retain(|folder| !folder.iter().any(|name| name == ".git"));
    if let Some(cache) = cache::layout_dir(options.fetch.cache_dir.as_deref()) {
        boundary.closed.push(disk.destination(&cache));
    }
    boundary.folders.extend(boundary.named.iter().cloned());
    for list in [&mut boundary.folders, &mut boundary.closed] {
        list.sort();
        list.dedup();
    }
    boundary
}
