//! Checking values against `values.schema.json`. `boon` does it, which has the same author as helm's validator.

mod cost;
pub(super) mod references;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::OnceLock;

use boon::{CompileError, Compiler, ErrorKind, InstanceToken, SchemaIndex, Schemas, ValidationError};

use self::references::{Loaded, SchemaAccess, SchemaLoader};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::display_path;
use crate::template::encode::json;
use crate::template::{Budget, Error, Result, Value};

const ADDRESS: &str = "file:///values.schema.json";
const MOST_COMPLAINTS: usize = 8;

pub(super) struct ValuesSchema {
    path: PathBuf,
    bytes: Vec<u8>,
    tree: OnceLock<Option<serde_json::Value>>,
    compiled: OnceLock<Result<Compiled>>,
}

struct Compiled {
    schemas: Schemas,
    index: SchemaIndex,
    /// The documents that its references led to, each with its URL.
    fetched: Vec<(String, serde_json::Value)>,
}

impl ValuesSchema {
    pub(super) fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self { path, bytes, tree: OnceLock::new(), compiled: OnceLock::new() }
    }

    pub(super) fn tree(&self) -> Option<&serde_json::Value> {
        self.tree.get_or_init(|| serde_json::from_slice(&self.bytes).ok()).as_ref()
    }

    fn compile(&self, tree: &serde_json::Value, access: &SchemaAccess) -> Result<Compiled> {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        let loaded = Rc::default();
        compiler.use_loader(Box::new(SchemaLoader { access: access.clone(), loaded: Rc::clone(&loaded) }));
        let index = match compiler.add_resource(ADDRESS, tree.clone()) {
            Ok(()) => compiler.compile(ADDRESS, &mut schemas),
            Err(error) => Err(error),
        };
        let Loaded { documents, failure } = loaded.take();
        if let Some(failure) = failure {
            return Err(failure.note(format_args!("`{}` refers to it", display_path(&self.path))).into());
        }
        match index {
            Ok(index) => Ok(Compiled { schemas, index, fetched: documents }),
            Err(CompileError::LoadUrlError { url, .. } | CompileError::UnsupportedUrlScheme { url }) => {
                Err(self.lacks(format_args!("refers to `{url}`")))
            }
            // The reason may quote a server's answer.
            Err(_) if !documents.is_empty() => {
                Err(self.lacks("cannot be compiled with the documents that it refers to"))
            }
            Err(error) => Err(self.lacks(format_args!("cannot be compiled ({error})"))),
        }
    }

    fn lacks(&self, why: impl std::fmt::Display) -> Error {
        Error::unsupported(format_args!("the schema `{}`, which {why}", display_path(&self.path)))
    }

    pub(super) fn check(&self, name: &str, values: &Value, access: &SchemaAccess, budget: &Budget) -> Result<()> {
        let tree = self.tree().ok_or_else(|| self.lacks("is not plain JSON"))?;
        let Compiled { schemas, index, fetched } =
            self.compiled.get_or_init(|| self.compile(tree, access)).as_ref().map_err(Error::clone)?;
        let instance = json::to_tree(values, budget)?;
        cost::pay(tree, fetched, &instance, budget)?;
        let Err(verdict) = schemas.validate(&instance, *index) else { return Ok(()) };
        let mut complaints = Vec::new();
        collect(&verdict, values, &mut complaints);
        complaints.sort_by(|a, b| a.0.cmp(&b.0));
        let mut error = Diagnostic::error(format_args!("the values do not fit the schema of the chart `{name}`"));
        for (complaint, value) in complaints.into_iter().take(MOST_COMPLAINTS) {
            error = error.at(value.origin).note(complaint);
        }
        Err(error.into())
    }
}

/// The innermost faults, each with the value that it is about. No complaint quotes a value.
fn collect(error: &ValidationError, values: &Value, complaints: &mut Vec<(String, Value)>) {
    if !error.causes.is_empty() {
        return error.causes.iter().for_each(|cause| collect(cause, values, complaints));
    }
    let mut value = values.clone();
    let mut path = Vec::new();
    let unknown_key = match &error.kind {
        ErrorKind::AdditionalProperties { got } => got.iter().min().map(|key| InstanceToken::Prop(key.clone())),
        _ => None,
    };
    for token in error.instance_location.tokens.iter().chain(&unknown_key) {
        let (step, inner) = match token {
            InstanceToken::Prop(key) => (key.to_string(), value.as_map().and_then(|map| map.get(key))),
            InstanceToken::Item(index) => {
                (index.to_string(), value.as_list().and_then(|list| list.get(*index).cloned()))
            }
        };
        path.push(step);
        value = inner.unwrap_or_default().or_set_at(value.origin);
    }
    let what = match &error.kind {
        ErrorKind::AdditionalProperties { .. } => "the schema has no such key".to_owned(),
        ErrorKind::Pattern { want, .. } => format!("it has to match `{want}`"),
        ErrorKind::Format { want, .. } => format!("it is not a valid {want}"),
        ErrorKind::ContentEncoding { want, .. } | ErrorKind::ContentMediaType { want, .. } => {
            format!("it is not {want}")
        }
        kind => kind.to_string(),
    };
    complaints.push((if path.is_empty() { what } else { format!("`{}`: {what}", path.join(".")) }, value));
}
