//! A cluster's apps as its destinations get them.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::checks::admission::ControllerRelease;
use crate::checks::cluster::{Applied, ClosedWorld, settle_namespace};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::as_printed;
use crate::kube::{Object, ObjectKey};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::Built;
use crate::targets::{App, AppId, Expansion, Likeness, Outcome};
use crate::util::once::SharedMap;
use crate::util::parallel;
use crate::yaml::Node;

pub(crate) struct Installation {
    pub(crate) expansion: Expansion,
    /// By destination.
    crds: HashMap<String, Arc<Crds>>,
    printed_crds: Arc<PrintedCrds>,
    /// The objects of the entry that an app renders too, as Flux's bootstrap app does with all of them.
    covered: HashSet<ObjectKey>,
    /// The patches and images that several apps are given, and that need not match in each.
    blanket_rules: HashSet<Span>,
    /// What only the cluster has, and no app applies, without what is of use only to the controller.
    given_everywhere: Vec<Node>,
    /// One for each app.
    results: Vec<Arc<AppResults>>,
    /// The findings that take the whole cluster to see, each with the index of its app.
    pub(super) findings: OnceLock<Vec<(usize, Diagnostic)>>,
}

/// What has been worked out for an app. States of the files in which it is the same share this.
#[derive(Default)]
pub(super) struct AppResults {
    pub(super) examination: OnceLock<Arc<Result<Examination>>>,
    /// Each object as its destination gets it.
    applied: OnceLock<Vec<Node>>,
}

/// What the rules find in one target by itself, before any policy.
#[derive(Default)]
pub(super) struct Examination {
    pub(super) findings: Vec<Diagnostic>,
    /// The objects for which the target and its cluster have no schema.
    pub(super) unvalidated: Vec<Node>,
    pub(super) crds: Vec<Node>,
}

/// The same cluster in another state of the files.
pub(super) struct Predecessor<'a> {
    pub(super) installation: &'a Installation,
    pub(super) likeness: Likeness,
    /// The same object gets the same verdict there.
    pub(super) judges_alike: bool,
}

/// CRDs as kubectl reads them. They are large, and many clusters have the very same.
pub(super) type PrintedCrds = SharedMap<SameNode, Result<Node>>;

pub(super) struct SameNode(Node);

impl PartialEq for SameNode {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_identical(&other.0)
    }
}

impl Eq for SameNode {}

impl Hash for SameNode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.span.hash(state);
    }
}

impl Installation {
    pub(super) fn new(
        expansion: Expansion,
        snapshot: &Snapshot,
        printed_crds: &Arc<PrintedCrds>,
        predecessor: Option<Predecessor>,
    ) -> Result<Self> {
        if snapshot.options.is_gate {
            snapshot.given_policies()?;
        }
        let given_everywhere = expansion.given.iter().filter(|it| !expansion.describes_cluster(it)).cloned().collect();
        let mut installation = Installation {
            crds: crds_by_destination(&expansion, snapshot, printed_crds)?,
            printed_crds: printed_crds.clone(),
            covered: covered_objects(&expansion),
            blanket_rules: blanket_rules(&expansion),
            given_everywhere,
            results: Vec::new(),
            findings: OnceLock::new(),
            expansion,
        };
        installation.results = match predecessor {
            Some(predecessor) => installation.take_over_results(&predecessor),
            None => installation.expansion.apps.values().map(|_| Arc::default()).collect(),
        };
        Ok(installation)
    }

