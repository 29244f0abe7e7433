//! Schemas for the objects whose own root has no CRD for them.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::search::search;
use crate::checks::{self, borrowed};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::crd_files;
use crate::kube::crds::{defined_kind, kind_of_object};
use crate::kube::printed::as_printed;
use crate::kustomize::Snapshot;
use crate::util::parallel;
use crate::yaml::Node;

/// CRDs from elsewhere in the run or the repository, by group and kind. One kind may have several that differ.
#[derive(Default)]
pub(super) struct FoundCrds(HashMap<(String, String), Vec<Node>>);

impl FoundCrds {
    /// Those that `objects` need, of the ones that roots have rendered and the ones in the files of `trees`.
    pub(super) fn gather<'a>(
        snapshot: &Snapshot,
        objects: impl Iterator<Item = &'a Node>,
        rendered: impl Iterator<Item = &'a Node>,
        trees: &[PathBuf],
    ) -> Self {
        let wanted: HashSet<(&str, &str)> = objects.map(kind_of_object).collect();
        let mut found = FoundCrds::default();
        if wanted.is_empty() {
            return found;
        }
        let mut files = Vec::new();
        for tree in trees {
            // Where a part of the tree cannot be searched, its objects are reported as not validated.
            files.extend(search(snapshot.view(), tree).map(|listing| listing.manifests).unwrap_or_default());
        }
        files.sort();
        let kinds = Vec::from_iter(wanted.iter().map(|(_, kind)| *kind));
        let written = crd_files::among(&files, &kinds, snapshot.view(), snapshot.sources());
        for crd in rendered.cloned().chain(written) {
            let (group, kind) = defined_kind(&crd);
            if wanted.contains(&(group, kind)) {
                let known = found.0.entry((group.to_owned(), kind.to_owned())).or_default();
                let is_same = |other: &Node| {
                    other.get("spec").zip(crd.get("spec")).is_some_and(|(a, b)| a.is_identical(b) || a.same_content(b))
                };
                if !known.iter().any(is_same) {
                    known.push(crd);
                }
            }
        }
        for crds in found.0.values_mut() {
            *crds = parallel::map(crds, true, |crd| as_printed(crd).ok()).into_iter().flatten().collect();
        }
        found
    }

    fn of(&self, object: &Node) -> &[Node] {
        let (group, kind) = kind_of_object(object);
        self.0.get(&(group.to_owned(), kind.to_owned())).map_or(&[], Vec::as_slice)
    }
}

/// Holds each object to the first there is of: a schema under `--crds`, a CRD that was found, and its comment's schema.
///
/// Also returns the kinds that have none.
pub(super) fn validate(
    snapshot: &Snapshot,
    objects: &[Node],
    found: &FoundCrds,
) -> Result<(Vec<Diagnostic>, Vec<String>)> {
    let (catalog, access, release) = (snapshot.catalog()?, snapshot.access(), snapshot.services.release.as_ref());
    let judge = |object: &Node| -> Result<(Vec<Diagnostic>, bool)> {
        let given = catalog.given(object, release, access)?;
        let verdict = given.and_then(|schema| borrowed::by_schema(object, &schema, release));
        if let Some(findings) = verdict.or_else(|| borrowed::by_crds(object, found.of(object), release)) {
            return Ok((findings, true));
        }
        Ok(match catalog.named_in_comment(object, snapshot.options.fetch_schemas, access) {
            Ok(schema) => schema
                .and_then(|it| borrowed::by_schema(object, &it, release))
                .map_or((Vec::new(), false), |it| (it, true)),
            Err(why) => {
                let finding =
                    Diagnostic::finding(code::UNUSABLE_SCHEMA, "the schema that this comment names was not used");
                (vec![finding.at(why.span).note(&why)], false)
            }
        })
    };
    let (mut findings, mut left) = (Vec::new(), Vec::new());
    for (object, outcome) in objects.iter().zip(parallel::map(objects, objects.len() >= checks::MANY_OBJECTS, judge)) {
        let (found, has_schema) = outcome?;
        findings.extend(found);
        left.extend((!has_schema).then_some(object));
    }
    findings.extend(checks::not_validated(&left));
    Ok((findings, left.iter().map(|object| object.text_at(&["kind"]).to_owned()).collect()))
}
