//! One chart with the values of one environment, as `helm upgrade --install` renders it.

use crate::diagnostic::Result;
use crate::diagnostic::source::SourceName;
use crate::targets::app::name_span;
use crate::targets::chart::{Install, Installer};
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe};
use crate::targets::sources::Origin;
use crate::targets::version::ControllerVersion;
use crate::util::paths::clean;
use crate::yaml::Node;
use crate::yaml::de::Text;

/// With no controller, the newest helm counts.
const INSTALLER: Installer = Installer { first_with_helm_4: ControllerVersion::new(0, 0), asks_cluster: true };

pub(super) fn plan(definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let cluster = planning.cluster;
    let tree = cluster.tree(&Origin::Checkout, "", |view, _, _| view)?;
    let spec = |key| definition.text_at(&["spec", key]);
    let (folder, entry) = (tree.place(spec("chart")), name_span(definition));
    let mut files = Vec::from_iter(cluster.settings.charts.values.iter().map(|file| clean(&folder.join(file))));
    files.extend(definition.at(&["spec", "file"]).map(|file| tree.place(file.text())));
    for file in &files {
        planning.reads(&tree, file);
    }

    let mut install = Install::new(planning, INSTALLER, &tree, &folder, entry)?;
    install.name(spec("chart"), &Text::new(spec("release"), entry), spec("namespace"))?;
    for file in files {
        let content = tree.read(&file, &file.file_name().unwrap_or_default().to_string_lossy())?;
        install.add_text(SourceName::File(file), content);
    }
    install.switches().include_crds = true;
    Ok(Recipe::of(Part::Chart(Box::new(install)), |built, _| Ok(built)))
}
