//! What a change does to the apps of one cluster, and what the controller then does to their objects.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{AppPlace, Root, Status};
use crate::checks::cluster::identity;
use crate::checks::links;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Result, code, suggest};
use crate::review::compare::{self, Action, Change, Fate, Hazard, Rules};
use crate::session::Output;
use crate::session::clusters::{Reached, name_of};
use crate::session::installed::Installed;
use crate::targets::{self, App, AppId, Expansion, has_finalizer};
use crate::util::paths::Paths;
use crate::util::{count, parallel};

/// One state of a cluster.
struct Side<'a> {
    expansion: &'a Expansion,
    installed: Installed<'a>,
}

/// One app on both sides, old and new.
struct Compared<'a> {
    id: &'a AppId,
    apps: [Option<&'a App>; 2],
    outputs: [Option<Output>; 2],
    root: Root,
}

pub(super) fn compare_cluster(reached: &mut Reached, changed: &Paths, rules: Rules) -> Result<Vec<Root>> {
    let Reached { now, before: Some(before), ids } = reached else { return Ok(Vec::new()) };
    let render = |side: &mut Expansion| side.render(|app| ids.contains(&app.id));
    parallel::join(true, || render(before), || render(now));
    let order = now.apps.keys().chain(before.apps.keys().filter(|id| !now.apps.contains_key(*id)));
    let order = Vec::from_iter(order.filter(|id| ids.contains(*id)).cloned());
    let mut roots = compare_apps([before, now], &order, rules)?;
    if now.snapshot().policy.wants(code::BROKEN_REFERENCE) {
        // Only what is taken away can be missed by an app that has not changed.
        if roots.iter().flat_map(|(_, root)| &root.changes).any(may_take_away) {
            parallel::join(true, || before.render(|_| true), || now.render(|_| true));
        }
        for (id, hazard) in broken_links([before, now])? {
            root_of(&mut roots, now, &id).hazards.push(hazard);
        }
    }
    for app in now.apps.values() {
        let edited = app.inputs.pinned.iter().filter(|(_, path)| changed.touches(path));
        for pin in BTreeSet::from_iter(edited.clone().map(|(pin, _)| pin)) {
            let files = changed
                .iter()
                .filter(|file| edited.clone().any(|(_, path)| file.starts_with(path)))
                .map(|it| display_path(it));
            let message =
                format!("the app is pinned to `{pin}`, so the edit of {} changes nothing", suggest::list(files, 3));
            root_of(&mut roots, now, &app.id).hazards.push(Hazard { code: code::PINNED_SOURCE, message });
        }
    }
    // An entry that apps cover, or that has not changed, is not worth a line.
    roots.retain(|(id, root)| !id.is_entry() || root.differs() || !root.hazards.is_empty());
    Ok(roots.into_iter().map(|(_, root)| root).collect())
}

fn new_root(expansion: &Expansion, app: &App, status: Status) -> Root {
    let id = if app.id.is_entry() { String::new() } else { app.id.to_string() };
    let place =
        AppPlace { cluster: expansion.cluster().name.clone(), id, destination: app.conduct.destination.clone() };
    Root { app: Some(place), ..Root::new(name_of(expansion, &app.id), status, Vec::new(), Vec::new()) }
}

/// An app that the change does not reach may have a hazard all the same.
fn root_of<'a>(roots: &'a mut Vec<(AppId, Root)>, now: &Expansion, id: &AppId) -> &'a mut Root {
    let index = roots.iter().position(|(own, _)| own == id).unwrap_or_else(|| {
        roots.push((id.clone(), new_root(now, &now.apps[id], Status::Compared)));
        roots.len() - 1
    });
    &mut roots[index].1
}

