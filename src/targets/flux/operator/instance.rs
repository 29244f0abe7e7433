//! A FluxInstance: the source and the Kustomization of its `sync`. Flux's own programs are not rendered.

use crate::diagnostic::{Result, code};
use crate::kube::printed::{present, string};
use crate::kustomize::engine::Built;
use crate::kustomize::engine::plan::Amended;
use crate::kustomize::file::FILE_NAMES;
use crate::targets::flux::spec::{PATCH_FIELDS, with_fields};
use crate::targets::id::AppId;
use crate::targets::recipe::{self, Part, Recipe};
use crate::targets::sources::ClusterSources;
use crate::targets::tree::{items_at, map_of};
use crate::yaml::Node;
use crate::yaml::de::Rules;

pub(in crate::targets::flux) fn plan(id: &AppId, definition: &Node) -> Result<Recipe> {
    let sync = definition.get("spec").and_then(|spec| present(spec, "sync"));
    let objects = sync.map_or_else(Vec::new, |sync| synced(id, sync));
    // A patch without a target names one of Flux's programs, and would fail for want of it.
    let mut patches = with_fields(items_at(definition, &["spec", "kustomize", "patches"]), PATCH_FIELDS);
    patches.retain(|patch| {
        let text = patch.text_at(&["patch"]);
        let is_for =
            |object: &Node| text.lines().any(|line| line.trim() == format!("kind: {}", object.text_at(&["kind"])));
        present(patch, "target").is_some() || objects.iter().any(is_for)
    });
    let patches = Node::list(patches, definition.span);
    Ok(Recipe::of(Part::Objects(objects), move |built, cluster| patched(built, patches, cluster)))
}

/// As `flux bootstrap` would write them.
fn synced(id: &AppId, sync: &Node) -> Vec<Node> {
    let span = sync.span;
    let field = |key, default: &str| present(sync, key).cloned().unwrap_or_else(|| string(default, span));
    let metadata = map_of([("name", field("name", &id.namespace)), ("namespace", string(&id.namespace, span))], span);
    let object = |api_version: &str, kind: Node, spec: Vec<(&str, Node)>| {
        let fields = [("apiVersion", string(api_version, span)), ("kind", kind), ("metadata", metadata.clone())];
        map_of(fields.into_iter().chain([("spec", map_of(spec, span))]), span)
    };

    let kind = field("kind", "GitRepository");
    let mut source = vec![("interval", field("interval", "1m"))];
    source.extend(match kind.text() {
        "Bucket" => [("endpoint", field("url", "")), ("bucketName", field("ref", ""))],
        "OCIRepository" => [("url", field("url", "")), ("ref", map_of([("tag", field("ref", ""))], span))],
        _ => [("url", field("url", "")), ("ref", map_of([("name", field("ref", ""))], span))],
    });
    source.extend(present(sync, "provider").map(|provider| ("provider", provider.clone())));
    source.extend(present(sync, "pullSecret").map(|name| ("secretRef", map_of([("name", name.clone())], span))));

    let kustomization = vec![
        ("interval", string("10m0s", span)),
        ("path", field("path", "./")),
        ("prune", Node::plain("true", span)),
        ("sourceRef", map_of([("kind", kind.clone()), ("name", field("name", &id.namespace))], span)),
    ];
    vec![
        object("source.toolkit.fluxcd.io/v1", kind, source),
        object("kustomize.toolkit.fluxcd.io/v1", string("Kustomization", span), kustomization),
    ]
}

fn patched(built: Built, patches: Node, cluster: &ClusterSources) -> Result<Built> {
    if patches.items().is_empty() || built.resources.is_empty() {
        return Ok(built);
    }
    let span = patches.span;
    let tree = map_of([("patches", patches)], span);
    let root = Amended { folder: cluster.top.clone(), file_name: FILE_NAMES[0], tree, rules: Rules::Lenient };
    let mut built = recipe::kustomize(&cluster.snapshot, &root, built.resources)?;
    built.findings.retain(|finding| finding.code != Some(code::UNMATCHED_PATCH));
    Ok(built)
}
