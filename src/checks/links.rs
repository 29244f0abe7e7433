//! What the server takes and that still does not work: references that lead nowhere, and selectors that select nothing.

mod inventory;
mod likeness;
mod named;
mod selected;

use foldhash::{HashMap, HashSet};

use super::faults::Faults;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::links::namespace_of;
use crate::yaml::Node;
use inventory::Inventory;
use selected::Selectables;

/// A finished object, as kubectl reads it.
#[derive(Clone, Copy)]
pub(crate) struct Object<'a> {
    pub(crate) node: &'a Node,
    /// Its name before any prefix, suffix or hash.
    pub(crate) written_name: &'a str,
}

/// What is left of the finding that an object is not among those given, since it may come from elsewhere. It takes the
/// index of the object that names it, its kind, namespace and name, and the finding.
pub(crate) type Weigh<'a> = &'a dyn Fn(usize, [&str; 3], Diagnostic) -> Option<Diagnostic>;

/// Something that an object needs of others.
struct Link<'a> {
    /// The field that asks for it.
    node: &'a Node,
    /// What is needed, in a form that two revisions can be compared by.
    need: Need<'a>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need<'a> {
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

enum State {
    Met,
    /// Nothing here meets it, and nothing suggests that anything here was meant to.
    Absent(Diagnostic),
    Mistaken(Diagnostic),
}

struct Surroundings<'a> {
    inventory: Inventory<'a>,
    selectables: Selectables<'a>,
}

impl<'a> Surroundings<'a> {
    fn new(objects: &[Object<'a>]) -> Self {
        Surroundings { inventory: Inventory::new(objects), selectables: Selectables::new(objects) }
    }

    fn links(&self, object: &'a Node) -> Vec<Link<'a>> {
        let mut links = named::links(object, &self.inventory);
        self.selectables.links(object, &mut links);
        links
    }
}

/// The findings of each object. A selector always needs evidence, since operators make pods.
pub(crate) fn check<'a>(objects: &[Object<'a>], weigh: Weigh) -> Vec<Vec<Diagnostic>> {
    let surroundings = Surroundings::new(objects);
    let of_object = |(index, object): (usize, &Object<'a>)| {
        let mut faults = Faults::default();
        for link in surroundings.links(object.node) {
            match (link.state, link.need) {
                (State::Absent(finding), Need::Object { kind, namespace, name }) => {
                    let finding = finding.hint("if something else creates it, list it under the cluster's `external`");
                    if let Some(finding) = weigh(index, [kind, namespace, name], finding) {
                        faults.add(link.node, finding);
                    }
                }
                (State::Mistaken(finding), _) => faults.add(link.node, finding),
                _ => {}
            }
        }
        faults.findings(object.node)
    };
    objects.iter().enumerate().map(of_object).collect()
}

/// For each object, the links that a change breaks. That something was there before is evidence enough, unless it is among
/// `moved`: the objects that the same change adds to other targets.
pub(crate) fn broken<'a>(before: &[Object<'a>], after: &[Object<'a>], moved: &[Object<'a>]) -> Vec<Vec<Diagnostic>> {
    fn identity(object: &Node) -> [&str; 3] {
        [object.text_at(&["kind"]), namespace_of(object), object.text_at(&["metadata", "name"])]
    }
    let (old, new, elsewhere) = (Surroundings::new(before), Surroundings::new(after), Surroundings::new(moved));
    let mut were_met = HashSet::default();
    let mut were_mistaken: HashMap<_, HashSet<Need>> = HashMap::default();
    for object in before {
        for link in old.links(object.node) {
            match link.state {
                State::Met => drop(were_met.insert((identity(object.node), link.need))),
                State::Mistaken(_) => drop(were_mistaken.entry(identity(object.node)).or_default().insert(link.need)),
                State::Absent(_) => {}
            }
        }
    }
    let mut hazards = Vec::new();
    for object in after {
        let (id, mut faults) = (identity(object.node), Faults::default());
        let mut links = new.links(object.node);
        links.retain(|link| !matches!(link.state, State::Met));
        let met_by = |others: &Surroundings<'a>| -> HashSet<usize> {
            let links = if links.is_empty() { Vec::new() } else { others.links(object.node) };
            links
                .iter()
                .filter(|it| matches!(it.state, State::Met))
                .map(|it| std::ptr::from_ref(it.node).addr())
                .collect()
        };
        let (met_before, met_elsewhere) = (met_by(&old), met_by(&elsewhere));
        for Link { node, need, state } in links {
            let address = std::ptr::from_ref(node).addr();
            let mut finding = match state {
                _ if met_elsewhere.contains(&address) => continue,
                State::Mistaken(finding) if !were_mistaken.get(&id).is_some_and(|needs| needs.contains(&need)) => {
                    finding
                }
                State::Absent(finding) if met_before.contains(&address) || were_met.contains(&(id, need)) => finding,
                _ => continue,
            };
            (finding.code, finding.level) = (Some(code::BROKEN_REFERENCE), code::BROKEN_REFERENCE.level);
            faults.add(node, finding);
        }
        hazards.push(faults.findings(object.node));
    }
    hazards
}

/// Whether two objects may end up together. A namespace that is not written, or not yet filled in, may be any.
fn may_share(one: &str, other: &str) -> bool {
    one == other || [one, other].iter().any(|namespace| namespace.is_empty() || is_unsettled(namespace))
}

/// A variable or a template stands in it.
fn is_unsettled(text: &str) -> bool {
    text.contains(['$', '{']) || super::read::is_placeholder(text)
}
