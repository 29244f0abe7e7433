//! What an AppProject forbids its Applications: a source, a destination or a kind.

use foldhash::{HashMap, HashSet};

use super::{application, destination, generators};
use crate::diagnostic::source::SourceName;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::{present, subject, title};
use crate::kube::types;
use crate::targets::tree::{self, items_at};
use crate::targets::world::ObjectId;
use crate::targets::{App, AppId, Expansion};
use crate::util::glob::Glob;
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

pub(super) fn findings(expansion: &Expansion) -> Vec<(usize, Diagnostic)> {
    let projects: HashMap<&str, &Node> = expansion
        .world
        .of_kind("AppProject")
        .map(|project| (project.text_at(&["metadata", "name"]), project))
        .collect();
    let globals = global_projects(expansion);
    let whole = |project| with_inherited(expansion, project, globals.as_ref(), &projects);
    let rules: HashMap<&str, Option<Node>> = projects.iter().map(|(name, project)| (*name, whole(project))).collect();
    let mut crds = Crds::default();
    crds.extend(expansion.apps.values().flat_map(|app| &app.supplies).filter(|object| is_crd(object)));
    let may_lack_projects = projects.is_empty() || expansion.may_lack_apps();
    let mut findings = Vec::new();
    for (index, app) in expansion.apps.values().enumerate().filter(|(_, app)| app.id.kind == "Application") {
        let Some(named) = app.definition.at(&["spec", "project"]) else { continue };
        let is_external = expansion.world.is_external(&ObjectId::new("AppProject", &app.id.namespace, named.text()));
        match rules.get(named.text()) {
            Some(Some(project)) => {
                findings.extend(denials(expansion, app, project, &crds).into_iter().map(|it| (index, it)))
            }
            Some(None) => {}
            None if may_lack_projects || is_external || matches!(named.text(), "default" | "") => {}
            None => {
                let message = format!("`project` names the AppProject `{}`, which no app renders", named.text());
                let finding = Diagnostic::finding(code::MISSING_DEPENDENCY, message).at(named.span);
                findings.push((
                    index,
                    finding
                        .about(subject(&app.definition, "spec.project"))
                        .suggest(named.text(), projects.keys().copied()),
                ));
            }
        }
    }
    findings
}

/// The list `globalProjects` of `argocd-cm`. `None` if that may come from an app that could not be rendered.
fn global_projects(expansion: &Expansion) -> Option<Node> {
    let need = super::settings::need(&["data", "globalProjects"]);
    let Some(setting) = expansion.world.answer(&need, &AppId::default()).objects.pop() else {
        return (!expansion.may_lack_apps()).then(Node::default);
    };
    let text = setting.text_unless_null().to_owned();
    // Argo CD passes over a list that it cannot read.
    let parsed = tree::parse(SourceName::Label("globalProjects".into()), text, expansion.snapshot().sources());
    Some(parsed.unwrap_or_default())
}

/// A project with what the global projects that select it add. `None` if that is not known.
fn with_inherited(
    expansion: &Expansion,
    project: &Node,
    globals: Option<&Node>,
    projects: &HashMap<&str, &Node>,
) -> Option<Node> {
    let labels = project.at(&["metadata", "labels"]).filter(|labels| !labels.entries().is_empty());
    let Some(globals) = globals else { return labels.is_none().then(|| project.clone()) };
    let mut whole = project.clone();
    for global in
        globals.items().iter().filter(|it| it.text_at(&["projectName"]) != project.text_at(&["metadata", "name"]))
    {
        let selector = global.get("labelSelector").cloned().unwrap_or_default();
        let id =
            ObjectId::new("AppProject", project.text_at(&["metadata", "namespace"]), global.text_at(&["projectName"]));
        let parent =
            match (generators::selects(&selector, |key| Some(labels?.get(key)?.text())), projects.get(&*id.name)) {
                (Ok(false), _) => continue,
                (Ok(true), Some(parent)) => parent,
                (Ok(true), None) if expansion.may_lack_apps() || expansion.world.is_external(&id) => return None,
                // Argo CD stops at an entry that it cannot follow.
                _ => break,
            };
        for list in INHERITED.into_iter().filter(|list| !items_at(parent, &["spec", list]).is_empty()) {
            let items = [&whole, parent].map(|it| items_at(it, &["spec", list])).concat();
            let span = whole.at(&["spec", list]).or(parent.at(&["spec", list]))?.span;
            whole.ensure_map("spec")?.insert(Key::new(list, span), Node::list(items, span));
        }
    }
    Some(whole)
}

fn denials(expansion: &Expansion, app: &App, project: &Node, crds: &Crds) -> Vec<Diagnostic> {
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
        expansion
            .world
            .of_kind("Secret")
            .any(|it| has(it, "project", project.text_at(&["metadata", "name"])) && has(it, key, value))
    };
    for url in application::sources(&app.definition).iter().filter_map(|source| source.get("repoURL")) {
        if !allows_source(project, url.text()) && !is_scoped("url", url.text()) {
            deny(format!("the source `{}`", url.text()), url, &app.definition, "sourceRepos");
        }
    }
    let cluster = destination(&app.definition, &expansion.world);
    let allows = |namespace: &str| allows_destination(project, &cluster, namespace) || is_scoped("server", &cluster[1]);
    let mut seen = HashSet::from_iter([app.conduct.namespace.as_str()]);
    if let Some(node) = app.definition.at(&["spec", "destination"]).filter(|_| !allows(&app.conduct.namespace)) {
        let name = if cluster[0].is_empty() { &cluster[1] } else { &cluster[0] };
        deny(format!("the namespace `{}` of `{name}`", app.conduct.namespace), node, &app.definition, "destinations");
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

fn allows_destination(project: &Node, cluster: &[String; 2], namespace: &str) -> bool {
    let admits = |pattern: &str, text: &str| {
        pattern.strip_prefix('!').map_or_else(|| matches(pattern, text), |it| !matches(it, text))
    };
    let mut is_allowed = false;
    for rule in items_at(project, &["spec", "destinations"]) {
        let [name, server, space] = ["name", "server", "namespace"].map(|key| rule.text_at(&[key]));
        // What is not known of the cluster may be anything.
        let fits = |pattern: &str, known: &str| !pattern.is_empty() && (known.is_empty() || admits(pattern, known));
        let is_cluster = fits(name, &cluster[0]) || fits(server, &cluster[1]);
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
