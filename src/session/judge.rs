//! Checking targets: each by itself, then against schemas from elsewhere, and then each cluster as a whole.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::installation::{Examination, Installation};
use super::renderer::{Renderer, surroundings};
use super::rulebooks;
use super::schemas::{self, FoundCrds};
use super::workspace::{RenderedCluster, Workspace};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Level, Report, Result, code};
use crate::kube::crds::{Crd, defined_kind};
use crate::kube::{Object, operators};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::Builder;
use crate::kustomize::engine::plan::Amended;
use crate::kustomize::file::FILE_NAMES;
use crate::targets::{ClusterId, Outcome, Status, TargetId};
use crate::util::paths::Paths;
use crate::util::{Sides, lock, parallel};
use crate::yaml::de::Rules;
use crate::yaml::{Key, Node};

/// What `check` has to say of one target.
pub(crate) struct Verdict {
    pub(crate) status: Status,
    /// If the target was not rendered, only the reason, unless that is accepted.
    pub(crate) reports: Vec<Report>,
    /// Why the target is skipped, whether or not that is accepted.
    pub(crate) skipped_for: Option<Report>,
    /// The kinds for which there was no schema.
    pub(crate) unvalidated: Vec<String>,
}

impl Verdict {
    fn of(status: Status, reports: Vec<Report>) -> Self {
        Verdict { status, reports, skipped_for: None, unvalidated: Vec::new() }
    }
}

/// A group and a kind.
pub(crate) type Kinds = HashSet<(String, String)>;

/// One for each target. A CRD in any file of `trees` serves all of them.
pub(crate) fn judge(workspace: &Workspace, targets: &[&TargetId], trees: &[PathBuf]) -> Result<Vec<Verdict>> {
    let examined = examine(workspace, targets)?;
    let found = find_crds(workspace, targets, &examined, trees);
    let pairs = Vec::from_iter(targets.iter().zip(&examined));
    Ok(parallel::map(&pairs, true, |(id, examined)| verdict(workspace, id, examined, &found[&id.cluster()])))
}

/// The findings of a file of manifests that no target reads. It may be meant as a patch, so a missing field only warns.
pub(crate) fn judge_file(workspace: &Workspace, file: &Path, tree: &Path) -> Vec<Report> {
    let folder = file.with_file_name("");
    let name = Node::string(file.file_name().unwrap_or_default().to_string_lossy(), Span::NONE);
    let resources = (Key::new("resources", Span::NONE), Node::list(vec![name], Span::NONE));
    let kustomization = Node::map([resources].into_iter().collect(), Span::NONE);
    let root = Amended { folder: folder.clone(), file_name: FILE_NAMES[0], tree: kustomization, rules: Rules::Strict };
    let id = TargetId::Root(folder);
    let built = Builder::build_amended(&workspace.snapshot, &root, Vec::new());
    let examined = built.and_then(|built| surroundings(workspace, &id).examine(built));
    let examined = [Outcome::Rendered(Arc::new(examined))];
    let found = find_crds(workspace, &[&id], &examined, &[tree.to_owned()]);
    let mut reports = verdict(workspace, &id, &examined[0], &found[&None]).reports;
    for report in reports.iter_mut().filter(|report| report.diagnostic().code == Some(code::MISSING_FIELD)) {
        *report = workspace.snapshot.report(report.diagnostic().clone().at_most(Level::Warning));
    }
    reports
}

/// The schema of a custom resource: from a CRD of a cluster, of the settings or of a file in `tree`, or else built in.
pub(crate) fn schema_of(workspace: &Workspace, object: &Node, tree: &Path) -> Option<Node> {
    let snapshot = &workspace.snapshot;
    let of_crd = |crd: &Node| Some(Crd(crd).kind_of(object)?.schema.0.clone());
    for RenderedCluster { installation, .. } in workspace.clusters.values() {
        let mut crds = installation.expansion.apps.values().filter_map(|app| installation.crds(app).of(object));
        if let Some(schema) = crds.find_map(|crd| of_crd(crd.0)) {
            return Some(schema);
        }
    }
    if let Some(schema) = snapshot.given_crds().ok()?.of(object).and_then(|crd| of_crd(crd.0)) {
        return Some(schema);
    }
    let release = snapshot.services.release.as_ref();
    if let Ok(Some(schema)) = snapshot.catalog().ok()?.given(object, release, snapshot.access()) {
        return of_crd(&schema).or(Some(schema));
    }
    let (group, kind) = Object(object).group_and_kind();
    let files = manifests_in(workspace, &[tree.to_owned()]);
    let written = workspace.crd_files.defining(&HashSet::from_iter([(group, kind)]), &files, snapshot);
    if let Some(schema) = written.iter().filter(|crd| defined_kind(crd) == (group, kind)).find_map(of_crd) {
        return Some(schema);
    }
    let (_, version) = Object(object).api_version().split_once('/')?;
    let row = operators::project_of(group)?.of_kind(group, kind).iter().rfind(|row| row.version == version)?;
    Some(row.custom_kind(true).schema.0.clone())
}

