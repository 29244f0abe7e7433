//! A schema's references to other documents. They go through the fetcher, and so obey `--offline` and a gate's limits.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Kind};
use crate::fetch::archive::{self, Room};
use crate::fetch::{Fetcher, is_http};
use crate::helm;
use crate::util::limits;

/// The documents that one schema may bring in.
const MOST_DOCUMENTS: usize = 200;
/// The drafts that every validator has built in.
const DRAFTS: [&str; 6] =
    ["schema", "draft-04/schema", "draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"];

/// What the references of a run's schemas may lead to.
#[derive(Clone)]
pub(in crate::helm) struct SchemaAccess {
    pub(in crate::helm) fetcher: Arc<Fetcher>,
    pub(in crate::helm) is_gate: bool,
}

#[derive(Default)]
pub(super) struct Loaded {
    /// Each with its URL.
    pub(super) documents: Vec<(String, Json)>,
    pub(super) failure: Option<Diagnostic>,
}

pub(super) struct SchemaLoader {
    pub(super) access: SchemaAccess,
    pub(super) loaded: Rc<RefCell<Loaded>>,
}

impl boon::UrlLoader for SchemaLoader {
    fn load(&self, url: &str) -> Result<Json, Box<dyn std::error::Error>> {
        if !is_http(url) && !self.access.is_gate {
            return Err("only helm reads files".into());
        }
        let loaded = &mut *self.loaded.borrow_mut();
        match self.fetch(url, loaded.documents.len()) {
            Ok(document) => {
                loaded.documents.push((url.to_owned(), document.clone()));
                Ok(document)
            }
            Err(error) => Err(loaded.failure.insert(error).clone().into()),
        }
    }
}

impl SchemaLoader {
    fn fetch(&self, url: &str, earlier: usize) -> Result<Json, Diagnostic> {
        if !is_http(url) {
            let message = format!("`{url}` is not read, since a schema's reference leads outside the repository");
            let hint = "move that part into `values.schema.json`, under `$defs`";
            return Err(Diagnostic::error(message).of_kind(Kind::NotAllowed).hint(hint));
        }
        if earlier == MOST_DOCUMENTS {
            return Err(Diagnostic::error(format_args!("a schema passes the limit of {MOST_DOCUMENTS} documents")));
        }
        let body = self.access.fetcher.file(url)?;
        serde_json::from_slice(&body).map_err(|_| Diagnostic::error(format_args!("`{url}` is not a JSON Schema")))
    }
}

/// Whether helm might load another document for a schema of the chart or of a subchart. In doubt it might.
pub(in crate::helm) fn may_refer_out(chart: &helm::Chart) -> bool {
    let Ok(files) = chart.all_files() else { return true };
    let mut room = Room::default();
    files.iter().any(|(path, bytes)| file_refers_out(&path.to_string_lossy(), bytes, &mut room, 0))
}

fn file_refers_out(name: &str, bytes: &[u8], room: &mut Room, depth: usize) -> bool {
    if name.ends_with("values.schema.json") {
        return match serde_json::from_slice(bytes) {
            Ok(schema) => schema_refers_out(&schema),
            // helm's reader forgives more, such as a byte-order mark.
            Err(_) => bytes.iter().any(|byte| b"$\\".contains(byte)),
        };
    }
    if !name.ends_with(".tgz") || !name.starts_with("charts") {
        return false;
    }
    match archive::read(bytes, room) {
        Ok(files) if depth < limits::SUBCHART_DEPTH => {
            files.iter().any(|file| file_refers_out(&file.name, &file.bytes, room, depth + 1))
        }
        _ => true,
    }
}

fn schema_refers_out(part: &Json) -> bool {
    let is_draft = |url: &str| {
        let path = url.strip_prefix("http://json-schema.org/").or(url.strip_prefix("https://json-schema.org/"));
        path.is_some_and(|path| DRAFTS.contains(&path.trim_end_matches('#')))
    };
    match part {
        Json::Array(items) => items.iter().any(schema_refers_out),
        Json::Object(members) => members.iter().any(|(key, value)| match (key.as_str(), value.as_str()) {
            ("$ref" | "$dynamicRef" | "$recursiveRef" | "$schema", Some(url)) => {
                !url.starts_with('#') && !is_draft(url)
            }
            _ => schema_refers_out(value),
        }),
        _ => false,
    }
}
