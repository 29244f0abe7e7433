//! Schemas for the objects whose own target and cluster have no CRD for them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};

use crate::checks::admission::ControllerRelease;
use crate::checks::{self, borrowed};
use crate::diagnostic::source::has_manifest_extension;
use crate::diagnostic::{Diagnostic, Level, Result, code};
use crate::kube::Object;
use crate::kube::crd_files::CrdFile;
use crate::kube::crds::defined_kind;
use crate::kube::printed::as_printed;
use crate::kustomize::Snapshot;
use crate::util::paths::Paths;
use crate::util::{lock, parallel};
use crate::yaml::Node;

/// The files that have been looked through for CRDs. `None` stands for one that has none.
#[derive(Default)]
pub(super) struct CrdFiles(Mutex<HashMap<OsString, Option<Arc<CrdFile>>>>);

impl CrdFiles {
    /// What still holds once some paths have changed.
    pub(super) fn after(&self, changed: &Paths) -> Self {
        let mut known = lock(&self.0).clone();
        // A link may lead to a changed file.
        known.retain(|path, file| {
            !changed.covers(Path::new(path)) && file.as_ref().is_none_or(|file| !changed.covers(file.real_path()))
        });
        CrdFiles(Mutex::new(known))
    }

    fn read(&self, files: &[PathBuf], snapshot: &Snapshot) -> Vec<Arc<CrdFile>> {
        let known = lock(&self.0);
        let unknown = Vec::from_iter(files.iter().filter(|file| !known.contains_key(file.as_os_str())));
        drop(known);
        let read = parallel::map(&unknown, true, |file| CrdFile::read(file, snapshot.view()).map(Arc::new));
        let mut known = lock(&self.0);
        known.extend(unknown.into_iter().map(|file| file.as_os_str().to_owned()).zip(read));
        let mut found = Vec::from_iter(files.iter().filter_map(|file| known.get(file.as_os_str())?.clone()));
        found.sort_by(|one, other| one.real_path().cmp(other.real_path()));
        found
    }

    /// The CRDs of those files that mention one of the kinds.
    pub(super) fn defining(&self, kinds: &HashSet<(&str, &str)>, files: &[PathBuf], snapshot: &Snapshot) -> Vec<Node> {
        let mut files = self.read(files, snapshot);
        if let Ok(words) = AhoCorasick::new(kinds.iter().map(|(_, kind)| kind)) {
            files.retain(|file| file.mentions(&words));
        }
        parallel::map(&files, true, |file| file.crds(snapshot.sources()).to_vec()).concat()
    }

    pub(super) fn in_paths(&self, paths: &Paths, snapshot: &Snapshot) -> Vec<Node> {
        let files = Vec::from_iter(paths.iter().filter(|path| has_manifest_extension(path)).cloned());
        self.read(&files, snapshot).iter().flat_map(|file| file.crds(snapshot.sources()).to_vec()).collect()
    }
}

/// CRDs from elsewhere in the run or the repository, by group and kind. One kind may have several that differ.
#[derive(Clone, Default)]
pub(super) struct FoundCrds(HashMap<(String, String), Vec<FoundCrd>>);

#[derive(Clone)]
struct FoundCrd {
    written: Node,
    printed: Node,
}

pub(super) fn define_alike(one: &Node, other: &Node) -> bool {
    one.get("spec").zip(other.get("spec")).is_some_and(|(one, other)| one.same_content(other))
}