    fn take_over_results(&self, predecessor: &Predecessor) -> Vec<Arc<AppResults>> {
        let other = predecessor.installation;
        let mut changed_kinds = HashMap::default();
        let mut results = Vec::new();
        for app in self.expansion.apps.values() {
            let twin = other.expansion.apps.get_full(&app.id).filter(|(_, _, twin)| twin.is_same_as(app));
            let Some((index, _, twin)) = twin else {
                results.push(Arc::default());
                continue;
            };
            let kinds = changed_kinds.entry(&app.apply.destination).or_insert_with(|| {
                self.crds(app).differing_kinds(other.crds(twin), |one, other| predecessor.likeness.holds(one, other))
            });
            let uses_changed_kind = !kinds.is_empty()
                && app.resources().iter().any(|it| kinds.contains(&Object(&it.node).group_and_kind()));
            let is_same = (predecessor.judges_alike || app.resources().is_empty())
                && !uses_changed_kind
                && (!app.id.is_entry() || self.covered == other.covered);
            results.push(if is_same { other.results[index].clone() } else { Arc::default() });
        }
        results
    }

    /// Whether an app renders, and is judged, just as in another state that this one was made from, or that was made
    /// from this one.
    pub(crate) fn agrees_on(&self, other: &Installation, id: &AppId) -> bool {
        match (self.expansion.apps.get_index_of(id), other.expansion.apps.get_index_of(id)) {
            (Some(ours), Some(theirs)) => Arc::ptr_eq(&self.results[ours], &other.results[theirs]),
            _ => false,
        }
    }

    pub(super) fn results(&self, app: &App) -> &AppResults {
        &self.results[self.expansion.apps.get_index_of(&app.id).unwrap_or_default()]
    }

    /// That of an app's destination. Another cluster may run another release.
    pub(crate) fn controller(&self, app: &App) -> ControllerRelease {
        let version = self.expansion.controller_version().filter(|_| app.apply.destination.is_empty())?;
        Some((self.expansion.cluster().tool.word(), (version.major, version.minor)))
    }

    /// Those of an app's destination.
    pub(crate) fn crds(&self, app: &App) -> &Crds {
        &self.crds[&app.apply.destination]
    }

    /// An object as kubectl reads it.
    pub(super) fn printed(&self, object: &Node) -> Result<Node> {
        if !is_crd(object) {
            return as_printed(object);
        }
        self.printed_crds.get_or_compute(SameNode(object.clone()), || as_printed(object))
    }

    /// The entry has only the objects that no app has.
    pub(crate) fn is_own(&self, app: &App, object: &Node) -> bool {
        !app.id.is_entry() || !self.covered.contains(&Object(object).key())
    }

    pub(super) fn outcome(&self, app: &App) -> Outcome {
        app.outcome().clone().and_then(|mut built: Built| {
            built.resources.retain(|resource| self.is_own(app, &resource.node));
            Ok(built)
        })
    }

    /// Whether a finding is about a rule that matches in another app.
    pub(super) fn excuses(&self, finding: &Diagnostic) -> bool {
        is_unmatched(finding) && self.blanket_rules.contains(&finding.span)
    }

    /// An object as its destination gets it.
    pub(crate) fn applied(&self, app: &App, object: &Node) -> Node {
        // A CRD is large, and names no other object.
        let printed = if is_crd(object) { None } else { as_printed(object).ok() };
        let mut node = printed.unwrap_or_else(|| object.clone());
        settle_namespace(&mut node, &app.apply.namespace, self.crds(app));
        node
    }

    fn applied_objects<'a>(&'a self, app: &'a App, snapshot: &Snapshot) -> Vec<Applied<'a>> {
        let convert = || app.resources().iter().map(|resource| self.applied(app, &resource.node)).collect();
        let nodes = self.results(app).applied.get_or_init(convert);
        let mut objects = Vec::new();
        for (resource, node) in app.resources().iter().zip(nodes) {
            if self.is_own(app, &resource.node) {
                let is_shared = self.expansion.shares(app, &resource.node, snapshot);
                objects.push(Applied { app, node, written_name: resource.original().name, is_shared });
            }
        }
        objects
    }

    /// What only a destination has, and no app applies.
    pub(super) fn given_in(&self, destination: &str) -> &[Node] {
        if destination.is_empty() { &self.expansion.given } else { &self.given_everywhere }
    }

