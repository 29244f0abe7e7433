//! Slips: steps that lose or garble what the user wrote.
//!
//! A slip stops a build, so it counts only if it shows in the output. The step leaves it on the resource with its
//! evidence, and the root reports those whose evidence no later step has removed.

pub(super) mod list;

use foldhash::{HashMap, HashSet};

use self::list::ListLoss;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::yaml::leaves::{Leaves, leaves};
use crate::yaml::typed::Typed;
use crate::yaml::{Node, Tag};

#[derive(Clone, Debug)]
pub(crate) enum Slip {
    Shown(Diagnostic, Evidence),
    InList(ListLoss),
}

/// What the finished resource has, unless a later step repairs the slip.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    /// The resource itself.
    Resource,
    /// This scalar.
    Scalar(Node),
    /// This scalar, printed as anything but its text.
    Mistyped(Node),
    /// This scalar, in a selector.
    InSelector(Node),
    /// The key that was written here.
    Key(Span),
    /// An image that ends in this tag.
    ImageTag(String),
    /// Fields that the resource should have and lacks, or should lack and has.
    Fields { missing: Leaves, extra: Leaves },
}

impl Slip {
    pub(crate) fn findings_mut(&mut self) -> Vec<&mut Diagnostic> {
        match self {
            Slip::Shown(finding, _) => vec![finding],
            Slip::InList(loss) => loss.findings_mut(),
        }
    }
}

/// The findings of the slips that still show in a finished object.
pub(super) fn standing(slips: Vec<Slip>, object: &Node) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    if slips.is_empty() {
        return findings;
    }
    let remains = Remains::of(object);
    for slip in slips {
        match slip {
            Slip::Shown(finding, evidence) if remains.has(&evidence) => findings.push(finding),
            Slip::Shown(..) => {}
            Slip::InList(loss) => findings.extend(loss.standing(remains.written_at(loss.list))),
        }
    }
    findings
}

/// A finished resource, by the places where its parts were written.
struct Remains<'a> {
    top: &'a Node,
    nodes: HashMap<Span, Vec<&'a Node>>,
    in_selectors: HashSet<(Span, &'a str)>,
    keys: HashSet<Span>,
    image_tags: HashSet<&'a str>,
}

impl<'a> Remains<'a> {
    fn of(top: &'a Node) -> Self {
        let (nodes, in_selectors, keys, image_tags) = Default::default();
        let mut remains = Remains { top, nodes, in_selectors, keys, image_tags };
        remains.add(top, false);
        remains
    }

    fn add(&mut self, node: &'a Node, is_in_selector: bool) {
        self.nodes.entry(node.span).or_default().push(node);
        if is_in_selector {
            self.in_selectors.insert((node.span, node.text()));
        }
        let without_digest = node.text().split('@').next().unwrap_or_default();
        if let Some((_, tag)) = without_digest.rsplit_once(':') {
            self.image_tags.insert(tag);
        }
        for item in node.items() {
            self.add(item, is_in_selector);
        }
        for entry in node.entries() {
            self.keys.insert(entry.key.span);
            self.add(&entry.value, is_in_selector || is_selector(&entry.key.text));
        }
    }

    fn written_at(&self, span: Span) -> &[&'a Node] {
        self.nodes.get(&span).map_or(&[], Vec::as_slice)
    }

    fn copies_of(&self, scalar: &Node) -> impl Iterator<Item = &&'a Node> {
        self.written_at(scalar.span).iter().filter(move |node| node.as_scalar() == scalar.as_scalar())
    }

    fn has(&self, evidence: &Evidence) -> bool {
        match evidence {
            Evidence::Resource => true,
            Evidence::Scalar(scalar) => self.copies_of(scalar).next().is_some(),
            Evidence::Mistyped(scalar) => self.copies_of(scalar).any(|node| is_mistyped(node)),
            Evidence::InSelector(scalar) => self.in_selectors.contains(&(scalar.span, scalar.text())),
            Evidence::Key(span) => self.keys.contains(span),
            Evidence::ImageTag(tag) => self.image_tags.contains(tag.as_str()),
            Evidence::Fields { missing, extra } => {
                let present = leaves(self.top);
                !missing.is_subset(&present) || !extra.is_disjoint(&present)
            }
        }
    }
}

pub(super) fn is_selector(key: &str) -> bool {
    key.ends_with("elector")
}

/// Whether a scalar is printed as anything but a string with its text. An empty one loses nothing as a null.
pub(super) fn is_mistyped(scalar: &Node) -> bool {
    match scalar.typed(false) {
        Ok(Typed::Str(printed)) => scalar.tag != Tag::Str && printed != scalar.text() && !scalar.style.is_quoted(),
        Ok(_) => !scalar.text().is_empty(),
        Err(_) => false,
    }
}
