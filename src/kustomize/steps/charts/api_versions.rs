//! How charts disturb each other's `apiVersions` under `--helm-api-versions`.
//!
//! kustomize hands every chart the flag's own list, and reads a chart's `apiVersions` into that list in place. So a
//! chart overwrites the first entries for the others of its kustomization, and for all that come after it.

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::file::helm::Release;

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

    /// Gives all the charts of one kustomization the lists that helm gets for them.
    pub(crate) fn settle(&mut self, releases: &mut [Release], findings: &mut Vec<Diagnostic>) {
        for release in releases.iter() {
            for (slot, version) in self.slots.iter_mut().zip(release.chart.api_versions.iter().flatten()) {
                *slot = (version.clone(), release.span);
            }
        }
        for release in releases {
            let meant = release.chart.api_versions.as_deref().unwrap_or(&self.given);
            // A chart whose list outgrew the room has a copy of its own.
            let Some(slots) = self.slots.get(..meant.len()) else { continue };
            let versions: Vec<String> = slots.iter().map(|(version, _)| version.clone()).collect();
            let changed = meant
                .iter()
                .zip(slots)
                .find(|(meant_here, (got, _))| !versions.contains(meant_here) || !meant.contains(got));
            findings.extend(changed.map(|(meant, (got, writer))| leak(meant, got, *writer).at(release.span)));
            release.chart.api_versions = Some(versions);
        }
    }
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
