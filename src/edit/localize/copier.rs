//! Working out the files of the copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::places::{self, pinned};
use crate::diagnostic::source::{Span, display_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{Draft, tree};
use crate::fetch::is_http;
use crate::kustomize::Snapshot;
use crate::kustomize::file::references::{self, Reference, Role};
use crate::kustomize::file::{Kustomization, is_inline};
use crate::kustomize::load::{Fetched, Folder, Loader, YamlFile};
use crate::system::files::{Found, Kind, View};
use crate::util::paths::{clean, relative_path, with_slashes};
use crate::yaml::de::{self, Rules, Text};
use crate::yaml::{Node, preserve, splice};

/// Each file of the copy, by its path below the destination.
type CopiedFiles = BTreeMap<PathBuf, Copied>;

pub(super) struct Copied {
    pub(super) content: Vec<u8>,
    /// The user's own file. A download has none.
    pub(super) source: Option<PathBuf>,
}

/// Both paths are absolute and free of links, and `scope` holds `target`.
pub(super) fn files(snapshot: &Snapshot, target: &Path, scope: &Path) -> Result<CopiedFiles> {
    let mut copier = Copier {
        snapshot,
        loader: &snapshot.loader,
        files: CopiedFiles::new(),
        done: HashSet::default(),
        open: Vec::new(),
    };
    copier.kustomization(target.to_owned(), scope, Path::new(""))?;
    Ok(copier.files)
}

struct Copier<'a> {
    snapshot: &'a Snapshot,
    loader: &'a Loader,
    files: CopiedFiles,
    /// The places of the kustomizations that have been copied.
    done: HashSet<PathBuf>,
    /// The kustomizations that are being copied, outermost first.
    open: Vec<PathBuf>,
}

/// A kustomization's folder, within a tree that is copied to `base`.
struct Site<'a> {
    view: &'a View,
    folder: &'a Folder,
    scope: &'a Path,
    base: &'a Path,
}

impl Site<'_> {
    fn copied(&self, source: PathBuf, content: Vec<u8>) -> Copied {
        Copied { content, source: self.folder.checkout().is_none().then_some(source) }
    }

    fn place_of(&self, path: &Path) -> Result<PathBuf> {
        let inner = path.strip_prefix(self.scope).map_err(|_| {
            Diagnostic::error(format_args!("`{}` is outside the scope", display_path(path)))
                .hint("pass `--scope DIR` with a folder that holds all that the target uses")
        })?;
        Ok(self.base.join(inner))
    }

    /// The entry for a local path: as it was written, unless that leads through a link or from the root.
    fn spell(&self, entry: &Text, real: &Path) -> String {
        let is_direct = Path::new(&**entry).is_relative() && clean(&self.folder.path.join(&**entry)) == real;
        let stays_inside =
            clean(&relative_path(&self.folder.path, self.scope).join(&**entry)).iter().all(|part| part != "..");
        if is_direct && stays_inside {
            entry.to_string()
        } else {
            with_slashes(&relative_path(real, &self.folder.path))
        }
    }

    /// Where a download goes, from the destination.
    fn place_for_remote(&self, relative: &Path) -> Result<PathBuf> {
        if self.view.exists(&self.folder.path.join(places::REMOTE_FOLDER)) {
            let message = format!("`{}` has a `{}` already", display_path(&self.folder.path), places::REMOTE_FOLDER);
            return Err(Diagnostic::error(message).hint("downloads go there: rename it"));
        }
        Ok(self.place_of(&self.folder.path)?.join(relative))
    }
}