fn compare_apps(expansions: [&Expansion; 2], order: &[AppId], rules: Rules) -> Result<Vec<(AppId, Root)>> {
    let [old, new] =
        expansions.map(|expansion| Installed::new(expansion).map(|installed| Side { expansion, installed }));
    let sides = [&old?, &new?];
    let mut all: Vec<Compared> = parallel::map(&Vec::from_iter(order), true, |&id| compare_app(sides, id, rules))
        .into_iter()
        .collect::<Result<_>>()?;
    find_moves(sides, &mut all, rules)?;
    for Compared { apps: [then, now], outputs: [before, _], root, .. } in &mut all {
        let (Some(then), Some(before)) = (then, before) else { continue };
        let deletes = |change: &Change| match *now {
            Some(now) => sides[1].expansion.deletes(now, &before.resources[change.index].node, false),
            None => {
                is_deleted(sides, then) && sides[0].expansion.deletes(then, &before.resources[change.index].node, true)
            }
        };
        for change in root.changes.iter_mut().filter(|change| change.action == Action::Removed) {
            change.fate = Some(if deletes(change) { Fate::Deleted } else { Fate::Orphaned });
            change.hazards.retain(|_| change.fate == Some(Fate::Deleted));
        }
    }
    for Compared { apps, root, .. } in &mut all {
        if let ([Some(then), None], Status::Removed) = (apps, &root.status)
            && has_finalizer(&then.definition)
        {
            let objects = if then.error().is_some() {
                "its objects".to_owned()
            } else {
                count(root.count(Action::Removed), "object")
            };
            let message = format!("`{}` is removed, and its finalizer deletes {objects}", then.id.name);
            root.hazards
                .extend((objects != "0 objects").then_some(Hazard { code: code::DESTRUCTIVE_REMOVAL, message }));
        }
    }
    Ok(all.into_iter().map(|compared| (compared.id.clone(), compared.root)).collect())
}

/// Whether the cluster loses the definition of an app that is no longer rendered.
fn is_deleted([old, new]: [&Side; 2], app: &App) -> bool {
    // An app may define itself, or two may define each other.
    let mut app = app;
    for _ in 0..old.expansion.apps.len() {
        if let Some(parent) = new.expansion.apps.get(&app.parent) {
            return new.expansion.deletes(parent, &app.definition, false);
        }
        match old.expansion.apps.get(&app.parent).filter(|parent| old.expansion.deletes(parent, &app.definition, true))
        {
            Some(parent) => app = parent,
            None => return false,
        }
    }
    true
}

/// Whether an app is missing from one side only because what defines it could not be rendered there.
fn is_out_of_sight([has, lacks]: [&Side; 2], app: &App) -> bool {
    let parents =
        std::iter::successors(Some(app), |app| has.expansion.apps.get(&app.parent).filter(|_| !app.id.is_entry()));
    let nearest = parents.take(has.expansion.apps.len()).find_map(|app| lacks.expansion.apps.get(&app.id));
    nearest.is_some_and(|parent| parent.error().is_some() && !is_absent(lacks, parent))
}

/// The entry of a cluster that this side does not have at all.
fn is_absent(side: &Side, app: &App) -> bool {
    app.id.is_entry() && !side.expansion.snapshot().view().exists(&side.expansion.cluster().entry)
}

fn compare_app<'a>(sides @ [old, new]: [&Side<'a>; 2], id: &'a AppId, rules: Rules) -> Result<Compared<'a>> {
    let apps = [old.expansion.apps.get(id).filter(|app| !is_absent(old, app)), new.expansion.apps.get(id)];
    let [before, after] = [0, 1].map(|side| apps[side].map(|app| sides[side].installed.output(app)).transpose());
    let report = |side: usize, error| sides[side].expansion.snapshot().report(Clone::clone(error));
    let is_skip = |error| targets::Status::of(error) == targets::Status::Skipped;
    let is_hidden = match apps {
        [Some(then), None] => is_out_of_sight([old, new], then),
        [None, Some(now)] => is_out_of_sight([new, old], now),
        _ => false,
    };
    let status = match (&before, &after) {
        (_, Ok(None)) | (Ok(None), Ok(_)) if is_hidden => Status::Compared,
        (_, Ok(None)) => Status::Removed,
        (_, Err(error)) if is_skip(error) => Status::Skipped(report(1, error)),
        (Err(old), Err(error)) if !is_skip(old) => Status::StillBroken(report(1, error)),
        (_, Err(error)) => Status::Broken(report(1, error)),
        (Err(error), _) if is_skip(error) => Status::Skipped(report(0, error)),
        (Err(error), _) => Status::WasBroken(report(0, error)),
        (Ok(None), _) => Status::Added,
        _ => Status::Compared,
    };
    let (side, app) =
        apps[1].map(|app| (new, app)).or(apps[0].map(|app| (old, app))).unwrap_or((new, &new.expansion.apps[0]));
    let mut root = new_root(side.expansion, app, status);
    root.findings.extend(apps[1].and_then(|app| new.installed.skip(app)));
    let mut outputs = match (before, after) {
        (Ok(before), Ok(after)) if !is_hidden => [before, after],
        _ => [None, None],
    };
    // In another cluster or namespace, the same manifest is another object.
    let homes = apps.map(|app| app.map(|app| (&app.conduct.destination, &app.conduct.namespace)));
    if matches!(homes, [Some(then), Some(now)] if then.1 != now.1) {
        for (side, output) in outputs.iter_mut().enumerate() {
            output
                .iter_mut()
                .zip(apps[side])
                .try_for_each(|(output, app)| sides[side].installed.settle(app, output))?;
        }
    }
    root.changes = match (homes, outputs.each_ref().map(Option::as_ref)) {
        ([Some(then), Some(now)], [before, after]) if then.0 != now.0 => {
            compare::compare(None, after, rules)?.into_iter().chain(compare::compare(before, None, rules)?).collect()
        }
        (_, [before, after]) => compare::compare(before, after, rules)?,
    };
    root.findings.extend(outputs[1].iter_mut().flat_map(|output| std::mem::take(&mut output.reports)));
    Ok(Compared { id, apps, outputs, root })
}

