//! The few shapes of the protocol that the server reads, and what it announces.

use serde::Deserialize;
use serde_json::{Value, json};

/// Returns what a file renders to, and its diff.
pub(super) const RENDER: &str = "krender.render";
/// The same, but asks the editor to open both.
pub(super) const SHOW: &str = "krender.show";
pub(super) const FETCH: &str = "krender.fetch";

/// `character` counts UTF-16 code units.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Position {
    pub(super) line: usize,
    pub(super) character: usize,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Range {
    pub(super) start: Position,
    pub(super) end: Position,
}

#[derive(Deserialize)]
pub(super) struct TextDocument {
    pub(super) uri: String,
    pub(super) version: Option<i64>,
    pub(super) text: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ContentChange {
    /// `None` replaces all of the text.
    pub(super) range: Option<Range>,
    pub(super) text: String,
}

/// The parameters of any message about one document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AboutDocument {
    pub(super) text_document: TextDocument,
    pub(super) position: Option<Position>,
    pub(super) range: Option<Range>,
    #[serde(default)]
    pub(super) content_changes: Vec<ContentChange>,
}

pub(super) fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": {"name": "krender", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "completionProvider": {"triggerCharacters": ["/", "{"]},
            "codeActionProvider": {"codeActionKinds": ["quickfix", "source"]},
            "executeCommandProvider": {"commands": [RENDER, SHOW, FETCH]},
        },
    })
}
