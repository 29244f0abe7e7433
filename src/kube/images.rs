//! The images that an object runs.

use super::crds::is_crd;
use crate::kube::Object;
use crate::yaml::Node;

const LISTS: [&str; 5] = ["containers", "initContainers", "ephemeralContainers", "steps", "sidecars"];

/// Each with the name of its container. An operator's object may name one by itself, as `spec.image`.
pub(crate) fn of(object: &Node) -> Vec<(&str, &str)> {
    let mut found = Vec::from_iter(["image", "imageName"].map(|key| ("", object.text_at(&["spec", key]))));
    // The definition of an app only passes values on.
    let group = Object(object).group();
    if !is_crd(object) && !group.ends_with("fluxcd.io") && !Object(object).kind().starts_with("Application") {
        add_containers(object, &mut found);
    }
    found.retain(|(_, image)| !image.is_empty());
    found
}

fn add_containers<'a>(node: &'a Node, found: &mut Vec<(&'a str, &'a str)>) {
    node.items().iter().for_each(|item| add_containers(item, found));
    for entry in node.entries() {
        let containers = match entry.key.text.as_str() {
            "container" => std::slice::from_ref(&entry.value),
            list if LISTS.contains(&list) => entry.value.items(),
            _ => &[],
        };
        found.extend(containers.iter().map(|container| (container.text_at(&["name"]), container.text_at(&["image"]))));
        add_containers(&entry.value, found);
    }
}
