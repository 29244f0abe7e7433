//! Reading every kustomization that the roots reach, and the files of resources that they list, side by side.
//!
//! A fault is stored where it was met and raised when evaluation gets there, so errors come in written order.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::Kustomization;
use crate::kustomize::file::is_inline;
use crate::kustomize::load::{Fetched, Folder, Loader, YamlFile};
use crate::system::files::Found;
use crate::util::lock;
use crate::util::parallel;
use crate::yaml::Node;
use crate::yaml::de::{Rules, Text};

/// Entries in one list from which they are read side by side.
const MANY_ENTRIES: usize = 4;
/// Kustomizations from which a build is worth more threads, however small its files.
const MANY_FOLDERS: usize = 6;

/// An index into [`Plan::units`]. It depends on the threads' timing, so never order anything by it.
pub(crate) type UnitId = usize;

pub(crate) struct Plan {
    pub(crate) units: Vec<Unit>,
    /// In the order given.
    pub(crate) roots: Vec<Result<UnitId>>,
}

/// One folder's kustomization.
pub(crate) struct Unit {
    pub(crate) folder: Folder,
    pub(crate) content: Result<Content>,
}

pub(crate) struct Content {
    pub(crate) file_name: &'static str,
    pub(crate) file: Kustomization,
    pub(crate) findings: Vec<Diagnostic>,
    pub(crate) resources: Vec<Link>,
    pub(crate) generators: Vec<Link>,
    pub(crate) components: Vec<Link>,
    pub(crate) transformers: Vec<Link>,
    pub(crate) validators: Vec<Link>,
}

/// A root whose kustomization is not the file in its folder: a controller has changed that, or made one up.
pub(crate) struct Amended {
    /// Absolute, and free of links.
    pub(crate) folder: PathBuf,
    pub(crate) file_name: &'static str,
    pub(crate) tree: Node,
    pub(crate) rules: Rules,
}

/// An entry, and what it names.
pub(crate) struct Link {
    pub(crate) entry: Text,
    pub(crate) target: Result<Target>,
}

pub(crate) enum Target {
    File(Arc<YamlFile>),
    Inline(Arc<YamlFile>),
    Unit(UnitId),
    /// Anything but a local kustomization, in an outline.
    Unread,
}

impl Target {
    fn prepare(&self) {
        if let Target::File(file) | Target::Inline(file) = self {
            file.prepare();
        }
    }
}

impl Link {
    pub(crate) fn unit(&self) -> Option<UnitId> {
        match self.target {
            Ok(Target::Unit(unit)) => Some(unit),
            _ => None,
        }
    }
}

impl Unit {
    /// In the order in which they are evaluated.
    pub(crate) fn links(&self) -> impl Iterator<Item = &Link> {
        self.content
            .iter()
            .flat_map(|it| [&it.resources, &it.generators, &it.components, &it.transformers, &it.validators])
            .flatten()
    }

    pub(super) fn links_mut(&mut self) -> impl Iterator<Item = &mut Link> {
        let lists = self.content.iter_mut().flat_map(|it| {
            [&mut it.resources, &mut it.generators, &mut it.components, &mut it.transformers, &mut it.validators]
        });
        lists.flatten()
    }
}

impl Plan {
    pub(crate) fn new(loader: &Loader, roots: &[impl AsRef<Path> + Sync]) -> Plan {
        Self::read(loader, roots, true)
    }

    /// Only the local kustomizations and the entries that lead from one to another. Nothing else is read or fetched.
    pub(crate) fn outline(loader: &Loader, roots: &[impl AsRef<Path> + Sync]) -> Plan {
        Self::read(loader, roots, false)
    }

    pub(crate) fn of_amended(loader: &Loader, root: &Amended, reads_resources: bool) -> Plan {
        let planner = Planner::new(loader, reads_resources);
        // No folder has this name, so whatever includes the root's folder gets the file that is there.
        lock(&planner.ids).insert(OsString::new(), 0);
        rayon::scope(|scope| {
            let (folder, mut findings) = (loader.folder(root.folder.clone()), Vec::new());
            let file = Kustomization::read_by(root.rules, &root.tree, root.tree.span, &mut findings);
            let content = file.map(|file| planner.follow(&folder, (root.file_name, file), findings, scope));
            lock(&planner.units).push((0, Box::new(Unit { folder, content })));
        });
        planner.finish(vec![Ok(0)])
    }

