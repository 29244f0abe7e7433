//! Rendering, checking and comparing trees that exist only in memory.

use std::path::Path;
use std::sync::Arc;

use super::check::check;
use super::diff::{self, Diff};
use crate::diagnostic::Policy;
use crate::kustomize::{Services, Snapshot};
use crate::options::Options;
use crate::session::checkout::Checkout;
use crate::session::{Filter, Project, render_one};
use crate::system::files::Memory;
use crate::util::parallel;

pub(crate) fn snapshot(files: &Memory, policy: Policy) -> Snapshot {
    let options = Options::default();
    Snapshot::new(files.view(), Arc::default(), options.clone(), policy, Services::new(&options).unwrap())
}

fn project(checkout: Checkout) -> Project {
    Project { checkout, filter: Filter::default(), clusters: Vec::new(), apps: Vec::new(), ignored_fields: Vec::new() }
}

/// The code, file and line of each finding of `check`.
pub(crate) fn findings(files: &Memory) -> Vec<String> {
    let snapshot = snapshot(files, Policy::of_check(false));
    let checked = parallel::run(None, || check(&snapshot, &project(Checkout::of(None)), &[], false));
    let reports = checked.unwrap().unwrap().findings.into_iter().map(|cause| cause.report);
    let file = |report: &crate::Report| report.file().unwrap().rsplit_once("memory/").unwrap().1.to_owned();
    reports.map(|it| format!("{} {}:{}", it.code().unwrap_or("error"), file(&it), it.line().unwrap())).collect()
}

pub(crate) fn compared(old: &Memory, new: &Memory) -> Diff {
    let (after, checkout) = (snapshot(new, Policy::default()), Checkout::of(Some(old.differences(new))));
    let before = after.beside(old.view(), Policy::default());
    parallel::run(None, || diff::of_change([&before, &after], &project(checkout), &[], false)).unwrap().unwrap()
}

/// Each changed field, with its lines.
fn hunks(diff: &Diff) -> Vec<String> {
    let edits = diff.roots.iter().flat_map(|root| &root.changes).flat_map(|change| &change.edits);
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
    let rendered =
        parallel::run(None, || render_one(&snapshot(&old, Policy::default()), Path::new("one")).unwrap().documents);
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
        Vec::from_iter(diff.roots.iter().map(|it| (&*it.name, it.remark()))),
        [("one", None), ("two", Some("root removed"))]
    );
    assert_eq!(hunks(&diff)[0], "data.size: - small + large");
    assert_eq!(diff.unread, [Path::new(Memory::TOP).join("README")]);
}

#[test]
fn dropping_a_snapshot_frees_what_it_read() {
    let first = snapshot(&shop(), Policy::of_check(false));
    for round in 0..200 {
        let files = shop().with("base/map.yaml", config_map(&format!("{{round: r{round}}}")));
        let snapshot = first.beside(files.view(), Policy::of_check(false));
        let output = parallel::run(None, || render_one(&snapshot, Path::new("two"))).unwrap().unwrap();
        assert!(output.documents[0].contains(&format!("round: r{round}\n")));
        let text = Arc::downgrade(&snapshot.sources().find(output.resources[0].span()).unwrap().0);
        drop((output, snapshot));
        assert_eq!((text.strong_count(), Arc::strong_count(&first.services)), (0, 1));
    }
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
