//! Writing a changed tree back into its text, touching only what changed.
//!
//! Spans are identities: a key or an item that kept its span is the same one, wherever it stands now.

mod fresh;
mod layout;

use std::ops::Range;

use super::{Key, Node, Style, parse_config};
use crate::diagnostic::source::{Source, SourceName, Sources};
use crate::diagnostic::{Diagnostic, Result};
use fresh::Fresh;
use layout::{MemberPlace, TextLayout};

/// An entry of a map, or an item of a list.
type SplicedMember<'a> = (Option<&'a Key>, &'a Node);

fn members(node: &Node) -> Vec<SplicedMember<'_>> {
    let entries = node.entries().iter().map(|entry| (Some(&entry.key), &entry.value));
    entries.chain(node.items().iter().map(|item| (None, item))).collect()
}

/// The text of `source`, which reads as `old`, changed to read as `new`. The result has been parsed to prove it.
pub(crate) fn splice(source: &Source, old: &Node, new: &Node) -> Result<String> {
    if same(old, new) {
        return Ok(source.text.clone());
    }
    let layout = TextLayout::new(source);
    for thorough in [false, true] {
        let text = Splicer { layout: &layout, fresh: Fresh::new(&layout, old, thorough), thorough }.document(old, new);
        let written = Sources::default().add(SourceName::Label(String::new()), text)?;
        if parse_config(&written, &mut Vec::new()).is_ok_and(|read| same(&read, new)) {
            return Ok(written.text.clone());
        }
    }
    Err(Diagnostic::error("this file's layout cannot be changed safely").at(old.span).hint("make the change by hand"))
}

/// Whether two trees have the same values in the same order.
pub(crate) fn same(a: &Node, b: &Node) -> bool {
    let (of_a, of_b) = (members(a), members(b));
    a.describe() == b.describe()
        && a.text_unless_null() == b.text_unless_null()
        && a.is_ambiguous() == b.is_ambiguous()
        && of_a.len() == of_b.len()
        && of_a.iter().zip(&of_b).all(|(a, b)| a.0.map(|key| &key.text) == b.0.map(|key| &key.text) && same(a.1, b.1))
}

struct Splicer<'a> {
    layout: &'a TextLayout<'a>,
    fresh: Fresh<'a>,
    /// Also rewrite what depends on text elsewhere: aliases, and block scalars whose end depends on what follows.
    thorough: bool,
}