    fn read(loader: &Loader, roots: &[impl AsRef<Path> + Sync], reads_resources: bool) -> Plan {
        let planner = Planner::new(loader, reads_resources);
        let roots = rayon::scope(|scope| {
            parallel::map(roots, true, |root| loader.root(root.as_ref()).map(|folder| planner.visit(folder, scope)))
        });
        planner.finish(roots)
    }
}

struct Planner<'a> {
    loader: &'a Loader,
    reads_resources: bool,
    ids: Mutex<HashMap<OsString, UnitId>>,
    units: Mutex<Vec<(UnitId, Box<Unit>)>>,
}

impl<'a> Planner<'a> {
    fn new(loader: &'a Loader, reads_resources: bool) -> Self {
        Planner { loader, reads_resources, ids: Mutex::default(), units: Mutex::default() }
    }

    fn finish(&self, roots: Vec<Result<UnitId>>) -> Plan {
        let mut units = std::mem::take(&mut *lock(&self.units));
        units.sort_unstable_by_key(|(id, _)| *id);
        Plan { units: units.into_iter().map(|(_, unit)| *unit).collect(), roots }
    }

    /// The folder's id. The first to ask starts a job to read it, and no one waits for that.
    fn visit<'s>(&'s self, path: PathBuf, scope: &rayon::Scope<'s>) -> UnitId {
        let mut ids = lock(&self.ids);
        let next = ids.len();
        let id = *ids.entry(path.as_os_str().to_owned()).or_insert(next);
        drop(ids);
        if id == next {
            if id == MANY_FOLDERS {
                parallel::start_all();
            }
            scope.spawn(move |scope| {
                let folder = self.loader.folder(path);
                let content = self.read(&folder, scope);
                lock(&self.units).push((id, Box::new(Unit { folder, content })));
            });
        }
        id
    }

    fn read<'s>(&'s self, folder: &Folder, scope: &rayon::Scope<'s>) -> Result<Content> {
        let (file_name, yaml) = self.loader.kustomization(folder)?;
        let mut findings = Vec::new();
        let node = yaml.config(&mut findings)?;
        let file = Kustomization::read(node, yaml.source.span(0), &mut findings)?;
        Ok(self.follow(folder, (file_name, file), findings, scope))
    }

    fn follow<'s>(
        &'s self,
        folder: &Folder,
        (file_name, file): (&'static str, Kustomization),
        findings: Vec<Diagnostic>,
        scope: &rayon::Scope<'s>,
    ) -> Content {
        let links = |entries: &[Text], may_be_inline: bool| {
            if self.reads_resources {
                self.loader.prefetch(folder, entries);
            }
            let link = |entry: &Text| Link {
                entry: entry.clone(),
                target: self.target(folder, entry, may_be_inline, scope).inspect(Target::prepare),
            };
            let mut links = parallel::map(entries, entries.len() >= MANY_ENTRIES, link);
            // kustomize takes inline plugins first, wherever they stand.
            links.sort_by_key(|link| !matches!(link.target, Ok(Target::Inline(_))));
            links
        };
        Content {
            resources: links(&file.resources, false),
            generators: links(&file.generators, true),
            components: links(&file.components, false),
            transformers: links(&file.transformers, true),
            validators: links(&file.validators, true),
            file_name,
            file,
            findings,
        }
    }

    fn target<'s>(
        &'s self,
        folder: &Folder,
        entry: &Text,
        may_be_inline: bool,
        scope: &rayon::Scope<'s>,
    ) -> Result<Target> {
        if may_be_inline && is_inline(entry) {
            return Ok(Target::Inline(self.loader.inline(entry, entry.span)?));
        }
        if !self.reads_resources && self.loader.is_remote(folder, entry) {
            return Ok(Target::Unread);
        }
        match self.loader.fetch(folder, entry).transpose()? {
            Some(Fetched::File(file)) => return Ok(Target::File(file)),
            Some(Fetched::Folder(path)) => return Ok(Target::Unit(self.visit(path, scope))),
            None => {}
        }
        match self.loader.find(folder, entry)? {
            Found::File(..) if !self.reads_resources => Ok(Target::Unread),
            Found::File(path, length) => Ok(Target::File(self.loader.yaml_at(folder, path, length)?)),
            Found::Folder(path) if !Path::new(&**entry).is_absolute() => Ok(Target::Unit(self.visit(path, scope))),
            _ => Err(Diagnostic::error("a folder has to be given by a relative path")
                .at(entry.span)
                .hint("write the path from this kustomization")),
        }
    }
}
