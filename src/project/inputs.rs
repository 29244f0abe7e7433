//! The paths that a kustomization depends on, worked out without building it.
//!
//! A build stops at its first fault and may need the network, so watching one would miss inputs.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use walkdir::WalkDir;

use crate::fetch::is_http;
use crate::kustomize::context::is_inline;
use crate::kustomize::engine::plan::{Content, Link, Plan, Target, Unit, UnitId};
use crate::kustomize::file::helm::Release;
use crate::kustomize::file::{FILE_NAMES, Kustomization};
use crate::kustomize::load::{Folder, Loader, YamlFile, clean};
use crate::kustomize::steps::plugin;
use crate::util::parallel;
use crate::yaml::de::Text;
use crate::yaml::{Node, parse_stream};

/// Links followed in one path, as on Linux.
const MOST_LINKS: usize = 40;
/// Longer text is no path.
const LONGEST_PATH: usize = 1024;

/// A file, a link, or a folder with all that is in it. It need not exist.
pub(crate) struct Input {
    /// Absolute, with no link before its last part.
    pub(crate) path: PathBuf,
    /// Otherwise a program may read it, which no one can know.
    pub(crate) is_certain: bool,
}

/// Each unit's own inputs, without those of what it includes.
pub(crate) fn of_units(loader: &Loader, outline: &Plan) -> Vec<Vec<Input>> {
    parallel::map(&outline.units, true, |unit| {
        let mut collector = Collector { loader, outline, folder: &unit.folder, inputs: Vec::new() };
        collector.unit(unit);
        collector.inputs
    })
}

/// The units that the roots include, themselves too, each once and in written order.
pub(crate) fn included(plan: &Plan, roots: impl IntoIterator<Item = UnitId>) -> Vec<UnitId> {
    let mut pending = Vec::from_iter(roots);
    pending.reverse();
    let (mut seen, mut order) = (HashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            order.push(id);
            let first = pending.len();
            pending.extend(plan.units[id].links().filter_map(Link::unit));
            pending[first..].reverse();
        }
    }
    order
}

/// Each link on the way to `path`, and then where it ends. `near` is a folder with no link in its path.
pub(crate) fn route(path: &Path, near: &Path) -> Vec<PathBuf> {
    let (mut stops, mut real, mut rest) = (Vec::new(), PathBuf::new(), path.to_owned());
    'path: loop {
        let mut parts = rest.components();
        while let Some(part) = parts.next() {
            real.push(part);
            if part == std::path::Component::ParentDir {
                real = clean(&real);
            } else if !near.starts_with(&real)
                && stops.len() < MOST_LINKS
                && let Ok(target) = fs::read_link(&real)
            {
                stops.push(real.clone());
                real.pop();
                rest = target.join(parts.as_path());
                continue 'path;
            }
        }
        stops.push(real.components().collect());
        return stops;
    }
}

/// Everything at or under a path but folders and git's own files. Links are not followed.
pub(crate) fn files_under(path: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter();
    entries.filter_entry(|entry| entry.file_name() != ".git").flatten().filter(|entry| !entry.file_type().is_dir())
}

struct Collector<'a> {
    loader: &'a Loader,
    outline: &'a Plan,
    folder: &'a Folder,
    inputs: Vec<Input>,
}

