//! One entry of `images`: which images it matches, and what it makes of them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use foldhash::HashMap;
use regex::Regex;

use crate::diagnostic::{Diagnostic, code};
use crate::go::pattern;
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::file::Image;
use crate::kustomize::slip::{Evidence, Slip};
use crate::yaml::Node;
use crate::yaml::de::Spanned;
use crate::yaml::typed::refused;

/// Entries are filed under the last bytes of their names, where names differ most.
const ENDING: usize = 6;

pub(super) struct ImageRule<'a> {
    pub(super) entry: &'a Spanned<Image>,
    matcher: ImageMatcher,
    pub(super) was_used: AtomicBool,
}

/// kustomize takes the name as a regular expression, and lets a tag and a digest follow it.
enum ImageMatcher {
    DottedLiteral,
    Regex(Arc<Regex>),
    Invalid,
}

pub(super) struct ImageRules<'a> {
    pub(super) list: Vec<ImageRule<'a>>,
    by_ending: HashMap<&'a [u8], Vec<usize>>,
    unfiled: Vec<usize>,
}

impl<'a> ImageRules<'a> {
    pub(super) fn new(entries: &'a [Spanned<Image>], findings: &mut Vec<Diagnostic>) -> Self {
        let mut rules = ImageRules { list: Vec::new(), by_ending: HashMap::default(), unfiled: Vec::new() };
        for (index, entry) in entries.iter().enumerate() {
            let name = &entry.name;
            let is_literal = pattern::is_dotted_literal(name);
            let matcher = match is_literal {
                true => ImageMatcher::DottedLiteral,
                false => pattern::compile(&format!("^{name}(:[a-zA-Z0-9_.{{}}-]*)?(@sha256:[a-zA-Z0-9_.{{}}-]*)?$"))
                    .map_or(ImageMatcher::Invalid, ImageMatcher::Regex),
            };
            if matches!(matcher, ImageMatcher::Invalid) {
                let finding = refused("an image name that is not a valid regular expression").at(name.span);
                findings
                    .push(finding.hint("it matches nothing: correct the name, or put `\\` before a special character"));
            }
            match name.as_bytes().last_chunk::<ENDING>().filter(|ending| is_literal && !ending.contains(&b'.')) {
                Some(ending) => rules.by_ending.entry(ending).or_default().push(index),
                None => rules.unfiled.push(index),
            }
            rules.list.push(ImageRule { entry, matcher, was_used: AtomicBool::new(false) });
        }
        rules
    }

    /// The first entry from `from` on that matches.
    pub(super) fn first_match(&self, image: &str, from: usize) -> Option<usize> {
        let bytes = image.as_bytes();
        let ends = memchr::memchr2_iter(b':', b'@', bytes).chain([bytes.len()]);
        let filed = ends.filter_map(|end| self.by_ending.get(&bytes[end.checked_sub(ENDING)?..end]));
        let first_in =
            |list: &Vec<usize>| list.iter().copied().find(|&index| index >= from && self.list[index].matches(image));
        filed.chain([&self.unfiled]).filter_map(first_in).min()
    }
}

impl ImageRule<'_> {
    pub(super) fn matches(&self, image: &str) -> bool {
        let past_word =
            |text| str::trim_start_matches(text, |c: char| c.is_ascii_alphanumeric() || "_.{}-".contains(c));
        match &self.matcher {
            ImageMatcher::DottedLiteral => pattern::strip_dotted_prefix(image, &self.entry.name).is_some_and(|rest| {
                let rest = rest.strip_prefix(':').map_or(rest, past_word);
                rest.strip_prefix("@sha256:").map_or(rest, past_word).is_empty()
            }),
            ImageMatcher::Regex(regex) => regex.is_match(image),
            ImageMatcher::Invalid => false,
        }
    }

    pub(super) fn rewrite(&self, image: &mut Node, editor: &mut FieldEditor) {
        let entry = self.entry;
        let (name, tag, digest) = split(image.text());
        let (tag, digest) = if !entry.new_tag.is_empty() || !entry.digest.is_empty() {
            (entry.new_tag.to_string(), &*entry.digest)
        } else if entry.tag_suffix.is_empty() {
            (tag.to_owned(), digest)
        } else {
            let suffixed = format!("{tag}{}", entry.tag_suffix);
            if image.span == entry.span {
                let finding =
                    Diagnostic::finding(code::SUFFIX_APPLIED_TWICE, "kustomize appends this `tagSuffix` twice");
                let finding = finding.at(entry.tag_suffix.span).hint("write the whole tag as `newTag`");
                editor.slips.push(Slip::Shown(finding, Evidence::ImageTag(suffixed.clone())));
            }
            (suffixed, "")
        };
        let mut text = if entry.new_name.is_empty() { name } else { &entry.new_name }.to_owned();
        for (separator, part) in [(":", tag.as_str()), ("@", digest)].into_iter().filter(|(_, part)| !part.is_empty()) {
            text.extend([separator, part]);
        }
        editor.overwrite(image, Node::untyped(text, entry.span));
    }
}

/// An image's name, tag and digest. A colon before the first slash belongs to a port.
pub(crate) fn split(image: &str) -> (&str, &str, &str) {
    let start = image.find('/').unwrap_or(0);
    let position = |text: &str, separator| text[start..].find(separator).map(|at| start + at);
    let (rest, digest) = position(image, '@').map_or((image, ""), |at| (&image[..at], &image[at + 1..]));
    let (name, tag) = position(rest, ':').map_or((rest, ""), |at| (&rest[..at], &rest[at + 1..]));
    (name, tag, digest)
}
