//! Following selectors: from a Service, a disruption budget or a monitor to what it selects, and to their ports.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::likeness::{self, Alike};
use super::{Fulfilment, Linkable, Needed, ObjectLink, is_unsettled, may_share, named};
use crate::checks::read::{items, known};
use crate::checks::selector::{self, Requirement};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::Object;
use crate::kube::links::pods::{self, LabelSelection, SelectedKind};
use crate::kube::links::references;
use crate::kube::names::NameRule;
use crate::kube::printed::{present, title};
use crate::yaml::Node;

/// How many objects are looked at as what a selector that selects nothing may have meant.
const MOST_CANDIDATES: usize = 64;

/// A pod template or a Service.
struct Selectable<'a> {
    is: SelectedKind,
    object: &'a Node,
    labels: Option<&'a Node>,
    ports: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Selectables<'a> {
    all: Vec<Selectable<'a>>,
    /// By a label's value and the namespace, which is also given as `*`.
    by_value: HashMap<(&'a str, &'a str), Vec<usize>>,
    by_name: HashMap<(&'a str, &'a str), Vec<usize>>,
    /// Those with a label or a namespace that is not yet known.
    unsettled: Vec<usize>,
    alike: OnceCell<Alike>,
}

impl<'a> Selectable<'a> {
    fn of(object: &'a Node) -> Option<Self> {
        let name = |port: &'a Node| Some(port.text_at(&["name"])).filter(|name| !name.is_empty());
        if references::as_target(object) == Some("Service") {
            let ports = items(object.get("spec")?, "ports").iter().filter_map(name).collect();
            return Some(Selectable {
                is: SelectedKind::Services,
                object,
                labels: object.at(&["metadata", "labels"]),
                ports,
            });
        }
        let template = pods::template(object)?;
        let ports =
            pods::containers(template.get("spec")?).flat_map(|it| items(it, "ports")).filter_map(name).collect();
        Some(Selectable { is: SelectedKind::Pods, object, labels: template.at(&["metadata", "labels"]), ports })
    }

    fn values(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.labels.map_or([].as_slice(), Node::entries).iter().map(|label| label.value.text())
    }

    fn label(&self, key: &str) -> Option<&'a Node> {
        present(self.labels?, key)
    }

    fn meets(&self, requirement: &Requirement) -> bool {
        requirement.may_hold(self.labels)
    }
}

impl<'a> Selectables<'a> {
    pub(super) fn new(objects: &[Linkable<'a>]) -> Self {
        let mut selectables = Selectables::default();
        for (index, it) in objects.iter().filter_map(|object| Selectable::of(object.node)).enumerate() {
            let namespace = Object(it.object).namespace();
            for place in [namespace, "*"] {
                for value in it.values() {
                    selectables.by_value.entry((value, place)).or_default().push(index);
                }
                selectables.by_name.entry((Object(it.object).name(), place)).or_default().push(index);
            }
            if is_unsettled(namespace) || it.values().chain(it.labels.map(Node::text)).any(is_unsettled) {
                selectables.unsettled.push(index);
            }
            selectables.all.push(it);
        }
        selectables
    }

    /// Those in a namespace that an index has under a word.
    fn listed<'s>(
        index: &'s HashMap<(&'a str, &'a str), Vec<usize>>,
        word: &'a str,
        namespace: &'a str,
    ) -> [&'s [usize]; 2] {
        let under = |place| index.get(&(word, place)).map_or([].as_slice(), Vec::as_slice);
        if namespace.is_empty() || is_unsettled(namespace) { [under("*"), &[]] } else { [under(namespace), under("")] }
    }

