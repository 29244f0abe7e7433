//! Writing a replacement's value at one field path.

mod embedded;

use super::sees_bookkeeping;
use crate::diagnostic::source::{Sources, Span};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::file::FieldOptions;
use crate::kustomize::resource::Resource;
use crate::kustomize::slip::{Evidence, Slip, is_mistyped};
use crate::util::limits;
use crate::yaml::de::Text;
use crate::yaml::path::{self, targets};
use crate::yaml::{Node, Tag, Value, too_deep, too_much_expansion};

/// Bytes by which a replacement may lengthen a text before that counts as amplification. A certificate chain fits.
const USUAL_GROWTH: usize = 16 << 10;
/// Fields that are strings in every built-in kind.
const TEXT_FIELDS: [&str; 12] = [
    "name",
    "namespace",
    "image",
    "key",
    "path",
    "subPath",
    "host",
    "hostname",
    "secretName",
    "claimName",
    "serviceAccountName",
    "storageClassName",
];

pub(super) struct FieldPath<'a> {
    text: &'a Text,
    parts: Vec<String>,
    options: &'a FieldOptions,
    sources: &'a Sources,
}

impl<'a> FieldPath<'a> {
    pub(super) fn new(text: &'a Text, options: &'a FieldOptions, sources: &'a Sources) -> Self {
        FieldPath { text, parts: path::split(text), options, sources }
    }

    pub(super) fn write(&self, resource: &mut Resource, value: &Node, editor: &mut FieldEditor) -> Result<()> {
        // A replacement may copy a tree into itself, which doubles it each time.
        let (bytes, depth) = value.measure(limits::EXPANSION_BYTES);
        if bytes > limits::EXPANSION_BYTES {
            return Err(too_much_expansion("these replacements").at(self.text.span));
        }
        if depth + self.parts.len() > limits::NESTING {
            return Err(too_deep().at(self.text.span));
        }
        if sees_bookkeeping(&self.parts) {
            resource.expose_bookkeeping();
        }
        let mut writer = FieldWriter {
            value,
            options: self.options,
            span: self.text.span,
            sources: self.sources,
            editor,
            wants_text: self.wants_text(resource, value),
        };
        if !embedded::write(&mut resource.node, &self.parts, &mut writer) {
            let count = targets::visit(&mut resource.node, &self.parts, &mut writer);
            if count.map_err(|error| {
                error.during(self.text.span, "for this field path").note(format_args!("while changing {resource}"))
            })? == 0
            {
                return Err(self.not_found(resource));
            }
        }
        editor.settle(&mut resource.node);
        resource.absorb_bookkeeping();
        Ok(())
    }

    /// Makes the field if it is missing, empty and of the value's kind.
    pub(super) fn make(&self, resource: &mut Resource, value: &Node) -> Result<()> {
        struct FieldCreator(Node);
        impl targets::Visitor for FieldCreator {
            fn blank(&self) -> Option<Node> {
                Some(self.0.clone())
            }

            fn field(&mut self, _: &mut Node) -> Result<()> {
                Ok(())
            }

            fn inside_text(&mut self, _: &Node, _: &[String]) -> Result<usize> {
                Ok(1)
            }
        }
        let made =
            targets::visit(&mut resource.node, &self.parts, &mut FieldCreator(blank_like(value, self.text.span)));
        made.map(drop).map_err(|error| error.at(self.text.span))
    }

    /// Whether the field needs a string. In a custom resource a field's name proves nothing, unless the value is one.
    fn wants_text(&self, resource: &Resource, value: &Node) -> bool {
        let from_end = |back: usize| self.parts.len().checked_sub(back).map_or("", |index| self.parts[index].as_str());
        if from_end(self.parts.len()) == "metadata" {
            // The last step of a build makes strings of the annotations.
            return from_end(2) == "labels" || matches!(from_end(1), "name" | "namespace") && self.parts.len() == 2;
        }
        let group = resource.gvk().group;
        let is_builtin = !group.contains('.') || group.ends_with(".k8s.io");
        let is_in_map_of_texts = matches!(from_end(2), "labels" | "matchLabels" | "nodeSelector" | "annotations");
        let is_text_anywhere = is_in_map_of_texts
            || (from_end(1), from_end(3)) == ("value", "env")
            || matches!(from_end(2), "args" | "command");
        if !is_builtin {
            return is_text_anywhere && value.tag == Tag::Str;
        }
        is_text_anywhere
            || TEXT_FIELDS.contains(&from_end(1))
            || matches!(from_end(2), "data" | "stringData" | "selector" | "values" | "parameters" | "volumeAttributes")
            || (from_end(1), from_end(3)) == ("value", "tolerations")
    }

