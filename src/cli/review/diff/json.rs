//! A diff for programs.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::review::compare::{Change, Edit, Fate};
use crate::review::diff::{AppPlace, Root, Status};

pub(super) fn document(roots: &[Root], unread: &[PathBuf]) -> Result<Value> {
    let roots: Vec<Value> = roots.iter().map(root).collect::<Result<_>>()?;
    Ok(json!({ "roots": roots, "unread": Value::from_iter(unread.iter().map(|path| display_path(path))) }))
}

fn root(root: &Root) -> Result<Value> {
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
    let app = |part: fn(&AppPlace) -> &str| root.app.as_ref().map(part).filter(|text| !text.is_empty());
    Ok(json!({
        "root": root.name,
        "cluster": app(|app| &app.cluster),
        "app": app(|app| &app.id),
        "destination": app(|app| &app.destination),
        "status": status,
        "reason": reason,
        "error": root.error().map(Report::json),
        "hazards": Value::from_iter(root.hazards.iter().map(|it| json!({ "code": it.code.name, "message": it.message }))),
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