    /// What meets all requirements. Only those that have the rarest of the values are tried.
    fn matching<'s>(
        &'s self,
        of: SelectedKind,
        requirements: &'s [&Requirement<'a>],
        namespace: &'a str,
    ) -> impl Iterator<Item = &'s Selectable<'a>> {
        let exact = requirements.iter().filter(|it| !it.is_negated && it.values.len() == 1);
        let rarest = exact
            .map(|it| Self::listed(&self.by_value, it.values[0], namespace))
            .min_by_key(|[a, b]| a.len() + b.len());
        let unlisted = if rarest.is_none() { self.all.as_slice() } else { &[] };
        let listed = rarest.into_iter().flatten().flatten().chain(&self.unsettled).map(|&index| &self.all[index]);
        listed.chain(unlisted).filter(move |it| {
            it.is == of
                && may_share(Object(it.object).namespace(), namespace)
                && requirements.iter().all(|each| it.meets(each))
        })
    }

    pub(super) fn links(&self, object: &'a Node, links: &mut Vec<ObjectLink<'a>>) {
        let Some(selection) = pods::selection(object) else { return };
        let LabelSelection { of, selector: node, .. } = selection;
        let read = if selection.is_plain { selector::of_map } else { selector::of_selector };
        let Some(all) = read(node).filter(|all| !all.is_empty()) else { return };
        let is_written = |it: &&Requirement| of == SelectedKind::Services || !pods::is_added_at_run_time(it.key);
        let requirements: Vec<&Requirement> = all.iter().filter(is_written).collect();
        let requirements = if requirements.is_empty() { all.iter().collect() } else { requirements };
        let selected = || selection.namespaces.iter().flat_map(|namespace| self.matching(of, &requirements, namespace));
        let Some(first) = selected().next() else {
            let (node, state) = self.unmet(object, &selection, &requirements);
            return links.push(ObjectLink { node, need: Needed::Selection, state });
        };
        links.push(ObjectLink { node, need: Needed::Selection, state: Fulfilment::Met });
        for (node, port) in selection.ports.iter().filter_map(|&node| Some((node, known(node)?))) {
            if !NameRule::Label(63).accepts(port)
                || pods::INJECTED_PORTS.contains(&port)
                || port.parse::<u16>().is_ok() && selection.is_plain
            {
                continue;
            }
            let state = if selected().any(|it| it.ports.iter().any(|name| *name == port || is_unsettled(name))) {
                Fulfilment::Met
            } else {
                let fault = format!("names the port `{port}`, which {} does not have", title(first.object));
                let finding = named::finding(fault, node.span).related(first.object.span, "selected");
                Fulfilment::Mistaken(named::with_choices(finding, port, first.ports.iter().copied()))
            };
            links.push(ObjectLink { node, need: Needed::Part { of: "", part: port }, state });
        }
    }

    /// The field to blame, and what suggests that something here was meant.
    fn unmet(
        &self,
        object: &'a Node,
        selection: &LabelSelection<'a>,
        requirements: &[&Requirement<'a>],
    ) -> (&'a Node, Fulfilment) {
        let what = if selection.of == SelectedKind::Pods { "pod template" } else { "Service" };
        let finding = Diagnostic::finding(code::SELECTS_NOTHING, format_args!("matches no {what}"));
        if let Some(other) = self.matching(selection.of, requirements, "").next() {
            let note = format!(
                "it matches {}, but in the namespace `{}`",
                title(other.object),
                Object(other.object).namespace()
            );
            let finding = finding.at(selection.selector.span).related(other.object.span, "in another namespace");
            return (selection.selector, Fulfilment::Mistaken(finding.note(note)));
        }
        let name = Object(object).name();
        for candidate in self.candidates(name, selection, requirements) {
            if let Some((requirement, label)) = likely_meant(candidate, name, requirements) {
                let other = title(candidate.object);
                let finding = finding
                    .at(requirement.node.span)
                    .related(label.span, format_args!("{other} is labelled here"))
                    .note(format_args!("{other} differs in `{}`", requirement.key));
                return (requirement.node, Fulfilment::Mistaken(finding));
            }
        }
        (selection.selector, Fulfilment::Absent(finding))
    }

    /// Those with the selector's own name, and those with a label's value that is like one of its values.
    fn candidates(
        &self,
        name: &'a str,
        selection: &LabelSelection<'a>,
        requirements: &[&Requirement<'a>],
    ) -> Vec<&Selectable<'a>> {
        let alike = self.alike.get_or_init(|| {
            Alike::new(self.all.iter().enumerate().flat_map(|(index, it)| it.values().map(move |value| (index, value))))
        });
        let namesakes =
            selection.namespaces.iter().flat_map(|it| Self::listed(&self.by_name, name, it)).flatten().copied();
        let similar = requirements.iter().flat_map(|it| &it.values).flat_map(|value| alike.candidates(value));
        let is_in_reach = |it: &&Selectable| {
            it.is == selection.of
                && selection.namespaces.iter().any(|namespace| may_share(Object(it.object).namespace(), namespace))
        };
        namesakes.chain(similar).map(|index| &self.all[index]).filter(is_in_reach).take(MOST_CANDIDATES).collect()
    }
}

/// The first requirement that a candidate fails and its label for that, if it has the selecting object's name or only
/// just fails.
fn likely_meant<'a, 'r>(
    candidate: &Selectable<'a>,
    name: &str,
    requirements: &[&'r Requirement<'a>],
) -> Option<(&'r Requirement<'a>, &'a Node)> {
    let unmet: Vec<&Requirement> = requirements.iter().copied().filter(|wanted| !candidate.meets(wanted)).collect();
    let first = *unmet.first()?;
    if unmet.iter().all(|wanted| near_label(wanted, candidate).is_some()) {
        return Some((first, near_label(first, candidate)?));
    }
    if Object(candidate.object).name() != name {
        return None;
    }
    Some((first, candidate.label(first.key).or(candidate.labels).unwrap_or(candidate.object)))
}

/// A label with nearly the value that is asked for, or with that value under nearly the key.
fn near_label<'a>(wanted: &Requirement, candidate: &Selectable<'a>) -> Option<&'a Node> {
    if wanted.is_negated {
        return None;
    }
    for label in candidate.labels?.entries() {
        let key = label.key.text.as_str();
        let value = label.value.text();
        let is_near = if key == wanted.key {
            wanted
                .values
                .iter()
                .any(|asked| likeness::is_slip(asked, value) || likeness::differs_by_a_word(asked, value))
        } else {
            wanted.values.contains(&value)
                && (likeness::is_slip(key, wanted.key) || last_word(key) == last_word(wanted.key))
        };
        if is_near {
            return Some(&label.value);
        }
    }
    None
}

/// `app` and `app.kubernetes.io/name` mean the same.
fn last_word(key: &str) -> &str {
    match key.rsplit('/').next().unwrap_or(key) {
        "app" | "k8s-app" => "name",
        word => word,
    }
}
