//! The paths that a kustomization depends on, worked out without building it.
//!
//! A build stops at its first fault and may need the network, so watching one would miss inputs.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::fetch::is_http;
use crate::kustomize::engine::plan::{Content, Link, Plan, Target, Unit, UnitId};
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::file::helm::Release;
use crate::kustomize::file::references::{self, Reference};
use crate::kustomize::load::{Folder, Loader, YamlFile};
use crate::kustomize::steps::plugin;
use crate::system::files::{Kind, View};
use crate::util::parallel;
use crate::util::paths::clean;
use crate::yaml::de::Text;
use crate::yaml::{Node, parse_stream};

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

/// A file or a folder, with all that the links in it lead to.
pub(crate) fn through_links(view: &View, path: PathBuf) -> Vec<PathBuf> {
    let (mut pending, mut seen, mut all) = (vec![path], HashSet::default(), Vec::new());
    while let Some(path) = pending.pop() {
        let stops = view.route(&path, Path::new(""));
        if let Some(end) = stops.last().filter(|&end| view.is_folder(end) && seen.insert(end.clone())) {
            let links = view.files_under(end).into_iter().filter(|(_, kind)| *kind == Kind::Link);
            pending.extend(links.map(|(link, _)| link));
        }
        all.extend(stops);
    }
    all
}

struct Collector<'a> {
    loader: &'a Loader,
    outline: &'a Plan,
    folder: &'a Folder,
    inputs: Vec<Input>,
}

impl<'a> Collector<'a> {
    fn view(&self) -> &'a View {
        self.loader.view_of(self.folder)
    }

    fn route(&self, path: &Path) -> Vec<PathBuf> {
        self.view().route(path, &self.folder.path)
    }

    fn files(&mut self, references: &[Reference]) {
        references.iter().filter_map(Reference::file).for_each(|name| self.file(name));
    }

    fn unit(&mut self, unit: &Unit) {
        FILE_NAMES.iter().for_each(|name| self.file(name));
        let Ok(Content { file, generators, transformers, validators, .. }) = &unit.content else { return };
        for link in unit.links() {
            match link.target {
                Ok(Target::Inline(_)) => {}
                Ok(Target::Unit(_)) => {
                    let mut links = self.route(&self.place(&link.entry));
                    links.pop();
                    self.inputs.extend(links.into_iter().map(|path| Input { path, is_certain: true }));
                }
                _ => self.file(&link.entry),
            }
        }
        self.files(&file.references());
        let (globals, old) = (file.helm_globals.as_ref(), &file.helm_chart_inflation_generator);
        Release::listed(globals, &file.helm_charts, old, &Text::default()).iter().for_each(|it| self.chart(it));
        [generators, transformers, validators].into_iter().flatten().for_each(|link| self.plugins(link));
    }

    fn place(&self, name: &str) -> PathBuf {
        clean(&self.folder.path.join(name))
    }

    fn file(&mut self, name: &str) {
        if !name.is_empty() && !is_http(name) {
            let stops = self.route(&self.place(name));
            self.inputs.extend(stops.into_iter().map(|path| Input { path, is_certain: true }));
        }
    }

    fn tree(&mut self, path: PathBuf, is_certain: bool) {
        self.inputs.extend(through_links(self.view(), path).into_iter().map(|path| Input { path, is_certain }));
    }

    fn chart(&mut self, release: &Release) {
        // Even for a pulled chart: one that is put here later changes the build.
        self.tree(clean(&release.place(&self.folder.path)), true);
    }

    /// Paths in a plugin's configuration start at the kustomization that runs it, wherever the configuration lies.
    fn plugins(&mut self, link: &Link) {
        let Some(top) = link.unit() else { return self.configurations(self.folder, link) };
        // Patches in that folder may rewrite the configurations.
        self.tree(self.folder.path.clone(), false);
        for unit in included(self.outline, [top]).into_iter().map(|id| &self.outline.units[id]) {
            let Ok(content) = &unit.content else { continue };
            unit.links().filter(|link| link.unit().is_none()).for_each(|link| self.configurations(&unit.folder, link));
            let references = content.file.references();
            for name in
                references.iter().filter_map(Reference::file).chain([content.file_name]).filter(|name| !is_http(name))
            {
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
            Release::from_generator(config, &mut Vec::new()).iter().for_each(|release| self.chart(release));
        }
        self.files(&references::of_builtin(config));
    }

    /// A program runs in the kustomization's folder, and may read all of it and whatever its configuration names.
    fn program(&mut self, config: &Node) {
        let (named, home) = plugin::files(config, &self.folder.path, &self.loader.sources);
        let (view, folder) = (self.view(), self.folder);
        for path in
            named.iter().map(|path| clean(path)).filter(|path| !view.is_folder(path) || path.starts_with(&folder.path))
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
