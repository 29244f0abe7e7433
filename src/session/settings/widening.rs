//! A change cannot narrow its own review. What is reviewed, and how strictly, is the wider of two revisions' settings.
//!
//! What only accepts a finding, or states a fact about a cluster, does count at once. The reviewer is told of each.

use std::fmt::Display;

use foldhash::HashSet;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Level, code};
use crate::options::HelmEngine;
use crate::session::config::{Config, LevelSetting};
use crate::system::files::View;
use crate::targets::Cluster;
use crate::util::Sides;
use crate::util::paths::with_slashes;

/// Afterwards both have the same clusters, by the same names. Returns what the reviewer has to know.
pub(super) fn widen(configs: &mut Sides<Config>, views: Sides<&View>) -> Vec<Diagnostic> {
    let mut widening = Widening { old: &mut configs.old, new: &mut configs.new, views, remarks: Vec::new() };
    widening.roots();
    widening.strictness();
    widening.levels();
    widening.ignored_fields();
    widening.charts();
    widening.mirrors();
    widening.schemas();
    widening.policies();
    widening.clusters();
    widening.acceptances();
    widening.remarks
}

struct Widening<'a> {
    old: &'a mut Config,
    new: &'a mut Config,
    views: Sides<&'a View>,
    remarks: Vec<Diagnostic>,
}

