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
use crate::diagnostic::{Diagnostic, Level, Policy, Result, Subject, code, suggest};
use crate::kube::crds::Crds;
use crate::kube::{Release, types};
use crate::kustomize::resource::Resource;
use crate::options::Options;
use crate::targets::{Conduct, has_sync_option};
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
    /// They are one app of a cluster, whose references are followed across all its apps.
    pub(crate) is_app: bool,
}

/// Runs every check of a thorough policy, and returns the objects for which the target has no schema.
pub(crate) fn run(objects: &Objects, findings: &mut Vec<Diagnostic>) -> Result<Vec<Node>> {
    scope::run(objects, findings);
    let outcomes = parallel::map(objects.printed, objects.printed.len() >= MANY_OBJECTS, |it| check_one(it, objects));
    let mut unvalidated = Vec::new();
    for (object, outcome) in objects.printed.iter().zip(outcomes) {
        let (found, has_schema) = outcome?;
        findings.extend(found);
        unvalidated.extend((!has_schema).then(|| object.clone()));
    }
    if objects.is_app {
        return Ok(unvalidated);
    }
    let linked = objects.resources.iter().zip(objects.printed);
    let linked = linked.map(|(resource, node)| links::Object { node, written_name: resource.original().name });
    // The build has seen why it did not follow these names.
    let explained = findings.iter().filter(|it| it.code == Some(code::DANGLING_REFERENCE)).map(|it| it.span);
    let explained: foldhash::HashSet<_> = explained.collect();
    let unlinked = links::check(&Vec::from_iter(linked), &|_, _| true);
    findings.extend(unlinked.into_iter().flatten().filter(|finding| !explained.contains(&finding.span)));
    Ok(unvalidated)
}

/// Drops the findings about kubectl's own way of applying, where a controller has another.
pub(crate) fn keep_those_of_conduct(findings: &mut Vec<Diagnostic>, conduct: &Conduct, objects: &[Node]) {
    let is_server_side = |subject: &Subject| {
        let is_it =
            |it: &&Node| it.text_at(&["kind"]) == subject.kind && it.text_at(&["metadata", "name"]) == subject.name;
        objects
            .iter()
            .filter(is_it)
            .any(|it| ["ServerSideApply=true", "Replace=true"].iter().any(|option| has_sync_option(it, option)))
    };
    findings.retain(|finding| match finding.code {
        // A controller applies only what differs by its own comparison.
        Some(code::ALWAYS_CONFIGURED | code::APPLY_ALWAYS_WRITES) => false,
        Some(code::TOO_BIG_TO_APPLY | code::AMBIGUOUS_PORT) => {
            !conduct.is_server_side && !finding.subject.as_ref().is_some_and(is_server_side)
        }
        // Its app gives it one.
        Some(code::CHART_WITHOUT_NAMESPACE) => conduct.namespace.is_empty(),
        _ => true,
    });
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
    let all = all.filter(|finding| finding.code.is_none_or(|code| !policy.allows(code)));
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
