//! What `krender init` finds in a repository, and the file that it makes of that.

mod entries;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::targets::Cluster;
use crate::targets::root::{Deployed, Filter, Listings, RootQuery, Roots};
use crate::util::paths::{relative_path, with_slashes};
use std::sync::Arc;

/// Folders whose kustomizations are other people's, or are there to fail.
const NOT_DEPLOYED: [&str; 5] = ["vendor", "node_modules", "third_party", "testdata", "fixtures"];

pub(crate) struct Found {
    pub(crate) roots: usize,
    /// Kustomizations with charts.
    pub(crate) charts: usize,
    pub(crate) excluded: BTreeSet<&'static str>,
    /// Their entries are absolute.
    pub(crate) clusters: Vec<Cluster>,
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
    let named =
        |path: &Path| NOT_DEPLOYED.into_iter().find(|name| relative_path(path, top).iter().any(|part| part == *name));
    // Where they are all that there is, they are what the user means.
    let has_own = roots.iter().any(|target| named(&target.folder).is_none());
    let foreign = |path: &Path| named(path).filter(|_| has_own || roots.is_empty());
    let units = selection.survey.outline.units.iter().filter(|unit| foreign(&unit.folder.path).is_none());
    let manifests: Vec<PathBuf> = selection.manifests.iter().filter(|path| foreign(path).is_none()).cloned().collect();
    Ok(Found {
        roots: roots.iter().filter(|target| foreign(&target.folder).is_none()).count(),
        charts: units.filter(|unit| unit.content.as_ref().is_ok_and(|content| content.file.has_charts())).count(),
        excluded: roots.iter().filter_map(|target| foreign(&target.folder)).collect(),
        clusters: entries::find(snapshot, &selection, top, &manifests),
    })
}

/// JSON's strings and lists of them are TOML's too.
fn quoted(value: impl Into<serde_json::Value>) -> String {
    crate::diagnostic::printable::json(&value.into().to_string()).replace("\",\"", "\", \"")
}

impl Found {
    pub(crate) fn is_empty(&self) -> bool {
        self.roots == 0 && self.excluded.is_empty() && self.clusters.is_empty()
    }

    pub(crate) fn text(&self, top: &Path) -> String {
        let mut text =
            String::from("# Settings for krender's check, diff, list, deps, images and build --all. Flags win.\n\n");
        let mut setting = |is_on: bool, why: &str, line: &str| {
            let _ = write!(text, "# {why}\n{}{line}\n\n", if is_on { "" } else { "# " });
        };
        setting(
            false,
            "What is deployed. Without this, each kustomization that no other includes.",
            r#"roots = ["apps/*/overlays/*"]"#,
        );
        let excluded =
            if self.excluded.is_empty() { vec!["vendor"] } else { Vec::from_iter(self.excluded.iter().copied()) };
        setting(
            !self.excluded.is_empty(),
            "Folders whose roots are passed over.",
            &format!("exclude = {}", quoted(excluded)),
        );
        setting(false, "The Kubernetes that the clusters run.", r#"kube-version = "1.33""#);
        setting(self.charts > 0, "Render the charts of kustomizations.", "enable-helm = true");
        setting(
            false,
            "Fail on warnings too. `check --new-only` accepts those that are there already.",
            "strict = true",
        );
        text += "[findings]\n# deprecated-field = \"off\"\n";
        for Cluster { name, tool, entry, repo_urls, .. } in &self.clusters {
            let entry = quoted(with_slashes(&relative_path(entry, top)));
            let _ = write!(text, "\n[[cluster]]\nname = {}\n{} = {entry}\n", quoted(name.as_str()), tool.word());
            if !repo_urls.is_empty() {
                let _ = writeln!(text, "repo-urls = {}", quoted(repo_urls.clone()));
            }
        }
        text
    }
}