fn examine(workspace: &Workspace, targets: &[&TargetId]) -> Result<Vec<Outcome<Arc<Result<Examination>>>>> {
    let known_roots = lock(&workspace.examined_roots).clone();
    let is_known = |id: &TargetId| id.folder().is_some_and(|folder| known_roots.contains_key(folder));
    let renderer = Renderer::new(workspace, targets.iter().copied().filter(|id| !is_known(id)))?;
    let examined = parallel::map(targets, true, |id| match id.folder() {
        Some(folder) => match known_roots.get(folder) {
            Some(known) => Outcome::Rendered(known.clone()),
            None => examine_root(&renderer, id),
        },
        None => examine_app(workspace, id),
    });
    // What was cut short must not be kept.
    workspace.snapshot.services.cancellation.check()?;
    let mut known_roots = lock(&workspace.examined_roots);
    for (id, examined) in targets.iter().zip(&examined) {
        if let (Some(folder), Some(examined)) = (id.folder(), examined.rendered()) {
            known_roots.insert(folder.clone(), examined.clone());
        }
    }
    Ok(examined)
}

fn examine_root(renderer: &Renderer, id: &TargetId) -> Outcome<Arc<Result<Examination>>> {
    match renderer.outcome(id) {
        Outcome::Rendered(built) => Outcome::Rendered(Arc::new(surroundings(renderer.workspace, id).examine(built))),
        Outcome::Failed(error) | Outcome::Skipped(error) => Outcome::Rendered(Arc::new(Err(error))),
        Outcome::Absent => Outcome::Absent,
    }
}

fn examine_app(workspace: &Workspace, id: &TargetId) -> Outcome<Arc<Result<Examination>>> {
    let Some((installation, app)) = workspace.app(id) else { return Outcome::Absent };
    let cell = &installation.results(app).examination;
    if let Some(known) = cell.get() {
        return Outcome::Rendered(known.clone());
    }
    installation.outcome(app).and_then(|built| {
        workspace.snapshot.services.cancellation.check()?;
        // Worked out outside the cell: a job that waits for a cell can deadlock rayon.
        let examined = Arc::new(surroundings(workspace, id).examine(built));
        Ok(cell.get_or_init(|| examined).clone())
    })
}

fn examination(examined: &Outcome<Arc<Result<Examination>>>) -> Option<&Examination> {
    examined.rendered()?.as_ref().as_ref().ok()
}

/// What a target renders serves the others of its cluster, and what a root renders serves the other roots.
fn find_crds<'t>(
    workspace: &Workspace,
    targets: &[&'t TargetId],
    examined: &[Outcome<Arc<Result<Examination>>>],
    trees: &[PathBuf],
) -> HashMap<Option<&'t ClusterId>, FoundCrds> {
    let mut wanted = HashSet::default();
    let mut rendered: HashMap<Option<&ClusterId>, Vec<&Node>> = HashMap::default();
    for (id, examined) in targets.iter().zip(examined) {
        let crds = rendered.entry(id.cluster()).or_default();
        if let Some(examination) = examination(examined) {
            wanted.extend(examination.unvalidated.iter().map(|object| Object(object).group_and_kind()));
            crds.extend(&examination.crds);
        }
    }
    let files = if wanted.is_empty() { Vec::new() } else { manifests_in(workspace, trees) };
    let written = workspace.crd_files.defining(&wanted, &files, &workspace.snapshot);
    let written = FoundCrds::default().with(&written, &wanted);
    rendered.into_iter().map(|(cluster, crds)| (cluster, written.with(crds, &wanted))).collect()
}

fn manifests_in(workspace: &Workspace, trees: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for tree in trees {
        // Where a part of the tree cannot be searched, its objects are reported as not validated.
        if let Ok(listing) = workspace.listings.of(workspace.view(), tree) {
            files.extend_from_slice(&listing.manifests);
        }
    }
    files
}

fn verdict(
    workspace: &Workspace,
    id: &TargetId,
    examined: &Outcome<Arc<Result<Examination>>>,
    found: &FoundCrds,
) -> Verdict {
    let surroundings = surroundings(workspace, id);
    let snapshot = surroundings.snapshot;
    let name = workspace.name_for_ignores(id);
    let failed = |error: &Diagnostic| Verdict::of(Status::Failed, vec![snapshot.report(error.clone())]);
    let examination = match examined {
        Outcome::Absent => return Verdict::of(Status::Absent, Vec::new()),
        Outcome::Failed(error) => return failed(error),
        Outcome::Skipped(reason) => {
            let finding = workspace.skip_finding(id, reason);
            let skipped_for = Some(snapshot.report(finding.clone()));
            return Verdict { skipped_for, ..Verdict::of(Status::Skipped, snapshot.reports(vec![finding], &name)) };
        }
        Outcome::Rendered(examined) => match &**examined {
            Ok(examination) => examination,
            Err(error) => return failed(error),
        },
    };
    let mut validated = match schemas::validate(snapshot, &examination.unvalidated, found, surroundings.controller()) {
        Ok(validated) => validated,
        Err(error) => return failed(&error),
    };
    if id.folder().is_some() && workspace.settings.clusters.iter().any(|cluster| cluster.tool.has_cluster()) {
        // No app reads this root yet, and the one that does may complete its objects by a patch.
        for finding in validated.findings.iter_mut().filter(|finding| finding.code == Some(code::MISSING_FIELD)) {
            finding.level = finding.level.min(Level::Warning);
        }
    }
    let in_part = examination.findings.iter().find(|finding| finding.code == Some(code::SKIPPED_APP));
    Verdict {
        status: Status::Rendered,
        skipped_for: in_part.map(|finding| snapshot.report(finding.clone())),
        reports: surroundings.reports([examination.findings.clone(), validated.findings].concat(), &name),
        unvalidated: validated.kinds_without_schema,
    }
}

