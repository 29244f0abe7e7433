//! Following a cluster from its entry to all of its apps. Only rendering an app tells which others it defines.

mod visit;

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::app::{App, ApplySettings, Rendering};
use super::applier::Applier;
use super::cluster::Cluster;
use super::controller::{Controller, Settled};
use super::excuses;
use super::gaps::Gaps;
use super::id::AppId;
use super::outcome::Status;
use super::room::AppRoom;
use super::sequence::Sequence;
use super::sources::{ClusterSources, SourceTrees};
use super::tools::controller_of;
use super::version::ControllerVersion;
use super::world::World;
use crate::diagnostic::source::{SourceName, display_path};
use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::kube::secrets;
use crate::kube::{Object, ObjectKey};
use crate::kustomize::Snapshot;
use crate::kustomize::load::{YamlFile, unreadable};
use crate::system::files::View;
use crate::util::once::OnceMap;
use crate::util::paths::Paths;
use crate::util::{limits, parallel};
use crate::yaml::Node;
use visit::Visit;

/// Times that one app is planned, after which it is taken to feed on its own output.
const MOST_VISITS: usize = 24;

pub(crate) struct Expansion {
    cluster: Cluster,
    /// The entry first, and each app after the one that defines it.
    pub(crate) apps: IndexMap<AppId, App>,
    /// What `--clusters` supplies.
    pub(crate) given: Vec<Node>,
    pub(crate) gaps: Gaps,
    world: World,
    /// Every rendering of every round. Another state of the files goes through the same rounds, and finds them here.
    renderings: HashMap<AppId, Vec<Arc<Rendering>>>,
    read: OnceLock<Paths>,
    settings: OnceMap<String, Option<Node>>,
}

/// The same cluster in another state of the files, from which all that the change leaves alone is taken over.
#[derive(Clone, Copy)]
pub(crate) struct Earlier<'a> {
    pub(crate) expansion: &'a Expansion,
    pub(crate) changed: &'a Paths,
    pub(crate) likeness: Likeness,
    /// What was skipped is tried again.
    pub(crate) retries: bool,
}

/// How alike two definitions have to be to share a rendering.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    /// Enough for the old side of a comparison, into which no message points.
    Content,
    Places,
}

impl Likeness {
    pub(crate) fn holds(self, one: &Node, other: &Node) -> bool {
        match self {
            Likeness::Content => one.same_content(other),
            Likeness::Places => one.same_with_places(other),
        }
    }
}

/// An app as the present round finds it defined.
#[derive(Clone, Default)]
struct Definition {
    object: Node,
    parent: AppId,
    /// The cluster that holds the definition.
    home: String,
}

struct Rounds<'a> {
    sources: &'a ClusterSources,
    controller: &'static dyn Controller,
    earlier: Option<Earlier<'a>>,
    room: AppRoom<'a>,
    expansion: Expansion,
}

impl Expansion {
    /// `snapshot` has the cluster's own release.
    pub(crate) fn new(
        snapshot: &Arc<Snapshot>,
        trees: &Arc<SourceTrees>,
        cluster: &Cluster,
        earlier: Option<Earlier>,
    ) -> Result<Self> {
        let sources = ClusterSources::new(snapshot.clone(), trees.clone(), cluster.clone());
        let controller = controller_of(cluster.tool);
        let expansion = Expansion {
            cluster: cluster.clone(),
            apps: IndexMap::new(),
            given: read_given(&sources, controller)?,
            gaps: Gaps::default(),
            world: World::new(cluster.external.clone()),
            renderings: HashMap::default(),
            read: OnceLock::new(),
            settings: OnceMap::default(),
        };
        let mut rounds = Rounds { sources: &sources, controller, earlier, room: AppRoom::new(&trees.apps), expansion };
        for _ in 0..limits::APP_ROUNDS {
            if rounds.advance()? == Progress::Settled {
                return Ok(rounds.finish());
            }
        }
        Err(Diagnostic::error(format_args!("the apps of `{}` are nested deeper than the limit of 500", cluster.name)))
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// What `krender.toml` says, or else what the cluster renders.
    pub(crate) fn controller_version(&self) -> Option<ControllerVersion> {
        self.cluster.controller_version.or(self.world.version().map(|(version, _)| version))
    }

    pub(crate) fn entry(&self) -> &App {
        &self.apps[0]
    }

    fn controller(&self) -> &'static dyn Controller {
        controller_of(self.cluster.tool)
    }

