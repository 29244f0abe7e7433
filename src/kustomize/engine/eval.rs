//! Running the plan. Siblings are built side by side, and a base that several others include is built once.
//!
//! No job ever waits for another's result, which could deadlock rayon: shared bases are built beforehand, lowest first.

mod steps;

use std::path::Path;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use self::steps::Steps;
use super::Snapshot;
use super::graph::{self, Summary};
use super::openapi::SchemaChoice;
use super::plan::{Amended, Content, Link, Plan, Target, UnitId};
use crate::diagnostic::source::{Span, display_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::crds::Crds;
use crate::kube::secrets;
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::Config;
use crate::kustomize::load::YamlFile;
use crate::kustomize::origin::Origin;
use crate::kustomize::resource::Resource;
use crate::kustomize::set::Set;
use crate::kustomize::steps::charts::SharedApiVersions;
use crate::kustomize::steps::finish::{self, vars::Vars};
use crate::util::{limits, lock, parallel};
use crate::yaml::emit;

/// A root's resources in their final order, not yet printed.
#[derive(Clone, Default)]
pub(crate) struct Built {
    pub(crate) resources: Vec<Resource>,
    pub(crate) findings: Vec<Diagnostic>,
    /// Roughly the size of the input.
    pub(super) bytes: usize,
}

impl Built {
    pub(crate) fn of(resources: Vec<Resource>, findings: Vec<Diagnostic>) -> Self {
        Built { resources, findings, bytes: 0 }
    }

    /// Patches and replacements can put one large value into any number of resources.
    fn limit_weight(&self) -> Result<()> {
        let mut room = limits::OUTPUT_BYTES + self.bytes * limits::USUAL_WEIGHT;
        for resource in &self.resources {
            let (weight, _) = resource.node.measure(room);
            room = room.checked_sub(weight).ok_or_else(|| emit::too_much_output().at(resource.span()))?;
        }
        Ok(())
    }
}

/// What a kustomization has gathered, before the steps that run only at the root.
#[derive(Clone, Default)]
pub(super) struct Gathered {
    pub(super) set: Set,
    pub(super) config: Option<Arc<Config>>,
    pub(super) vars: Vars,
    pub(super) findings: Vec<Diagnostic>,
    /// The weight of what generators and charts have made.
    generated: usize,
}

/// What a kustomization inherits from those that include it.
#[derive(Clone, Default)]
pub(super) struct Inherited<'a> {
    /// The way from the root, if that asks for `buildMetadata`.
    pub(super) origin: Option<Origin>,
    /// The nearest `namespace` on the way, which charts take as theirs.
    pub(super) namespace: SmolStr,
    /// Present if the build has an `openapi` anywhere.
    schema: Option<&'a Mutex<SchemaChoice>>,
    /// The schema in force was chosen by a kustomization on this route.
    owns_schema: bool,
    /// Present if charts may overwrite the list of `--helm-api-versions`.
    pub(super) api_versions: Option<&'a Mutex<SharedApiVersions>>,
    /// The root's CRDs, under `--merge-crd-lists`.
    pub(super) crds: Option<&'a Crds>,
}

/// By unit, and by the inherited namespace if the unit has charts.
type SharedBases = HashMap<(UnitId, SmolStr), Arc<Result<Gathered>>>;

pub(crate) struct Builder<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) plan: Plan,
    summaries: Vec<Summary>,
    /// What the root has before its own `resources`.
    given: Set,
    shared: Mutex<SharedBases>,
}

impl<'a> Builder<'a> {
    /// Reads all that the roots reach, and builds the bases that they share.
    pub(crate) fn new(snapshot: &'a Snapshot, roots: &[impl AsRef<Path> + Sync]) -> Self {
        Self::of_plan(snapshot, Plan::new(&snapshot.loader, roots), Set::default())
    }

