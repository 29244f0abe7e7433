//! Following a cluster from its entry to all of its apps.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::app::{App, AppId, Conduct, Status};
use super::recipe::{Mentions, Planning};
use super::sources::Site;
use super::world::{Need, ObjectId, World};
use super::{Cluster, Controller, chart, skip};
use crate::diagnostic::source::{SourceName, display_path};
use crate::diagnostic::{Diagnostic, Level, Result};
use crate::kube::printed::{as_printed, string};
use crate::kube::secrets;
use crate::kustomize::Snapshot;
use crate::kustomize::load::{YamlFile, unreadable};
use crate::util::paths::Paths;
use crate::util::{limits, parallel};
use crate::yaml::{Key, Node};

/// Times that one app is planned, after which it is taken to feed on its own output.
const MOST_VISITS: usize = 24;

#[derive(Clone, Copy)]
pub(crate) enum Depth<'a> {
    /// Every app is rendered.
    Everything,
    /// Only the apps that others may depend on. [`Expansion::render`] does the rest on request.
    Structure,
    /// The same, where another state of the files has been expanded, which differs only in these paths.
    Beside(&'a Expansion, &'a Paths),
}

pub(crate) struct Expansion {
    pub(super) site: Site,
    pub(super) world: World,
    /// The entry first, and each app after the one that defines it.
    pub(crate) apps: IndexMap<AppId, App>,
    /// What `--clusters` supplies.
    pub(crate) given: Vec<Node>,
}

/// An app as the present round finds it defined.
#[derive(Clone, Default)]
struct Definition {
    object: Node,
    parent: AppId,
    /// The cluster that holds it.
    home: String,
}

impl Expansion {
    pub(crate) fn new(snapshot: &Snapshot, cluster: &Cluster, depth: Depth) -> Result<Self> {
        let site = Site::new(snapshot, cluster.clone())?;
        let (given, world) = (read_given(&site)?, World::new(cluster.external.clone()));
        let mut expansion = Expansion { site, world, apps: IndexMap::new(), given };
        for _ in 0..limits::APP_ROUNDS {
            if expansion.advance(depth)? {
                expansion.excuse_lacks();
                return Ok(expansion);
            }
        }
        Err(Diagnostic::error(format_args!("the apps of `{}` are nested deeper than the limit of 500", cluster.name)))
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.site.cluster
    }

