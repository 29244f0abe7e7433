//! TOML as a tree with places, so that it is read, and its faults are shown, as a kustomization's are.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::source::Source;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::string;
use crate::yaml::{Key, Node};

pub(super) fn parse(source: &Source) -> Result<Node> {
    let table = DeTable::parse(&source.text).map_err(|error| {
        Diagnostic::error(format_args!("this is not TOML: {}", error.message()))
            .at(source.span(error.span().map_or(0, |it| it.start)))
    })?;
    Ok(node(&Spanned::new(table.span(), DeValue::Table(table.into_inner())), source))
}

fn node(value: &Spanned<DeValue>, source: &Source) -> Node {
    let span = source.span(value.span().start);
    match value.get_ref() {
        DeValue::String(text) => string(&**text, span),
        DeValue::Array(items) => Node::list(items.iter().map(|item| node(item, source)).collect(), span),
        DeValue::Table(table) => {
            let entry = |(key, value): (&Spanned<toml::de::DeString>, _)| {
                (Key::quoted(&**key.get_ref(), source.span(key.span().start)), node(value, source))
            };
            Node::map(table.iter().map(entry).collect(), span)
        }
        // As written, so that `1.30` does not become `1.3`.
        _ => Node::plain(&source.text[value.span()], span),
    }
}