    /// Builds a root that starts with the resources of `given`.
    pub(crate) fn build_amended(snapshot: &'a Snapshot, root: &Amended, given: Vec<Resource>) -> Result<Built> {
        let mut set = Set::default();
        given.into_iter().try_for_each(|resource| set.push(resource))?;
        Self::of_plan(snapshot, Plan::of_amended(&snapshot.loader, root, true), set).build(0)
    }

    fn of_plan(snapshot: &'a Snapshot, mut plan: Plan, given: Set) -> Self {
        let builder = Builder { snapshot, summaries: graph::analyse(&mut plan), plan, given, shared: Mutex::default() };
        builder.build_shared_bases();
        builder
    }

    fn build_shared_bases(&self) {
        let shares_bases = |&root: &UnitId| {
            !self.summaries[root].has_openapi
                && !self.overwrites_api_versions(root)
                && self.content(root).is_ok_and(|it| it.file.build_metadata.is_empty())
        };
        let mut pending: Vec<UnitId> = self.plan.roots.iter().flatten().copied().filter(shares_bases).collect();
        let mut seen = HashSet::default();
        let mut shared = Vec::new();
        while let Some(id) = pending.pop() {
            let Ok(content) = self.content(id) else { continue };
            if !seen.insert(id) {
                continue;
            }
            pending.extend(self.plan.units[id].links().filter_map(Link::unit));
            if self.is_shared(id) && !self.summaries[id].has_charts && !content.file.is_component() {
                shared.push(id);
            }
        }
        shared.sort_by_key(|&id| self.summaries[id].height);
        for level in shared.chunk_by(|&a, &b| self.summaries[a].height == self.summaries[b].height) {
            parallel::map(level, true, |&id| drop(self.shared_base(id, &Inherited::default())));
        }
    }

    fn is_shared(&self, id: UnitId) -> bool {
        // Under `--merge-crd-lists`, a base depends on the CRDs of its root.
        !self.snapshot.options.merge_crd_lists && self.summaries[id].users > 1 && !self.runs_programs(id)
    }

    /// Plugins that are programs run at every inclusion, and only once all before them has succeeded.
    fn runs_programs(&self, id: UnitId) -> bool {
        self.summaries[id].has_plugins && self.snapshot.options.runs_plugins()
    }

    fn overwrites_api_versions(&self, root: UnitId) -> bool {
        self.summaries[root].has_api_versions && !self.snapshot.options.helm.api_versions.is_empty()
    }

    fn content(&self, id: UnitId) -> Result<&Content> {
        let content = self.plan.units[id].content.as_ref().map_err(Clone::clone)?;
        self.summaries[id].fault.clone().map_or(Ok(content), Err)
    }

    /// Builds one of the roots that this was made for.
    pub(crate) fn build(&self, root: usize) -> Result<Built> {
        let id = self.plan.roots[root].clone()?;
        if self.snapshot.options.merge_crd_lists { self.build_with_crds(id) } else { self.build_root(id, None) }
    }

    pub(super) fn build_root(&self, id: UnitId, crds: Option<&Crds>) -> Result<Built> {
        let file = &self.content(id)?.file;
        let choice = self.summaries[id].has_openapi.then(|| Mutex::new(SchemaChoice::new()));
        let given = &self.snapshot.options.helm.api_versions;
        let api_versions = self.overwrites_api_versions(id).then(|| Mutex::new(SharedApiVersions::new(given)));
        let route = Inherited {
            origin: (!file.build_metadata.is_empty()).then(Origin::default),
            schema: choice.as_ref(),
            api_versions: api_versions.as_ref(),
            crds,
            ..Inherited::default()
        };
        let gathered = match self.given.iter().next() {
            Some(_) => self.accumulate(id, Gathered { set: self.given.clone(), ..Gathered::default() }, &route),
            None => self.base(id, &route),
        };
        let built = gathered.and_then(|Gathered { set, config, vars, mut findings, .. }| {
            let config = config.unwrap_or_else(|| Config::builtin().clone());
            let resources =
                finish::finish(set, &config, &vars, file, &mut self.context(id, &mut findings, Span::NONE))?;
            let built = Built { resources, findings, bytes: self.summaries[id].bytes };
            // Printing counts as it goes, but checks, diffs and rewrites first make a copy in which nothing is shared.
            let options = &self.snapshot.options;
            if self.snapshot.policy.is_thorough || options.is_gate || options.normalize || options.save_config {
                built.limit_weight()?;
            }
            Ok(built)
        });
        choice.and_then(|choice| lock(&choice).fault()).map_or(built, Err)
    }

