//! Judging a custom resource by the built-in schemas of its project.
//!
//! Where the installed release is not known, an error is only what every release refuses.

use super::admission::{Admission, Destination};
use super::validate;
use crate::diagnostic::{Diagnostic, Level, code, suggest};
use crate::kube::Object;
use crate::kube::operators::{self, KindSchema, Project};

/// The major and minor number of the release that a cluster runs.
type Installed = Option<(u32, u32)>;

/// `None` if the tables say nothing of the object.
pub(crate) fn check(admission: &Admission) -> Option<Vec<Diagnostic>> {
    let object = admission.new?;
    let (group, kind) = object.group_and_kind();
    let project = operators::project_of(group)?;
    let of_kind = project.of_kind(group, kind);
    if of_kind.is_empty() {
        return Some(vec![unknown_kind(object, project)?]);
    }
    let installed = installed(project, admission.destination);
    let serving = serving(object, of_kind, installed);
    let Some(newest) = serving.last() else {
        return Some(vec![unserved(object, project, of_kind, installed)]);
    };
    let mut findings = by_every_release(&serving, |row| {
        validate::custom(admission, &row.custom_kind(installed.is_none()), row.is_namespaced)
    });
    if installed.is_none() {
        findings.extend(removal(object, project, newest, of_kind));
    }
    Some(findings)
}

/// The `oldSelf` rules that an update breaks in every release.
pub(super) fn transitions(admission: &Admission) -> Vec<Diagnostic> {
    let Some(object) = admission.new else { return Vec::new() };
    let Some(project) = operators::project_of(object.group()) else { return Vec::new() };
    let installed = installed(project, admission.destination);
    let serving = serving(object, project.of_kind(object.group(), object.kind()), installed);
    by_every_release(&serving, |row| validate::transitions(admission, &row.custom_kind(installed.is_none())))
}

/// `None` also for a release that the tables lack.
fn installed(project: &'static Project, destination: &Destination) -> Installed {
    let (key, release) = destination.controller?;
    (key == project.key && project.rows().iter().any(|row| row.releases().any(|known| known == release)))
        .then_some(release)
}

fn version_of(object: Object<'_>) -> &str {
    object.api_version().rsplit('/').next().unwrap_or_default()
}

fn is_in(row: &KindSchema, installed: Installed) -> bool {
    installed.is_none_or(|installed| row.releases().any(|release| release == installed))
}

fn serving<'a>(object: Object, of_kind: &'a [KindSchema], installed: Installed) -> Vec<&'a KindSchema> {
    of_kind.iter().filter(|row| row.version == version_of(object) && is_in(row, installed)).collect()
}

fn faults(findings: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    findings.iter().filter(|finding| finding.level > Level::Note)
}

/// The findings of the release that has the least against the object.
fn by_every_release(serving: &[&KindSchema], judge: impl Fn(&KindSchema) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut verdicts = Vec::new();
    for row in serving.iter().rev() {
        let findings = judge(row);
        if faults(&findings).next().is_none() {
            return findings;
        }
        verdicts.push(findings);
    }
    let mildest = verdicts.iter().min_by_key(|findings| faults(findings).count());
    let mut findings = mildest.cloned().unwrap_or_default();
    for finding in findings.iter_mut().filter(|finding| finding.level == Level::Error) {
        if !verdicts.iter().all(|others| faults(others).any(|other| overlap(finding, other))) {
            *finding =
                finding.clone().at_most(Level::Warning).note("some releases take this, and refuse another field");
        }
    }
    findings
}

/// Whether two findings are about one field, or about a field and a part of it.
fn overlap(one: &Diagnostic, other: &Diagnostic) -> bool {
    let (Some(one), Some(other)) = (&one.subject, &other.subject) else { return false };
    let is_within = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    is_within(&one.field, &other.field) || is_within(&other.field, &one.field)
}

