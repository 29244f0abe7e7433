//! The requests that need rendering, each as a function from a session to the protocol's answer.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::documents::{Document, Documents};
use super::follower::{Duty, Follower, texts_of};
use super::protocol::Position;
use crate::diagnostic::Result;
use crate::editor::{self, Choice, ChoiceKind, Cursor, Place, Preview, Typing, utf16_length};
use crate::review::prefetch::prefetch;
use crate::util::count;

/// A position in an open document, with all texts as they were at the time.
pub(super) struct Question {
    pub(super) documents: Documents,
    pub(super) file: PathBuf,
    pub(super) document: Document,
    pub(super) position: Position,
}

pub(super) type Answer = fn(&Question, &mut Follower) -> Result<Value>;

pub(super) fn answer_to(method: &str) -> Option<Answer> {
    match method {
        "textDocument/hover" => Some(hover),
        "textDocument/definition" => Some(definition),
        "textDocument/references" => Some(references),
        "textDocument/completion" => Some(completion),
        _ => None,
    }
}

impl Question {
    fn cursor(&self) -> Cursor {
        let (index, byte) = self.document.locate(self.position);
        Cursor::at(&self.file, &self.document.lines(), index, byte)
    }

    fn locations(&self, places: &[Place]) -> Value {
        places.iter().map(|place| self.documents.location(place)).collect()
    }
}

fn hover(question: &Question, follower: &mut Follower) -> Result<Value> {
    let workspace = follower.revisions(&texts_of(&question.documents))?.new;
    let Some(text) = editor::hover(&workspace, &question.cursor())? else { return Ok(Value::Null) };
    // No run of backticks in the text can close this fence, so none of it is read as markup.
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    Ok(json!({"contents": {"kind": "markdown", "value": format!("{fence}text\n{text}\n{fence}")}}))
}

fn definition(question: &Question, follower: &mut Follower) -> Result<Value> {
    let workspace = follower.revisions(&texts_of(&question.documents))?.new;
    Ok(question.locations(&editor::definitions(&workspace, &question.cursor())?))
}

fn references(question: &Question, follower: &mut Follower) -> Result<Value> {
    let workspace = follower.revisions(&texts_of(&question.documents))?.new;
    Ok(question.locations(&editor::references(&workspace, &question.cursor())?))
}

fn completion(question: &Question, follower: &mut Follower) -> Result<Value> {
    let (index, byte) = question.document.locate(question.position);
    let typing = Typing::at(&question.file, &question.document.lines(), index, byte);
    let mut texts = texts_of(&question.documents);
    texts.insert(question.file.clone(), typing.draft.as_str().into());
    let choices = editor::complete(&typing, &mut || Ok(follower.revisions(&texts)?.new))?;
    let [start, end] = typing.reach().map(utf16_length);
    let range = question.documents.range(&Place { file: question.file.clone(), line: index, columns: start..end });
    Ok(choices.iter().map(|choice| completion_item(choice, &range)).collect())
}

fn completion_item(choice: &Choice, range: &Value) -> Value {
    let kind = match choice.kind {
        ChoiceKind::Variable => 6,
        ChoiceKind::Key => 10,
        ChoiceKind::Word => 12,
        ChoiceKind::File => 17,
        ChoiceKind::Object => 18,
        ChoiceKind::Folder => 19,
    };
    let mut item = json!({"label": choice.label, "kind": kind, "textEdit": {"range": range, "newText": choice.text}});
    for (key, text) in [("detail", &choice.detail), ("documentation", &choice.description)] {
        if !text.is_empty() {
            item[key] = text.as_str().into();
        }
    }
    item
}

pub(super) fn render(file: &Path, documents: &Documents, follower: &Follower) -> Result<Value> {
    let mut comparer = follower.for_duty(Duty::Compare);
    let preview = comparer.revisions(&texts_of(documents)).and_then(|revisions| editor::preview(revisions, file));
    // The error points into the other session's texts, and so has to be worked out here.
    let Preview { rendered, diff } = preview.unwrap_or_else(|error| Preview {
        rendered: format!("# {}\n", comparer.report(error).one_line()),
        diff: String::new(),
    });
    Ok(json!({"rendered": rendered, "diff": diff}))
}

/// Returns a line for the user.
pub(super) fn fetch(documents: &Documents, follower: &mut Follower) -> Result<Value> {
    follower.start_afresh();
    let fetched = prefetch(&follower.revisions(&texts_of(documents))?, &[])?;
    follower.start_afresh();
    Ok(Value::String(match fetched.lacking.first() {
        None => format!("Fetched all that {} need", count(fetched.targets, "target")),
        Some((_, why)) => format!("Could not fetch for {}: {}", count(fetched.lacking.len(), "target"), why.message()),
    }))
}
