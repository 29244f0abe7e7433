//! Copying a kustomization with everything that it names, so that the copy builds without a network.

mod places;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::diagnostic::source::{display_path, relative_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::paths::with_slashes;
use crate::edit::{Draft, tree};
use crate::fetch::is_http;
use crate::kustomize::context::is_inline;
use crate::kustomize::load::{Fetched, Folder, Found, Loader, YamlFile, clean};
use crate::yaml::de::Text;
use crate::yaml::{Node, preserve, splice};
pub(crate) use places::{default_destination, pinned};

/// What a field's text names.
#[derive(Clone, Copy)]
enum Names {
    File,
    /// A file, after an optional `key=`.
    KeyedFile,
    FileOrInline,
    /// A file of resources, or a kustomization.
    Resource,
    /// Plugins' settings: inline, in a file, or built by a kustomization.
    Plugins,
    ChartHome,
}

/// Where a kustomization names other files. A list on the way stands for each of its items.
const FIELDS: [(&str, Names); 24] = [
    ("resources", Names::Resource),
    ("bases", Names::Resource),
    ("components", Names::Resource),
    ("crds", Names::File),
    ("configurations", Names::File),
    ("openapi/path", Names::File),
    ("configMapGenerator/env", Names::File),
    ("configMapGenerator/envs", Names::File),
    ("configMapGenerator/files", Names::KeyedFile),
    ("secretGenerator/env", Names::File),
    ("secretGenerator/envs", Names::File),
    ("secretGenerator/files", Names::KeyedFile),
    ("helmCharts/valuesFile", Names::File),
    ("helmCharts/additionalValuesFiles", Names::File),
    ("helmGlobals/chartHome", Names::ChartHome),
    ("helmChartInflationGenerator/values", Names::File),
    ("helmChartInflationGenerator/chartHome", Names::ChartHome),
    ("patches/path", Names::File),
    ("patchesJson6902/path", Names::File),
    ("patchesStrategicMerge", Names::FileOrInline),
    ("replacements/path", Names::File),
    ("generators", Names::Plugins),
    ("transformers", Names::Plugins),
    ("validators", Names::Plugins),
];

/// The same for the settings of a built-in plugin.
fn plugin_fields(kind: &str) -> &'static [(&'static str, Names)] {
    match kind {
        "ConfigMapGenerator" | "SecretGenerator" => {
            &[("env", Names::File), ("envs", Names::File), ("files", Names::KeyedFile)]
        }
        "HelmChartInflationGenerator" => {
            &[("valuesFile", Names::File), ("additionalValuesFiles", Names::File), ("chartHome", Names::ChartHome)]
        }
        "PatchTransformer" | "PatchJson6902Transformer" => &[("path", Names::File)],
        "PatchStrategicMergeTransformer" => &[("paths", Names::FileOrInline)],
        "ReplacementTransformer" => &[("replacements/path", Names::File)],
        _ => &[],
    }
}

/// The content of each file of the copy, by its path below the destination.
pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Both paths are absolute and free of links, and `scope` holds `target`.
pub(crate) fn localize(loader: &Loader, target: &Path, scope: &Path) -> Result<Files> {
    let mut copier = Copier { loader, files: Files::new(), done: HashSet::default(), open: Vec::new() };
    copier.kustomization(target.to_owned(), scope, Path::new(""))?;
    Ok(copier.files)
}

struct Copier<'a> {
    loader: &'a Loader,
    files: Files,
    /// The places of the kustomizations that have been copied.
    done: HashSet<PathBuf>,
    /// The kustomizations that are being copied, outermost first.
    open: Vec<PathBuf>,
}

/// A kustomization's folder, within a tree that is copied to `base`.
struct Site<'a> {
    folder: &'a Folder,
    scope: &'a Path,
    base: &'a Path,
}