impl FoundCrds {
    /// These, and before them those of `crds` that define a wanted kind in another way.
    pub(super) fn with<'a>(&self, crds: impl IntoIterator<Item = &'a Node>, wanted: &HashSet<(&str, &str)>) -> Self {
        let mut found = self.clone();
        let mut added: HashMap<(&str, &str), usize> = HashMap::default();
        for crd in crds {
            let (group, kind) = defined_kind(crd);
            if !wanted.contains(&(group, kind)) {
                continue;
            }
            let known = found.0.entry((group.to_owned(), kind.to_owned())).or_default();
            if !known.iter().any(|other| define_alike(crd, &other.written))
                && let Ok(printed) = as_printed(crd)
            {
                let position = added.entry((group, kind)).or_default();
                known.insert(*position, FoundCrd { written: crd.clone(), printed });
                *position += 1;
            }
        }
        found
    }

    fn of(&self, object: &Node) -> Vec<Node> {
        let (group, kind) = Object(object).group_and_kind();
        let known = self.0.get(&(group.to_owned(), kind.to_owned()));
        known.into_iter().flatten().map(|crd| crd.printed.clone()).collect()
    }
}

#[derive(Default)]
pub(super) struct Validated {
    pub(super) findings: Vec<Diagnostic>,
    pub(super) kinds_without_schema: Vec<String>,
}

enum Validation {
    Done(Vec<Diagnostic>),
    /// With the reason why the schema that a comment names was of no use.
    NoSchema(Option<Diagnostic>),
}

pub(super) fn validate(
    snapshot: &Snapshot,
    objects: &[Node],
    found: &FoundCrds,
    controller: ControllerRelease,
) -> Result<Validated> {
    let validations = parallel::map(objects, objects.len() >= checks::MANY_OBJECTS, |object| {
        validate_one(snapshot, object, found, controller)
    });
    let mut validated = Validated::default();
    let mut left = Vec::new();
    for (object, validation) in objects.iter().zip(validations) {
        match validation? {
            Validation::Done(findings) => validated.findings.extend(findings),
            Validation::NoSchema(why) => {
                validated.findings.extend(why);
                validated.kinds_without_schema.push(Object(object).kind().to_owned());
                left.push(object);
            }
        }
    }
    validated.findings.extend(checks::not_validated(&left));
    Ok(validated)
}

/// Holds an object to the first there is of: a schema under `--crds`, a CRD that was found, and the built-in
/// schemas together with its comment's.
fn validate_one(
    snapshot: &Snapshot,
    object: &Node,
    found: &FoundCrds,
    controller: ControllerRelease,
) -> Result<Validation> {
    let catalog = snapshot.catalog()?;
    let release = snapshot.services.release.as_ref();
    if let Some(schema) = catalog.given(object, release, snapshot.access())?
        && let Some(findings) = borrowed::by_schema(object, &schema, release)
    {
        return Ok(Validation::Done(findings));
    }
    if let Some(findings) = borrowed::by_crds(object, &found.of(object), release) {
        return Ok(Validation::Done(findings));
    }
    let commented = by_comment(snapshot, object)?;
    let Some(mut findings) = borrowed::by_tables(object, release, controller) else { return Ok(commented) };
    // A comment's schema may know more, such as a release's values.
    if let Validation::Done(mut more) = commented {
        more.retain(|finding| findings.iter().all(|own| own.subject != finding.subject));
        findings.extend(more);
    }
    Ok(Validation::Done(findings))
}

fn by_comment(snapshot: &Snapshot, object: &Node) -> Result<Validation> {
    let schema = match snapshot.catalog()?.named_in_comment(object, snapshot.options.fetch_schemas, snapshot.access()) {
        Ok(schema) => schema,
        Err(why) => {
            let finding = Diagnostic::finding(code::UNUSABLE_SCHEMA, "the schema that this comment names was not used");
            return Ok(Validation::NoSchema(Some(finding.at(why.span).note(&why))));
        }
    };
    let release = snapshot.services.release.as_ref();
    let Some(findings) = schema.and_then(|schema| borrowed::by_schema(object, &schema, release)) else {
        return Ok(Validation::NoSchema(None));
    };
    // A schema for an editor need not be that of the version which the cluster runs.
    Ok(Validation::Done(findings.into_iter().map(|finding| finding.at_most(Level::Warning)).collect()))
}
