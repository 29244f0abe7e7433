//! From a text to its documents, in the three ways that kustomize reads YAML.

use std::ops::Range;

use super::Node;
use super::parse::{After, Parser, YamlDialect, too_much_expansion};
use super::typed::refused;
use crate::diagnostic::source::{Source, Span};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::util::limits;
use crate::util::parallel;

/// Bytes from which a file's documents are parsed side by side.
pub(crate) const PARALLEL_BYTES: usize = 128 << 10;

/// The documents of a file of resources or patches, without the empty ones.
#[derive(Default)]
pub(crate) struct Stream {
    pub(crate) documents: Vec<Node>,
    /// Whether a `---` line stands after the first line. kustomize treats a `List` differently if so.
    pub(crate) has_separator: bool,
    pub(crate) findings: Vec<Diagnostic>,
    /// What its aliases stand for.
    pub(crate) expansion: usize,
}

impl Stream {
    /// Joins the pieces of a chart's output, whose aliases are limited as those of one file are.
    pub(crate) fn append(&mut self, other: Stream) -> Result<()> {
        self.expansion += other.expansion;
        if self.expansion > limits::EXPANSION_BYTES {
            let start = other.documents.first().map_or(Span::NONE, |document| document.span);
            return Err(too_much_expansion("the aliases in this chart's output").at(start));
        }
        self.has_separator |= other.has_separator;
        self.documents.extend(other.documents);
        self.findings.extend(other.findings);
        Ok(())
    }
}

/// Reads resources. Like kustomize, it cuts the text at `---` lines before it parses.
pub(crate) fn parse_stream(source: &Source) -> Result<Stream> {
    parse_pieces(source, source.text.len() >= PARALLEL_BYTES)
}

/// The same, without other threads.
pub(crate) fn parse_stream_in_order(source: &Source) -> Result<Stream> {
    parse_pieces(source, false)
}

fn parse_pieces(source: &Source, is_large: bool) -> Result<Stream> {
    let mut stream = Stream::default();
    let pieces = split(source, &mut stream.findings)?;
    stream.has_separator = pieces.len() > 1;
    // Aliases are limited per file, so a file that may have any is read in order, and only as far as the limit.
    let side_by_side = is_large && stream.has_separator && !may_have_anchors(&source.text);
    let mut parsed =
        side_by_side.then(|| parallel::map(&pieces, true, |piece| parse_piece(source, piece.clone())).into_iter());
    for range in pieces {
        let start = source.span(range.start);
        let piece = parsed.as_mut().and_then(Iterator::next).unwrap_or_else(|| parse_piece(source, range))?;
        stream.documents.extend(piece.documents);
        stream.findings.extend(piece.findings);
        stream.expansion += piece.expansion;
        if stream.expansion > limits::EXPANSION_BYTES {
            return Err(too_much_expansion("the aliases in this file").at(start));
        }
    }
    Ok(stream)
}

fn may_have_anchors(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'&', bytes).any(|at| {
        let starts_name =
            bytes.get(at + 1).is_some_and(|&next| next.is_ascii_alphanumeric() || matches!(next, b'_' | b'-'));
        starts_name && (at == 0 || !bytes[at - 1].is_ascii_alphanumeric())
    })
}

fn split(source: &Source, findings: &mut Vec<Diagnostic>) -> Result<Vec<Range<usize>>> {
    let text = &source.text;
    let mut pieces = Vec::new();
    let mut start = 0;
    for line in memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|line_end| line_end + 1) {
        // A marker that directly follows a separator, or that has no line end, is left to the parser.
        let Some((rest, _)) = text[line + 3..].split_once('\n').filter(|_| line > start) else { continue };
        pieces.push(start..line);
        if rest.trim().is_empty() || rest.trim_start().starts_with('#') {
            start = line + 3 + rest.len() + 1;
        } else if rest.starts_with([' ', '\t']) {
            findings.push(refused("content after `---`").at(source.span(line)).hint("move it to the next line"));
            start = line;
        } else {
            let error =
                Diagnostic::error("a line that starts with `---` separates documents, and can hold nothing else");
            return Err(error
                .at(source.span(line))
                .hint("use exactly three dashes, or indent the line if it is part of a value"));
        }
    }
    pieces.push(start..text.len());
    Ok(pieces)
}

