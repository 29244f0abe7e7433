//! The entry of some charts: the definition of one release for each chart and file of values.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::{SourceName, Span, decode, display_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::string;
use crate::targets::app::App;
use crate::targets::id::AppKind;
use crate::targets::patterns::matching;
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe};
use crate::targets::sources::{Origin, Tree};
use crate::targets::tree::{self, map_of};
use crate::util::paths::{clean, relative_path, with_slashes};
use crate::yaml::Node;

/// Of the definitions, which no file holds and no cluster gets.
pub(super) const GROUP: &str = "krender";
const CHART_FILE: &str = "Chart.yaml";
/// The environment of a chart that has no other.
const DEFAULT: &str = "default";

pub(super) fn plan(planning: &mut Planning) -> Result<Recipe> {
    let cluster = planning.cluster;
    let tree = cluster.tree(&Origin::Checkout, "", |view, _, _| view)?;
    let pattern = tree.view().absolute(&cluster.settings.entry).join(&cluster.settings.charts.pattern);
    let files = matching(planning, &tree, &clean(&pattern.join(CHART_FILE)));
    if files.is_empty() && !cluster.settings.is_borrowed {
        return Err(Diagnostic::error(format_args!("there is no chart at `{}`", display_path(&clean(&pattern)))));
    }
    let mut definitions = Vec::new();
    for file in files {
        planning.reads(&tree, &file);
        let text = decode(tree.read(&file, CHART_FILE)?).0;
        // A chart that cannot be read fails its own releases, and not those of the others.
        let metadata = tree::parse(SourceName::File(file.clone()), text, tree.snapshot.sources()).unwrap_or_default();
        if metadata.text_at(&["type"]) != "library" {
            definitions.extend(of_chart(planning, &tree, &file.with_file_name(""), &metadata)?);
        }
    }
    Ok(Recipe::of(Part::Objects(definitions), |built, _| Ok(built)))
}

fn of_chart(planning: &mut Planning, tree: &Tree, folder: &Path, metadata: &Node) -> Result<Vec<Node>> {
    let settings = &planning.cluster.settings;
    let mut files = Vec::new();
    for pattern in &settings.charts.environments {
        let pattern = clean(&folder.join(pattern));
        if !pattern.starts_with(&tree.top) {
            return Err(Diagnostic::error(format_args!("`{}` is outside the repository", display_path(&pattern))));
        }
        files.extend(
            matching(planning, tree, &pattern).into_iter().filter(|file| !files.contains(file)).collect::<Vec<_>>(),
        );
    }
    let span = metadata.get("name").map_or(Span::NONE, |name| name.span);
    let text = |text: &str| string(text, span);
    let from_top = |path: &Path| text(&with_slashes(&relative_path(path, &tree.top)));
    let chart = match metadata.text_at(&["name"]) {
        name if name.is_empty() || !settings.charts.pattern.is_empty() => {
            folder_name(folder, settings.entry.as_path(), tree)
        }
        name => name.to_owned(),
    };
    let release = settings.charts.release.as_deref().unwrap_or(metadata.get("name").map_or(&*chart, Node::text));

    let mut environments = Vec::from_iter(names(&files, folder).into_iter().zip(files.iter().map(Some)));
    if environments.is_empty() {
        environments.push((DEFAULT.to_owned(), None));
    }
    let mut definitions = Vec::new();
    for (name, file) in environments {
        let mut spec = vec![("chart", from_top(folder)), ("release", text(release))];
        spec.push(("namespace", text(settings.namespace.as_deref().unwrap_or("default"))));
        spec.extend(file.map(|file| ("file", from_top(file))));
        let fields = [
            ("apiVersion", text(&format!("{GROUP}/v1"))),
            ("kind", text(AppKind::Release.word())),
            ("metadata", map_of([("name", text(&name)), ("namespace", text(&chart))], span)),
            ("spec", map_of(spec, span)),
        ];
        definitions.push(map_of(fields, span));
    }
    Ok(definitions)
}

/// Among many charts, the folder tells them apart: two may have one name.
fn folder_name(folder: &Path, entry: &Path, tree: &Tree) -> String {
    let inner = relative_path(folder, &tree.view().absolute(entry));
    let path = if matches!(inner.to_str(), Some("" | ".")) {
        folder.file_name().unwrap_or_default().as_ref()
    } else {
        &*inner
    };
    with_slashes(path).replace('/', "-")
}

/// `values-prod.yaml`, `prod-values.yaml` and `prod/values.yaml` are all `prod`. Two that would be alike go by their paths.
fn names(files: &[PathBuf], chart: &Path) -> Vec<String> {
    let short = Vec::from_iter(files.iter().map(|file| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let bare =
            ["values-", "values."].iter().find_map(|start| stem.strip_prefix(start)).or(stem.strip_suffix("-values"));
        match (bare, file.parent().filter(|folder| *folder != chart && stem == "values")) {
            (None, Some(folder)) => folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            _ => bare.unwrap_or(&stem).to_owned(),
        }
    }));
    let mut names = Vec::new();
    for (file, name) in files.iter().zip(&short) {
        let is_unique = short.iter().filter(|other| *other == name).count() == 1;
        names.push(if is_unique {
            name.clone()
        } else {
            with_slashes(&relative_path(file, chart)).replace("../", "").replace('/', "-")
        });
    }
    names
}

/// The file of a release's environment, from the top of the repository. `None` for any other app.
pub(crate) fn values_file(app: &App) -> Option<&str> {
    app.definition().at(&["spec", "file"]).filter(|_| app.id.kind == AppKind::Release).map(Node::text)
}
