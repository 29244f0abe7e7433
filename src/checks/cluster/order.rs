//! What can never be applied to a new cluster, because what it needs comes only after it.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::elsewhere::Elsewhere;
use super::{ALWAYS_THERE, Applied, ClosedWorld};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::crds::{defined_kind, is_crd};
use crate::kube::links::{makers, pods, references};
use crate::kube::printed::{subject, title};
use crate::kube::{Object, ObjectKey};
use crate::targets::{App, Phase, Run, Sequence, Stall, Step, Wanted, Write};
use crate::yaml::Node;

/// The kinds without which a pod does not start.
const NEEDED_BY_PODS: [&str; 4] = ["Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Need<'a> {
    Kind { group: &'a str, kind: &'a str },
    Namespace(&'a str),
    Object(ObjectKey),
}

#[derive(Clone, Copy)]
struct Provider<'a> {
    app: &'a App,
    step: Step,
    span: Span,
}

struct Order<'o, 'a> {
    world: &'o ClosedWorld<'a>,
    sequence: &'o Sequence<'a>,
    elsewhere: &'o Elsewhere<'o>,
    providers: HashMap<Need<'a>, Vec<Provider<'a>>>,
    /// What a new cluster has before any app runs.
    at_start: HashSet<Need<'a>>,
}

/// One for each app and need.
pub(super) fn findings<'a>(
    world: &ClosedWorld<'a>,
    sequence: &Sequence<'a>,
    elsewhere: &Elsewhere,
) -> Vec<(&'a App, Diagnostic)> {
    let order = Order::new(world, sequence, elsewhere);
    let mut findings = Vec::new();
    for of_app in world.objects.chunk_by(|one, other| one.app.id == other.app.id) {
        let app = of_app[0].app;
        if !app.id.is_entry() && !app.id.kind.is_generator() {
            findings.extend(order.of_app(app, of_app).into_iter().map(|finding| (app, finding)));
        }
    }
    findings
}

impl<'o, 'a> Order<'o, 'a> {
    fn new(world: &'o ClosedWorld<'a>, sequence: &'o Sequence<'a>, elsewhere: &'o Elsewhere) -> Self {
        let mut providers: HashMap<Need, Vec<Provider>> = HashMap::default();
        let mut at_start = HashSet::from_iter(ALWAYS_THERE.map(Need::Namespace));
        for node in world.given {
            at_start.extend(met_by(node));
            at_start.insert(Need::Namespace(Object(node).namespace()));
        }
        for &app in &world.apps {
            if app.id.is_entry() {
                at_start.extend(app.resources().iter().flat_map(|resource| met_by(&resource.node)));
            } else if app.apply.creates_namespace {
                let provider = Provider { app, step: Step::of(Phase::Preparation), span: app.namespace_span() };
                providers.entry(Need::Namespace(&app.apply.namespace)).or_default().push(provider);
            }
            if app.parent.is_entry() {
                at_start.insert(Need::Namespace(&app.id.namespace));
            }
        }
        for Applied { app, node, .. } in &world.objects {
            let needs = met_by(node);
            if needs.is_empty() || !is_installed(sequence, app, node) {
                continue;
            }
            let step = sequence.applier(app).step(Object(node));
            for need in needs {
                providers.entry(need).or_default().push(Provider { app, step, span: Object(node).name_span() });
            }
        }
        Order { world, sequence, elsewhere, providers, at_start }
    }

