//! A diff for programs.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::review::compare::{Change, Edit};
use crate::review::diff::{Root, Status};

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
    };
    Ok(json!({
        "root": root.name,
        "status": status,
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
        "patch": change.edits.iter().map(operation).collect::<Result<Vec<Value>>>()?,
    }))
}