impl Widening<'_> {
    fn defer(&mut self, what: impl Display, span: Span) {
        let message = format!("{what}, which takes effect once the change is merged");
        self.remarks.push(Diagnostic::finding(code::DEFERRED_SETTING, message).at(span).at(self.new.start));
    }

    fn accept(&mut self, what: impl Display, span: Span) {
        self.remarks.push(Diagnostic::finding(code::NEW_ACCEPTANCE, what).at(span).at(self.new.start));
    }

    /// Both filters are applied where the roots are chosen, so this only tells of it.
    fn roots(&mut self) {
        let (old, new) = (self.old.declared.clone(), self.new.declared.clone());
        for glob in new.excluded.iter().filter(|glob| !old.excluded.iter().any(|other| other.text == glob.text)) {
            self.defer(format_args!("the change excludes `{}`", glob.text), glob.span);
        }
        match (&old.roots, &new.roots) {
            (None, Some(roots)) => {
                self.defer("the change limits the roots", roots.first().map_or(Span::NONE, |glob| glob.span));
            }
            (Some(old), new) => {
                for glob in old.iter().filter(|glob| !new.iter().flatten().any(|other| other.text == glob.text)) {
                    self.defer(format_args!("the change takes `{}` out of `roots`", glob.text), Span::NONE);
                }
            }
            (None, None) => {}
        }
    }

    fn strictness(&mut self) {
        if self.old.is_strict && !self.new.is_strict {
            self.defer("the change turns `strict` off", Span::NONE);
        }
        self.new.is_strict |= self.old.is_strict;
        self.old.is_strict = self.new.is_strict;
    }

    fn levels(&mut self) {
        let mut seen = HashSet::default();
        let all = self.new.levels.iter().chain(&self.old.levels).map(|setting| setting.code);
        let codes = Vec::from_iter(all.filter(|code| seen.insert(code.name)));
        let mut levels = Vec::new();
        for code in codes {
            let old = self.old.levels.iter().rfind(|setting| setting.code == code).cloned();
            let new = self.new.levels.iter().rfind(|setting| setting.code == code).cloned();
            if gravity(code, new.as_ref()) >= gravity(code, old.as_ref()) {
                levels.extend(new);
                continue;
            }
            let span = new.map_or(Span::NONE, |setting| setting.span);
            self.defer(format_args!("the change lowers the level of `{}`", code.name), span);
            levels.extend(old);
        }
        self.old.levels.clone_from(&levels);
        self.new.levels = levels;
    }

    fn ignored_fields(&mut self) {
        for field in std::mem::take(&mut self.new.ignored_fields) {
            if self.old.ignored_fields.contains(&field) {
                self.new.ignored_fields.push(field);
            } else {
                self.defer(format_args!("the change adds `{field}` to `ignore-fields`"), Span::NONE);
            }
        }
    }

    /// Only the builtin engine finds unused values, and follows a secret through a template.
    fn charts(&mut self) {
        self.new.enables_helm |= self.old.enables_helm;
        self.old.enables_helm = self.new.enables_helm;
        if self.new.helm_engine == Some(HelmEngine::Helm) && self.old.helm_engine != Some(HelmEngine::Helm) {
            self.defer("the change hands charts to helm", Span::NONE);
            self.new.helm_engine = self.old.helm_engine;
        }
        self.old.helm_engine = self.new.helm_engine;
    }

    /// A mirror could show the review another chart than the cluster gets.
    fn mirrors(&mut self) {
        if self.new.mirrors != self.old.mirrors {
            self.defer("the change edits `mirrors`", Span::NONE);
            self.new.mirrors.clone_from(&self.old.mirrors);
        }
    }

    fn schemas(&mut self) {
        for path in self.old.crds.clone() {
            let is_there = crate::kube::crd_files::on_disk(&path).is_none_or(|path| self.views.new.exists(&path));
            if is_there && !self.new.crds.contains(&path) {
                self.defer(format_args!("the change takes `{}` out of `crds`", with_slashes(&path)), Span::NONE);
                // A later schema wins.
                self.new.crds.insert(0, path);
            }
        }
    }

    /// A policy's own file may be what the cluster gets, so an edit or a deletion of that counts at once.
    fn policies(&mut self) {
        for path in self.old.policies.clone() {
            if self.views.new.exists(&path) && !self.new.policies.contains(&path) {
                self.defer(format_args!("the change takes `{}` out of `policies`", with_slashes(&path)), Span::NONE);
                self.new.policies.push(path);
            }
        }
    }

    fn clusters(&mut self) {
        let mut former = std::mem::take(&mut self.old.clusters);
        let mut pairs = Vec::new();
        for cluster in &self.new.clusters {
            // One chart may be the entry of several clusters, which their values tell apart.
            let is_it = |old: &Cluster| {
                let is_told_apart = old.values != cluster.values || old.charts.pattern != cluster.charts.pattern;
                old.tool == cluster.tool && old.entry == cluster.entry && (old.name == cluster.name || !is_told_apart)
            };
            let position = former.iter().position(is_it);
            pairs.push(position.map(|position| former.remove(position)));
        }
        // A cluster that keeps its name has moved, unless its old entry is still there to be reviewed.
        for (cluster, pair) in self.new.clusters.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            let has_moved = |old: &Cluster| old.name == cluster.name && !self.views.new.exists(&old.entry);
            *pair = former.iter().position(has_moved).map(|position| former.remove(position));
        }
        for (index, pair) in pairs.into_iter().enumerate() {
            let old = match pair {
                Some(old) => self.pair(old, index),
                None => borrowed(&self.new.clusters[index], self.views.old),
            };
            self.old.clusters.push(old);
        }
        for mut dropped in former {
            self.defer(format_args!("the change takes the cluster `{}` out of the review", dropped.name), Span::NONE);
            while self.new.clusters.iter().any(|cluster| cluster.name == dropped.name) {
                dropped.name = format!("{}@{}", dropped.name, with_slashes(&dropped.entry)).into();
            }
            self.new.clusters.push(borrowed(&dropped, self.views.new));
            self.old.clusters.push(dropped);
        }
    }

    /// Returns the old side's settings for the new side's cluster at `index`.
    fn pair(&mut self, mut old: Cluster, index: usize) -> Cluster {
        let new = self.new.clusters[index].clone();
        for pattern in new.external.iter().filter(|pattern| !old.external.contains(pattern)) {
            self.accept(format_args!("the change lists `{pattern}` under `external` of `{}`", new.name), Span::NONE);
        }
        for file in new.files.iter().filter(|file| !old.files.contains(file)) {
            self.accept(
                format_args!("the change gives `{}` the stand-ins of `{}`", new.name, with_slashes(file)),
                Span::NONE,
            );
        }
        if old.kube_version != new.kube_version || old.feature_gates != new.feature_gates {
            self.accept(format_args!("the change says that `{}` runs another Kubernetes", new.name), Span::NONE);
        }
        if !old.runs_same_controller(&new) {
            self.accept(
                format_args!("the change says that `{}` runs another controller or helm", new.name),
                Span::NONE,
            );
        }
        for pattern in old.charts.environments.iter().filter(|pattern| !new.charts.environments.contains(pattern)) {
            self.defer(
                format_args!("the change takes `{pattern}` out of the `environments` of `{}`", new.name),
                Span::NONE,
            );
        }
        // An app that read the checkout before goes on reading it, or an edit of its files would show nowhere.
        let new = &mut self.new.clusters[index];
        add_missing(&mut new.charts.environments, &old.charts.environments);
        add_missing(&mut new.repo_urls, &old.repo_urls);
        if old.branches.iter().all(|branch| new.branches.contains(branch)) {
            // Only the order may differ, which changes nothing.
            if old.branches.len() == new.branches.len() {
                old.branches.clone_from(&new.branches);
            }
        } else {
            let mut both = old.branches.clone();
            add_missing(&mut both, &new.branches);
            new.branches = both;
        }
        old.repo_urls.clone_from(&new.repo_urls);
        old.name.clone_from(&new.name);
        old
    }

    fn acceptances(&mut self) {
        if self.old.kube_version != self.new.kube_version || self.old.feature_gates != self.new.feature_gates {
            self.accept("the change says that the clusters run another Kubernetes", Span::NONE);
        }
        if self.old.helm_version != self.new.helm_version {
            self.accept("the change says that charts follow another helm", Span::NONE);
        }
        let known: HashSet<String> = self.old.ignores.iter().map(|ignore| ignore.description.clone()).collect();
        for ignore in self.new.ignores.clone().into_iter().filter(|ignore| !known.contains(&ignore.description)) {
            self.accept(format_args!("the change adds an `ignore` of {}", ignore.description), ignore.span);
        }
    }
}

/// Orders the levels of a code, from off to error. Some findings of a warning's code are errors, unless it is set.
fn gravity(code: &Code, setting: Option<&LevelSetting>) -> (Option<Level>, bool) {
    setting.map_or((Some(code.level), true), |setting| (setting.level, setting.level == Some(Level::Error)))
}

/// A cluster of the other revision's settings, as far as this state has its files.
fn borrowed(cluster: &Cluster, view: &View) -> Cluster {
    let mut cluster = cluster.clone();
    cluster.is_borrowed = true;
    cluster.files.retain(|file| view.exists(file));
    cluster
}

fn add_missing<T: Clone + PartialEq>(list: &mut Vec<T>, others: &[T]) {
    for other in others {
        if !list.contains(other) {
            list.push(other.clone());
        }
    }
}