    pub(super) fn context<'c>(
        &'c self,
        id: UnitId,
        findings: &'c mut Vec<Diagnostic>,
        foreign_schema: Span,
    ) -> Context<'c> {
        Context { foreign_schema, ..Context::new(self.snapshot, &self.plan.units[id].folder, findings) }
    }

    fn base(&self, id: UnitId, route: &Inherited) -> Result<Gathered> {
        if self.is_shared(id) && route.origin.is_none() && !route.runs_in_order() {
            return Result::clone(&self.shared_base(id, route));
        }
        self.accumulate(id, Gathered::default(), route)
    }

    fn shared_base(&self, id: UnitId, route: &Inherited) -> Arc<Result<Gathered>> {
        let key = (id, if self.summaries[id].has_charts { route.namespace.clone() } else { SmolStr::default() });
        if let Some(known) = lock(&self.shared).get(&key) {
            return known.clone();
        }
        let state = Arc::new(self.accumulate(id, Gathered::default(), route));
        lock(&self.shared).entry(key).or_insert(state).clone()
    }

    /// Runs one kustomization on top of `state`, which is empty unless this is a component.
    fn accumulate(&self, id: UnitId, mut state: Gathered, route: &Inherited) -> Result<Gathered> {
        let content = self.content(id)?;
        state.findings.extend_from_slice(&content.findings);
        let mut route = route.clone();
        if !content.file.namespace.is_empty() {
            route.namespace = content.file.namespace.value.clone();
        }
        let mut foreign_schema = Span::NONE;
        if let Some(choice) = route.schema {
            let mut choice = lock(choice);
            let earlier = choice.custom;
            choice.consider(&content.file.openapi, &mut self.context(id, &mut state.findings, Span::NONE))?;
            route.owns_schema |= choice.custom != earlier;
            foreign_schema = if route.owns_schema { Span::NONE } else { earlier };
        }
        self.gather(&content.resources, &mut state, &route, content.file_name)?;
        Steps { builder: self, id, content, route: &route, foreign_schema }.run(state)
    }

    /// Adds files and bases to `state`, in their written order. `file_name` is that of the kustomization.
    pub(super) fn gather(
        &self,
        links: &[Link],
        state: &mut Gathered,
        route: &Inherited,
        file_name: &str,
    ) -> Result<()> {
        let bases: Vec<(&Link, UnitId)> = links.iter().filter_map(|link| Some((link, link.unit()?))).collect();
        let is_side_by_side =
            bases.len() > 1 && !route.runs_in_order() && !bases.iter().any(|&(_, id)| self.runs_programs(id));
        let mut built_early = Vec::new().into_iter();
        if is_side_by_side {
            built_early = parallel::map(&bases, true, |&(link, id)| self.included_base(link, id, route)).into_iter();
        }
        route.adopt_schema(&mut state.set);
        for link in links {
            state.set.begin_entry(link.entry.span);
            let added = match &link.target {
                Err(error) => Err(error.clone()),
                Ok(Target::Unread) => Err(Diagnostic::error("an outline cannot be built")),
                Ok(Target::Unit(id)) => {
                    let base = built_early.next().unwrap_or_else(|| self.included_base(link, *id, route));
                    route.adopt_schema(&mut state.set);
                    base.and_then(|base| state.append(base))
                }
                Ok(Target::File(file)) => self.add_file(file, &link.entry, state, route),
                Ok(Target::Inline(file)) => self.add_file(file, file_name, state, route),
            };
            added.map_err(|error| included_by(error, link))?;
        }
        Ok(())
    }

    fn included_base(&self, link: &Link, id: UnitId, route: &Inherited) -> Result<Gathered> {
        self.expect_kind(id, false)?;
        self.base(id, &route.through(link))
    }

    /// `place` is the file's path from its kustomization, for `buildMetadata`.
    fn add_file(&self, file: &YamlFile, place: &str, state: &mut Gathered, route: &Inherited) -> Result<()> {
        let stamp = route.origin.as_ref().map(|origin| origin.join(place).stamp());
        for mut resource in file.take_resources(&mut state.findings)? {
            if let Some(stamp) = &stamp {
                stamp.mark_read(&mut resource);
            }
            if resource.id().kind == "Secret" {
                secrets::learn(&resource.node, &self.snapshot.sources().secrets);
            }
            state.set.push(resource)?;
        }
        Ok(())
    }

    /// A component works on what its parent has gathered so far.
    pub(super) fn component(&self, link: &Link, state: Gathered, route: &Inherited) -> Result<Gathered> {
        let applied = match &link.target {
            Ok(Target::Unit(id)) => self
                .expect_kind(*id, true)
                .and_then(|()| self.accumulate(*id, state, &route.through(link)))
                .and_then(|applied| {
                    let mut state = Gathered::default();
                    state.append(applied).map(|()| state)
                }),
            Ok(_) => Err(Diagnostic::error(format_args!("`{}` is a file, and a component is a folder", link.entry))
                .hint("list it under `resources`")),
            Err(error) => Err(error.clone()),
        };
        applied.map_err(|error| included_by(error, link))
    }

    fn expect_kind(&self, id: UnitId, component: bool) -> Result<()> {
        let file = &self.content(id)?.file;
        let folder = || display_path(&self.plan.units[id].folder.path);
        match (file.is_component(), component) {
            (true, false) => Err(Diagnostic::error(format_args!("`{}` is a component", folder())).hint("list it under `components`")),
            (false, true) => Err(Diagnostic::error(format_args!("`{}` is not a component", folder()))
                .hint("list it under `resources`, or give it `kind: Component` and `apiVersion: kustomize.config.k8s.io/v1alpha1`")),
            _ => Ok(()),
        }
    }
}

