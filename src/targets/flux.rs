//! Flux: its Kustomizations and HelmReleases, as the controllers render them.

mod artifact;
mod envsubst;
mod ignore;
mod kustomization;
mod order;
mod release;
mod sops;
mod source;
mod substitute;
mod values;

use std::path::{Path, PathBuf};

use super::app::{App, AppId, Conduct};
use super::recipe::{Planning, Recipe, trace};
use super::sources::Site;
use super::world::{Need, World};
use super::{Controller, Expansion};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::string;
use crate::kustomize::engine::Built;
use crate::kustomize::file::settings;
use crate::kustomize::resource::Step;
use crate::util::version;
use crate::yaml::de::{Pairs, Spanned, Text};
use crate::yaml::{Key, Node};

/// Where Flux installs itself, and the name of the source that it bootstraps from.
const HOME: &str = "flux-system";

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

pub(super) struct Flux;

impl Controller for Flux {
    fn app_kind(&self, object: &Node) -> Option<&'static str> {
        match (object.text_at(&["apiVersion"]).split_once('/')?.0, object.text_at(&["kind"])) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some("Kustomization"),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some("HelmRelease"),
            _ => None,
        }
    }

    fn marks(&self) -> &'static [&'static str] {
        &[".fluxcd.io/v"]
    }

    fn plan_entry(&self, planning: &mut Planning) -> Result<Recipe> {
        kustomization::plan_entry(planning)
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
        match id.kind {
            "Kustomization" => kustomization::plan(id, definition, planning),
            _ => release::plan(id, definition, planning),
        }
    }

    fn files_of_rules(&self, inputs: &[PathBuf], top: &Path) -> Vec<PathBuf> {
        ignore::files_above(inputs, top)
    }

    fn conduct(&self, id: &AppId, definition: &Node, _: &World) -> Conduct {
        let spec = |path: &[&str]| definition.get("spec").map_or("", |spec| spec.text_at(path));
        let remote = ["secretRef", "configMapRef"].map(|kind| spec(&["kubeConfig", kind, "name"])).concat();
        let namespace = match (id.kind, spec(&["targetNamespace"])) {
            ("", _) => HOME,
            ("HelmRelease", "") => &id.namespace,
            (_, target) => target,
        };
        Conduct {
            destination: remote,
            namespace: namespace.to_owned(),
            creates_namespace: spec(&["install", "createNamespace"]) == "true",
            is_server_side: true,
            is_chart: id.kind == "HelmRelease",
        }
    }

    fn deletes(&self, app: &App, object: &Node, is_app_removed: bool) -> bool {
        let spec = |key| app.definition.text_at(&["spec", key]);
        let says = |key: &str, word: &str| {
            ["labels", "annotations"]
                .iter()
                .any(|field| object.text_at(&["metadata", field, key]).eq_ignore_ascii_case(word))
        };
        if is_app_removed && spec("suspend") == "true" {
            return false;
        }
        if app.id.kind == "HelmRelease" {
            return !says("helm.sh/resource-policy", "keep");
        }
        let prunes = match spec("deletionPolicy") {
            "Delete" | "WaitForTermination" if is_app_removed => true,
            "Orphan" if is_app_removed => false,
            _ => app.id.is_entry() || spec("prune") == "true",
        };
        let opts_out = [("prune", "disabled"), ("reconcile", "disabled"), ("ssa", "ignore")];
        prunes && !opts_out.iter().any(|(key, word)| says(&format!("kustomize.toolkit.fluxcd.io/{key}"), word))
    }

    fn relations(&self, expansion: &Expansion) -> Vec<(usize, Diagnostic)> {
        order::findings(expansion)
    }
}

/// Whether the cluster runs Flux 2.9 or later, if the label that Flux gives its namespace tells.
fn is_from_2_9(planning: &mut Planning) -> Option<bool> {
    let path = &["metadata", "labels", "app.kubernetes.io/version"];
    let label = planning.ask(Need::Setting { kind: "Namespace", name: HOME, path }).objects.pop()?;
    version::parse(label.text()).map(|version| (version.major, version.minor) >= (2, 9))
}

/// Sets labels and annotations on each object itself, and on none of its templates or selectors.
fn add_metadata(built: &mut Built, metadata: &Spanned<CommonMetadata>, site: &Site, skips: impl Fn(&Node) -> bool) {
    for resource in built.resources.iter_mut().filter(|resource| !skips(&resource.node)) {
        for (field, pairs) in [("labels", &metadata.labels), ("annotations", &metadata.annotations)] {
            let Some(own) = resource.node.get_mut("metadata").filter(|_| !pairs.0.is_empty()) else { continue };
            let Some(map) = own.ensure_map(field) else { continue };
            for (key, value) in &pairs.0 {
                map.insert(Key::quoted(&**key, key.span), string(&**value, value.span));
            }
        }
        trace(resource, site, &Step::Controller("commonMetadata"), metadata.span);
    }
}

/// The fields of Flux's patches or images that kustomize is given.
fn with_fields(entries: &[Node], fields: &[&str]) -> Vec<Node> {
    let keep = |entry: &Node| {
        let mut kept = entry.clone();
        kept.as_map_mut().into_iter().for_each(|map| map.retain(|it| fields.contains(&it.key.text.as_str())));
        kept
    };
    entries.iter().map(keep).collect()
}

const PATCH_FIELDS: &[&str] = &["patch", "target"];
const IMAGE_FIELDS: &[&str] = &["name", "newName", "newTag", "digest"];
