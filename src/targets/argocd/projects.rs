//! What an AppProject forbids its Applications: a source, a destination or a kind.

use foldhash::{HashMap, HashSet};

use super::clusters::destination;
use super::source;
use crate::diagnostic::source::SourceName;
use crate::diagnostic::{Diagnostic, code, suggest};
use crate::go::glob::Glob;
use crate::kube::ObjectKey;
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::{present, subject, title};
use crate::kube::types;
use crate::targets::app::App;
use crate::targets::controller::Settled;
use crate::targets::gaps::{Wanted, not_judged};
use crate::targets::id::{AppId, AppKind};
use crate::targets::label_selector::selects;
use crate::targets::tree::{self, items_at};
use crate::targets::world::ClusterAddress;
use crate::yaml::{Key, Node};

/// The lists to which a global project adds its own.
const INHERITED: [&str; 6] = [
    "sourceRepos",
    "destinations",
    "clusterResourceWhitelist",
    "clusterResourceBlacklist",
    "namespaceResourceWhitelist",
    "namespaceResourceBlacklist",
];

/// A project with what it inherits.
struct Rules<'a> {
    project: Node,
    /// An app that could not be rendered, and that may supply more for the project to inherit.
    in_doubt_for: Option<&'a AppId>,
}

struct Projects<'a> {
    cluster: Settled<'a>,
    by_name: HashMap<&'a str, &'a Node>,
    /// The list `globalProjects` of `argocd-cm`, if that ConfigMap is known.
    globals: Option<Node>,
}

pub(super) fn findings<'a>(cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
    let by_name = cluster.world.of_kind("AppProject").map(|project| (project.text_at(&["metadata", "name"]), project));
    let projects = Projects { cluster, by_name: by_name.collect(), globals: global_projects(cluster) };
    let rules: HashMap<&str, Option<Rules>> =
        projects.by_name.iter().map(|(name, project)| (*name, projects.with_inherited(project))).collect();
    let mut crds = Crds::default();
    crds.extend(cluster.apps.values().flat_map(|app| &app.rendering.supplies).filter(|object| is_crd(object)));

    let mut findings = Vec::new();
    for app in cluster.apps.values().filter(|app| app.id.kind == AppKind::Application) {
        let Some(named) = app.definition().at(&["spec", "project"]) else { continue };
        match rules.get(named.text()) {
            Some(Some(Rules { project, in_doubt_for })) => {
                for denial in denials(cluster, app, project, &crds) {
                    findings.push((app, in_doubt_for.iter().fold(denial, |denial, other| not_judged(denial, other))));
                }
            }
            Some(None) => {}
            None => findings.extend(projects.missing(app, named).map(|finding| (app, finding))),
        }
    }
    findings
}

fn global_projects(cluster: Settled) -> Option<Node> {
    let query = super::settings::query(&["data", "globalProjects"]);
    let text = cluster.world.answer(&query, &AppId::default()).objects.pop()?.text_unless_null().to_owned();
    if text.is_empty() {
        return Some(Node::default());
    }
    // Argo CD passes over a list that it cannot read.
    Some(tree::parse(SourceName::Label("globalProjects".into()), text, cluster.sources).unwrap_or_default())
}

impl<'a> Projects<'a> {
    fn missing(&self, app: &App, named: &Node) -> Option<Diagnostic> {
        let name = named.text();
        let is_external = self.cluster.world.is_external(&ObjectKey::named("AppProject", &app.id.namespace, name));
        if self.by_name.is_empty() || is_external || matches!(name, "default" | "") {
            return None;
        }
        let message = format!("`project` names the AppProject `{name}`, which no app renders");
        let known = || self.by_name.keys().copied().chain(["default"]);
        let mut finding = Diagnostic::finding(code::MISSING_DEPENDENCY, message)
            .at(named.span)
            .about(subject(app.definition(), "spec.project"))
            .suggest(name, known());
        if suggest::closest(name, known()).is_some_and(|near| suggest::is_slip(name, near)) {
            finding = finding.certain();
        }
        Some(self.cluster.gaps.weigh(finding, "", Wanted::Definition(&app.id.namespace)))
    }