    /// Whether the cluster would expand in any other way in `view`, which differs in the `changed` paths.
    pub(crate) fn is_touched(&self, changed: &Paths, view: &View) -> bool {
        let mut given = self.cluster.files.iter().flat_map(|file| view.route(&view.absolute(file), "".as_ref()));
        given.any(|path| changed.touches(&path))
            || self.renderings.values().flatten().any(|rendering| rendering.inputs.are_touched(changed, view))
    }

    /// Whether an app renders an object of the same kind, and of the same name or nearly.
    pub(crate) fn has_near_miss(&self, key: &ObjectKey) -> bool {
        let mut names = self.world.of_kind(&key.kind).map(|object| Object(object).name());
        names.any(|name| name == key.name || suggest::is_slip(name, &key.name))
    }

    pub(crate) fn has_skipped_apps(&self) -> bool {
        self.apps.values().any(|app| app.outcome().status() == Status::Skipped)
    }

    /// All that any app reads, at any revision.
    pub(crate) fn read(&self) -> &Paths {
        self.read.get_or_init(|| {
            let mut paths = HashSet::default();
            for inputs in self.apps.values().map(App::inputs) {
                paths.extend(inputs.paths.iter().map(|path| path.as_os_str()));
                paths.extend(inputs.pinned.iter().map(|pinned| pinned.path.as_os_str()));
            }
            paths.into_iter().map(Into::into).collect()
        })
    }

    /// Whether an object describes another cluster, and so is of use only to the controller.
    pub(crate) fn describes_cluster(&self, object: &Node) -> bool {
        self.controller().filing(object).cluster.is_some()
    }

    /// The findings about how apps relate.
    pub(crate) fn relations<'a>(&'a self, snapshot: &'a Snapshot) -> Vec<(&'a App, Diagnostic)> {
        self.controller().relations(self.settled(snapshot))
    }

    fn settled<'a>(&'a self, snapshot: &'a Snapshot) -> Settled<'a> {
        let sources = snapshot.sources();
        Settled { apps: &self.apps, world: &self.world, gaps: &self.gaps, sources, settings: &self.settings }
    }

    pub(crate) fn applier<'a>(&'a self, app: &'a App, snapshot: &'a Snapshot) -> Box<dyn Applier + 'a> {
        self.controller().applier(app, self.settled(snapshot))
    }

    pub(crate) fn sequence<'a>(&'a self, snapshot: &'a Snapshot) -> Sequence<'a> {
        Sequence::new(&self.apps, |app| self.applier(app, snapshot))
    }

    /// Whether the definition of an app from another state would render the same in this one.
    pub(crate) fn would_render_alike(&self, app: &App, changed: &Paths, view: &View) -> bool {
        let mut answers = app.rendering.answers.iter();
        !app.inputs().are_touched(changed, view)
            && answers.all(|(query, then)| self.world.answer(query, &app.id).is_same(then, Node::same_content))
    }

    /// Whether an app applies an object only if it is missing, or only in part, so that another may have it too.
    pub(crate) fn shares(&self, app: &App, object: &Node, snapshot: &Snapshot) -> bool {
        self.controller().shares(app, object, snapshot.sources())
    }
}

#[derive(PartialEq)]
enum Progress {
    Settled,
    Moving,
}

