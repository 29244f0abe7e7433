//! Code actions. They come from the published problems, so they need no rendering.

use std::path::Path;

use serde_json::{Value, json};

use super::documents::Documents;
use super::protocol::{FETCH, Range, SHOW};
use super::published::diagnostic;
use crate::editor::{self, Edit, Problem};

pub(super) fn at(file: &Path, range: Range, problems: &[Problem], documents: &Documents) -> Vec<Value> {
    let Some(document) = documents.open.get(file) else { return Vec::new() };
    let mut actions = Vec::new();
    for problem in problems {
        let Some(place) = problem.place.as_ref().filter(|it| (range.start.line..=range.end.line).contains(&it.line))
        else {
            continue;
        };
        let fix = |title: String| json!({"title": title, "kind": "quickfix", "diagnostics": [diagnostic(problem, documents)]});
        if let Some(edit) = &problem.correction {
            let mut action = fix(format!("Change to `{}`", edit.text));
            action["edit"] = workspace_edit(edit, documents);
            action["isPreferred"] = true.into();
            actions.push(action);
        }
        if problem.needs_network {
            let mut action = fix("Fetch the charts and sources that are missing".to_owned());
            action["command"] = json!({"title": "Fetch", "command": FETCH});
            actions.push(action);
        }
        if let Some(code) = problem.code.filter(|_| !problem.is_at_edit)
            && let Some(edit) = editor::acceptance(code, place, &document.lines(), document.line_end())
        {
            let mut action = fix(format!("Accept `{code}` here"));
            action["edit"] = workspace_edit(&edit, documents);
            actions.push(action);
        }
    }
    let title = "Show what this file renders to, and its diff";
    let command = json!({"title": title, "command": SHOW, "arguments": [document.uri]});
    actions.push(json!({"title": title, "kind": "source", "command": command}));
    actions
}

fn workspace_edit(edit: &Edit, documents: &Documents) -> Value {
    let change = json!({"range": documents.range(&edit.place), "newText": edit.text});
    json!({"changes": {documents.uri(&edit.place.file): [change]}})
}
