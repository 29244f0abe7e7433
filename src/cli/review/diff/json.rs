//! A diff for programs.

use serde_json::{Value, json};

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::review::compare::{Change, Edit, Fate};
use crate::review::diff::{Diff, Status, TargetDiff};

pub(super) fn document(diff: &Diff) -> Result<Value> {
    Ok(json!({
        "roots": diff.targets.iter().map(root).collect::<Result<Vec<_>>>()?,
        "unread": Value::from_iter(diff.unread.iter().map(|path| display_path(path))),
        "base": diff.base.as_ref().map(|base| &base.commit),
        "remarks": Value::from_iter(diff.remarks.iter().map(Report::json)),
    }))
}

fn root(root: &TargetDiff) -> Result<Value> {
    let status = match root.status {
        Status::Compared if root.changes.is_empty() => "unchanged",
        Status::Compared => "changed",
        Status::Added => "added",
        Status::Removed => "removed",
        Status::Broken(_) => "broken",
        Status::StillBroken(_) => "still-broken",
        Status::WasBroken(_) => "was-broken",
        Status::Skipped(_) => "skipped",
    };
    let reason = if let Status::Skipped(reason) = &root.status { Some(reason.message()) } else { None };
    let app = root.app.as_ref();
    Ok(json!({
        "root": root.name,
        "cluster": app.map(|app| &app.cluster),
        "app": app.map(|app| &app.id),
        "destination": app.map(|app| &app.destination),
        "status": status,
        "reason": reason,
        "error": root.error().map(Report::json),
        "hazards": Value::from_iter(root.hazards.iter().map(Report::json)),
        "resources": root.changes.iter().map(resource).collect::<Result<Vec<_>>>()?,
    }))
}

fn resource(change: &Change) -> Result<Value> {
    let operation = |edit: &Edit| {
        serde_json::from_str(&edit.operation()?)
            .map_err(|error| Diagnostic::error(format_args!("cannot print {} as JSON: {error}", change.id)))
    };
    Ok(json!({
        "action": change.action.word(),
        "apiVersion": change.id.api_version.as_str(),
        "kind": change.id.kind.as_str(),
        "namespace": Some(change.id.namespace.as_str()).filter(|namespace| !namespace.is_empty()),
        "name": change.id.name.as_str(),
        "previousName": change.old_name,
        "fate": change.fate.as_ref().map(Fate::word),
        "movedFrom": if let Some(Fate::Moved(app)) = &change.fate { Some(app) } else { None },
        "images": Value::from_iter(change.images.iter().map(|[old, new]| json!({ "old": old, "new": new }))),
        "patch": change.edits.iter().map(operation).collect::<Result<Vec<Value>>>()?,
    }))
}