/// The findings that take a whole cluster to see, for each target that has any.
pub(crate) fn cluster_findings(workspace: &Workspace, cluster: &ClusterId) -> Vec<(TargetId, Vec<Report>)> {
    let Some(RenderedCluster { snapshot, installation }) = workspace.clusters.get(cluster) else { return Vec::new() };
    if installation.findings.get().is_none() {
        let findings = find_across_apps(installation, snapshot);
        installation.findings.get_or_init(|| findings);
    }
    let findings = installation.findings.get().map_or(&[][..], Vec::as_slice);
    let mut by_target = Vec::new();
    for of_app in findings.chunk_by(|(one, _), (other, _)| one == other) {
        let id = TargetId::in_cluster(cluster, &installation.expansion.apps[of_app[0].0].id);
        let findings = of_app.iter().map(|(_, finding)| finding.clone()).collect();
        let reports = snapshot.reports(findings, &workspace.name_for_ignores(&id));
        by_target.push((id, reports));
    }
    by_target
}

/// Sorted by the index of the app.
fn find_across_apps(installation: &Installation, snapshot: &Snapshot) -> Vec<(usize, Diagnostic)> {
    let expansion = &installation.expansion;
    let destinations = Vec::from_iter(installation.destinations(snapshot).into_values());
    let sequence = expansion.sequence(snapshot);
    let in_destinations = parallel::map(&destinations, true, |world| {
        let mut findings = world.findings(&sequence);
        findings.extend(rulebooks::findings_in_destination(installation, world, &sequence, snapshot));
        findings
    });
    let mut findings = Vec::new();
    for (app, finding) in in_destinations.into_iter().flatten().chain(expansion.relations(snapshot)) {
        // The build has seen why it did not follow such a name.
        let explains = |own: &Diagnostic| own.code == Some(code::DANGLING_REFERENCE) && own.span == finding.span;
        if !app.findings().iter().any(explains) {
            findings.push((expansion.apps.get_index_of(&app.id).unwrap_or_default(), finding));
        }
    }
    findings.sort_by_key(|(index, _)| *index);
    findings
}

/// The kinds whose CRD a change edits, adds or removes: in a file, or in what some roots render.
pub(crate) fn changed_crd_kinds(workspaces: Sides<&Workspace>, changed: &Paths, roots: &[&TargetId]) -> Result<Kinds> {
    let mut crds = workspaces.map(|workspace| workspace.crd_files.in_paths(changed, &workspace.snapshot));
    let examined = examine(workspaces.new, roots)?;
    let mut defining = Vec::new();
    for (&id, examined) in roots.iter().zip(&examined) {
        if let Some(examination) = examination(examined).filter(|examination| !examination.crds.is_empty()) {
            defining.push(id);
            crds.new.extend_from_slice(&examination.crds);
        }
    }
    for examined in examine(workspaces.old, &defining)? {
        crds.old.extend(examination(&examined).into_iter().flat_map(|examination| examination.crds.clone()));
    }
    let mut kinds = Kinds::default();
    for (ours, theirs) in [(&crds.new, &crds.old), (&crds.old, &crds.new)] {
        for crd in ours {
            if !theirs.iter().any(|other| schemas::define_alike(crd, other)) {
                let (group, kind) = defined_kind(crd);
                kinds.insert((group.to_owned(), kind.to_owned()));
            }
        }
    }
    Ok(kinds)
}

/// Those of some targets that have an object of one of the kinds, and that borrow its schema from elsewhere.
pub(crate) fn users_of_kinds<'t>(
    workspace: &Workspace,
    targets: &[&'t TargetId],
    kinds: &Kinds,
) -> Result<Vec<&'t TargetId>> {
    let kinds: HashSet<(&str, &str)> = kinds.iter().map(|(group, kind)| (group.as_str(), kind.as_str())).collect();
    let mut users = Vec::new();
    for (&id, examined) in targets.iter().zip(examine(workspace, targets)?) {
        let objects = examination(&examined).map_or(&[][..], |examination| &examination.unvalidated);
        if objects.iter().any(|object| kinds.contains(&Object(object).group_and_kind())) {
            users.push(id);
        }
    }
    Ok(users)
}
