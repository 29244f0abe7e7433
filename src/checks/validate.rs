//! Finding, offline, what the API server would refuse. When in doubt it says nothing.

mod built_in;
mod custom;
mod names;

use std::fmt::{self, Display};

use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, code};
use crate::kube::crds::CustomKind;
use crate::kube::names::NameRule;
use crate::kube::printed::{subject, title};
use crate::kube::types::{self, Kind};
use crate::yaml::{Key, Node, Tag};

pub(crate) fn built_in(resource: &Node, kind: &Kind, findings: &mut Vec<Diagnostic>) {
    let mut validator = Validator { resource, findings };
    validator.identity(kind.name_rule, kind.namespaced);
    validator.structure(resource, kind.root(), Path::Root);
}

pub(crate) fn custom(resource: &Node, kind: &CustomKind, namespaced: bool, findings: &mut Vec<Diagnostic>) {
    let mut validator = Validator { resource, findings };
    validator.identity(NameRule::Subdomain(253), namespaced);
    if let Some(metadata) = resource.get("metadata") {
        validator.structure(metadata, types::object_meta(), Path::Key(&Path::Root, "metadata"));
    }
    validator.custom_resource(kind);
}

#[derive(Clone, Copy)]
enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Path::Root => Ok(()),
            Path::Key(Path::Root, key) => f.write_str(key),
            Path::Key(parent, key) => write!(f, "{parent}.{key}"),
            Path::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

struct Validator<'a> {
    resource: &'a Node,
    findings: &'a mut Vec<Diagnostic>,
}

impl Validator<'_> {
    /// Messages name the field and never quote its value, which may be secret.
    fn finding(&self, code: &'static Code, span: Span, path: Path, fault: impl Display) -> Diagnostic {
        Diagnostic::finding(code, format_args!("`{path}` of {} {fault}", title(self.resource)))
            .at(span)
            .at(self.resource.span)
            .about(subject(self.resource, path))
    }

    fn unknown_field<'k>(&mut self, key: &Key, path: Path, known: impl IntoIterator<Item = &'k str>) {
        let finding = self.finding(code::UNKNOWN_FIELD, key.span, path, "is not a known field");
        self.findings.push(finding.suggest(&key.text, known));
    }

    fn missing_field(&mut self, span: Span, path: Path) {
        self.findings.push(self.finding(code::MISSING_FIELD, span, path, "is required"));
    }

    fn wrong_type(&mut self, node: &Node, path: Path, wanted: &str) {
        let finding = self.finding(
            code::WRONG_TYPE,
            node.span,
            path,
            format_args!("has to be {wanted}, not {}", node.describe()),
        );
        self.findings.push(match (node.as_scalar(), node.tag, wanted) {
            (Some(_), _, "a string") => finding.hint("put it in quotes"),
            (_, Tag::Str, _) if Node::plain(node.text(), node.span).tag != Tag::Str => {
                finding.hint("remove the quotes")
            }
            _ => finding,
        });
    }

    fn invalid_value(&mut self, node: &Node, path: Path, wanted: &str, hint: impl Display) {
        self.findings
            .push(self.finding(code::INVALID_VALUE, node.span, path, format_args!("is not {wanted}")).hint(hint));
    }
}

/// Flux, clusterctl and envsubst fill these in after the build, so their text and type say nothing yet.
fn is_placeholder(text: &str) -> bool {
    text.contains("${")
}
