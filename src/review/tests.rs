//! Rendering, checking and comparing trees that exist only in memory.

use std::path::Path;
use std::sync::Arc;

use super::check::{Novelty, check};
use super::diff::{self, Diff};
use crate::kustomize::{Services, Snapshot};
use crate::session::config::Config;
use crate::session::settings::{Flags, Purpose, Settings};
use crate::session::{Heritage, Revisions, Workspace, render_one};
use crate::system::files::Memory;
use crate::targets::Likeness;
use crate::targets::root::Change;
use crate::util::parallel;

fn revisions(files: &Memory, purpose: Purpose) -> Revisions {
    let (view, sources) = (files.view(), Arc::default());
    let config = Config::read(&view, Path::new("."), &sources).unwrap();
    let settings = Settings::resolve(&Flags::default(), purpose, &config, &view).unwrap();
    let services = Services::new(&settings.options).unwrap();
    let snapshot = Snapshot::new(view, sources, settings.options.clone(), settings.policy.clone(), services);
    Revisions::of(Arc::new(Workspace::new(snapshot, Arc::new(settings), Arc::default(), None).unwrap()))
}

/// The code, file and line of each finding of `check`.
pub(crate) fn findings(files: &Memory) -> Vec<String> {
    let checked = parallel::run(None, || check(&revisions(files, Purpose::Check), &[], Novelty::All));
    let reports = checked.unwrap().unwrap().findings.into_iter().map(|cause| cause.report);
    let file = |report: &crate::Report| report.file().unwrap().rsplit_once("memory/").unwrap().1.to_owned();
    reports.map(|it| format!("{} {}:{}", it.code().unwrap_or("error"), file(&it), it.line().unwrap())).collect()
}

pub(crate) fn compared(old: &Memory, new: &Memory) -> Diff {
    let compare = || {
        let mut revisions = revisions(new, Purpose::Diff);
        let (workspace, changed) = (revisions.new.clone(), old.differences(new));
        let snapshot = workspace.snapshot.elsewhere(old.view(), workspace.snapshot.options.clone());
        let heritage =
            Heritage { workspace: &workspace, changed: &changed, likeness: Likeness::Content, retries: false };
        revisions.old = Some(Workspace::of_base(snapshot, workspace.settings.clone(), Arc::default(), heritage)?);
        revisions.change = Some(Change { paths: changed, unseen: Vec::new() });
        diff::of_change(&revisions, &[], false)
    };
    parallel::run(None, compare).unwrap().unwrap()
}

/// Each changed field, with its lines.
fn hunks(diff: &Diff) -> Vec<String> {
    let edits = diff.targets.iter().flat_map(|root| &root.changes).flat_map(|change| &change.edits);
    edits.map(|edit| format!("{}: {}", edit.field(), edit.lines().unwrap().join(" "))).collect()
}

fn config_map(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata: {data}\n")
}

fn shop() -> Memory {
    Memory::of([
        ("base/kustomization.yaml", "resources: [map.yaml]"),
        ("base/map.yaml", &config_map("{size: small}")),
        ("one/kustomization.yaml", "resources: [../base]\nnamePrefix: one-"),
        ("two/kustomization.yaml", "resources: [../base]\nimages: [{name: absent}]"),
    ])
}

#[test]
fn a_tree_in_memory_is_rendered_checked_and_compared() {
    let old = shop();
    let rendered = parallel::run(None, || {
        render_one(&revisions(&old, Purpose::Inspect).new.snapshot, Path::new("one")).unwrap().documents
    });
    assert_eq!(
        rendered.unwrap(),
        ["apiVersion: v1\ndata:\n  size: small\nkind: ConfigMap\nmetadata:\n  name: one-settings\n"]
    );
    assert_eq!(findings(&old), ["unmatched-image two/kustomization.yaml:2"]);

    let new = old
        .clone()
        .with("base/map.yaml", config_map("{size: large}"))
        .without("two/kustomization.yaml")
        .with("README", "");
    let diff = compared(&old, &new);
    assert_eq!(
        Vec::from_iter(diff.targets.iter().map(|it| (&*it.name, it.remark()))),
        [("one", None), ("two", Some("root removed"))]
    );
    assert_eq!(hunks(&diff)[0], "data.size: - small + large");
    assert_eq!(diff.unread, [Path::new(Memory::TOP).join("README")]);
}

#[test]
fn a_secret_stays_masked_wherever_it_is_copied() {
    let tree = |pin: &str, password: &str| {
        let holder = config_map(&format!(
            "{{pin: '', url: 'https://h/?q=', text: \"a\\nb {password}\\n\", manifest: \"kind: Secret\\ndata:\\n  a: {pin}x\\n\"}}"
        ));
        let copy = |field: &str, options: &str| {
            format!(
                "- source: {{kind: Secret, fieldPath: stringData.{field}}}\n  \
                 targets: [{{select: {{kind: ConfigMap}}, fieldPaths: [{options}}}]\n"
            )
        };
        let copies = copy("n", "data.pin]") + &copy("a", "data.url], options: {delimiter: '=', index: 1}");
        let metadata = "{name: s, annotations: {config.kubernetes.io/local-config: 'true'}}";
        let secret =
            format!("apiVersion: v1\nkind: Secret\nmetadata: {metadata}\nstringData: {{n: '{pin}', a: {password}}}\n");
        Memory::of([
            ("kustomization.yaml", format!("resources: [all.yaml]\nreplacements:\n{copies}")),
            ("all.yaml", format!("{secret}---\n{holder}")),
        ])
    };
    let hunks = hunks(&compared(&tree("4711", "hunter-one"), &tree("4712", "hunter-two")));
    assert_eq!(hunks.len(), 4, "{hunks:?}");
    for hunk in hunks {
        assert!(hunk.contains("*** (before)") && hunk.contains("*** (after)"), "{hunk}");
        assert!(!hunk.contains("hunter") && !hunk.contains("471"), "{hunk}");
    }
}

#[test]
fn a_line_of_a_pasted_key_is_masked_as_a_key() {
    let tree =
        |env: &str| Memory::of([("kustomization.yaml", "secretGenerator: [{name: a, envs: [a.env]}]"), ("a.env", env)]);
    let pasted = tree("KEY=-----BEGIN\nMIIEvQIB/ADANBgkq\nc2hvcnQ==\nEMPTY=\n");
    for old in [tree("KEY=a\n"), Memory::of([("README", "")])] {
        let shown = hunks(&compared(&old, &pasted)).concat();
        assert!(shown.contains("EMPTY") && !shown.contains("MIIE") && !shown.contains("c2hv"), "{shown}");
    }
}
