//! The value that a scalar has once kustomize has printed its tree and read it back.

use std::borrow::Cow;

use base64::Engine;

use super::lexical::{fold_lines, is_break};
use super::quote::ScannedText;
use super::scalar::{self, Resolved};
use super::{Key, Node, Style, Tag};
use crate::diagnostic::{Diagnostic, Result, code};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Typed<'a> {
    Null,
    Bool(bool),
    Int(i128),
    /// Always finite.
    Float(f64),
    Str(Cow<'a, str>),
}

impl Node {
    /// A scalar's value. `in_flow` says that some collection around it is in brackets.
    #[inline]
    pub(crate) fn typed(&self, in_flow: bool) -> Result<Typed<'_>> {
        match (self.tag, self.style) {
            (Tag::Str, style) if style != Style::Folded => Ok(Typed::Str(self.text().into())),
            _ => self.typed_by_text(in_flow),
        }
    }

    fn typed_by_text(&self, in_flow: bool) -> Result<Typed<'_>> {
        let text = self.text();
        let as_string = || Typed::Str(if self.style == Style::Folded && !in_flow { refold(text) } else { text.into() });
        let resolved = match self.tag {
            Tag::Str | Tag::Custom => return Ok(as_string()),
            Tag::Binary => return self.decode_binary(),
            _ => scalar::resolve(text),
        };
        let tag_is_implied = self.tag == Tag::Untyped || (self.tag == resolved.tag() && self.style != Style::Tagged);
        // In brackets, an empty value and a time of day get quotes when printed.
        if tag_is_implied && (self.style.is_quoted() || (in_flow && (text.is_empty() || text.contains(':')))) {
            return Ok(as_string());
        }
        match resolved {
            Resolved::Int(integer) if self.tag == Tag::Float => Ok(Typed::Float(integer as f64)),
            _ if !tag_is_implied && self.tag != resolved.tag() => Err(self.tag_mismatch()),
            Resolved::Null => Ok(Typed::Null),
            Resolved::Bool(boolean) => Ok(Typed::Bool(boolean)),
            Resolved::Int(integer) => Ok(Typed::Int(integer)),
            Resolved::Float(float) if float.is_finite() => Ok(Typed::Float(float)),
            Resolved::Float(_) => Err(self.not_finite()),
            Resolved::Timestamp(timestamp) => Ok(Typed::Str(timestamp.to_string().into())),
            Resolved::Str => Ok(as_string()),
        }
    }

    /// A scalar's value in a kustomization or a JSON patch, where `yes` is a boolean and a date keeps its spelling.
    pub(crate) fn typed_v11(&self) -> Result<Typed<'_>> {
        match (self.style, self.tag) {
            (Style::Tagged, Tag::Bool) | (Style::Plain, _) => match scalar::resolve_v11(self.text()) {
                Resolved::Bool(boolean) => Ok(Typed::Bool(boolean)),
                Resolved::Str | Resolved::Timestamp(_) if self.style == Style::Plain => {
                    Ok(Typed::Str(self.text().into()))
                }
                _ => self.typed(false),
            },
            (Style::Tagged, _) => self.typed(false),
            _ => Ok(Typed::Str(self.text().into())),
        }
    }

    fn decode_binary(&self) -> Result<Typed<'_>> {
        let bytes = base64::engine::general_purpose::STANDARD.decode(self.text().replace('\n', ""));
        let bytes = bytes.map_err(|_| Diagnostic::error("this `!!binary` value is not valid base64").at(self.span))?;
        // Go's JSON replaces each malformed byte, where Rust replaces each malformed run.
        let pieces =
            bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"\u{fffd}".repeat(chunk.invalid().len()));
        Ok(Typed::Str(pieces.collect::<String>().into()))
    }

    #[cold]
    fn not_finite(&self) -> Diagnostic {
        Diagnostic::error(format_args!("`{}` is a number that JSON, and so Kubernetes, cannot hold", self.text()))
            .at(self.span)
            .hint("put it in quotes if it is text")
    }

    #[cold]
    fn tag_mismatch(&self) -> Diagnostic {
        let wanted = if self.tag == Tag::Timestamp { "a timestamp" } else { self.describe() };
        let error =
            Diagnostic::error(format_args!("this value has to be {wanted}, and does not read as one")).at(self.span);
        match self.style {
            Style::Tagged => error.hint("remove the tag, or change the value to fit it"),
            _ => error
                .note("a replacement changes the text of its target and keeps the target's type")
                .hint("write the target's placeholder in quotes, so that it is a string"),
        }
    }
}

/// What a `>` block holds after go-yaml has printed it and read it again, which adds and drops line breaks.
fn refold(text: &str) -> Cow<'_, str> {
    let body = text.trim_end_matches(is_break);
    let trailing = &text[body.len()..];
    let is_kept = trailing.chars().nth(1).is_some();
    if (!body.contains('\n') && !is_kept) || body.is_empty() || !ScannedText::of(text).fits_block_with_tabs() {
        return text.into();
    }
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    // The printer doubles the `\n` after an unindented line, but judges the need by the block's first line.
    let doubles = !is_indented(body.trim_start_matches(is_break));
    let is_doubled = |(line, end): (&str, &str)| doubles && end == "\n" && !line.is_empty() && !is_indented(line);
    let lines = text.split_inclusive(is_break).map(|line| line.split_at(line.trim_end_matches(is_break).len()));
    let printed = lines.clone().flat_map(|line| std::iter::once(line).chain(is_doubled(line).then_some(("", "\n"))));
    let mut folded = fold_lines(printed);
    if is_kept && lines.rev().find(|(line, _)| !line.is_empty()).is_some_and(is_doubled) {
        folded.push('\n');
    }
    folded.push_str(trailing);
    folded.into()
}

impl Node {
    /// The warning for the first key of a resource that kustomize could not print.
    pub(crate) fn refused_key(&self) -> Option<Diagnostic> {
        fn within(node: &Node) -> Option<Diagnostic> {
            let in_map = node.entries().iter().find_map(|entry| entry.key.refusal().or_else(|| within(&entry.value)));
            in_map.or_else(|| node.items().iter().find_map(within))
        }
        self.entries().iter().find_map(|entry| within(&entry.value))
    }
}

impl Key {
    /// The warning for a key below the top level that kustomize would take for a number, a boolean or null.
    #[inline]
    pub(crate) fn refusal(&self) -> Option<Diagnostic> {
        let is_text = self.quoted || self.text.is_empty() || matches!(scalar::resolve(&self.text), Resolved::Str);
        if is_text { None } else { self.refusal_message() }
    }

    #[cold]
    fn refusal_message(&self) -> Option<Diagnostic> {
        let finding = refused(format_args!("the key `{}`, which does not look like text", self.text));
        Some(
            finding
                .at(self.span)
                .hint("quote the key; in annotations and generators, where quotes do not help, rename it"),
        )
    }
}

/// The warning for something ordinary that krender renders and kustomize does not.
pub(crate) fn refused(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::finding(code::KUSTOMIZE_REFUSES, format_args!("kustomize fails on {what}"))
        .note("krender renders it, but Flux, Argo CD and `kubectl -k` will not")
}
