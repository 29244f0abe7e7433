//! Rules over finished objects, one family a file. They never change the output.

pub(crate) mod admission;
pub(crate) mod borrowed;
pub(crate) mod cautions;
pub(crate) mod cluster;
mod env;
mod faults;
mod lifecycle;
pub(crate) mod links;
mod operators;
mod ports;
mod read;
mod scope;
mod selector;
mod strings;
pub(crate) mod update;
mod validate;

use std::collections::BTreeSet;

use crate::apply::save_config::LastApplied;
use crate::apply::{self, normalize};
use crate::diagnostic::code::Concern;
use crate::diagnostic::{Diagnostic, Level, Policy, Result, code, suggest};
use crate::kube::crds::Crds;
use crate::kube::{Object, Release};
use crate::kustomize::resource::Resource;
use crate::options::Options;
use crate::targets::{ApplyMethod, ApplySettings};
use crate::util::parallel;
use crate::yaml::Node;
use admission::{Admission, Destination};
use strings::Finality;
pub(crate) use validate::as_stored;

/// Objects below which the checks are not worth handing to other threads. Each costs about as much as printing it.
pub(crate) const MANY_OBJECTS: usize = 32;

/// The finished objects of one target, and what is known of their cluster.
pub(crate) struct Objects<'a> {
    pub(crate) resources: &'a [Resource],
    /// Each resource as kubectl reads it.
    pub(crate) printed: &'a [Node],
    pub(crate) crds: &'a Crds,
    pub(crate) release: Option<&'a Release>,
    pub(crate) options: &'a Options,
    pub(crate) policy: &'a Policy,
    /// Present for an app of a cluster, whose references are followed across all its apps.
    pub(crate) apply: Option<&'a ApplySettings>,
    /// A cluster's entry is applied by a person or a script the first time, so variables may yet be filled in.
    pub(crate) is_entry: bool,
    pub(crate) method_of: &'a (dyn Fn(&Node) -> ApplyMethod + Sync),
}

/// What the rules make of one object by itself.
struct Inspection {
    findings: Vec<Diagnostic>,
    has_schema: bool,
}

/// Runs every check of a thorough policy, and returns the objects for which the target has no schema.
pub(crate) fn run(objects: &Objects, findings: &mut Vec<Diagnostic>) -> Result<Vec<Node>> {
    scope::run(objects, findings);
    let destination = Destination {
        controller: None,
        crds: objects.crds,
        release: objects.release,
        feature_gates: &objects.options.feature_gates,
        storage_classes: objects.printed,
    };
    let inspections = parallel::map(objects.printed, objects.printed.len() >= MANY_OBJECTS, |object| {
        inspect(&Admission::of_creation(object, (objects.method_of)(object), &destination), objects)
    });
    let mut unvalidated = Vec::new();
    for (object, inspection) in objects.printed.iter().zip(inspections) {
        let inspection = inspection?;
        findings.extend(inspection.findings);
        if !inspection.has_schema {
            unvalidated.push(object.clone());
        }
    }
    if objects.apply.is_none() {
        follow_links(objects, findings);
    }
    Ok(unvalidated)
}

/// Follows the references and selectors of a root, in which an object that is not there may come from elsewhere.
fn follow_links(objects: &Objects, findings: &mut Vec<Diagnostic>) {
    let mut linked = Vec::new();
    for (resource, node) in objects.resources.iter().zip(objects.printed) {
        linked.push(links::Linkable { node, written_name: resource.original().name });
    }
    // The build has seen why it did not follow these names.
    let dangling = findings.iter().filter(|finding| finding.code == Some(code::DANGLING_REFERENCE));
    let explained: foldhash::HashSet<_> = dangling.map(|finding| finding.span).collect();
    for finding in links::check(&linked, &|_, _, _| None).into_iter().flatten() {
        if !explained.contains(&finding.span) {
            findings.push(finding);
        }
    }
}

/// What a finding comes to where the object is applied in one way. `is_app` says that a controller keeps it up.
fn under_method(finding: Diagnostic, method: ApplyMethod, is_app: bool) -> Option<Diagnostic> {
    let Some(code) = finding.code else { return Some(finding) };
    match (code.tool, method) {
        (Concern::Kubectl, _) if is_app => None,
        (Concern::ClientSideApply, ApplyMethod::ServerSide | ApplyMethod::Replace | ApplyMethod::Helm) => None,
        (_, ApplyMethod::ClientSide) if code == code::TOO_BIG_TO_APPLY => Some(finding.certain()),
        (_, ApplyMethod::ServerSide) if code == code::DUPLICATE_ENV => Some(finding.certain()),
        _ => Some(finding),
    }
}

