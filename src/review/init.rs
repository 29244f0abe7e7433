//! What `krender init` finds in a repository, and the file that it makes of that.

mod candidates;
mod charts;
mod clusters;
mod definitions;
mod file;
mod outermost;
mod urls;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::targets::root::{Deployed, Filter, Listings, RootQuery, Roots};
use crate::util::paths::{Paths, relative_path};
use candidates::{CHART_FILE, Layout};
use charts::FoundChart;
use clusters::FoundCluster;
use file::{quoted, setting};

/// Folders whose kustomizations are other people's, or are there to fail.
const NOT_DEPLOYED: [&str; 5] = ["vendor", "node_modules", "third_party", "testdata", "fixtures"];

/// Folders whose kustomizations are filled in by a script before anyone builds them.
const SCAFFOLDS: [&str; 3] = ["templates", "template", "skeleton"];

pub(crate) struct Found {
    pub(crate) roots: usize,
    /// Kustomizations with charts.
    pub(crate) charts: usize,
    pub(crate) excluded: BTreeSet<&'static str>,
    pub(crate) clusters: Vec<FoundCluster>,
    /// Those that are released by themselves.
    pub(crate) own_charts: Vec<FoundChart>,
    pub(crate) has_chart_folders: bool,
    /// What could not be decided, each in words that can follow "could not tell".
    pub(crate) undecided: Vec<String>,
}

pub(crate) fn find(snapshot: &Arc<Snapshot>, top: &Path) -> Result<Found> {
    let query = RootQuery {
        trees: &[top.to_owned()],
        are_named: false,
        among: None,
        change: None,
        filters: &[&Filter::default()],
        deployed: &Deployed::default(),
        listings: &Listings::default(),
    };
    let selection = Roots::find(snapshot, query)?;
    let roots = Vec::from_iter(selection.kept().into_iter().map(|found| found.root));
    let named = |path: &Path| {
        NOT_DEPLOYED.into_iter().chain(SCAFFOLDS).find(|name| relative_path(path, top).iter().any(|part| part == *name))
    };
    // Where they are all that there is, they are what the user means.
    let has_own = roots.iter().any(|target| named(&target.folder).is_none());
    let foreign = |path: &Path| named(path).filter(|_| has_own || roots.is_empty());
    let units = selection.survey.outline.units.iter().filter(|unit| foreign(&unit.folder.path).is_none());
    let manifests: Vec<PathBuf> = selection
        .manifests
        .iter()
        .filter(|path| foreign(path).is_none_or(|name| SCAFFOLDS.contains(&name)))
        .cloned()
        .collect();
    let written = &definitions::read_all(snapshot, &manifests);
    let layout = Layout { snapshot, roots: &selection, top, manifests: &manifests, written };
    let mut undecided = Vec::new();
    let clusters = clusters::find(snapshot, &layout, &mut undecided);
    let deployed: Paths = clusters.iter().flat_map(|cluster| cluster.read.iter().cloned()).collect();
    let own_charts = charts::find(snapshot, &layout, (!clusters.is_empty()).then_some(&deployed));
    for line in &mut undecided {
        *line = snapshot.sources().secrets.finder().mask_text(line, "***").into_owned();
    }
    Ok(Found {
        roots: roots.iter().filter(|target| foreign(&target.folder).is_none()).count(),
        charts: units.filter(|unit| unit.content.as_ref().is_ok_and(|content| content.file.has_charts())).count(),
        excluded: roots.iter().filter_map(|target| foreign(&target.folder)).collect(),
        clusters,
        own_charts,
        has_chart_folders: manifests.iter().any(|file| file.ends_with(CHART_FILE)),
        undecided,
    })
}

impl Found {
    pub(crate) fn is_empty(&self) -> bool {
        self.roots == 0
            && self.excluded.is_empty()
            && self.clusters.is_empty()
            && self.undecided.is_empty()
            && !self.has_chart_folders
    }

    pub(crate) fn text(&self, top: &Path) -> String {
        let mut text =
            String::from("# Settings for krender's check, diff, list, deps, images and build --all. Flags win.\n\n");
        setting(
            &mut text,
            false,
            "What is deployed. Without this, each kustomization that no other includes.",
            r#"roots = ["apps/*/overlays/*"]"#,
        );
        let excluded =
            if self.excluded.is_empty() { vec!["vendor"] } else { Vec::from_iter(self.excluded.iter().copied()) };
        setting(
            &mut text,
            !self.excluded.is_empty(),
            "Folders whose roots are passed over.",
            &format!("exclude = {}", quoted(excluded)),
        );
        setting(&mut text, false, "The Kubernetes that the clusters run.", r#"kube-version = "1.33""#);
        setting(&mut text, self.charts > 0, "Render the charts of kustomizations.", "enable-helm = true");
        setting(
            &mut text,
            false,
            "Fail on warnings too. `check --new-only` accepts those that are there already.",
            "strict = true",
        );
        text += "[findings]\n# deprecated-field = \"off\"\n";
        for cluster in &self.clusters {
            file::cluster(&mut text, cluster, top);
        }
        for chart in &self.own_charts {
            file::chart(&mut text, &chart.folder, top);
        }
        file::acceptances(&mut text, &self.clusters);
        text
    }
}