impl Collector<'_> {
    fn unit(&mut self, unit: &Unit) {
        FILE_NAMES.iter().for_each(|name| self.file(name));
        let Ok(Content { file, generators, transformers, validators, .. }) = &unit.content else { return };
        for link in unit.links() {
            match link.target {
                Ok(Target::Inline(_)) => {}
                Ok(Target::Unit(_)) => {
                    let mut links = route(&self.place(&link.entry), &self.folder.path);
                    links.pop();
                    self.inputs.extend(links.into_iter().map(|path| Input { path, is_certain: true }));
                }
                _ => self.file(&link.entry),
            }
        }
        named_files(file).for_each(|name| self.file(name));
        let (globals, old) = (file.helm_globals.as_ref(), &file.helm_chart_inflation_generator);
        Release::listed(globals, &file.helm_charts, old, &Text::default()).iter().for_each(|it| self.chart(it));
        [generators, transformers, validators].into_iter().flatten().for_each(|link| self.plugins(link));
    }

    fn place(&self, name: &str) -> PathBuf {
        clean(&self.folder.path.join(name))
    }

    fn file(&mut self, name: &str) {
        if !name.is_empty() && !is_http(name) {
            let stops = route(&self.place(name), &self.folder.path);
            self.inputs.extend(stops.into_iter().map(|path| Input { path, is_certain: true }));
        }
    }

    /// A file or a folder, with all that the links in it lead to.
    fn tree(&mut self, path: PathBuf, is_certain: bool) {
        let (mut pending, mut seen) = (vec![path], HashSet::default());
        while let Some(path) = pending.pop() {
            let stops = route(&path, &self.folder.path);
            if let Some(end) = stops.last().filter(|&end| end.is_dir() && seen.insert(end.clone())) {
                pending.extend(files_under(end).filter(|it| it.path_is_symlink()).map(|it| it.into_path()));
            }
            self.inputs.extend(stops.into_iter().map(|path| Input { path, is_certain }));
        }
    }

    fn chart(&mut self, release: &Release) {
        // Even for a pulled chart: one that is put here later changes the build.
        self.tree(clean(&release.place(&self.folder.path)), true);
        let chart = &release.chart;
        chart.additional_values_files.iter().chain([&chart.values_file]).for_each(|name| self.file(name));
    }

    /// Paths in a plugin's configuration start at the kustomization that runs it, wherever the configuration lies.
    fn plugins(&mut self, link: &Link) {
        let Some(top) = link.unit() else { return self.configurations(self.folder, link) };
        // Patches in that folder may rewrite the configurations.
        self.tree(self.folder.path.clone(), false);
        for unit in included(self.outline, [top]).into_iter().map(|id| &self.outline.units[id]) {
            let Ok(content) = &unit.content else { continue };
            unit.links().filter(|link| link.unit().is_none()).for_each(|link| self.configurations(&unit.folder, link));
            for name in named_files(&content.file).chain([content.file_name]).filter(|name| !is_http(name)) {
                if let Ok(file) = self.loader.yaml(&unit.folder, &Text::new(name, link.entry.span)) {
                    self.guess_in_file(&file);
                }
            }
        }
    }

    fn configurations(&mut self, folder: &Folder, link: &Link) {
        let file = match &link.target {
            Ok(Target::Inline(file)) => Ok(file.clone()),
            _ if self.loader.is_remote(folder, &link.entry) => return self.tree(self.folder.path.clone(), false),
            _ => self.loader.yaml(folder, &link.entry),
        };
        for config in file.iter().flat_map(|file| file.resources(&mut Vec::new()).unwrap_or_default()) {
            match config.id().api_version.as_str() {
                "builtin" => self.builtin(&config.node),
                _ => self.program(&config.node),
            }
        }
    }

    fn builtin(&mut self, config: &Node) {
        if config.text_at(&["kind"]) == "HelmChartInflationGenerator" {
            return Release::from_generator(config, &mut Vec::new()).iter().for_each(|release| self.chart(release));
        }
        for entry in config.entries() {
            let names = entry.value.items().iter().chain([&entry.value]).map(Node::text_unless_null);
            match entry.key.text.to_lowercase().as_str() {
                "path" | "paths" | "env" | "envs" | "targetfilepath" => {
                    names.filter(|name| !is_inline(name)).for_each(|name| self.file(name))
                }
                "files" => names.for_each(|source| self.file(without_key(source))),
                "replacements" => entry.value.items().iter().for_each(|replacement| self.builtin(replacement)),
                _ => {}
            }
        }
    }

    /// A program runs in the kustomization's folder, and may read all of it and whatever its configuration names.
    fn program(&mut self, config: &Node) {
        let (named, home) = plugin::files(config, &self.folder.path, &self.loader.sources);
        for path in
            named.iter().map(|path| clean(path)).filter(|path| !path.is_dir() || path.starts_with(&self.folder.path))
        {
            self.tree(path, true);
        }
        home.into_iter().chain([self.folder.path.clone()]).for_each(|folder| self.tree(folder, false));
        self.guess(config);
    }

    fn guess_in_file(&mut self, file: &YamlFile) {
        parse_stream(&file.source).iter().flat_map(|stream| &stream.documents).for_each(|node| self.guess(node));
    }

    /// Takes every word that climbs out of the folder for a path. What lies inside it is counted already.
    fn guess(&mut self, node: &Node) {
        node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)).for_each(|child| self.guess(child));
        let words = node.text().split(|c: char| c.is_whitespace() || "\"'=,[]{}".contains(c));
        for word in words.chain([node.text()]).filter(|word| word.contains("..") && word.len() < LONGEST_PATH) {
            let path = self.place(word);
            if Path::new(word).is_relative() && !self.folder.path.starts_with(&path) {
                self.tree(path, false);
            }
        }
    }
}

/// The files that a kustomization names outside its lists of resources, plugins and charts.
fn named_files(file: &Kustomization) -> impl Iterator<Item = &str> {
    let generators = || file.config_map_generator.iter().chain(&file.secret_generator);
    let whole = (file.crds.iter().chain(&file.configurations).chain(file.openapi.get("path")))
        .chain(file.patches.iter().chain(&file.patches_json6902).map(|patch| &patch.path))
        .chain(file.patches_strategic_merge.iter().filter(|patch| !is_inline(patch)))
        .chain(file.replacements.iter().map(|replacement| &replacement.path))
        .chain(generators().flat_map(|generator| &generator.envs));
    let sources = generators().flat_map(|generator| &generator.files).map(|source| without_key(source));
    whole.map(|name| &**name).chain(sources).filter(|name| !name.is_empty())
}

/// The path in a generator's `KEY=path`.
fn without_key(source: &str) -> &str {
    source.split_once('=').map_or(source, |(_, path)| path)
}
