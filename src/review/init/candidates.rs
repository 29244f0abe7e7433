//! The places where a cluster may start.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::definitions::Written;
use crate::kustomize::Snapshot;
use crate::kustomize::inputs;
use crate::targets::root::{Roots, has_kustomization};
use crate::targets::{AppKind, Cluster, Tool};
use crate::util::paths::{clean, is_hidden_under};
use crate::yaml::Node;

pub(super) const CHART_FILE: &str = "Chart.yaml";

/// A repository, as far as it is known before anything is rendered.
pub(super) struct Layout<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) roots: &'a Roots<'a>,
    pub(super) top: &'a Path,
    pub(super) manifests: &'a [PathBuf],
    pub(super) written: &'a [Written],
}

impl Layout<'_> {
    /// The likeliest first. Their entries are absolute, and they have no names yet.
    pub(super) fn candidates(&self, tool: Tool) -> Vec<Cluster> {
        let mut entries = self.holders(tool);
        let synced = if tool == Tool::Flux { self.synced_folders() } else { BTreeSet::new() };
        if !synced.is_empty() {
            // A cluster that was started by other means lies beside those that say where they are.
            entries.retain(|entry| {
                synced.iter().any(|other| other.parent() == entry.parent() && entry.parent() != Some(self.top))
            });
            entries.extend(synced);
        }
        let mut candidates = Vec::from_iter(entries.into_iter().map(|entry| Cluster::new("".into(), tool, entry)));
        if tool == Tool::ArgoCd {
            for chart in self.charts_of_apps() {
                candidates.extend(self.variants(chart));
            }
        }
        candidates.sort_by_key(|cluster| (is_hidden_under(&cluster.entry, self.top), cluster.entry.iter().count()));
        candidates
    }

    /// Whether a path of a source names a folder below the top.
    pub(super) fn has_folder(&self, path: &str) -> bool {
        !path.trim_matches(['.', '/']).is_empty() && self.snapshot.view().is_folder(&self.place(path))
    }

    fn place(&self, path: &str) -> PathBuf {
        clean(&self.top.join(path.trim_start_matches('/')))
    }

    fn synced_folders(&self) -> BTreeSet<PathBuf> {
        let paths = self.written.iter().filter_map(|written| synced_path(&written.object));
        paths.filter(|path| self.has_folder(path)).map(|path| self.place(path)).collect()
    }

    /// The roots that read the definition of an app, and the folders of those that no kustomization reads.
    fn holders(&self, tool: Tool) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for Written { file, object } in self.written {
            if tool.app_kind(object).is_some_and(|kind| kind != AppKind::HelmRelease)
                && is_whole(object)
                && self.chart_of(file).is_none()
            {
                files.insert(file);
            }
        }
        let survey = &self.roots.survey;
        let is_included = survey.included();
        let mut holders = BTreeSet::new();
        for root in survey.buildable().filter(|&root| !is_included[root]) {
            let mut read =
                inputs::included(&survey.outline, [root]).into_iter().flat_map(|unit| &survey.inputs()[unit]);
            if read.any(|input| files.contains(&input.path)) {
                holders.insert(self.roots.folder(root).to_owned());
            }
        }
        let read = self.roots.read_by_any();
        for file in files.into_iter().filter(|file| !read.covers(file)) {
            holders.insert(match file.parent() {
                Some(folder) if folder != self.top && !has_kustomization(folder, self.snapshot.view()) => {
                    folder.to_owned()
                }
                _ => file.clone(),
            });
        }
        holders
    }

    /// The chart that a file is a template of.
    fn chart_of<'p>(&self, file: &'p Path) -> Option<&'p Path> {
        let templates = file.ancestors().filter(|folder| folder.ends_with("templates"));
        templates.filter_map(Path::parent).find(|chart| self.snapshot.view().is_file(&chart.join(CHART_FILE)))
    }

    /// The charts that have a template of an Application or a set, or that depend on the chart which writes those.
    fn charts_of_apps(&self) -> BTreeSet<&Path> {
        let mut charts = BTreeSet::new();
        for file in self.manifests {
            let (chart, marks) = match self.chart_of(file) {
                Some(chart) => (chart, &["kind: Application", "kind: ApplicationSet"][..]),
                None if file.ends_with(CHART_FILE) => (file.parent().unwrap_or(self.top), &["name: argocd-apps"][..]),
                None => continue,
            };
            let Ok(bytes) = self.snapshot.view().read(file) else { continue };
            if String::from_utf8_lossy(&bytes).lines().any(|line| marks.contains(&line.trim_matches([' ', '-']))) {
                charts.insert(chart);
            }
        }
        charts
    }

    /// A chart with its own values, and with each file of values that lies in it.
    fn variants(&self, chart: &Path) -> Vec<Cluster> {
        let plain = Cluster::new("".into(), Tool::ArgoCd, chart.to_owned());
        let mut variants = vec![plain.clone()];
        for file in self.manifests {
            if file.strip_prefix(chart).is_ok_and(is_values_file) {
                variants.push(Cluster { values: vec![file.clone()], ..plain.clone() });
            }
        }
        variants
    }
}

/// A patch has the kind of an app too, but nothing that says what to render.
fn is_whole(definition: &Node) -> bool {
    let fields = [
        "source",
        "sources",
        "sourceHydrator",
        "generators",
        "sourceRef",
        "resources",
        "resourcesTemplate",
        "steps",
        "sync",
    ];
    fields.iter().any(|field| definition.at(&["spec", field]).is_some())
}

/// Takes a path within a chart.
fn is_values_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_yaml = path.extension().is_some_and(|end| end == "yaml" || end == "yml");
    let is_named_so = stem != "values" && stem.split(['-', '.', '_']).any(|word| word == "values");
    match path.parent().and_then(Path::to_str) {
        Some("") => is_yaml && is_named_so,
        Some("values" | "env" | "envs" | "environments" | "clusters") => is_yaml,
        _ => false,
    }
}

/// The folder that Flux was bootstrapped to sync.
fn synced_path(object: &Node) -> Option<&str> {
    let path = match (object.text_at(&["kind"]), object.text_at(&["metadata", "name"])) {
        ("Kustomization", "flux-system") => object.at(&["spec", "path"]),
        ("FluxInstance", _) => object.at(&["spec", "sync", "path"]),
        _ => object.at(&["spec", "values", "instance", "sync", "path"]),
    };
    path.map(Node::text)
}
