//! `dependsOn`: an app that waits for nothing that exists, or in a circle, is never applied.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, code, suggest};
use crate::kube::ObjectKey;
use crate::kube::printed::subject;
use crate::targets::app::App;
use crate::targets::controller::Settled;
use crate::targets::gaps::Wanted;
use crate::targets::id::{AppId, AppKind};
use crate::targets::tree::items_at;
use crate::yaml::Node;

/// Other apps of a circle that a message points at.
const MOST_SHOWN: usize = 4;
/// Apps that are compared with a misspelt one.
const MOST_CANDIDATES: usize = 2_000;

pub(super) fn findings<'a>(cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
    let apps = cluster.apps;
    let mut findings = Vec::new();
    let mut edges: Vec<Vec<(usize, &Node)>> = vec![Vec::new(); apps.len()];
    for (index, app) in apps.values().enumerate() {
        for entry in depends_on(app) {
            let wanted = wanted_by(app, entry);
            let id = ObjectKey::named(wanted.kind.word(), &wanted.namespace, &wanted.name);
            if let Some(other) = index_of(&wanted, apps) {
                edges[index].push((other, entry));
            } else if !cluster.world.is_external(&id) && cluster.world.get(&id).is_none() {
                let home = apps.get(&app.parent).map_or("", |parent| &parent.apply.destination);
                let finding = missing(cluster, app, entry, &id);
                findings.push((app, cluster.gaps.weigh(finding, home, Wanted::Definition(&id.namespace))));
            }
        }
    }
    for circle in circles(&edges) {
        let (first, entry) = circle[0];
        let names = suggest::list(circle.iter().map(|&(index, _)| &apps[index].id.name), 10);
        let message = format!("these wait for each other, so none is ever applied: {names}");
        let mut finding = Diagnostic::finding(code::DEPENDENCY_CYCLE, message)
            .at(entry.span)
            .about(subject(apps[first].definition(), "spec.dependsOn"));
        for (_, entry) in circle.iter().skip(1).take(MOST_SHOWN) {
            finding = finding.related(entry.span, "and this");
        }
        findings.push((&apps[first], finding));
    }
    findings
}

/// The entries of `dependsOn` that name an app of the cluster, each with that app.
pub(super) fn dependencies<'a>(app: &'a App, apps: &'a IndexMap<AppId, App>) -> Vec<(&'a Node, &'a App)> {
    let entries = depends_on(app).iter();
    entries.filter_map(|entry| Some((entry, &apps[index_of(&wanted_by(app, entry), apps)?]))).collect()
}

/// A ResourceSet waits for objects of any kind, which its references cover.
fn depends_on(app: &App) -> &[Node] {
    if app.id.kind == AppKind::ResourceSet { &[] } else { items_at(app.definition(), &["spec", "dependsOn"]) }
}

fn index_of(wanted: &AppId, apps: &IndexMap<AppId, App>) -> Option<usize> {
    apps.get_index_of(wanted).or_else(|| apps.get_index_of(&AppId { home: String::new(), ..wanted.clone() }))
}

fn wanted_by(app: &App, entry: &Node) -> AppId {
    let namespace = Some(entry.text_at(&["namespace"])).filter(|it| !it.is_empty()).unwrap_or(&app.id.namespace);
    AppId { namespace: namespace.to_owned(), name: entry.text_at(&["name"]).to_owned(), ..app.id.clone() }
}

/// Something else may create the app. That another has its name, or nearly, shows a mistake.
fn missing(cluster: Settled, app: &App, entry: &Node, id: &ObjectKey) -> Diagnostic {
    let message = format!("`dependsOn` names {id}, which no app of this cluster renders");
    let finding = Diagnostic::finding(code::MISSING_DEPENDENCY, message)
        .at(entry.get("name").map_or(entry.span, |name| name.span))
        .about(subject(app.definition(), "spec.dependsOn"));
    let is_peer = |other: &&AppId| other.kind == app.id.kind && **other != app.id;
    let peers = Vec::from_iter(cluster.apps.keys().filter(is_peer).take(MOST_CANDIDATES));
    if let Some(other) = peers.iter().find(|other| other.name == id.name) {
        return finding.hint(format_args!("add `namespace: {}`", other.namespace)).certain();
    }
    match peers.iter().find(|other| suggest::is_slip(&id.name, &other.name)) {
        Some(other) => finding.did_you_mean(&id.name, &other.name).certain(),
        None => finding.suggest(&id.name, peers.iter().map(|other| other.name.as_str())),
    }
}

/// One circle for each edge that closes one: its apps, each with the entry that leads to the next.
fn circles<'a>(edges: &[Vec<(usize, &'a Node)>]) -> Vec<Vec<(usize, &'a Node)>> {
    let (mut circles, mut is_seen) = (Vec::new(), vec![false; edges.len()]);
    let mut depth_of: Vec<Option<usize>> = vec![None; edges.len()];
    for start in 0..edges.len() {
        // Each app on the way, with how many of its edges have been taken.
        let mut way = Vec::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some((start, 0)));
        while let Some(&(app, taken)) = way.last() {
            let depth = way.len() - 1;
            (depth_of[app], way[depth].1) = (Some(depth), taken + 1);
            match edges[app].get(taken).map(|&(next, _)| (next, depth_of[next])) {
                None => {
                    depth_of[app] = None;
                    way.pop();
                }
                Some((_, Some(open))) if circles.len() < 100 => {
                    circles.push(way[open..].iter().map(|&(app, taken)| (app, edges[app][taken - 1].1)).collect());
                }
                Some((next, _)) if !std::mem::replace(&mut is_seen[next], true) => way.push((next, 0)),
                Some(_) => {}
            }
        }
    }
    circles
}