    fn of_app(&self, app: &'a App, objects: &[Applied<'a>]) -> Vec<Diagnostic> {
        // The earliest stall is the one that holds back the most.
        let mut earliest: IndexMap<Need, (Stall, &Node)> = IndexMap::new();
        for Applied { node, .. } in objects {
            for (need, stall) in self.needs(app, node) {
                if earliest.get(&need).is_none_or(|(first, _)| stall.step < first.step)
                    && is_installed(self.sequence, app, node)
                {
                    earliest.insert(need, (stall, node));
                }
            }
        }
        let mut held_back = HashMap::default();
        let mut findings = Vec::new();
        for (need, (stall, node)) in earliest {
            let held_back = held_back.entry(stall).or_insert_with(|| self.sequence.held_back_by(app, stall));
            let providers = &self.providers[&need];
            let is_late = providers.iter().all(|provider| held_back.covers(provider.app, provider.step));
            if is_late && !held_back.covers_all_of(app) {
                findings.extend(self.finding(app, node, &need, providers[0]));
            }
        }
        findings
    }

    /// Those that some app provides, each with how the app stalls for want of it.
    fn needs(&self, app: &App, node: &'a Node) -> Vec<(Need<'a>, Stall)> {
        let object = Object(node);
        let applier = self.sequence.applier(app);
        let providers_of = |need: &Need<'a>| self.providers.get(need).filter(|_| !self.at_start.contains(need));
        let mut needs = Vec::new();

        let kind = Need::Kind { group: object.group(), kind: object.kind() };
        // A chart that asks whether the API is there leaves the object out until it is.
        if let Some(providers) = providers_of(&kind).filter(|_| !app.asks_about_group(object.group())) {
            let has_crd = providers.iter().any(|provider| provider.app.id == app.id);
            needs.push((kind, Stall { step: applier.step_of_unknown_kind(object, has_crd), is_failure: true }));
        }
        let namespace = Need::Namespace(object.namespace());
        if providers_of(&namespace).is_some() {
            needs.push((namespace, Stall { step: applier.step(object), is_failure: true }));
        }
        if starts_pods(object) && applier.awaits(object) {
            let needed = needed_by_pods(node).into_iter().filter(|need| providers_of(need).is_some());
            needs.extend(needed.map(|need| (need, Stall { step: applier.step(object), is_failure: false })));
        }
        needs
    }

    fn finding(&self, app: &App, node: &Node, need: &Need, provider: Provider) -> Option<Diagnostic> {
        let (what, is_made_elsewhere, wanted) = match need {
            Need::Kind { group, kind } => {
                let is_there = self.world.cluster.tool.brings(group, kind) || self.elsewhere.may_define(group, kind);
                ("its CRD".to_owned(), is_there, Wanted::ClusterScoped)
            }
            Need::Namespace(name) => {
                let is_there = self.elsewhere.may_make(app, &ObjectKey::named("Namespace", "", name));
                (format!("the namespace `{name}`"), is_there, Wanted::Namespace)
            }
            Need::Object(key) => (key.to_string(), self.elsewhere.may_make(app, key), Wanted::Object(&key.namespace)),
        };
        if is_made_elsewhere {
            return None;
        }
        let source = if provider.app.id == app.id {
            "the same app gets to it only afterwards".to_owned()
        } else {
            format!("it comes from `{}`, which waits for `{}`", provider.app.id.name, app.id.name)
        };
        let message = format!("on a new cluster, {} waits for ever for {what}: {source}", title(node));
        let finding = Diagnostic::finding(code::NEEDED_TOO_EARLY, message)
            .at(Object(node).name_span())
            .about(subject(node, ""))
            .related(provider.span, "this comes too late")
            .hint("move it to a later wave, or to an app of its own that depends on what it needs");
        Some(self.world.gaps.weigh(finding, self.world.name, wanted))
    }
}

fn is_installed(sequence: &Sequence, app: &App, node: &Node) -> bool {
    !matches!(sequence.applier(app).write(Object(node), None, Run::First), Write::Never(_))
}

/// The needs that an object meets, by itself or through the controller that reads it.
fn met_by(node: &Node) -> Vec<Need<'_>> {
    let object = Object(node);
    if is_crd(node) {
        let (group, kind) = defined_kind(node);
        return vec![Need::Kind { group, kind }];
    }
    if object.group_and_kind() == ("", "Namespace") {
        return vec![Need::Namespace(object.name())];
    }
    let mut needs = Vec::new();
    if NEEDED_BY_PODS.contains(&object.kind()) {
        needs.push(Need::Object(ObjectKey::named(object.kind(), object.namespace(), object.name())));
    }
    for made in makers::made_by(node).filter(|made| !made.is_prefix) {
        needs.push(Need::Object(ObjectKey::named(made.kind, made.namespace, &made.name)));
    }
    needs
}

fn starts_pods(object: Object) -> bool {
    matches!(object.kind(), "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "Pod")
        && object.0.text_at(&["spec", "replicas"]) != "0"
        && object.0.text_at(&["spec", "suspend"]) != "true"
}

/// A pod starts without its pull secrets, and every namespace gets the account `default`.
fn needed_by_pods(node: &Node) -> Vec<Need<'_>> {
    let pull_secrets =
        pods::template(node).and_then(|pod| pod.at(&["spec", "imagePullSecrets"])).map_or(&[][..], Node::items);
    let mut needs = Vec::new();
    for reference in references::of(node).into_iter().filter(|reference| NEEDED_BY_PODS.contains(&reference.kind)) {
        let name = reference.name.text();
        let is_dispensable = (reference.kind == "ServiceAccount" && name == "default")
            || pull_secrets.iter().any(|secret| secret.get("name").is_some_and(|it| std::ptr::eq(it, reference.name)));
        if !is_dispensable {
            needs.push(Need::Object(ObjectKey::named(reference.kind, reference.namespace, name)));
        }
    }
    needs
}