impl Splicer<'_> {
    fn document(&self, old: &Node, new: &Node) -> String {
        let text = self.layout.text;
        let Some(start) = self.layout.offset(old.span).filter(|_| !old.is_null() || !old.text().is_empty()) else {
            let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            return format!("{text}{line_end}{}\n", self.fresh.block(new, 0));
        };
        let limit = self.layout.document_end(start);
        let range = start..self.layout.content_end(limit);
        // New fields go below the comments that end the file, which belong to the field above them.
        let tail = text[..limit].trim_end().len();
        let (range, content) = self
            .collection(old, new, range.clone(), Some(tail))
            .unwrap_or_else(|| (self.layout.line_start(start)..range.end, self.fresh.block(new, 0)));
        let rest = if self.thorough && range.end == text.len() { "\n" } else { &text[range.end..] };
        format!("{}{content}{rest}", &text[..range.start])
    }

    /// What to replace, and with what. `None` if the collection has to be written anew.
    fn collection(
        &self,
        old: &Node,
        new: &Node,
        range: Range<usize>,
        tail: Option<usize>,
    ) -> Option<(Range<usize>, String)> {
        if old.as_scalar().is_some()
            || old.is_null_or_empty()
            || new.is_null_or_empty()
            || old.describe() != new.describe()
        {
            return None;
        }
        let places = self.layout.places(old, range.clone())?;
        let (before, after) = (members(old), members(new));
        let identity = |(key, value): &SplicedMember| key.map_or(value.span, |key| key.span);
        let mut unused = foldhash::HashMap::<_, Vec<usize>>::default();
        for (index, member) in before.iter().enumerate().rev() {
            unused.entry(identity(member)).or_default().push(index);
        }
        let (in_flow, column) = (old.style == Style::Flow, self.layout.column(places[0].start));
        let write = |member: &SplicedMember| match unused.get_mut(&identity(member)).and_then(Vec::pop) {
            Some(index) => (Some(index), self.member(&places[index], before[index], *member, in_flow)),
            None if in_flow => (None, self.fresh.flow_member(*member)),
            None => (None, self.fresh.member(*member, column)),
        };
        let written: Vec<_> = after.iter().map(write).collect();
        let is_lined = places.iter().all(|place| self.layout.starts_line(place.start))
            && self.layout.line_end(places.last()?.end) < range.end;
        Some(if in_flow && !is_lined {
            self.in_line(&places, written)
        } else {
            self.in_lines(&places, written, in_flow, tail.filter(|_| !in_flow))
        })
    }

    /// Joins the members of a bracketed collection that share lines.
    fn in_line(&self, places: &[MemberPlace], written: Vec<(Option<usize>, String)>) -> (Range<usize>, String) {
        let mut out = String::new();
        for (position, (index, text)) in written.into_iter().enumerate() {
            out += match index {
                _ if position == 0 => "",
                Some(index @ 1..) => &self.layout.text[places[index - 1].end..places[index].start],
                _ => ", ",
            };
            out += &text;
        }
        (places[0].start..places[places.len() - 1].end, out)
    }

    /// Joins members that have lines of their own. The comments and blank lines between them all stay.
    fn in_lines(
        &self,
        places: &[MemberPlace],
        written: Vec<(Option<usize>, String)>,
        in_flow: bool,
        tail: Option<usize>,
    ) -> (Range<usize>, String) {
        let layout = self.layout;
        let first = &places[0];
        let last = &places[places.len() - 1];
        let stop = layout.line_end(tail.unwrap_or(last.end).max(last.end));
        let mut is_kept = vec![false; places.len()];
        for index in written.iter().filter_map(|(index, _)| *index) {
            is_kept[index] = true;
        }
        let (above, mut pending) = self.comments_above(places, &is_kept);
        pending.extend(layout.text[layout.line_end(last.end)..stop].split('\n').skip(1));

        let indent = " ".repeat(layout.column(first.start));
        let line_rest = |place: &MemberPlace| &layout.text[place.end..layout.line_end(place.end)];
        let ends_with_comma = line_rest(last).trim_start().starts_with(',');
        let count = written.len();
        let last_kept = written.iter().rposition(|(index, _)| index.is_some());
        let mut lines: Vec<String> = Vec::new();
        for (position, (index, mut text)) in written.into_iter().enumerate() {
            if Some(position) > last_kept {
                lines.extend(pending.drain(..).map(str::to_owned));
            }
            if let Some(index) = index {
                lines.extend(above[index].iter().map(|&line| line.to_owned()));
            }
            if in_flow {
                let rest = index.map_or("", |index| line_rest(&places[index]));
                text += if position + 1 < count || ends_with_comma { "," } else { "" };
                text += rest.trim_start().strip_prefix(',').unwrap_or(rest);
            }
            lines.push(format!("{indent}{text}"));
        }
        lines.extend(pending.into_iter().map(str::to_owned));
        let out = lines.join("\n");
        if layout.starts_line(first.start) {
            (layout.line_start(first.start)..stop, out)
        } else {
            (first.start..stop, out.trim_start().to_owned())
        }
    }

    /// The lines that go above each member, and those that no kept member follows. A removed member hands its own on.
    fn comments_above(&self, places: &[MemberPlace], is_kept: &[bool]) -> (Vec<Vec<&str>>, Vec<&str>) {
        let layout = self.layout;
        let mut above = Vec::new();
        let mut pending = Vec::new();
        for (index, place) in places.iter().enumerate() {
            if index > 0 {
                let gap = layout.line_end(places[index - 1].end)..layout.line_start(place.start) - 1;
                pending.extend(layout.text[gap].split('\n').skip(1));
            }
            if is_kept[index] {
                above.push(std::mem::take(&mut pending));
            } else {
                pending.extend(self.fresh.comments_left_in(place.start..place.end));
                above.push(Vec::new());
            }
        }
        (above, pending)
    }

    /// A member's new text. In block form that includes the rest of its last line.
    fn member(
        &self,
        place: &MemberPlace,
        (old_key, old): SplicedMember,
        (key, new): SplicedMember,
        in_flow: bool,
    ) -> String {
        let (layout, text) = (self.layout, self.layout.text);
        let stop = if in_flow { place.end } else { layout.line_end(place.end) };
        let head = match key.filter(|key| old_key.is_some_and(|old| old.text != key.text)) {
            Some(renamed) => self.fresh.key(renamed, in_flow),
            None => text[place.start..place.value].to_owned(),
        };
        let replace = |range: Range<usize>, with: &str| {
            format!("{head}{}{with}{}", &text[place.value..range.start], &text[range.end..stop])
        };
        // An alias has its anchor's span, and an empty value its key's.
        let start = layout.offset(old.span).filter(|start| (place.value..place.end).contains(start));
        let is_block_scalar = matches!(old.style, Style::Literal | Style::Folded);
        if same(old, new) && (!self.thorough || old.is_null()) {
            return replace(stop..stop, "");
        }
        if let Some(start) = start {
            if same(old, new) && members(old).is_empty() && !(is_block_scalar && old.text().ends_with("\n\n")) {
                let would_gain_line_end = is_block_scalar && stop == text.len() && !text[start + 1..].starts_with('-');
                return replace(start + 1..start + 1, if would_gain_line_end { "-" } else { "" });
            }
            if let Some((range, content)) = self.collection(old, new, start..place.end, None) {
                return replace(range, &content);
            }
            if old.as_scalar().is_some() && new.as_scalar().is_some() && !new.text().contains('\n') {
                let keeps_quotes = matches!(old.style, Style::Single | Style::Double) && new.tag == old.tag;
                let styled = new.clone().with_style(if keeps_quotes { old.style } else { new.style });
                return replace(start..place.end, &self.fresh.inline(&styled, 0, in_flow));
            }
        }
        if in_flow {
            return format!("{head}{}{}", if key.is_some() { " " } else { "" }, self.fresh.inline(new, 0, true));
        }
        let value = self.fresh.value((key, new), layout.column(place.start));
        head + &self.fresh.with_comment_of(place.start, value)
    }
}
