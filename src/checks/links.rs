//! What the server takes and that still does not work: references that lead nowhere, and selectors that select nothing.

mod inventory;
mod likeness;
mod named;
mod selected;

use foldhash::{HashMap, HashSet};

use super::faults::{Faults, address};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::{Object, ObjectKey};
use crate::yaml::Node;
use inventory::Inventory;
use selected::Selectables;

/// A finished object, as kubectl reads it.
#[derive(Clone, Copy)]
pub(crate) struct Linkable<'a> {
    pub(crate) node: &'a Node,
    /// Its name before any prefix, suffix or hash.
    pub(crate) written_name: &'a str,
}

/// What is left of the finding that an object is not among those given, since it may come from elsewhere. It takes the
/// index of the object that names it, its key, and the finding.
pub(crate) type Weigh<'a> = &'a dyn Fn(usize, &ObjectKey, Diagnostic) -> Option<Diagnostic>;

/// Something that an object needs of others.
struct ObjectLink<'a> {
    /// The field that asks for it.
    node: &'a Node,
    /// What is needed, in a form that two revisions can be compared by.
    need: Needed<'a>,
    state: Fulfilment,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Needed<'a> {
    Object {
        kind: &'static str,
        namespace: &'a str,
        name: &'a str,
    },
    /// A key or a port, of the object with this name or of those that are selected.
    Part {
        of: &'a str,
        part: &'a str,
    },
    Selection,
}

enum Fulfilment {
    Met,
    /// Nothing here meets it, and nothing suggests that anything here was meant to.
    Absent(Diagnostic),
    Mistaken(Diagnostic),
}

struct Neighbours<'a> {
    inventory: Inventory<'a>,
    selectables: Selectables<'a>,
}

impl<'a> Neighbours<'a> {
    fn new(objects: &[Linkable<'a>]) -> Self {
        Neighbours { inventory: Inventory::new(objects), selectables: Selectables::new(objects) }
    }

    fn links(&self, object: &'a Node) -> Vec<ObjectLink<'a>> {
        let mut links = named::links(object, &self.inventory);
        self.selectables.links(object, &mut links);
        links
    }

    /// The addresses of an object's fields whose needs are met here.
    fn met_fields(&self, object: &'a Node) -> HashSet<usize> {
        self.links(object).iter().filter(|link| link.is_met()).map(|link| address(link.node)).collect()
    }
}

impl ObjectLink<'_> {
    fn is_met(&self) -> bool {
        matches!(self.state, Fulfilment::Met)
    }
}

/// The findings of each object. A selector always needs evidence, since operators make pods.
pub(crate) fn check(objects: &[Linkable], weigh: Weigh) -> Vec<Vec<Diagnostic>> {
    let surroundings = Neighbours::new(objects);
    let mut findings = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let mut faults = Faults::default();
        for link in surroundings.links(object.node) {
            match (link.state, link.need) {
                (Fulfilment::Absent(finding), Needed::Object { kind, namespace, name }) => {
                    let finding = finding.hint("if something else creates it, list it under the cluster's `external`");
                    if let Some(finding) = weigh(index, &ObjectKey::named(kind, namespace, name), finding) {
                        faults.add(link.node, finding);
                    }
                }
                (Fulfilment::Mistaken(finding), _) => faults.add(link.node, finding),
                _ => {}
            }
        }
        findings.push(faults.findings(object.node));
    }
    findings
}

/// What one object needed before a change.
#[derive(Default)]
struct EarlierNeeds<'a> {
    met: HashSet<Needed<'a>>,
    mistaken: HashSet<Needed<'a>>,
}

fn earlier_needs<'a>(objects: &[Linkable<'a>], surroundings: &Neighbours<'a>) -> HashMap<ObjectKey, EarlierNeeds<'a>> {
    let mut all: HashMap<ObjectKey, EarlierNeeds> = HashMap::default();
    for object in objects {
        let needs = all.entry(Object(object.node).key_without_group()).or_default();
        for link in surroundings.links(object.node) {
            match link.state {
                Fulfilment::Met => needs.met.insert(link.need),
                Fulfilment::Mistaken(_) => needs.mistaken.insert(link.need),
                Fulfilment::Absent(_) => continue,
            };
        }
    }
    all
}

/// For each object, the links that a change breaks. That something was there before is evidence enough, unless it is among
/// `moved`: the objects that the same change adds to other targets.
pub(crate) fn broken<'a>(
    before: &[Linkable<'a>],
    after: &[Linkable<'a>],
    moved: &[Linkable<'a>],
) -> Vec<Vec<Diagnostic>> {
    let old = Neighbours::new(before);
    let new = Neighbours::new(after);
    let elsewhere = Neighbours::new(moved);
    let all_earlier = earlier_needs(before, &old);
    let no_needs = EarlierNeeds::default();
    let mut hazards = Vec::new();
    for object in after {
        let mut unmet = new.links(object.node);
        unmet.retain(|link| !link.is_met());
        if unmet.is_empty() {
            hazards.push(Vec::new());
            continue;
        }
        let met_elsewhere = elsewhere.met_fields(object.node);
        unmet.retain(|link| !met_elsewhere.contains(&address(link.node)));
        let earlier = all_earlier.get(&Object(object.node).key_without_group()).unwrap_or(&no_needs);
        hazards.push(newly_unmet(unmet, earlier, &old.met_fields(object.node)).findings(object.node));
    }
    hazards
}

/// `met_before` holds the addresses of the new object's fields that the old objects would have met.
fn newly_unmet<'a>(unmet: Vec<ObjectLink<'a>>, earlier: &EarlierNeeds<'a>, met_before: &HashSet<usize>) -> Faults {
    let mut faults = Faults::default();
    for ObjectLink { node, need, state } in unmet {
        let mut finding = match state {
            Fulfilment::Mistaken(finding) if !earlier.mistaken.contains(&need) => finding,
            Fulfilment::Absent(finding) if met_before.contains(&address(node)) || earlier.met.contains(&need) => {
                finding
            }
            _ => continue,
        };
        finding.code = Some(code::BROKEN_REFERENCE);
        finding.level = code::BROKEN_REFERENCE.level;
        faults.add(node, finding);
    }
    faults
}

/// Whether two objects may end up together. A namespace that is not written, or not yet filled in, may be any.
fn may_share(one: &str, other: &str) -> bool {
    one == other || [one, other].iter().any(|namespace| namespace.is_empty() || is_unsettled(namespace))
}

/// A variable or a template stands in it.
fn is_unsettled(text: &str) -> bool {
    text.contains(['$', '{']) || super::read::is_placeholder(text)
}