fn included_by(error: Diagnostic, link: &Link) -> Diagnostic {
    if error.span == link.entry.span && error.chain.is_empty() { error } else { error.included_by(link.entry.span) }
}

impl Inherited<'_> {
    /// Whether one base can change how a later one builds.
    fn runs_in_order(&self) -> bool {
        self.schema.is_some() || self.api_versions.is_some()
    }

    fn through(&self, link: &Link) -> Self {
        Inherited {
            origin: self.origin.as_ref().map(|origin| origin.join(&link.entry)),
            namespace: self.namespace.clone(),
            ..*self
        }
    }

    pub(super) fn adopt_schema(&self, set: &mut Set) {
        if let Some(choice) = self.schema {
            set.use_schema(&lock(choice).schema);
        }
    }
}

impl Gathered {
    pub(super) fn count_generated(&mut self, weight: usize) -> Result<()> {
        self.generated += weight;
        if self.generated > limits::OUTPUT_BYTES { Err(emit::too_much_output()) } else { Ok(()) }
    }

    fn append(&mut self, mut base: Gathered) -> Result<()> {
        self.count_generated(base.generated)?;
        self.set.append(base.set)?;
        if let Some(config) = &base.config {
            Config::gather(&mut self.config, config)?;
        }
        // The longer list keeps its place in memory, so a deep chain of overlays does not copy it at each level.
        if base.findings.len() > self.findings.len() {
            std::mem::swap(&mut base.findings, &mut self.findings);
        }
        self.findings.append(&mut base.findings);
        self.vars.append(base.vars)
    }
}