    /// `None` if the project inherits from one that only the cluster has.
    fn with_inherited(&self, project: &Node) -> Option<Rules<'a>> {
        let namespace = project.text_at(&["metadata", "namespace"]);
        let labels = project.at(&["metadata", "labels"]).filter(|labels| !labels.entries().is_empty());
        let mut rules = Rules { project: project.clone(), in_doubt_for: None };
        let Some(globals) = &self.globals else {
            // `argocd-cm` may come from the chart that installs Argo CD.
            rules.in_doubt_for = labels.and(self.cluster.gaps.supplier("", Wanted::Object(namespace)));
            return Some(rules);
        };
        for global in globals.items() {
            let name = global.text_at(&["projectName"]);
            if name == project.text_at(&["metadata", "name"]) {
                continue;
            }
            let selector = global.get("labelSelector").cloned().unwrap_or_default();
            let is_selected = selects(&selector, |key| Some(labels?.get(key)?.text()));
            match (is_selected, self.by_name.get(name)) {
                (Ok(false), _) => {}
                (Ok(true), Some(parent)) => inherit(&mut rules.project, parent),
                (Ok(true), None)
                    if self.cluster.world.is_external(&ObjectKey::named("AppProject", namespace, name)) =>
                {
                    return None;
                }
                // Argo CD stops at an entry that it cannot follow.
                (Ok(true), None) => {
                    rules.in_doubt_for = self.cluster.gaps.supplier("", Wanted::Definition(namespace));
                    break;
                }
                (Err(_), _) => break,
            }
        }
        Some(rules)
    }
}

fn inherit(project: &mut Node, parent: &Node) {
    for list in INHERITED {
        let Some(inherited) = parent.at(&["spec", list]).filter(|list| !list.items().is_empty()) else { continue };
        let items = [items_at(project, &["spec", list]), inherited.items()].concat();
        let span = project.at(&["spec", list]).unwrap_or(inherited).span;
        if let Some(spec) = project.ensure_map("spec") {
            spec.insert(Key::new(list, span), Node::list(items, span));
        }
    }
}

fn denials(settled: Settled, app: &App, project: &Node, crds: &Crds) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut deny = |what: String, node: &Node, object: &Node, list: &str| {
        let finding =
            Diagnostic::finding(code::PROJECT_DENIES, format_args!("{} does not allow {what}", title(project)));
        let rule = project.at(&["spec", list]).unwrap_or(project);
        findings.push(
            finding.at(node.span).about(subject(object, list)).related(rule.span, format_args!("by its `{list}`")),
        );
    };
    // A repository's or a cluster's own Secret may give it to a project too.
    let is_scoped = |key: &str, value: &str| {
        let has =
            |secret, key, value| crate::targets::world::datum(secret, key).is_some_and(|datum| datum.text == value);
        settled
            .world
            .of_kind("Secret")
            .any(|it| has(it, "project", project.text_at(&["metadata", "name"])) && has(it, key, value))
    };
    for url in source::all_of(app.definition()).iter().filter_map(|source| source.get("repoURL")) {
        if !allows_source(project, url.text()) && !is_scoped("url", url.text()) {
            deny(format!("the source `{}`", url.text()), url, app.definition(), "sourceRepos");
        }
    }
    let cluster = destination(app.definition(), settled.world);
    let allows =
        |namespace: &str| allows_destination(project, &cluster, namespace) || is_scoped("server", &cluster.server);
    let mut seen = HashSet::from_iter([app.apply.namespace.as_str()]);
    if let Some(node) = app.definition().at(&["spec", "destination"]).filter(|_| !allows(&app.apply.namespace)) {
        let name = if cluster.name.is_empty() { &cluster.server } else { &cluster.name };
        deny(format!("the namespace `{}` of `{name}`", app.apply.namespace), node, app.definition(), "destinations");
    }
    for resource in app.resources() {
        let (id, object) = (resource.id(), &resource.node);
        let built_in = types::kind(&id.api_version, &id.kind).map(|kind| kind.namespaced);
        let known =
            built_in.or(crds.of(object).map(|crd| crd.is_namespaced())).or((!id.namespace.is_empty()).then_some(true));
        // A kind whose scope is not known is denied only if it would be either way.
        let lists = known
            .map_or(vec![true, false], |it| vec![it])
            .into_iter()
            .map(|it| denying_list(project, resource.gvk().group, id, it));
        if let Some(list) = lists.collect::<Option<Vec<_>>>().and_then(|mut lists| lists.pop()) {
            deny(format!("the kind {}", id.kind), object.get("kind").unwrap_or(object), object, list);
        }
        if let Some(namespace) =
            object.at(&["metadata", "namespace"]).filter(|_| known == Some(true) && !id.namespace.is_empty())
            && seen.insert(namespace.text())
            && !allows(namespace.text())
        {
            deny(format!("the namespace `{}`", id.namespace), namespace, object, "destinations");
        }
    }
    findings
}

