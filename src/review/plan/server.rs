//! What the API server would say to each write. An answer is worked out once, however many rounds ask for it.

use std::cell::RefCell;

use foldhash::HashMap;

use super::model::Address;
use super::rules::Rulebooks;
use super::target::{Side, Target};
use crate::admission::Submission;
use crate::checks::admission::{Admission, Destination};
use crate::checks::{self, update};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::Object;
use crate::kube::crds::Crds;
use crate::kube::printed::as_printed;
use crate::yaml::Node;

#[derive(Clone)]
pub(super) enum Answer {
    Accepted,
    /// It stores what it had.
    NoChange,
    /// It would not create the object either.
    Invalid(Vec<Diagnostic>),
    /// It would create the object, but does not update the live one to it.
    Immutable(Vec<Diagnostic>),
}

pub(super) struct Server<'p, 'a> {
    targets: &'p [Target<'a>],
    pub(super) rulebooks: Rulebooks<'a>,
    /// By the target's index, the object's address, and whether it is an update.
    answers: RefCell<HashMap<(usize, Address, bool), Answer>>,
    /// The CRD of one kind in one destination, as kubectl reads it.
    crds: RefCell<HashMap<(String, String, String), Crds>>,
    /// By destination.
    storage_classes: RefCell<HashMap<String, Vec<Node>>>,
}

impl<'p, 'a> Server<'p, 'a> {
    pub(super) fn new(targets: &'p [Target<'a>]) -> Self {
        Server {
            targets,
            rulebooks: Rulebooks::new(targets),
            answers: RefCell::default(),
            crds: RefCell::default(),
            storage_classes: RefCell::default(),
        }
    }

    /// Whether two manifests of one object differ in more than a namespace that is implied.
    pub(super) fn differ(&self, side: &Side, old: &Node, new: &Node) -> bool {
        !old.same_content(new)
            && !side.as_sent(old, Object(new).namespace()).same_content(&side.as_sent(new, Object(old).namespace()))
    }

    pub(super) fn answer(&self, target: usize, address: &Address, new: &Node, live: Option<&Node>) -> Answer {
        let Some(side) = &self.targets[target].new else { return Answer::Accepted };
        let mut answers = self.answers.borrow_mut();
        let answer = answers.entry((target, address.clone(), live.is_some()));
        answer.or_insert_with(|| self.ask(side, address, new, live)).clone()
    }

    fn ask(&self, side: &Side, address: &Address, new: &Node, live: Option<&Node>) -> Answer {
        let new = side.as_sent(new, &address.key.namespace);
        let live = live.map(|live| side.as_sent(live, &address.key.namespace));
        let mut crds = self.crds.borrow_mut();
        let kind = (address.destination.clone(), address.key.group.to_string(), address.key.kind.to_string());
        let mut storage_classes = self.storage_classes.borrow_mut();
        let destination = Destination {
            controller: None,
            crds: crds.entry(kind).or_insert_with(|| printed_crd(side, &new)),
            release: side.snapshot.services.release.as_ref(),
            feature_gates: &side.snapshot.options.feature_gates,
            storage_classes: match address.key.kind.as_str() {
                "PersistentVolumeClaim" => storage_classes
                    .entry(address.destination.clone())
                    .or_insert_with(|| self.classes_in(&address.destination)),
                _ => &[],
            },
        };
        let method = side.applier.method(Object(&new));
        let faults = new_faults(side, &Admission::of_creation(&new, method, &destination), live.as_ref());
        if !faults.is_empty() {
            return Answer::Invalid(faults);
        }
        let denials = self.rulebooks.refusals(side, Submission { new: Some(&new), old: live.as_ref(), method });
        if !denials.is_empty() {
            return Answer::Invalid(denials);
        }
        let Some(live) = &live else { return Answer::Accepted };
        let admission =
            Admission { new: Some(Object(&new)), old: Some(Object(live)), method, destination: &destination };
        match update::refusals(&admission) {
            refusals if !refusals.is_empty() => Answer::Immutable(refusals),
            _ if update::changes_nothing(&admission) => Answer::NoChange,
            _ => Answer::Accepted,
        }
    }

    fn classes_in(&self, destination: &str) -> Vec<Node> {
        let mut classes = Vec::new();
        for side in self
            .targets
            .iter()
            .filter_map(|target| target.new.as_ref())
            .filter(|side| side.destination() == destination)
        {
            let of_side = side.objects().iter().filter(|(key, _)| key.kind == "StorageClass");
            classes.extend(of_side.filter_map(|(_, class)| as_printed(class).ok()));
        }
        classes
    }
}

fn printed_crd(side: &Side, object: &Node) -> Crds {
    let mut crds = Crds::default();
    crds.extend(&side.crds.of(object).and_then(|crd| as_printed(crd.0).ok()));
    crds
}

/// The live object is proof that its cluster takes whatever it has, and so is a finding that the user has accepted.
fn new_faults(side: &Side, creation: &Admission, live: Option<&Node>) -> Vec<Diagnostic> {
    let mut faults = checks::refusals_of_creation(creation);
    if let Some(live) = live.filter(|_| !faults.is_empty()) {
        let earlier = checks::refusals_of_creation(&Admission { new: Some(Object(live)), ..*creation });
        faults.retain(|fault| !earlier.iter().any(|it| it.code == fault.code && it.subject == fault.subject));
    }
    faults.retain(|fault| !side.snapshot.accepts(fault, &side.name));
    for fault in &mut faults {
        fault.code = Some(code::REFUSED_OBJECT);
    }
    faults
}