    /// The state of the files, with the cluster's own release.
    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.site.base
    }

    fn controller(&self) -> &'static dyn Controller {
        self.site.cluster.tool.controller()
    }

    /// One round: plans each app that is new, or whose terms have changed. Says whether there was none.
    fn advance(&mut self, depth: Depth) -> Result<bool> {
        let definitions = self.definitions()?;
        let mut earlier = std::mem::take(&mut self.apps);
        self.apps = definitions.keys().filter_map(|id| earlier.swap_remove_entry(id)).collect();
        self.refill_world();
        let is_stale = |(id, definition): &(&AppId, &Definition)| {
            self.apps.get(*id).is_none_or(|app| app.visits <= MOST_VISITS && !self.holds(app, &definition.object))
        };
        let mut stale = Vec::from_iter(definitions.iter().filter(is_stale));
        // A release costs the most, so it waits until its values have settled.
        if stale.iter().any(|(id, _)| id.kind != "HelmRelease") {
            stale.retain(|(id, _)| id.kind != "HelmRelease");
        }
        let visited = parallel::map(&stale, true, |(id, definition)| self.visit(id, &definition.object, depth));
        let is_settled = visited.is_empty();
        self.apps.extend(visited.into_iter().map(|app| (app.id.clone(), app)));
        for (id, definition) in &definitions {
            let conduct = self.conduct(id, definition);
            if let Some(app) = self.apps.get_mut(id) {
                (app.parent, app.conduct) = (definition.parent.clone(), conduct);
            }
        }
        if !is_settled {
            return Ok(false);
        }
        let unmet = self.apps.values().flat_map(|app| &app.answers).filter(|(_, answer)| answer.is_empty());
        let wanted: Mentions = unmet.map(|(need, _)| need.mark()).collect();
        Ok(self.render_now(|app| app.mentions.meets(wanted)) == 0)
    }

    fn conduct(&self, id: &AppId, definition: &Definition) -> Conduct {
        let mut conduct = self.controller().conduct(id, &definition.object, &self.world);
        if conduct.destination.is_empty() {
            conduct.destination.clone_from(&definition.home);
        }
        conduct
    }

    /// Every app that the entry leads to, through the apps that have been rendered so far.
    fn definitions(&self) -> Result<IndexMap<AppId, Definition>> {
        let mut found = IndexMap::from([(AppId::default(), Definition::default())]);
        let mut next = 0;
        while let Some((parent, definition)) = found.get_index(next) {
            next += 1;
            let Some(app) = self.apps.get(parent).filter(|app| app.error().is_none()) else { continue };
            let home = self.conduct(parent, definition).destination;
            for (kind, object) in app.supplies.iter().filter_map(|it| Some((self.controller().app_kind(it)?, it))) {
                let ObjectId { namespace, name, .. } = ObjectId::of(object);
                let mut id = AppId { kind, namespace, name, home: String::new() };
                if found.get(&id).is_some_and(|first| first.home != home) {
                    id.home.clone_from(&home);
                }
                // The entry is applied once, and an app that renders the same object keeps it that way from then on.
                if found.get(&id).is_none_or(|first| first.parent.is_entry() && !app.id.is_entry()) {
                    found.insert(id, Definition { object: object.clone(), parent: app.id.clone(), home: home.clone() });
                }
            }
            if found.len() > limits::APPS {
                return Err(Diagnostic::error("this cluster has more than the limit of 50,000 apps").at(app.span()));
            }
        }
        Ok(found)
    }

    /// What apps render wins over what the entry does, and that over what is given.
    fn refill_world(&mut self) {
        self.world.clear();
        for app in self.apps.values().skip(1).chain(self.apps.values().take(1)) {
            app.supplies.iter().for_each(|object| self.world.add(object, &app.id));
        }
        self.given.iter().for_each(|object| self.world.add(object, &AppId::default()));
    }

    /// Whether an app would be planned as it was.
    fn holds(&self, app: &App, definition: &Node) -> bool {
        app.definition.same_content(definition)
            && app.answers.iter().all(|(need, answer)| self.world.answer(need, &app.id).is_same(answer))
    }

    fn visit(&self, id: &AppId, definition: &Node, depth: Depth) -> App {
        let visits = self.apps.get(id).map_or(0, |app| app.visits) + 1;
        let mut app = App { id: id.clone(), definition: definition.clone(), visits, ..App::default() };
        if visits > MOST_VISITS {
            let error = Diagnostic::error("this app never settles: each time, it changes what it is made from");
            return App { outcome: Some(Err(error.at(app.span()))), ..app };
        }
        if let Depth::Beside(other, changed) = depth
            && let Some(twin) = other.apps.get(id).filter(|twin| !twin.mentions.meets(Mentions::APPS))
            && self.holds(twin, definition)
            && !twin.inputs.are_touched(changed, other.snapshot().view())
        {
            return App { inputs: twin.inputs.clone(), answers: twin.answers.clone(), mentions: twin.mentions, ..app };
        }
        let mut planning = Planning::new(&self.site, &self.world, id);
        let recipe = match id.is_entry() {
            true => self.controller().plan_entry(&mut planning),
            false => self.controller().plan(id, definition, &mut planning),
        };
        // Any Kustomization may hold variables or values, and takes hardly longer to build than to look through.
        let is_due = matches!(depth, Depth::Everything) || id.is_entry() || id.kind == "Kustomization";
        app.mentions = Mentions::ALL;
        if let Some(recipe) = recipe.as_ref().ok().filter(|_| self.site.base.options.is_gate || !is_due) {
            let found = planning.survey(recipe, !is_due);
            app.mentions = if is_due { Mentions::ALL } else { found };
        }
        let Planning { answers, mut inputs, findings, lack, .. } = planning;
        inputs.paths.extend(self.controller().files_of_rules(&inputs.paths, &self.site.top));
        (app.answers, app.inputs) = (answers, Arc::new(inputs));
        if recipe.is_ok() && lack.is_none() && !app.mentions.meets(Mentions::APPS) {
            return app;
        }
        let outcome = recipe.and_then(|recipe| recipe.run(&self.site)).and_then(|mut built| {
            built.findings.splice(0..0, findings);
            built.resources.iter().for_each(|it| secrets::learn(&it.node, &self.site.base.sources().secrets));
            let namespace = self.controller().conduct(id, definition, &self.world).namespace;
            let supplied = built.resources.iter().filter(|resource| World::takes(&resource.node));
            app.supplies = supplied.map(|it| supply(&it.node, &namespace)).collect::<Result<_>>()?;
            Ok(built)
        });
        let outcome = match lack {
            // Someone applies such an object once by hand, and the app keeps it up from then on.
            Some((need, error)) => {
                let is_asked = |it: &Node| app.answers.iter().any(|(need, _)| *need == Need::Object(ObjectId::of(it)));
                (app.supplies, app.withheld) = std::mem::take(&mut app.supplies).into_iter().partition(is_asked);
                app.lack = Some(need);
                Err(error)
            }
            None => outcome,
        };
        let blame = |mut error: Diagnostic| {
            error.level = Level::Error;
            error.at(app.span())
        };
        App { outcome: Some(outcome.map_err(blame)), ..app }
    }

    /// Renders those of the wanted apps that have not been yet.
    pub(crate) fn render(&mut self, is_wanted: impl Fn(&App) -> bool) {
        self.render_now(is_wanted);
        self.excuse_lacks();
    }

    fn render_now(&mut self, is_wanted: impl Fn(&App) -> bool) -> usize {
        let waiting = Vec::from_iter(self.apps.values().filter(|app| app.outcome.is_none() && is_wanted(app)));
        let rendered = parallel::map(&waiting, true, |app| App {
            parent: app.parent.clone(),
            conduct: app.conduct.clone(),
            ..self.visit(&app.id, &app.definition, Depth::Everything)
        });
        let count = rendered.len();
        self.apps.extend(rendered.into_iter().map(|app| (app.id.clone(), app)));
        count
    }

    /// An app that lacks what a failed one holds back has the same error. One that lacks what a skipped one may supply
    /// is skipped too.
    fn excuse_lacks(&mut self) {
        let withheld = self.apps.values().flat_map(|app| app.withheld.iter().map(move |it| (ObjectId::of(it), app)));
        let holders: HashMap<ObjectId, &App> = withheld.collect();
        let holder = |app: &&App| if let Some(Need::Object(id)) = &app.lack { holders.get(id).copied() } else { None };
        let origin = |app| std::iter::successors(Some(app), holder).take(MOST_VISITS).last();
        let first_lacks = self.apps.values().map(|app| {
            let first = origin(app).filter(|first| first.id != app.id && holder(first).is_none())?;
            Some((first.lack.clone(), first.outcome.clone()))
        });
        let first_lacks = Vec::from_iter(first_lacks);
        for (app, first) in self.apps.values_mut().zip(first_lacks) {
            if let Some(first) = first {
                (app.lack, app.outcome) = first;
            }
        }

        let skipped = self.apps.values().filter(|app| app.status() == Status::Skipped && app.lack.is_none());
        let mut by_namespace: HashMap<Option<String>, AppId> = HashMap::default();
        for app in skipped {
            by_namespace.entry(app.conduct.is_chart.then(|| app.conduct.namespace.clone())).or_insert(app.id.clone());
        }
        for app in self.apps.values_mut() {
            let (Some(need @ Need::Object(id)), Some(Err(error))) = (&app.lack, &mut app.outcome) else { continue };
            let chart = by_namespace.get(&Some(id.namespace.clone())).filter(|_| need.mark() == Mentions::DATA);
            if let Some(supplier) = by_namespace.get(&None).or(chart) {
                *error = skip(format_args!("it needs {id}, which the skipped `{supplier}` may render")).at(error.span);
            }
        }
    }

    /// Whether an app that was skipped, or failed, may define one of which nothing is known.
    pub(crate) fn may_lack_apps(&self) -> bool {
        self.apps.values().any(|app| app.error().is_some() && !app.conduct.is_chart)
    }

    /// The findings about how apps relate, each with the index of its app.
    pub(crate) fn relations(&self) -> Vec<(usize, Diagnostic)> {
        self.controller().relations(self)
    }

    /// Whether the cluster loses an object that the app no longer renders, or that a removed app had.
    pub(crate) fn deletes(&self, app: &App, object: &Node, is_app_removed: bool) -> bool {
        !self.is_installed_once(app, object) && self.controller().deletes(app, object, is_app_removed)
    }

    /// Whether an app applies an object only if it is missing, or only in part, so that another may have it too.
    pub(crate) fn is_shared(&self, app: &App, object: &Node) -> bool {
        let policy = object.text_at(&["metadata", "annotations", "kustomize.toolkit.fluxcd.io/ssa"]);
        self.is_installed_once(app, object)
            || ["IfNotPresent", "Merge", "Ignore"].iter().any(|it| policy.eq_ignore_ascii_case(it))
    }

    /// helm never changes or removes what stands in a chart's `crds` folder.
    fn is_installed_once(&self, app: &App, object: &Node) -> bool {
        app.id.kind == "HelmRelease" && chart::is_from_crds_folder(object, self.site.base.sources())
    }
}