fn matches(pattern: &str, text: &str) -> bool {
    Glob::extended(pattern).is_some_and(|glob| glob.across_slashes().matches(text))
}

/// Some pattern has to admit it, and none that starts with `!` may refuse it.
fn allows_source(project: &Node, url: &str) -> bool {
    let normal = |url: &str| {
        let url = url.trim().to_lowercase();
        let url = if url.contains("://") || !url.contains('@') { url } else { url.replacen(':', "/", 1) };
        url.trim_start_matches("ssh://").trim_end_matches(".git").to_owned()
    };
    let fits = |pattern: &str| Glob::extended(&normal(pattern)).is_some_and(|glob| glob.matches(&normal(url)));
    let patterns = || items_at(project, &["spec", "sourceRepos"]).iter().map(Node::text);
    !patterns().filter_map(|pattern| pattern.strip_prefix('!')).any(fits)
        && patterns().any(|pattern| pattern == "*" || pattern.starts_with('!') || fits(pattern))
}

fn allows_destination(project: &Node, cluster: &ClusterAddress, namespace: &str) -> bool {
    let admits = |pattern: &str, text: &str| {
        pattern.strip_prefix('!').map_or_else(|| matches(pattern, text), |it| !matches(it, text))
    };
    let mut is_allowed = false;
    for rule in items_at(project, &["spec", "destinations"]) {
        let [name, server, space] = ["name", "server", "namespace"].map(|key| rule.text_at(&[key]));
        // What is not known of the cluster may be anything.
        let fits = |pattern: &str, known: &str| !pattern.is_empty() && (known.is_empty() || admits(pattern, known));
        let is_cluster = fits(name, &cluster.name) || fits(server, &cluster.server);
        match (is_cluster, admits(space, namespace)) {
            (true, true) => is_allowed = true,
            (false, true) if name.starts_with('!') || server.starts_with('!') => return false,
            (true, false) if space.starts_with('!') => return false,
            _ => {}
        }
    }
    is_allowed
}

/// Namespaced kinds are allowed unless a list says otherwise, and the others only if one says so.
fn denying_list(
    project: &Node,
    group: &str,
    id: &crate::kustomize::resource::Id,
    is_namespaced: bool,
) -> Option<&'static str> {
    let [allowed, denied] = match is_namespaced {
        true => ["namespaceResourceWhitelist", "namespaceResourceBlacklist"],
        false => ["clusterResourceWhitelist", "clusterResourceBlacklist"],
    };
    let has = |list: &str| {
        items_at(project, &["spec", list]).iter().any(|entry| {
            let name = entry.text_at(&["name"]);
            matches(entry.text_at(&["group"]), group)
                && matches(entry.text_at(&["kind"]), &id.kind)
                && (name.is_empty() || matches(name, &id.name))
        })
    };
    let is_open = is_namespaced && project.get("spec").and_then(|spec| present(spec, allowed)).is_none();
    if has(denied) { Some(denied) } else { (!is_open && !has(allowed)).then_some(allowed) }
}