impl Site<'_> {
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
        if self.folder.path.join(places::REMOTE_FOLDER).exists() {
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
        let site = Site { folder: &folder, scope, base };
        let place = site.place_of(&path)?;
        if !self.done.insert(place.clone()) {
            return Ok(());
        }
        self.open.push(path);
        let mut draft = Draft::open(self.loader, &folder)?;
        let has_charts =
            ["helmCharts", "helmChartInflationGenerator"].iter().any(|list| !tree::items(&draft.root, list).is_empty());
        self.fields(&site, &mut draft.root, &FIELDS, has_charts)?;
        self.files.insert(place.join(draft.name), draft.rewritten()?.1);
        self.open.pop();
        Ok(())
    }

    fn fields(&mut self, site: &Site, node: &mut Node, fields: &[(&str, Names)], has_charts: bool) -> Result<()> {
        if has_charts {
            self.chart_home(site, &Text::new("charts", node.span))?;
        }
        fields.iter().try_for_each(|&(path, names)| self.field(site, node, path, names))
    }

    fn field(&mut self, site: &Site, node: &mut Node, path: &str, names: Names) -> Result<()> {
        if let Some(items) = node.as_list_mut() {
            return items.iter_mut().try_for_each(|item| self.field(site, item, path, names));
        }
        if !path.is_empty() {
            let (name, rest) = path.split_once('/').unwrap_or((path, ""));
            return tree::with_field(node, name, |child| self.field(site, child, rest, names));
        }
        if !node.text_unless_null().is_empty() {
            let entry = Text::new(node.text(), node.span);
            let copied = self.entry(site, &entry, names).map_err(|error| error.at(entry.span))?;
            tree::replace_text(node, &copied);
        }
        Ok(())
    }

    /// Copies what an entry names, and returns the entry that names the copy.
    fn entry(&mut self, site: &Site, entry: &Text, names: Names) -> Result<String> {
        match names {
            Names::KeyedFile => {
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
            Names::FileOrInline if is_inline(entry) => Ok(entry.to_string()),
            Names::File | Names::FileOrInline => self.file(site, entry, None),
            Names::ChartHome => self.chart_home(site, entry),
            Names::Plugins if is_inline(entry) => {
                let file = self.loader.inline(entry, entry.span)?;
                Ok(self.plugins(site, &file)?.unwrap_or_else(|| entry.to_string()))
            }
            Names::Resource | Names::Plugins => match self.base(site, entry)? {
                Some(copy) => Ok(copy),
                None if matches!(names, Names::Resource) => self.file(site, entry, None),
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
        if is_http(entry) && self.files.get(&place).is_some_and(|other| *other != content) {
            return Err(Diagnostic::error(format_args!(
                "two URLs with different content would both be saved as `{copy}`"
            )));
        }
        self.files.insert(place, content);
        Ok(copy)
    }

    /// Copies what built-in plugins' settings name. Returns the settings' new text, if it differs.
    fn plugins(&mut self, site: &Site, file: &YamlFile) -> Result<Option<String>> {
        let (mut documents, mut has_changed) = (Vec::new(), false);
        for resource in file.resources(&mut Vec::new())? {
            let (mut node, id) = (resource.node.clone(), resource.id());
            if id.api_version == "builtin" {
                self.fields(site, &mut node, plugin_fields(&id.kind), id.kind == "HelmChartInflationGenerator")?;
            }
            has_changed |= !splice::same(&node, &resource.node);
            documents.push(preserve::print(&node));
        }
        Ok(has_changed.then(|| documents.join("---\n")))
    }

    /// Copies a folder of charts whole, apart from links. It need not exist: helm may pull into it.
    fn chart_home(&mut self, site: &Site, entry: &Text) -> Result<String> {
        let written = clean(&site.folder.path.join(&**entry));
        if !written.exists() {
            return Ok(entry.to_string());
        }
        let Found::Folder(home) = self.loader.find(site.folder, entry)? else { return Ok(entry.to_string()) };
        site.place_of(&home)?;
        let unreadable =
            |error: &dyn std::fmt::Display| Diagnostic::error(format_args!("cannot copy `{entry}`: {error}"));
        for file in walkdir::WalkDir::new(&home) {
            let file = file.map_err(|error| unreadable(&error))?;
            if file.file_type().is_file() {
                let content = std::fs::read(file.path()).map_err(|error| unreadable(&error))?;
                self.files.insert(site.place_of(&written.join(relative_path(file.path(), &home)))?, content);
            }
        }
        Ok(site.spell(entry, &written))
    }
}