/// An object as other apps find it in the cluster.
fn supply(object: &Node, namespace: &str) -> Result<Node> {
    match object.text_at(&["kind"]) {
        // Only its names are read, and it may be huge.
        "CustomResourceDefinition" => return Ok(object.clone()),
        "Namespace" => return as_printed(object),
        _ => {}
    }
    let (mut object, span) = (as_printed(object)?, object.span);
    if object.text_at(&["metadata", "namespace"]).is_empty()
        && let Some(metadata) = object.ensure_map("metadata")
    {
        let namespace = if namespace.is_empty() { "default" } else { namespace };
        metadata.insert(Key::new("namespace", span), string(namespace, span));
    }
    Ok(object)
}

fn read_given(site: &Site) -> Result<Vec<Node>> {
    let (view, sources) = (site.base.view(), site.base.sources());
    let home = site.cluster.tool.controller().conduct(&AppId::default(), &Node::default(), &World::default()).namespace;
    let mut objects = Vec::new();
    for path in &site.cluster.files {
        let bytes = view.read_given(path).map_err(|error| unreadable(view, path, &display_path(path), &error))?;
        let file = YamlFile::decode(bytes, SourceName::File(view.absolute(path)), sources, false)?;
        for resource in file.resources(&mut Vec::new())? {
            secrets::learn(&resource.node, &sources.secrets);
            objects.push(supply(&resource.node, &home)?);
        }
    }
    Ok(objects)
}