fn parse_piece(source: &Source, range: Range<usize>) -> Result<Stream> {
    let mut parser = Parser::new(source, range, YamlDialect::Resource)?;
    let mut piece = Stream::default();
    if let Some(directive) = parser.directives()? {
        piece.findings.push(refused("a `%` directive").at(directive).hint("remove the line"));
    }
    let (first, mut after) = parser.document()?;
    piece.documents.extend((!first.is_null()).then_some(first));
    while after != After::Nothing {
        let start = parser.span();
        let next = if after == After::Document { parser.document().ok() } else { None };
        let Some((document, following)) =
            next.filter(|(next, _)| next.is_null_or_empty() || next.get("kind").is_some())
        else {
            piece.findings.push(ignored_content(start));
            break;
        };
        if !document.is_null_or_empty() {
            let finding = truncated("drops a document that follows `...`").at(document.span);
            piece.findings.push(finding.hint("put a `---` line before it"));
            piece.documents.push(document);
        }
        after = following;
    }
    piece.expansion = parser.expansion();
    piece.findings.append(&mut parser.findings);
    Ok(piece)
}

/// Reads a kustomization, or another file of settings. Only its first document counts.
pub(crate) fn parse_config(source: &Source, findings: &mut Vec<Diagnostic>) -> Result<Node> {
    parse_config_in(source, 0..source.text.len(), findings)
}

/// Reads settings of several documents as Kubernetes' own reader does, which cuts at `---` lines before it parses.
pub(crate) fn parse_configs(source: &Source, findings: &mut Vec<Diagnostic>) -> Result<Vec<Node>> {
    let (mut documents, mut size) = (Vec::new(), 0);
    let (mut start, mut at) = (0, 0);
    for line in source.text.split_inclusive('\n') {
        if let Some(rest) = line.strip_prefix("---").map(str::trim) {
            if !rest.is_empty() && !rest.starts_with('#') {
                let error = Diagnostic::error("a line that starts with `---` can hold nothing else here");
                return Err(error.at(source.span(at)).hint("move the rest to the next line"));
            }
            let document = parse_config_in(source, start..at, findings)?;
            // Each piece is limited by itself, and many of them must not add up to more.
            size += document.measure(limits::EXPANSION_BYTES).0;
            if size > limits::EXPANSION_BYTES + source.text.len() * 16 {
                return Err(too_much_expansion("the aliases in this file").at(source.span(start)));
            }
            documents.push(document);
            start = at + line.len();
        }
        at += line.len();
    }
    documents.push(parse_config_in(source, start..at, findings)?);
    Ok(documents)
}

fn parse_config_in(source: &Source, range: Range<usize>, findings: &mut Vec<Diagnostic>) -> Result<Node> {
    let mut parser = Parser::new(source, range, YamlDialect::Config)?;
    let (node, mut after) = parser.document()?;
    findings.append(&mut parser.findings);
    let rest = parser.span();
    let adds_nothing = |next: &Node| next.is_null_or_empty() || next.same_content(&node);
    let mut ignored = Span::NONE;
    while after == After::Document {
        after = match parser.document() {
            Ok((next, after)) if adds_nothing(&next) => after,
            next => {
                ignored = next.map_or(Span::NONE, |(next, _)| next.span);
                After::Stray
            }
        };
    }
    if after == After::Stray {
        findings.push(ignored_content(rest).related(ignored, "this is never read"));
    }
    Ok(node)
}

/// Reads the first document of text that will be written back, with the offsets of its comments.
pub(crate) fn parse_fragment(source: &Source) -> Result<(Node, Vec<usize>)> {
    let mut parser = Parser::new(source, 0..source.text.len(), YamlDialect::Resource)?;
    parser.comments = Some(Vec::new());
    let (node, _) = parser.document()?;
    Ok((node, parser.comments.unwrap_or_default()))
}

fn ignored_content(span: Span) -> Diagnostic {
    Diagnostic::finding(code::IGNORED_CONTENT, "the document ends before this, and what follows is ignored")
        .at(span)
        .hint("check the indentation of the document's first line, or remove what follows")
}

/// The warning for input of which kustomize silently reads only a part.
pub(crate) fn truncated(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::finding(code::KUSTOMIZE_TRUNCATES, format_args!("kustomize silently {what}"))
        .note("krender reads all of it, but Flux, Argo CD and `kubectl -k` will not")
}