    fn not_found(&self, resource: &Resource) -> Diagnostic {
        let error = Diagnostic::error(format_args!("{resource} has no field `{}`", self.text)).at(self.text.span);
        let exact = &self.parts[..self.parts.iter().position(|part| part == "*").unwrap_or(self.parts.len())];
        let error =
            path::follow(&resource.node, exact).into_iter().fold(error, |error, lookup| lookup.explain(exact, error));
        match self.options.create {
            true => error.hint("a field can be made only within a map or a list"),
            false => error.hint("correct the path, narrow `select`, or add `options: {create: true}`"),
        }
    }
}

struct FieldWriter<'a> {
    value: &'a Node,
    options: &'a FieldOptions,
    span: Span,
    sources: &'a Sources,
    editor: &'a mut FieldEditor,
    wants_text: bool,
}

impl FieldWriter<'_> {
    /// The target's text with the value in place of one part, or before or after all of them.
    fn spliced(&self, target: &Node) -> Result<String> {
        let delimiter = &self.options.delimiter;
        let mut parts: Vec<&str> =
            target.as_scalar().ok_or_else(|| not_splittable(target, delimiter))?.split(&**delimiter).collect();
        let value = self.value.text_unless_null();
        match usize::try_from(self.options.index) {
            Err(_) => parts.insert(0, value),
            Ok(index) if index < parts.len() => parts[index] = value,
            Ok(_) => parts.push(value),
        }
        let text = parts.join(delimiter);
        self.sources.amplification.count(
            text.len().saturating_sub(target.text().len()),
            USUAL_GROWTH,
            "these replacements",
        )?;
        Ok(text)
    }
}

impl targets::Visitor for FieldWriter<'_> {
    fn blank(&self) -> Option<Node> {
        self.options.create.then(|| blank_like(self.value, self.span))
    }

    /// A scalar takes only the text, and keeps its own type and quotes.
    fn field(&mut self, target: &mut Node) -> Result<()> {
        let text = match self.options.delimiter.is_empty() {
            true => self.value.as_scalar().cloned().unwrap_or_default(),
            false => self.spliced(target)?.into(),
        };
        if target.as_scalar().is_none() {
            *target = Node { span: self.span, ..self.value.clone() };
            return Ok(());
        }
        self.editor.overwrite(target, Node::scalar(text, target.tag, target.style, self.span));
        if self.wants_text && !self.value.is_null() && is_mistyped(target) {
            let finding = Diagnostic::finding(code::TEXT_CHANGED_TYPE, "this field needs a string, and its text is read as another type")
                .at(self.span)
                .note("a replacement keeps the type of its target, and a field that it creates takes its type from the bare text")
                .hint("put the field in the resource with a quoted placeholder");
            self.editor.slips.push(Slip::Shown(finding, Evidence::Mistyped(target.clone())));
        }
        Ok(())
    }

    fn inside_text(&mut self, scalar: &Node, rest: &[String]) -> Result<usize> {
        embedded::discard_write(scalar, rest, self)
    }
}

fn blank_like(value: &Node, span: Span) -> Node {
    match value.value {
        Value::Scalar(_) => Node::untyped("", span),
        Value::List(_) => Node::list(Vec::new(), span),
        Value::Map(_) => Node::empty_map(span),
    }
}

pub(super) fn not_splittable(node: &Node, delimiter: &Text) -> Diagnostic {
    let error = Diagnostic::error(format_args!("a `delimiter` splits text, and this field is {}", node.describe()));
    error.at(delimiter.span).related(node.span, "the field")
}
