//! What Kustomizations and HelmReleases have in common.

use crate::kube::printed::string;
use crate::kustomize::engine::Built;
use crate::kustomize::file::settings;
use crate::kustomize::resource::Step;
use crate::targets::recipe::trace;
use crate::targets::sources::ClusterSources;
use crate::yaml::de::{Pairs, Spanned, Text};
use crate::yaml::{Key, Node};

/// Where Flux installs itself, and the name of the source that it bootstraps from.
pub(super) const HOME: &str = "flux-system";

settings! {
    /// Names another object. Each field that holds one uses some of these.
    struct Reference {
        kind: Text,
        name: Text,
        namespace: Text,
        optional: bool,
        values_key: Text,
        target_path: Text,
        literal: bool,
    }

    struct CommonMetadata {
        labels: Pairs,
        annotations: Pairs,
    }
}

/// Sets labels and annotations on each object itself, and on none of its templates or selectors.
pub(super) fn add_metadata(built: &mut Built, metadata: &Spanned<CommonMetadata>, cluster: &ClusterSources) {
    for resource in &mut built.resources {
        for (field, pairs) in [("labels", &metadata.labels), ("annotations", &metadata.annotations)] {
            let Some(own) = resource.node.get_mut("metadata").filter(|_| !pairs.0.is_empty()) else { continue };
            let Some(map) = own.ensure_map(field) else { continue };
            for (key, value) in &pairs.0 {
                map.insert(Key::quoted(&**key, key.span), string(&**value, value.span));
            }
        }
        trace(resource, cluster, &Step::Controller("commonMetadata"), metadata.span);
    }
}

/// The fields of Flux's patches or images that kustomize is given.
pub(super) fn with_fields(entries: &[Node], fields: &[&str]) -> Vec<Node> {
    let keep = |entry: &Node| {
        let mut kept = entry.clone();
        kept.as_map_mut().into_iter().for_each(|map| map.retain(|it| fields.contains(&it.key.text.as_str())));
        kept
    };
    entries.iter().map(keep).collect()
}

pub(super) const PATCH_FIELDS: &[&str] = &["patch", "target"];
pub(super) const IMAGE_FIELDS: &[&str] = &["name", "newName", "newTag", "digest"];