fn about_api(object: Object, field: &str, finding: Diagnostic) -> Diagnostic {
    finding.at(object.0.get(field).unwrap_or(object.0).span).about(crate::kube::printed::subject(object.0, field))
}

/// A project gains kinds, and may share its group, so only a slip or a kind of its other groups counts.
fn unknown_kind(object: Object, project: &'static Project) -> Option<Diagnostic> {
    let (group, kind) = object.group_and_kind();
    let rows = project.rows();
    let finding = Diagnostic::finding(code::UNKNOWN_API, format_args!("{} has no {kind} in `{group}`", project.title));
    if !rows.iter().any(|row| row.group == group) {
        let meant = rows.iter().rfind(|row| row.kind == kind && suggest::is_slip(group, row.group))?;
        return Some(about_api(object, "apiVersion", finding.did_you_mean(group, meant.group)));
    }
    if let Some(meant) = rows.iter().find(|row| row.group == group && suggest::is_slip(kind, row.kind)) {
        return Some(about_api(object, "kind", finding.did_you_mean(kind, meant.kind)));
    }
    let elsewhere = rows.iter().find(|row| row.kind == kind)?;
    let newest = newest_version(project.of_kind(elsewhere.group, kind), None)?;
    Some(about_api(object, "apiVersion", finding.hint(format_args!("use `{}/{newest}`", elsewhere.group))))
}

/// Kubernetes' order of API versions, within one major number: alpha, beta, and then none of the two.
fn rank(version: &str) -> Option<(u32, u8, u32)> {
    let rest = version.strip_prefix('v')?;
    for (stage, word) in [(0, "alpha"), (1, "beta")] {
        if let Some((major, number)) = rest.split_once(word) {
            return Some((major.parse().ok()?, stage, number.parse().ok()?));
        }
    }
    Some((rest.parse().ok()?, 2, 0))
}

fn newest_version(of_kind: &[KindSchema], installed: Installed) -> Option<&'static str> {
    of_kind.iter().filter(|row| is_in(row, installed)).map(|row| row.version).max_by_key(|version| rank(version))
}

fn unserved(object: Object, project: &Project, of_kind: &[KindSchema], installed: Installed) -> Diagnostic {
    let (title, kind, api_version) = (project.title, object.kind(), object.api_version());
    let message = match installed {
        Some((major, minor)) => format!("{title} {major}.{minor} does not serve `{api_version}` {kind}"),
        None => format!("no release of {title} that krender knows serves `{api_version}` {kind}"),
    };
    let mut finding = about_api(object, "apiVersion", Diagnostic::finding(code::UNKNOWN_API, message));
    if let Some(newest) = newest_version(of_kind, installed) {
        finding = finding.hint(format_args!("use `{}/{newest}`", object.group()));
        if installed.is_none() && rank(version_of(object)) > rank(newest) {
            finding = finding.at_most(Level::Warning).note("a newer release may have it");
        }
    }
    finding
}

/// The warning that the newest releases no longer serve the object's version.
fn removal(object: Object, project: &'static Project, last: &KindSchema, of_kind: &[KindSchema]) -> Option<Diagnostic> {
    let latest = |rows: &mut dyn Iterator<Item = &KindSchema>| rows.flat_map(KindSchema::releases).max();
    let served_until = latest(&mut of_kind.iter().filter(|row| row.version == last.version))?;
    if Some(served_until) == latest(&mut of_kind.iter()) {
        return None;
    }
    let (major, minor) = project.releases().into_iter().find(|release| *release > served_until)?;
    let message =
        format!("`{}` {} was removed in {} {major}.{minor}", object.api_version(), object.kind(), project.title);
    let finding = Diagnostic::finding(code::REMOVED_API, message).at_most(Level::Warning);
    let finding = finding.hint(format_args!("use `{}/{}`", object.group(), newest_version(of_kind, None)?));
    Some(about_api(object, "apiVersion", finding))
}
