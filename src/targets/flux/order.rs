//! `dependsOn`: an app that waits for nothing that exists, or in a circle, is never applied.

use crate::diagnostic::{Diagnostic, code, suggest};
use crate::kube::printed::subject;
use crate::targets::tree::items_at;
use crate::targets::world::ObjectId;
use crate::targets::{App, AppId, Expansion};
use crate::yaml::Node;

pub(super) fn findings(expansion: &Expansion) -> Vec<(usize, Diagnostic)> {
    let (apps, mut findings) = (&expansion.apps, Vec::new());
    let may_lack_apps = expansion.may_lack_apps();
    let mut edges: Vec<Vec<(usize, &Node)>> = vec![Vec::new(); apps.len()];
    for (index, app) in apps.values().enumerate() {
        for entry in items_at(&app.definition, &["spec", "dependsOn"]) {
            let wanted = wanted_by(app, entry);
            let id = ObjectId::new(wanted.kind, &wanted.namespace, &wanted.name);
            match apps
                .get_index_of(&wanted)
                .or_else(|| apps.get_index_of(&AppId { home: String::new(), ..wanted.clone() }))
            {
                Some(other) => edges[index].push((other, entry)),
                None if may_lack_apps || expansion.world.is_external(&id) || expansion.world.get(&id).is_some() => {}
                None => findings.push((index, missing(expansion, app, entry, &id))),
            }
        }
    }
    for circle in circles(&edges) {
        let ((first, entry), names) = (circle[0], circle.iter().map(|&(index, _)| &apps[index].id.name));
        let message = format!("these wait for each other, so none is ever applied: {}", suggest::list(names, 10));
        let finding = Diagnostic::finding(code::DEPENDENCY_CYCLE, message)
            .about(subject(&apps[first].definition, "spec.dependsOn"));
        let others = circle[1..].iter().take(4);
        findings
            .push((first, others.fold(finding.at(entry.span), |it, (_, entry)| it.related(entry.span, "and this"))));
    }
    findings
}

fn wanted_by(app: &App, entry: &Node) -> AppId {
    let namespace = Some(entry.text_at(&["namespace"])).filter(|it| !it.is_empty()).unwrap_or(&app.id.namespace);
    AppId { namespace: namespace.to_owned(), name: entry.text_at(&["name"]).to_owned(), ..app.id.clone() }
}

fn missing(expansion: &Expansion, app: &App, entry: &Node, id: &ObjectId) -> Diagnostic {
    let finding = Diagnostic::finding(
        code::MISSING_DEPENDENCY,
        format_args!("`dependsOn` names {id}, which no app of this cluster renders"),
    )
    .at(entry.get("name").map_or(entry.span, |name| name.span))
    .about(subject(&app.definition, "spec.dependsOn"));
    let peers = || expansion.apps.keys().filter(|other| other.kind == id.kind).take(2_000);
    match peers().find(|other| other.name == id.name) {
        Some(other) => finding.hint(format_args!("add `namespace: {}`", other.namespace)),
        None => finding.suggest(&id.name, peers().map(|other| other.name.as_str())),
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
