//! How two apps, two clusters or two environments of a chart differ, in one revision.

use std::path::Path;

use indexmap::IndexMap;

use super::model::{AppPlace, Status, TargetDiff};
use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::review::compare::{Comparing, compare};
use crate::session::{AppPattern, Renderer, Workspace};
use crate::targets::{ClusterId, Outcome, TargetId, values_file};
use crate::util::{Sides, parallel};

enum Operand {
    Cluster(ClusterId),
    App(TargetId),
}

/// Each word is a cluster, an app or a file of values.
pub(super) fn targets(workspace: &Workspace, words: Sides<&str>, comparing: Comparing) -> Result<Vec<TargetDiff>> {
    workspace.require_entries()?;
    let pairs = match (operand(workspace, words.old)?, operand(workspace, words.new)?) {
        (Operand::App(old), Operand::App(new)) => vec![Sides { old: Some(old), new: Some(new) }],
        (Operand::Cluster(old), Operand::Cluster(new)) => pair_apps(workspace, Sides { old: &old, new: &new }),
        _ => return Err(Diagnostic::error("a cluster can be compared only with a cluster, and an app with an app")),
    };
    let renderer = Renderer::new(workspace, pairs.iter().flat_map(|pair| pair.old.iter().chain(&pair.new)))?;
    let mut targets = Vec::new();
    for target in parallel::map(&pairs, true, |pair| compare_pair(&renderer, pair, comparing)) {
        targets.push(target?);
    }
    Ok(targets)
}

fn operand(workspace: &Workspace, word: &str) -> Result<Operand> {
    if workspace.clusters.contains_key(word) {
        return Ok(Operand::Cluster(word.into()));
    }
    let (wanted_cluster, name) = word.split_once(':').map_or((None, word), |(cluster, app)| (Some(cluster), app));
    let pattern = AppPattern::new(name);
    let file = workspace.view().is_file(Path::new(word)).then(|| workspace.view().absolute(Path::new(word)));
    let top = workspace.settings.file.with_file_name("");
    let mut found = Vec::new();
    for (cluster, rendered) in workspace.clusters.iter().filter(|(name, _)| wanted_cluster.is_none_or(|it| it == *name))
    {
        for app in rendered.installation.expansion.apps.values().skip(1) {
            let is_it = match &file {
                Some(file) => values_file(app).is_some_and(|own| top.join(own) == *file),
                None => pattern.matches(&app.id),
            };
            if is_it {
                found.push(TargetId::in_cluster(cluster, &app.id));
            }
        }
    }
    match &found[..] {
        [only] => Ok(Operand::App(only.clone())),
        [] if file.is_some() => Err(Diagnostic::error(format_args!("no chart has `{word}` among its `environments`"))),
        [] => Err(Diagnostic::error(format_args!("no cluster or app is called `{word}`"))),
        several => {
            let names = suggest::list(several.iter().map(|id| workspace.name_of(id)), 6);
            Err(Diagnostic::error(format_args!("`{word}` may mean any of {names}")))
        }
    }
}

/// Apps go together if their names are the same but for their clusters' own, as `web-staging` and `web-prod` are.
fn pair_apps(workspace: &Workspace, clusters: Sides<&ClusterId>) -> Vec<Sides<Option<TargetId>>> {
    let mut pairs: IndexMap<_, Sides<Option<TargetId>>> = IndexMap::new();
    for (cluster, is_new) in [(clusters.old, false), (clusters.new, true)] {
        let mut repeats: foldhash::HashMap<_, usize> = Default::default();
        for id in workspace.clusters[cluster].installation.expansion.apps.keys() {
            let bare = |text: &str| text.replace(&format!("-{cluster}"), "").replace(&format!("{cluster}-"), "");
            let key = (id.kind, bare(&id.namespace), bare(&id.name));
            let repeat = repeats.entry(key.clone()).or_default();
            *repeat += 1;
            let pair = pairs.entry((key, *repeat)).or_default();
            *(if is_new { &mut pair.new } else { &mut pair.old }) = Some(TargetId::in_cluster(cluster, id));
        }
    }
    pairs.into_values().collect()
}

fn compare_pair(renderer: &Renderer, pair: &Sides<Option<TargetId>>, comparing: Comparing) -> Result<TargetDiff> {
    let workspace = renderer.workspace;
    let names = Vec::from_iter(pair.old.iter().chain(&pair.new).map(|id| workspace.name_of(id)));
    let place = pair.new.as_ref().or(pair.old.as_ref()).map(|id| AppPlace {
        cluster: id.cluster().map(ToString::to_string).unwrap_or_default(),
        id: id.app().map(ToString::to_string),
        destination: None,
    });
    let mut target = TargetDiff::new(names.join(" -> "), place);
    let outcomes = Sides { old: &pair.old, new: &pair.new }
        .map(|id| id.as_ref().map_or(Outcome::Absent, |id| renderer.output(id)));
    // A skipped side fails the comparison too: it would otherwise pass for no difference.
    if let Some(error) = outcomes.new.error().or(outcomes.old.error()) {
        target.status = Status::StillBroken(workspace.snapshot.report(error.clone()));
        return Ok(target);
    }
    target.status = match pair {
        Sides { old: None, .. } => Status::Added,
        Sides { new: None, .. } => Status::Removed,
        _ => Status::Compared,
    };
    target.changes = compare(Sides { old: outcomes.old.rendered(), new: outcomes.new.rendered() }, comparing)?;
    Ok(target)
}