    pub(crate) fn destinations(&self, snapshot: &Snapshot) -> IndexMap<&str, ClosedWorld<'_>> {
        let apps = Vec::from_iter(self.expansion.apps.values());
        let objects = parallel::map(&apps, true, |app| self.applied_objects(app, snapshot));
        let mut destinations = IndexMap::new();
        for (app, objects) in apps.into_iter().zip(objects) {
            let name = app.apply.destination.as_str();
            let destination = destinations.entry(name).or_insert_with(|| ClosedWorld {
                cluster: self.expansion.cluster(),
                name,
                apps: Vec::new(),
                objects: Vec::new(),
                given: self.given_in(name),
                crds: self.crds(app),
                gaps: &self.expansion.gaps,
            });
            destination.apps.push(app);
            destination.objects.extend(objects);
        }
        destinations
    }
}

fn crds_by_destination(
    expansion: &Expansion,
    snapshot: &Snapshot,
    printed_crds: &PrintedCrds,
) -> Result<HashMap<String, Arc<Crds>>> {
    let needs_schemas = snapshot.policy.is_thorough || snapshot.options.normalize || snapshot.options.save_config;
    let apps = Vec::from_iter(expansion.apps.values());
    let by_app = parallel::map(&apps, needs_schemas, |app| {
        let mut own = Vec::new();
        for crd in app.resources().iter().map(|resource| &resource.node).filter(|node| is_crd(node)) {
            if needs_schemas {
                // One that cannot be printed fails its own app.
                own.extend(printed_crds.get_or_compute(SameNode(crd.clone()), || as_printed(crd)));
            } else {
                own.push(crd.clone());
            }
        }
        own
    });
    let mut given = snapshot.given_crds()?;
    given.extend(&expansion.given);
    let given = Arc::new(given);
    let mut crds: HashMap<String, Arc<Crds>> = HashMap::default();
    for (app, own) in apps.into_iter().zip(by_app) {
        let of_destination = crds.entry(app.apply.destination.clone()).or_insert_with(|| given.clone());
        if !own.is_empty() {
            Arc::make_mut(of_destination).extend(&own);
        }
    }
    Ok(crds)
}

fn covered_objects(expansion: &Expansion) -> HashSet<ObjectKey> {
    let of_entry: HashSet<_> = expansion.entry().resources().iter().map(|it| Object(&it.node).key()).collect();
    let mut covered = HashSet::default();
    for resource in expansion.apps.values().skip(1).flat_map(App::resources) {
        let key = Object(&resource.node).key();
        if of_entry.contains(&key) {
            covered.insert(key);
        }
    }
    covered
}

fn is_unmatched(finding: &Diagnostic) -> bool {
    [code::UNMATCHED_PATCH, code::UNMATCHED_IMAGE].map(Some).contains(&finding.code)
}

fn unmatched_rules(app: &App) -> HashSet<Span> {
    app.findings().iter().filter(|finding| is_unmatched(finding)).map(|finding| finding.span).collect()
}

/// The places of the rules that match nothing in one app, and that the definition of another has too, without that.
fn blanket_rules(expansion: &Expansion) -> HashSet<Span> {
    let unmatched: HashSet<Span> = expansion.apps.values().flat_map(unmatched_rules).collect();
    let mut blanket = HashSet::default();
    if unmatched.is_empty() {
        return blanket;
    }
    for app in expansion.apps.values().filter(|app| !app.id.kind.is_generator()) {
        let mut own = HashSet::default();
        add_spans(app.definition(), &unmatched, &mut own);
        blanket.extend(own.difference(&unmatched_rules(app)));
    }
    blanket
}

fn add_spans(node: &Node, wanted: &HashSet<Span>, found: &mut HashSet<Span>) {
    found.extend(wanted.get(&node.span));
    for item in node.items() {
        add_spans(item, wanted, found);
    }
    for entry in node.entries() {
        add_spans(&entry.value, wanted, found);
    }
}
