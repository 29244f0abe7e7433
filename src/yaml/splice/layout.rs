//! Where things end in a text. The tree knows only where they start.

use std::ops::Range;

use crate::diagnostic::source::{Source, Span};
use crate::yaml::{Node, Style, parse_fragment};

/// The offsets of one member of a collection.
pub(super) struct MemberPlace {
    /// Its key or its dash.
    pub(super) start: usize,
    /// Just after the colon or the dash.
    pub(super) value: usize,
    /// The end of its value, before any comma or comment.
    pub(super) end: usize,
}

pub(super) struct TextLayout<'a> {
    source: &'a Source,
    pub(super) text: &'a str,
    comments: Vec<usize>,
}

impl<'a> TextLayout<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        let comments = parse_fragment(source).map(|(_, comments)| comments).unwrap_or_default();
        TextLayout { source, text: &source.text, comments }
    }

    pub(super) fn offset(&self, span: Span) -> Option<usize> {
        self.source.offset(span).filter(|_| !span.is_none())
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |length| at + length)
    }

    pub(super) fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    pub(super) fn starts_line(&self, at: usize) -> bool {
        matches!(self.text[..at].trim_end_matches([' ', '\t']).bytes().last(), None | Some(b'\n'))
    }

    /// The offsets of the comments that start in a range.
    pub(super) fn comments_in(&self, range: Range<usize>) -> &[usize] {
        let from = &self.comments[self.comments.partition_point(|&at| at < range.start)..];
        &from[..from.partition_point(|&at| at < range.end)]
    }

    /// Steps back over blanks and comments.
    pub(super) fn content_end(&self, mut end: usize) -> usize {
        loop {
            end = self.text[..end].trim_end_matches([' ', '\t', '\n']).len();
            match self.comments_in(0..end).last() {
                Some(&comment) if !self.text[comment..end].contains('\n') => end = comment,
                _ => return end,
            }
        }
    }

    pub(super) fn document_end(&self, start: usize) -> usize {
        let marker = ["\n---", "\n..."].iter().filter_map(|marker| self.text[start..].find(marker)).min();
        marker.map_or(self.text.len(), |length| start + length)
    }

    /// The members of the collection that fills `range`. `None` if any is written elsewhere, as with `<<`.
    pub(super) fn places(&self, node: &Node, range: Range<usize>) -> Option<Vec<MemberPlace>> {
        let (members, in_flow) = (super::members(node), node.style == Style::Flow);
        let starts: Vec<usize> = if node.as_list().is_some() && !in_flow {
            let column = self.column(range.start);
            let is_item = |&at: &usize| at == range.start || (self.starts_line(at) && self.column(at) == column);
            self.text[range.clone()].match_indices('-').map(|(at, _)| range.start + at).filter(is_item).collect()
        } else {
            let start = |(key, value): &super::SplicedMember| self.offset(key.map_or(value.span, |key| key.span));
            members.iter().map(start).collect::<Option<_>>()?
        };
        let is_in_order = starts.is_sorted_by(|a, b| a < b) && starts.iter().all(|start| range.contains(start));
        let has_own_lines =
            || starts.first() == Some(&range.start) && starts.iter().skip(1).all(|&start| self.starts_line(start));
        let is_closed = || self.text[..range.end].ends_with([']', '}']);
        if starts.len() != members.len() || !is_in_order || !(if in_flow { is_closed() } else { has_own_lines() }) {
            return None;
        }
        let limits = starts.iter().skip(1).copied().chain([range.end - usize::from(in_flow)]);
        let place = |((&start, limit), (key, _)): ((&usize, usize), &super::SplicedMember)| {
            let mut end = self.content_end(limit);
            if in_flow && self.text[..end].ends_with(',') {
                end = self.content_end(end - 1);
            }
            let value = match key {
                Some(key) => start + key.text.len() + self.text.get(start + key.text.len()..end)?.find(':')? + 1,
                None => start + usize::from(!in_flow),
            };
            (value <= end).then_some(MemberPlace { start, value, end })
        };
        starts.iter().zip(limits).zip(&members).map(place).collect()
    }
}