impl Rounds<'_> {
    /// One round: plans each app that is new, or whose terms have changed.
    fn advance(&mut self) -> Result<Progress> {
        let definitions = self.definitions()?;
        let mut known = std::mem::take(&mut self.expansion.apps);
        self.expansion.apps = definitions.keys().filter_map(|id| known.swap_remove_entry(id)).collect();
        self.refill_world();

        let stale = self.stale(&definitions);
        self.count_apps(&definitions, &stale)?;
        let renderings = parallel::map(&stale, true, |&(id, definition)| self.rendering(id, &definition.object));
        // Which set met the limit depends on the threads, so the whole cluster fails.
        self.room.take(0)?;
        self.sources.snapshot.services.cancellation.check()?;
        for (&(id, definition), rendering) in stale.iter().zip(renderings) {
            self.expansion.renderings.entry(id.clone()).or_default().push(rendering.clone());
            let parent = definition.parent.clone();
            let app = App { id: id.clone(), parent, apply: ApplySettings::default(), rendering, excuse: None };
            self.expansion.apps.insert(id.clone(), app);
        }
        for (id, definition) in &definitions {
            let apply = self.apply_settings(id, definition);
            if let Some(app) = self.expansion.apps.get_mut(id) {
                app.parent.clone_from(&definition.parent);
                app.apply = apply;
            }
        }
        Ok(if stale.is_empty() { Progress::Settled } else { Progress::Moving })
    }

    fn finish(self) -> Expansion {
        let mut expansion = self.expansion;
        excuses::excuse(&mut expansion.apps, &expansion.world, self.controller);
        for app in expansion.apps.values().filter(|app| app.is_incomplete()) {
            expansion.gaps.add(&app.id, self.controller.gap(app));
        }
        expansion
    }

    fn apply_settings(&self, id: &AppId, definition: &Definition) -> ApplySettings {
        let mut apply = self.controller.apply_settings(id, &definition.object, &self.expansion.world);
        if apply.destination.is_empty() {
            apply.destination.clone_from(&definition.home);
        }
        apply
    }

    /// Every app that the entry leads to, through the apps that have been rendered so far.
    fn definitions(&self) -> Result<IndexMap<AppId, Definition>> {
        let entry =
            Definition { object: self.controller.entry_definition(&self.expansion.cluster), ..Definition::default() };
        let mut found = IndexMap::from([(AppId::default(), entry)]);
        let mut next = 0;
        while let Some((id, definition)) = found.get_index(next) {
            next += 1;
            let Some(parent) = self.expansion.apps.get(id) else { continue };
            if parent.outcome().error().is_some() || parent.rendering.supplies.is_empty() {
                continue;
            }
            let home = self.apply_settings(id, definition).destination;
            self.add_children(parent, &home, &mut found);
            if found.len() > limits::APPS {
                return Err(Diagnostic::error("this cluster has more than the limit of 50,000 apps").at(parent.span()));
            }
        }
        Ok(found)
    }

    fn add_children(&self, parent: &App, home: &str, found: &mut IndexMap<AppId, Definition>) {
        for object in &parent.rendering.supplies {
            let Some(kind) = self.controller.app_kind(object) else { continue };
            let namespace = Object(object).namespace().to_owned();
            let name = Object(object).name().to_owned();
            let mut id = AppId { kind, namespace, name, home: String::new() };
            if found.get(&id).is_some_and(|first| first.home != home) {
                id.home = home.to_owned();
            }
            // The entry is applied once, and an app that renders the same object keeps it that way from then on.
            if found.get(&id).is_none_or(|first| first.parent.is_entry() && !parent.id.is_entry()) {
                let definition =
                    Definition { object: object.clone(), parent: parent.id.clone(), home: home.to_owned() };
                found.insert(id, definition);
            }
        }
    }

    /// What apps render wins over what the entry does, and that over what is given.
    fn refill_world(&mut self) {
        let Expansion { world, apps, given, .. } = &mut self.expansion;
        world.clear();
        for app in apps.values().skip(1).chain(apps.values().take(1)) {
            for object in &app.rendering.supplies {
                world.add(object, &app.id, self.controller.filing(object));
                // A controller that is installed in another cluster does not render this one.
                if let Some(clue) = self.controller.version_clue(object).filter(|_| app.apply.destination.is_empty()) {
                    world.add_clue(clue, &app.id);
                }
            }
        }
        for object in given.iter() {
            world.add(object, &AppId::default(), self.controller.filing(object));
            if let Some(clue) = self.controller.version_clue(object) {
                world.add_clue(clue, &AppId::default());
            }
        }
    }

    fn stale<'d>(&self, definitions: &'d IndexMap<AppId, Definition>) -> Vec<(&'d AppId, &'d Definition)> {
        let mut stale = Vec::new();
        for (id, definition) in definitions {
            let holds = |app: &App| self.holds(&app.rendering, id, &definition.object, Likeness::Content);
            if self.visits(id) <= MOST_VISITS && !self.expansion.apps.get(id).is_some_and(holds) {
                stale.push((id, definition));
            }
        }
        if stale.iter().any(|(id, _)| !self.controller.renders_last(id.kind)) {
            stale.retain(|(id, _)| !self.controller.renders_last(id.kind));
        }
        stale
    }

    fn count_apps(&self, definitions: &IndexMap<AppId, Definition>, stale: &[(&AppId, &Definition)]) -> Result<()> {
        let stale: HashSet<&AppId> = stale.iter().map(|(id, _)| *id).collect();
        self.room.start_round(definitions.values().filter(|definition| !stale.contains(&definition.parent)).count())
    }

    fn visits(&self, id: &AppId) -> usize {
        self.expansion.renderings.get(id).map_or(0, Vec::len)
    }

    /// Whether planning would ask the same questions, and get the same answers.
    fn holds(&self, rendering: &Rendering, id: &AppId, definition: &Node, likeness: Likeness) -> bool {
        if !likeness.holds(&rendering.definition, definition) {
            return false;
        }
        rendering.answers.iter().all(|(query, then)| {
            let now = self.expansion.world.answer(query, id);
            let has_same_suppliers = likeness == Likeness::Content || now.suppliers == then.suppliers;
            has_same_suppliers && now.is_same(then, |one, other| likeness.holds(one, other))
        })
    }

    fn rendering(&self, id: &AppId, definition: &Node) -> Arc<Rendering> {
        let visit = Visit {
            sources: self.sources,
            controller: self.controller,
            world: &self.expansion.world,
            room: &self.room,
            id,
            definition,
        };
        if self.visits(id) == MOST_VISITS {
            let error = Diagnostic::error("this app never settles: each time, it changes what it is made from");
            return Arc::new(visit.fail(error));
        }
        if let Err(cancelled) = self.sources.snapshot.services.cancellation.check() {
            return Arc::new(visit.fail(cancelled.into()));
        }
        self.taken_over(id, definition).unwrap_or_else(|| Arc::new(visit.render()))
    }

    fn taken_over(&self, id: &AppId, definition: &Node) -> Option<Arc<Rendering>> {
        let Earlier { expansion, changed, likeness, retries } = self.earlier?;
        // The last one comes first, so that an app which is the same on both sides ends with the same rendering.
        for rendering in expansion.renderings.get(id)?.iter().take(MOST_VISITS).rev() {
            let is_retried = retries && rendering.outcome.status() == Status::Skipped;
            if !is_retried
                && self.holds(rendering, id, definition, likeness)
                && !rendering.inputs.are_touched(changed, self.sources.snapshot.view())
            {
                return Some(rendering.clone());
            }
        }
        None
    }
}

fn read_given(cluster: &ClusterSources, controller: &dyn Controller) -> Result<Vec<Node>> {
    let view = cluster.snapshot.view();
    let sources = cluster.snapshot.sources();
    let home = controller.apply_settings(&AppId::default(), &Node::default(), &World::default()).namespace;
    let mut objects = Vec::new();
    for path in &cluster.settings.files {
        let bytes = view.read_given(path).map_err(|error| unreadable(view, path, &display_path(path), &error))?;
        let file = YamlFile::decode(bytes, SourceName::File(view.absolute(path)), sources, false)?;
        for resource in file.resources(&mut Vec::new())? {
            secrets::learn(&resource.node, &sources.secrets);
            objects.push(visit::as_supplied(&resource.node, &home)?);
        }
    }
    Ok(objects)
}