impl Copier<'_> {
    fn kustomization(&mut self, path: PathBuf, scope: &Path, base: &Path) -> Result<()> {
        if self.open.contains(&path) {
            return Err(Diagnostic::error(format_args!("`{}` includes itself", display_path(&path))));
        }
        if self.open.len() >= crate::util::limits::NESTING {
            return Err(crate::yaml::too_deep());
        }
        let folder = self.loader.folder(path.clone());
        let site = Site { view: self.loader.view_of(&folder), folder: &folder, scope, base };
        let place = site.place_of(&path)?;
        if !self.done.insert(place.clone()) {
            return Ok(());
        }
        self.open.push(path);
        let mut draft = Draft::open(self.snapshot, &folder)?;
        let file: Kustomization = de::from_node(&draft.root, Rules::Kustomization, &mut Vec::new())?;
        self.references(&site, &mut draft.root, &file.references(), file.has_charts())?;
        let (source, content) = draft.rewritten()?;
        self.files.insert(place.join(draft.name), site.copied(source, content));
        self.open.pop();
        Ok(())
    }

    /// Copies what the entries of a file name, and makes them name the copies.
    fn references(&mut self, site: &Site, node: &mut Node, references: &[Reference], has_charts: bool) -> Result<()> {
        if has_charts {
            self.chart_home(site, &Text::new("charts", node.span))?;
        }
        let mut copies = HashMap::default();
        for Reference { entry, role } in references {
            copies.insert(entry.span, self.entry(site, entry, *role).map_err(|error| error.at(entry.span))?);
        }
        replace_entries(node, &copies);
        Ok(())
    }

    /// Copies what an entry names, and returns the entry that names the copy.
    fn entry(&mut self, site: &Site, entry: &Text, role: Role) -> Result<String> {
        match role {
            Role::KeyedFile => {
                let (key, path) = entry.split_at(entry.find('=').map_or(0, |at| at + 1));
                let copy = self.file(site, &Text::new(path, entry.span), None)?;
                // Without a key the file's name is the key, and a link may have led to another.
                match Path::new(path)
                    .file_name()
                    .filter(|&name| key.is_empty() && Some(name) != Path::new(&copy).file_name())
                {
                    Some(name) => Ok(format!("{}={copy}", name.display())),
                    None => Ok(format!("{key}{copy}")),
                }
            }
            Role::File => self.file(site, entry, None),
            Role::ChartHome => self.chart_home(site, entry),
            Role::Plugins if is_inline(entry) => {
                let file = self.loader.inline(entry, entry.span)?;
                Ok(self.plugins(site, &file)?.unwrap_or_else(|| entry.to_string()))
            }
            Role::Resource | Role::Plugins => match self.base(site, entry)? {
                Some(copy) => Ok(copy),
                None if role == Role::Resource => self.file(site, entry, None),
                None => {
                    let changed = self.plugins(site, &*self.loader.yaml(site.folder, entry)?)?;
                    self.file(site, entry, changed)
                }
            },
        }
    }

    /// Copies the kustomization that an entry names. `None` if it names a file.
    fn base(&mut self, site: &Site, entry: &Text) -> Result<Option<String>> {
        match self.loader.fetch(site.folder, entry).transpose()? {
            Some(Fetched::File(_)) => Ok(None),
            Some(Fetched::Folder(path)) => {
                let folder = self.loader.folder(path.clone());
                let (top, relative) = (folder.checkout().unwrap_or(&path), places::of_repository(&pinned(entry)?));
                self.kustomization(path.clone(), top, &site.place_for_remote(&relative)?)?;
                Ok(Some(with_slashes(&clean(&relative.join(relative_path(&path, top))))))
            }
            None => match self.loader.find(site.folder, entry)? {
                Found::Folder(path) => {
                    let copy = site.spell(entry, &path);
                    self.kustomization(path, site.scope, site.base).map(|()| Some(copy))
                }
                _ => Ok(None),
            },
        }
    }

    fn file(&mut self, site: &Site, entry: &Text, changed: Option<String>) -> Result<String> {
        let (path, bytes) = self.loader.bytes(site.folder, entry)?;
        let (place, copy) = if is_http(entry) {
            let relative = places::of_file(entry);
            (site.place_for_remote(&relative)?, with_slashes(&relative))
        } else {
            (site.place_of(&path)?, site.spell(entry, &path))
        };
        let content = changed.map_or(bytes, String::into_bytes);
        if is_http(entry) && self.files.get(&place).is_some_and(|other| other.content != content) {
            return Err(Diagnostic::error(format_args!(
                "two URLs with different content would both be saved as `{copy}`"
            )));
        }
        let copied = if is_http(entry) { Copied { content, source: None } } else { site.copied(path, content) };
        self.files.insert(place, copied);
        Ok(copy)
    }

    /// Copies what built-in plugins' settings name. Returns the settings' new text, if it differs.
    fn plugins(&mut self, site: &Site, file: &YamlFile) -> Result<Option<String>> {
        let (mut documents, mut has_changed) = (Vec::new(), false);
        for resource in file.resources(&mut Vec::new())? {
            let (mut node, id) = (resource.node.clone(), resource.id());
            if id.api_version == "builtin" {
                self.references(
                    site,
                    &mut node,
                    &references::of_builtin(&resource.node),
                    id.kind == "HelmChartInflationGenerator",
                )?;
            }
            has_changed |= !splice::same(&node, &resource.node);
            documents.push(preserve::print(&node));
        }
        Ok(has_changed.then(|| documents.join("---\n")))
    }

    /// Copies a folder of charts whole, apart from links. It need not exist: helm may pull into it.
    fn chart_home(&mut self, site: &Site, entry: &Text) -> Result<String> {
        let written = clean(&site.folder.path.join(&**entry));
        if !site.view.exists(&written) {
            return Ok(entry.to_string());
        }
        let Found::Folder(home) = self.loader.find(site.folder, entry)? else { return Ok(entry.to_string()) };
        site.place_of(&home)?;
        for (file, _) in site.view.files_under(&home).into_iter().filter(|(_, kind)| *kind == Kind::File) {
            let content = site
                .view
                .read(&file)
                .map_err(|error| Diagnostic::error(format_args!("cannot copy `{entry}`: {error}")))?;
            self.files
                .insert(site.place_of(&written.join(relative_path(&file, &home)))?, site.copied(file.clone(), content));
        }
        Ok(site.spell(entry, &written))
    }
}

/// Gives each scalar that stands at one of these places its new text.
fn replace_entries(node: &mut Node, texts: &HashMap<Span, String>) {
    if let Some(text) = texts.get(&node.span).filter(|_| node.as_scalar().is_some()) {
        return tree::replace_text(node, text);
    }
    node.as_list_mut().into_iter().flatten().for_each(|item| replace_entries(item, texts));
    if let Some(map) = node.as_map_mut() {
        (0..map.len()).for_each(|position| replace_entries(map.value_mut(position), texts));
    }
}
