//! `openapi`. The first one met is in force for the rest of the build, wherever it stands.

use std::sync::Arc;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::schema::{BUILTIN_VERSION, OpenApi, Schema};
use crate::yaml::de::{Pairs, Spanned};

pub(super) struct SchemaChoice {
    pub(super) schema: Arc<Schema>,
    is_made: bool,
    /// The entry that named a custom schema.
    pub(super) custom: Span,
    /// kustomize reads the file only once it needs a schema, so a broken one may never matter.
    unreadable: Option<Diagnostic>,
}

impl SchemaChoice {
    pub(super) fn new() -> Self {
        SchemaChoice { schema: Arc::new(Schema::watched()), is_made: false, custom: Span::NONE, unreadable: None }
    }

    pub(super) fn consider(&mut self, field: &Spanned<Pairs>, cx: &mut Context) -> Result<()> {
        let file = field.get("path").map(|path| cx.yaml(path)).transpose()?;
        match (file, field.get("version")) {
            _ if self.is_made => {}
            (Some(_), Some(version)) => {
                return Err(Diagnostic::error("`openapi` cannot have both `path` and `version`")
                    .at(version.span)
                    .hint("remove one"));
            }
            (Some(file), None) => {
                let document = file.config(&mut Vec::new());
                self.schema = Arc::new(self.schema.followed_by(
                    document.as_ref().map_or_else(|_| OpenApi::default(), |document| OpenApi::new(document)),
                ));
                self.unreadable = document.err().map(|error| error.related(field.span, "named here"));
                (self.is_made, self.custom) = (true, field.span);
            }
            (None, Some(version)) if &**version == BUILTIN_VERSION => self.is_made = true,
            (None, Some(version)) if !version.is_empty() => {
                let error =
                    Diagnostic::error(format_args!("the only built-in schema is `{BUILTIN_VERSION}`")).at(version.span);
                return Err(error.hint("name a schema file with `path`"));
            }
            (None, _) => {}
        }
        Ok(())
    }

    pub(super) fn fault(&self) -> Option<Diagnostic> {
        self.unreadable.clone().filter(|_| self.schema.has_been_used())
    }
}
