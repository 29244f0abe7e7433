//! What helm-controller does to a chart's objects. Every release passes through kustomize, if only to be labelled.

use super::spec::{CommonMetadata, IMAGE_FIELDS, PATCH_FIELDS, add_metadata, with_fields};
use super::version::{FLUX_2_8, FLUX_2_9};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::Object;
use crate::kube::crds::is_crd;
use crate::kustomize::engine::Built;
use crate::kustomize::engine::plan::Amended;
use crate::kustomize::file::{FILE_NAMES, settings};
use crate::kustomize::resource::Resource;
use crate::kustomize::set::Set;
use crate::targets::chart::{KeyCheck, stands_in_crds_folder};
use crate::targets::helm_hooks::is_hook;
use crate::targets::planning::Planning;
use crate::targets::recipe;
use crate::targets::sources::ClusterSources;
use crate::targets::tree::{self, map_of};
use crate::yaml::Node;
use crate::yaml::de::{Rules, Spanned, Text};

const WHY: &str = "helm-controller passes every release through kustomize, which refuses this";

settings! {
    struct Spec {
        post_renderers: Vec<PostRenderer>,
        post_render_strategy: Text,
        common_metadata: Spanned<CommonMetadata>,
    }

    struct PostRenderer {
        kustomize: Spanned<Kustomize>,
    }

    struct Kustomize {
        patches: Vec<Node>,
        images: Vec<Node>,
    }
}

/// Whether post-renderers see hooks.
#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    NoHooks,
    Separate,
    Combined,
    /// The version is not known. Hooks are rendered as by the newest, and a fault that only it finds is a warning.
    Presumed,
}

pub(super) struct PostRender {
    spec: Spec,
    strategy: Strategy,
    applies_only_crds: bool,
}

impl PostRender {
    pub(super) fn plan(definition: &Node, planning: &mut Planning) -> Result<Self> {
        let spec: Spec = tree::spec(definition)?;
        let strategy = match (&*spec.post_render_strategy, planning.controller_version()) {
            (_, Some(version)) if version < FLUX_2_9 => Strategy::NoHooks,
            ("nohooks", _) => Strategy::NoHooks,
            ("separate", _) => Strategy::Separate,
            ("", None) => Strategy::Presumed,
            _ => Strategy::Combined,
        };
        Ok(PostRender { spec, strategy, applies_only_crds: !planning.is_older_than(FLUX_2_8) })
    }

    pub(super) fn key_check(&self) -> KeyCheck {
        // A patch may take away the key that kustomize would refuse to print.
        if self.spec.post_renderers.iter().any(|renderer| !renderer.kustomize.patches.is_empty()) {
            return KeyCheck::None;
        }
        match self.strategy {
            Strategy::NoHooks | Strategy::Presumed => KeyCheck::WithoutHooks(WHY),
            Strategy::Separate | Strategy::Combined => KeyCheck::All(WHY),
        }
    }

    /// What stands in `crds` is installed apart, and no post-renderer sees it.
    pub(super) fn run(&self, built: Built, cluster: &ClusterSources) -> Result<Built> {
        let mut all = Built::of(Vec::new(), built.findings);
        let mut manifests = Vec::new();
        let mut hooks = Vec::new();
        for resource in built.resources {
            if stands_in_crds_folder(&resource.node, cluster.snapshot.sources()) {
                if is_crd(&resource.node) || !self.applies_only_crds {
                    all.resources.push(resource);
                }
            } else if is_hook(Object(&resource.node)) && self.strategy != Strategy::Combined {
                hooks.push(resource);
            } else {
                manifests.push(resource);
            }
        }
        if self.strategy == Strategy::Presumed
            && !hooks.is_empty()
            && let (Ok(()), Err(twice)) = (check_unique(&manifests), check_unique(manifests.iter().chain(&hooks)))
        {
            all.findings.push(presumed_failure(&twice));
        }
        let mut manifests = self.render(manifests, cluster)?;
        let hooks = match self.strategy {
            _ if hooks.is_empty() => Built::default(),
            Strategy::NoHooks | Strategy::Combined => Built::of(hooks, Vec::new()),
            Strategy::Presumed if check_unique(&hooks).is_err() => Built::of(hooks, Vec::new()),
            Strategy::Separate | Strategy::Presumed => {
                let mut hooks = self.render(hooks, cluster)?;
                // A rule that matches in either stream is in use.
                let unmatched = Vec::from_iter(hooks.findings.iter().filter(|it| is_unmatched(it)).map(|it| it.span));
                manifests.findings.retain(|finding| !is_unmatched(finding) || unmatched.contains(&finding.span));
                hooks.findings.retain(|finding| !is_unmatched(finding));
                hooks
            }
        };
        for part in [manifests, hooks] {
            all.resources.extend(part.resources);
            all.findings.extend(part.findings);
        }
        Ok(all)
    }

    fn render(&self, resources: Vec<Resource>, cluster: &ClusterSources) -> Result<Built> {
        check_unique(&resources).map_err(|error| error.note(WHY))?;
        let mut built = Built::of(resources, Vec::new());
        for PostRenderer { kustomize } in &self.spec.post_renderers {
            let list = |entries: &[Node], fields| Node::list(with_fields(entries, fields), kustomize.span);
            let patches = ("patches", list(&kustomize.patches, PATCH_FIELDS));
            let tree = map_of([patches, ("images", list(&kustomize.images, IMAGE_FIELDS))], kustomize.span);
            let root = Amended { folder: cluster.top.clone(), file_name: FILE_NAMES[0], tree, rules: Rules::Lenient };
            let rendered = recipe::kustomize(&cluster.snapshot, &root, built.resources)?;
            built.resources = rendered.resources;
            built.findings.extend(rendered.findings);
        }
        add_metadata(&mut built, &self.spec.common_metadata, cluster);
        Ok(built)
    }
}

fn check_unique<'a>(resources: impl IntoIterator<Item = &'a Resource>) -> Result<()> {
    let mut set = Set::default();
    for resource in resources.into_iter().filter(|resource| !resource.id().name.is_empty()) {
        set.push(resource.clone())?;
    }
    Ok(())
}

fn presumed_failure(twice: &Diagnostic) -> Diagnostic {
    let mut finding = Diagnostic::finding(code::OWNED_TWICE, &twice.message).at(twice.span);
    finding.related.clone_from(&twice.related);
    finding
        .note("from Flux 2.9, hooks pass through kustomize with the other objects, and this fails the release")
        .hint("set `postRenderStrategy: nohooks`, or give an older `flux-version` in krender.toml")
}

fn is_unmatched(finding: &Diagnostic) -> bool {
    [code::UNMATCHED_PATCH, code::UNMATCHED_IMAGE].map(Some).contains(&finding.code)
}