fn inspect(admission: &Admission, objects: &Objects) -> Result<Inspection> {
    let Some(object) = admission.new else { return Ok(Inspection { findings: Vec::new(), has_schema: true }) };
    let crds = admission.destination.crds;
    let built_in = object.built_in();
    let custom = crds.kind_of(object.0);
    let namespaced = apply::is_namespaced(object.0, crds);

    let mut findings = lifecycle::check(admission);
    if let Some(kind) = built_in {
        findings.extend(validate::built_in(admission, kind));
        findings.extend(ports::check(admission, kind));
    } else if let Some(kind) = &custom {
        findings.extend(validate::custom(admission, kind, namespaced));
    }
    findings.extend(env::check(admission));
    let finality = if objects.apply.is_some() && !objects.is_entry { Finality::Final } else { Finality::Open };
    for finding in strings::check(object, finality) {
        // The server's own objection to a value says enough.
        if !findings.iter().any(|other| other.level == Level::Error && other.subject == finding.subject) {
            findings.push(finding);
        }
    }

    if !apply::is_encrypted(object.0) {
        let options = objects.options;
        let mut normalized = object.0.clone();
        let mut pass = normalize::normalize(&mut normalized, built_in, custom.as_ref(), admission.destination.release);
        if options.normalize {
            pass.forget_rewritten();
        }
        findings.extend(pass.findings(object.0));
        if !options.save_config {
            let applied = if options.normalize { &normalized } else { object.0 };
            findings.extend(LastApplied::too_big(applied, namespaced)?);
        }
    }

    let is_app = objects.apply.is_some();
    let findings = findings.into_iter().filter_map(|finding| under_method(finding, admission.method, is_app)).collect();
    Ok(Inspection { findings, has_schema: built_in.is_some() || custom.is_some() })
}

/// The errors for which the server would not create an object.
pub(crate) fn refusals_of_creation(admission: &Admission) -> Vec<Diagnostic> {
    let Some(object) = admission.new.filter(|object| !apply::is_encrypted(object.0)) else { return Vec::new() };
    let crds = admission.destination.crds;
    let mut findings = lifecycle::check(admission);
    if let Some(kind) = object.built_in() {
        findings.extend(validate::built_in(admission, kind));
    } else if let Some(kind) = crds.kind_of(object.0).filter(|kind| !kind.is_json_schema) {
        findings.extend(validate::custom(admission, &kind, apply::is_namespaced(object.0, crds)));
    } else if crds.of(object.0).is_none() {
        findings.extend(operators::check(admission).unwrap_or_default());
    }
    // Unless it is asked to be strict, the server drops a field that it does not know.
    let is_strict = matches!(admission.method, ApplyMethod::Kubectl | ApplyMethod::ServerSide);
    findings.retain(|it| it.level == Level::Error && (is_strict || it.code != Some(code::UNKNOWN_FIELD)));
    findings
}

/// Fails with the first resource that `release` would refuse, and names the others, so that one run shows them all.
pub(crate) fn require_apis(
    resources: &[Resource],
    release: &Release,
    policy: &Policy,
    findings: &mut Vec<Diagnostic>,
) -> Result<()> {
    const MOST_SHOWN: usize = 10;
    findings.extend(lifecycle::newer_than_known(release));
    let mut errors = Vec::new();
    for resource in resources {
        let Some(finding) = lifecycle::against_release(&resource.node, release) else { continue };
        if finding.code.is_some_and(|code| policy.is_off(code)) {
            continue;
        }
        if finding.level == Level::Error {
            errors.push(finding);
        } else {
            findings.push(finding);
        }
    }
    let mut errors = errors.into_iter();
    let Some(mut first) = errors.next() else { return Ok(()) };
    for other in errors.by_ref().take(MOST_SHOWN - 1) {
        let fix = other.hints.first().or(other.notes.first()).map_or("", String::as_str);
        first = first.related(other.span, format_args!("not served either: {fix}"));
    }
    Err(match errors.count() {
        0 => first,
        more => first.note(format_args!("and {more} more resources")),
    })
}

pub(crate) fn not_validated(resources: &[&Node]) -> Option<Diagnostic> {
    let first = resources.first()?;
    let kinds: BTreeSet<&str> = resources.iter().map(|resource| Object(resource).kind()).collect();
    let count =
        if resources.len() == 1 { "1 resource was".to_owned() } else { format!("{} resources were", resources.len()) };
    let finding =
        Diagnostic::finding(code::NOT_VALIDATED, format_args!("{count} not validated: {}", suggest::list(kinds, 5)));
    Some(
        finding
            .at(first.span)
            .hint("`--crds PATH` gives the schemas of custom resources whose CRDs are not in the build"),
    )
}
