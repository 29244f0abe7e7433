//! A diff for programs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::summary;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::report::finding::Finding;
use crate::review::compare::{Change, Outlook};
use crate::review::diff::{Diff, Status, TargetDiff};
use crate::targets::Doubt;

#[derive(Serialize)]
struct Document<'a> {
    roots: Vec<Target<'a>>,
    totals: BTreeMap<&'static str, usize>,
    unread: Vec<String>,
    base: Option<&'a str>,
    remarks: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Target<'a> {
    root: &'a str,
    cluster: Option<&'a str>,
    app: Option<&'a str>,
    destination: Option<&'a str>,
    status: &'static str,
    /// Why it is skipped.
    reason: Option<&'a str>,
    error: Option<Finding<'a>>,
    hazards: Vec<Finding<'a>>,
    cautions: Vec<Finding<'a>>,
    resources: Vec<Resource<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resource<'a> {
    action: &'static str,
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    previous_name: Option<&'a str>,
    fate: Option<&'static str>,
    cause: Option<Cause<'a>>,
    moved_from: Option<&'a str>,
    images: Vec<ImageChange<'a>>,
    patch: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct Cause<'a> {
    reason: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    doubt: Option<&'static str>,
}

#[derive(Serialize)]
struct ImageChange<'a> {
    old: &'a str,
    new: &'a str,
}

pub(crate) fn document(diff: &Diff) -> Result<String> {
    crate::report::json(&Document {
        roots: diff.targets.iter().map(target).collect::<Result<_>>()?,
        totals: summary::totals(diff.targets.iter().flat_map(|target| &target.changes)).into_iter().collect(),
        unread: diff.unread.iter().map(|path| display_path(path)).collect(),
        base: diff.base.as_ref().map(|base| base.commit.as_str()),
        remarks: Finding::all(&diff.remarks),
    })
}

fn target(target: &TargetDiff) -> Result<Target<'_>> {
    let app = target.app.as_ref();
    Ok(Target {
        root: &target.name,
        cluster: app.map(|app| app.cluster.as_str()),
        app: app.and_then(|app| app.id.as_deref()),
        destination: app.and_then(|app| app.destination.as_deref()),
        status: status(target),
        reason: if let Status::Skipped(reason) = &target.status { Some(reason.message()) } else { None },
        error: target.error().map(Finding::of),
        hazards: Finding::all(&target.hazards),
        cautions: Finding::all(&target.cautions),
        resources: target.changes.iter().map(resource).collect::<Result<_>>()?,
    })
}

fn status(target: &TargetDiff) -> &'static str {
    match target.status {
        Status::Compared if target.changes.is_empty() => "unchanged",
        Status::Compared => "changed",
        Status::Added => "added",
        Status::Removed => "removed",
        Status::Broken(_) => "broken",
        Status::StillBroken(_) => "still-broken",
        Status::WasBroken(_) => "was-broken",
        Status::Skipped(_) => "skipped",
    }
}

fn resource(change: &Change) -> Result<Resource<'_>> {
    let mut patch = Vec::new();
    for edit in &change.edits {
        let operation = serde_json::from_str(&edit.operation()?);
        patch.push(
            operation
                .map_err(|error| Diagnostic::error(format_args!("cannot print {} as JSON: {error}", change.id)))?,
        );
    }
    let namespace = change.outlook.as_ref().map_or(change.id.namespace.as_str(), |outlook| &outlook.namespace);
    Ok(Resource {
        action: change.action.word(),
        api_version: &change.id.api_version,
        kind: &change.id.kind,
        namespace: Some(namespace).filter(|namespace| !namespace.is_empty()),
        name: &change.id.name,
        previous_name: change.old_name.as_deref(),
        fate: change.fate().map(|fate| fate.word()),
        cause: change.outlook.as_ref().map(cause),
        moved_from: change.moved_from.as_deref(),
        images: change.images.iter().map(|[old, new]| ImageChange { old, new }).collect(),
        patch,
    })
}

fn cause(outlook: &Outlook) -> Cause<'_> {
    Cause {
        reason: outlook.reason.message(),
        file: outlook.reason.file(),
        line: outlook.reason.line(),
        doubt: outlook.doubt.map(|doubt| match doubt {
            Doubt::Race => "race",
            Doubt::LiveState => "live-state",
        }),
    }
}
