//! How charts disturb each other's `apiVersions` under `--helm-api-versions`.
//!
//! kustomize hands every chart the flag's own list, and reads a chart's `apiVersions` into that list in place. So a
//! chart overwrites the first entries for the others of its kustomization, and for all that come after it.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::file::helm::Release;
use crate::kustomize::resource::Resource;
use crate::yaml::leaves::{Leaf, Leaves, leaves};

/// The sizes through which Go grows a list of strings.
const CAPACITIES: [usize; 11] = [1, 2, 4, 8, 16, 32, 71, 143, 303, 591, 1023];

/// The flag's list, as the charts of one root have left it so far.
pub(crate) struct SharedApiVersions {
    given: Vec<String>,
    /// As many as the list has room for, each with the chart that wrote it.
    slots: Vec<(String, Span)>,
}

impl SharedApiVersions {
    pub(crate) fn new(given: &[String]) -> Self {
        let mut slots: Vec<_> = given.iter().map(|version| (version.clone(), Span::NONE)).collect();
        let room = CAPACITIES.into_iter().find(|&room| room >= given.len()).unwrap_or(given.len());
        slots.resize(room, Default::default());
        SharedApiVersions { given: given.to_vec(), slots }
    }

    /// Gives all the charts of one kustomization the lists that helm gets for them. Returns the leaks by position.
    pub(crate) fn settle(&mut self, releases: &mut [Release]) -> Leaks {
        for release in releases.iter() {
            for (slot, version) in self.slots.iter_mut().zip(release.chart.api_versions.iter().flatten()) {
                *slot = (version.clone(), release.span);
            }
        }
        let mut leaks = Leaks::default();
        for (place, release) in releases.iter_mut().enumerate() {
            let meant = release.chart.api_versions.as_deref().unwrap_or(&self.given);
            // A chart whose list outgrew the room has a copy of its own.
            let Some(slots) = self.slots.get(..meant.len()) else { continue };
            let versions: Vec<String> = slots.iter().map(|(version, _)| version.clone()).collect();
            let changed = meant
                .iter()
                .zip(slots)
                .find(|(meant_here, (got, _))| !versions.contains(meant_here) || !meant.contains(got));
            if let Some((wanted, (got, writer))) = changed {
                let finding = leak(wanted, got, *writer).at(release.span);
                leaks.insert(place, Leak { meant: release.clone(), finding });
            }
            release.chart.api_versions = Some(versions);
        }
        leaks
    }
}

pub(crate) type Leaks = HashMap<usize, Leak>;

/// A chart that gets another list than its own.
pub(crate) struct Leak {
    /// The chart as it was written.
    pub(crate) meant: Release,
    pub(crate) finding: Diagnostic,
}

/// Whether a chart renders something else for the leak. `again` is a second render like `got`, which shows the
/// fields that are random.
pub(crate) fn leak_shows(meant: &[Resource], got: &[Resource], again: &[Resource]) -> bool {
    let fields = |resources: &[Resource]| {
        let mut all = Leaves::default();
        for resource in resources {
            let located = |mut leaf: Leaf| {
                leaf.path.insert_str(0, &resource.to_string());
                leaf
            };
            all.extend(leaves(&resource.node).into_iter().map(located));
        }
        all
    };
    let (meant, got, again) = (fields(meant), fields(got), fields(again));
    let random: HashSet<&str> = got.symmetric_difference(&again).map(|leaf| leaf.path.as_str()).collect();
    meant.symmetric_difference(&got).any(|leaf| !random.contains(leaf.path.as_str()))
}

fn leak(meant: &str, got: &str, writer: Span) -> Diagnostic {
    Diagnostic::finding(
        code::API_VERSIONS_LEAK,
        format_args!("this chart gets the API version `{got}` in place of `{meant}`"),
    )
    .related(writer, "this chart's `apiVersions` overwrite the others'")
    .note("under `--helm-api-versions`, which Argo CD passes, kustomize keeps one list for all charts")
    .hint("give every chart the same `apiVersions`, or give none any")
}
