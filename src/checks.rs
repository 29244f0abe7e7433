//! Rules over finished objects, one family a file. They never change the output.

pub(crate) mod borrowed;
pub(crate) mod cluster;
mod env;
mod faults;
mod lifecycle;
pub(crate) mod links;
mod ports;
mod read;
mod scope;
mod selector;
mod validate;

use std::collections::BTreeSet;

use crate::apply::save_config::LastApplied;
use crate::apply::{self, normalize};
use crate::diagnostic::code::Concern;
use crate::diagnostic::{Diagnostic, Level, Policy, Result, code, suggest};
use crate::kube::crds::Crds;
use crate::kube::{Release, types};
use crate::kustomize::resource::Resource;
use crate::options::Options;
use crate::targets::{ApplyMethod, ApplySettings};
use crate::util::parallel;
use crate::yaml::Node;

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
    pub(crate) method_of: &'a (dyn Fn(&Node) -> ApplyMethod + Sync),
}

/// Runs every check of a thorough policy, and returns the objects for which the target has no schema.
pub(crate) fn run(objects: &Objects, findings: &mut Vec<Diagnostic>) -> Result<Vec<Node>> {
    scope::run(objects, findings);
    let outcomes = parallel::map(objects.printed, objects.printed.len() >= MANY_OBJECTS, |it| check_one(it, objects));
    let mut unvalidated = Vec::new();
    for (object, outcome) in objects.printed.iter().zip(outcomes) {
        let (found, has_schema) = outcome?;
        let method = (objects.method_of)(object);
        findings.extend(found.into_iter().filter_map(|finding| under_method(finding, method, objects.apply.is_some())));
        unvalidated.extend((!has_schema).then(|| object.clone()));
    }
    if objects.apply.is_some() {
        return Ok(unvalidated);
    }
    let linked = objects.resources.iter().zip(objects.printed);
    let linked = linked.map(|(resource, node)| links::Object { node, written_name: resource.original().name });
    // The build has seen why it did not follow these names.
    let explained = findings.iter().filter(|it| it.code == Some(code::DANGLING_REFERENCE)).map(|it| it.span);
    let explained: foldhash::HashSet<_> = explained.collect();
    let unlinked = links::check(&Vec::from_iter(linked), &|_, _, _| None);
    findings.extend(unlinked.into_iter().flatten().filter(|finding| !explained.contains(&finding.span)));
    Ok(unvalidated)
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

/// The findings of one object, and whether there was a schema for it.
fn check_one(object: &Node, &Objects { crds, release, options, .. }: &Objects) -> Result<(Vec<Diagnostic>, bool)> {
    let mut findings = Vec::new();
    let built_in = types::kind(object.text_at(&["apiVersion"]), object.text_at(&["kind"]));
    let (custom, namespaced) = (crds.kind_of(object), apply::is_namespaced(object, crds));
    if release.is_none() {
        findings.extend(lifecycle::against_newest(object));
    }
    // A release newer than the tables may have kinds that they lack.
    if release.is_none_or(|release| release.minor == release.table_minor()) {
        findings.extend(lifecycle::unknown_api(object, crds, release));
    }
    if let Some(kind) = built_in {
        findings.extend(validate::built_in(object, kind, release, &options.feature_gates));
        ports::check(object, kind.root(), &mut findings);
    } else if let Some(kind) = &custom {
        findings.extend(validate::custom(object, kind, namespaced, release));
    }
    findings.extend(env::check(object));
    let has_schema = built_in.is_some() || custom.is_some();
    if apply::is_encrypted(object) {
        return Ok((findings, has_schema));
    }
    let mut normalized = object.clone();
    let pass = normalize::normalize(&mut normalized, built_in, custom.as_ref(), release);
    if !options.normalize {
        findings.extend(pass.findings(object));
    }
    if !options.save_config {
        let applied = if options.normalize { &normalized } else { object };
        findings.extend(LastApplied::too_big(applied, namespaced)?);
    }
    Ok((findings, has_schema))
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
    let all = resources.iter().filter_map(|resource| lifecycle::against_release(&resource.node, release));
    let all = all.filter(|finding| finding.code.is_none_or(|code| !policy.is_off(code)));
    let (errors, warnings): (Vec<_>, Vec<_>) = all.partition(|finding| finding.level == Level::Error);
    findings.extend(warnings);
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
    let kinds: BTreeSet<&str> = resources.iter().map(|resource| resource.text_at(&["kind"])).collect();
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