/// An object that one app loses and another gains, in the same cluster, is one change.
fn find_moves(sides: [&Side; 2], all: &mut [Compared], rules: Rules) -> Result<()> {
    let key = |compared: &Compared, side: usize, change: &Change| {
        let (app, output) = (compared.apps[side]?, compared.outputs[side].as_ref()?);
        let object = sides[side].installed.applied(app, &output.resources[change.index].node);
        Some((app.conduct.destination.clone(), identity(&object).map(str::to_owned)))
    };
    let with_action = |action| {
        let changes = all
            .iter()
            .enumerate()
            .flat_map(|(app, it)| it.root.changes.iter().enumerate().map(move |(at, change)| (app, at, change)));
        changes.filter(move |(.., change)| change.action == action)
    };
    let mut removed: HashMap<_, _> =
        with_action(Action::Removed).filter_map(|(app, at, it)| Some((key(&all[app], 0, it)?, (app, at)))).collect();
    let added = with_action(Action::Added)
        .filter_map(|(app, at, it)| Some(((app, at), removed.remove(&key(&all[app], 1, it)?)?)));
    let moves = Vec::from_iter(added);
    for &((to, at), (from, was_at)) in &moves {
        let resource = |app: usize, side: usize, at: usize| {
            all[app].outputs[side].as_ref().map(|it| &it.resources[all[app].root.changes[at].index])
        };
        let Some(new) = resource(to, 1, at) else { continue };
        let moved = compare::change(Action::Changed, new, resource(from, 0, was_at), rules)?;
        let fate = (from != to).then(|| Fate::Moved(all[from].root.name.clone()));
        all[to].root.changes[at] = Change { fate, ..moved };
    }
    let left: foldhash::HashSet<_> = moves.into_iter().map(|(_, from)| from).collect();
    for (app, compared) in all.iter_mut().enumerate() {
        let mut at = 0..;
        compared.root.changes.retain(|_| at.next().is_none_or(|at| !left.contains(&(app, at))));
    }
    Ok(())
}

/// Whether a change could remove an object, a key, a port or a label that something else counts on.
fn may_take_away(change: &Change) -> bool {
    let takes_away = |edit: &compare::Edit| match edit.keys()[..] {
        _ if edit.is_addition() => false,
        ["data" | "stringData" | "binaryData", ..] => edit.is_removal(),
        ["metadata", "name"] => false,
        [.., "labels", label] => !label.starts_with("helm.sh/") && label != "app.kubernetes.io/version",
        ref keys => keys.iter().any(|key| matches!(*key, "ports" | "labels" | "target" | "secretName")),
    };
    change.action == Action::Removed || (change.action == Action::Changed && change.edits.iter().any(takes_away))
}

fn broken_links([old, new]: [&Expansion; 2]) -> Result<Vec<(AppId, Hazard)>> {
    let (before, after) = (Installed::new(old)?.destinations(), Installed::new(new)?.destinations());
    let mut hazards = Vec::new();
    for (name, now) in &after {
        let Some(then) = before.get(name) else { continue };
        // What an app had that cannot be rendered now is not known to be gone.
        let is_unknown = |app: &App| {
            new.apps.get(&app.id).map_or(new.may_lack_apps(), |now| now.outcome.as_ref().is_none_or(Result::is_err))
        };
        let unknown =
            then.objects.iter().zip(then.linked()).filter(|(it, _)| is_unknown(it.app)).map(|(_, object)| object);
        let broken = links::broken(&then.linked(), &now.linked(), &Vec::from_iter(unknown));
        for (object, found) in now.objects.iter().zip(broken) {
            hazards.extend(found.iter().map(|it| {
                (object.app.id.clone(), Hazard { code: code::BROKEN_REFERENCE, message: it.message.clone() })
            }));
        }
    }
    Ok(hazards)
}
