//! From a `sourceRef` to the tree that it means.

use std::path::PathBuf;
use std::sync::Arc;

use super::artifact::{Excerpt, excerpt};
use super::ignore;
use super::spec::{HOME, Reference};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::Ref;
use crate::fetch::oci::{self, Content, Logins, TagRule, Wanted};
use crate::go::version::Short;
use crate::kube::ObjectKey;
use crate::kustomize::file::settings;
use crate::options::{LoadRestrictor, Reorder};
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::revision::GitSource;
use crate::targets::sources::{Origin, Tree};
use crate::targets::tree;
use crate::targets::world::Query;
use crate::util::paths::with_slashes;
use crate::yaml::Node;
use crate::yaml::de::Text;

settings! {
    /// Of a GitRepository, an OCIRepository or a HelmRepository.
    struct Spec {
        url: Text,
        r#ref: Revision,
        ignore: Option<Text>,
        recurse_submodules: bool,
        sparse_checkout: Vec<Text>,
        include: Vec<Node>,
        insecure: bool,
        layer_selector: LayerSelector,
    }

    struct LayerSelector {
        media_type: Text,
    }

    struct Revision {
        branch: Text,
        tag: Text,
        semver: Text,
        semver_filter: Text,
        name: Text,
        commit: Text,
        digest: Text,
    }
}

impl Spec {
    /// What an OCIRepository names.
    pub(super) fn in_registry<'a>(&'a self, content: Content<'a>) -> Ref<'a> {
        let Revision { digest, semver, semver_filter, tag, .. } = &self.r#ref;
        let wanted = match () {
            () if !digest.is_empty() => Wanted::Digest(digest),
            () if !semver.is_empty() => Wanted::Newest { range: semver, filter: semver_filter, rule: TagRule::Flux },
            () if !tag.is_empty() => Wanted::Tag(tag),
            () => Wanted::Tag("latest"),
        };
        Ref::Artifact(oci::Artifact {
            url: &self.url,
            wanted,
            content,
            is_plain_http: self.insecure,
            logins: &Logins::OfUser,
        })
    }
}

pub(super) fn id_of(reference: &Reference, namespace: &str) -> ObjectKey {
    let namespace = if reference.namespace.is_empty() { namespace } else { &reference.namespace };
    ObjectKey::named(&reference.kind, namespace, &reference.name)
}

/// The object that `field` names at `span`.
pub(super) fn find(planning: &mut Planning, id: ObjectKey, field: &str, span: Span) -> Result<Node> {
    if id.name.is_empty() || id.kind.is_empty() {
        return Err(Diagnostic::error(format_args!("`{field}` needs a `kind` and a `name`")).at(span));
    }
    let mut answer = planning.ask(Query::Object(id.clone()));
    match answer.objects.pop() {
        Some(object) => Ok(object),
        None if answer.is_unknown => Err(skip(format_args!("only the cluster has {id}")).at(span)),
        None => Err(planning.misses(id, field, span)),
    }
}

/// The files that a source gives its apps.
pub(super) struct Artifact {
    pub(super) tree: Arc<Tree>,
    /// The folder of the tree where their paths start.
    home: String,
}

impl Artifact {
    pub(super) fn of(tree: Arc<Tree>) -> Self {
        Artifact { tree, home: String::new() }
    }

    pub(super) fn place(&self, path: &str) -> PathBuf {
        self.tree.place(&format!("{}{path}", self.home))
    }
}

/// `wanted` is the path that the app reads in it. `is_entry` says that the app builds the cluster's entry, so that its
/// source is the one that the cluster syncs.
pub(super) fn artifact(
    planning: &mut Planning,
    id: ObjectKey,
    span: Span,
    wanted: &str,
    is_entry: bool,
) -> Result<Artifact> {
    let generator = (id.kind == "ExternalArtifact").then(|| planning.ask(Query::Object(id.clone())).objects.pop());
    let Some(generator) = generator.flatten().filter(|it| it.text_at(&["kind"]) == "ArtifactGenerator") else {
        let is_pushed = id.kind == "OCIRepository";
        let (origin, spec) = origin(planning, id, span, is_entry)?;
        let tree = with_rules(planning, &origin, &spec)?;
        let home = if is_pushed { pushed_folder(planning, &tree, wanted) } else { String::new() };
        return Ok(Artifact { tree, home });
    };
    let rearranged =
        || skip(format_args!("its source is {id}, which is more than some folders of one source")).at(span);
    let Excerpt { source, home, folders } = excerpt(&generator, &id.name).ok_or_else(rearranged)?;
    let (origin, mut spec) = origin(planning, id_of(&source, &id.namespace), source.name.span, false)?;
    let mut top = String::new();
    if &*source.kind == "OCIRepository" {
        let whole = with_rules(planning, &origin, &spec)?;
        top = pushed_folder(planning, &whole, &format!("{home}{wanted}"));
    }
    spec.sparse_checkout = folders.into_iter().map(|folder| Text::new(format!("{top}{folder}"), span)).collect();
    Ok(Artifact { tree: with_rules(planning, &origin, &spec)?, home: top + &home })
}

/// An OCI artifact may be made of any folder around the cluster's entry. It is the outermost that has the wanted path.
fn pushed_folder(planning: &mut Planning, tree: &Tree, wanted: &str) -> String {
    if tree.origin != Origin::Checkout {
        return String::new();
    }
    let entry = tree.view().absolute(&planning.cluster.settings.entry);
    let around = entry.ancestors().filter_map(|folder| folder.strip_prefix(&tree.top).ok());
    let homes = Vec::from_iter(around.map(|folder| format!("{}/", with_slashes(folder))));
    let has_wanted = |home: &String| {
        let place = tree.place(&format!("{home}{wanted}"));
        let is_there = tree.view().exists(&place);
        planning.reads_stops(tree, (!is_there).then_some(place));
        is_there
    };
    homes.into_iter().rev().find(has_wanted).unwrap_or_default()
}

fn origin(planning: &mut Planning, id: ObjectKey, span: Span, is_entry: bool) -> Result<(Origin, Spec)> {
    let cluster = planning.cluster;
    if !matches!(id.kind.as_str(), "GitRepository" | "OCIRepository" | "") {
        return Err(skip(format_args!("its source is {id}, a kind that krender does not read")).at(span));
    }
    let is_bootstrap = is_entry || is_synced(planning, &id);
    let spec: Spec = match is_bootstrap {
        // The Flux Operator makes that object, so the repository need not have it.
        true => planning.ask(Query::Object(id.clone())).objects.first().map_or(Ok(Spec::default()), tree::spec)?,
        false => tree::spec(&find(planning, id.clone(), "sourceRef", span)?)?,
    };
    if let Some(included) = spec.include.first() {
        let reason = skip(format_args!("{id} includes other repositories, which krender does not read"));
        planning.skip(reason.at(included.span));
    }
    let origin = match id.kind.as_str() {
        _ if is_bootstrap => Origin::Checkout,
        "OCIRepository" if cluster.is_checkout(&spec.url) => Origin::Checkout,
        "OCIRepository" => {
            let artifact = spec.in_registry(Content::Files(&spec.layer_selector.media_type));
            let hint = "if that artifact is made of this repository, name its URL with `--repo-url`";
            let pin = cluster.snapshot.services.fetcher.resolve(artifact);
            Origin::Cached(pin.map_err(|error| error.diagnostic.at(spec.url.span).hint(hint))?)
        }
        _ => of_git(planning, &spec).map_err(|error| error.at(spec.url.span))?,
    };
    Ok((origin, spec))
}

/// Whether a source is the one that Flux was bootstrapped from.
fn is_synced(planning: &mut Planning, id: &ObjectKey) -> bool {
    let need = Query::Setting { kind: "FluxInstance", name: "flux", path: &["spec", "sync", "name"] };
    let mut is_named =
        || planning.ask(need.clone()).objects.first().is_some_and(|name| name.text_unless_null() == id.name);
    id.namespace == HOME && (id.name == HOME || is_named())
}

fn of_git(planning: &mut Planning, spec: &Spec) -> Result<Origin> {
    let (cluster, wanted) = (planning.cluster, &spec.r#ref);
    let source = GitSource { cluster, url: &spec.url, submodules: spec.recurse_submodules };
    let is_own = cluster.is_checkout(&spec.url);
    let revision = match () {
        () if !wanted.commit.is_empty() => wanted.commit.to_string(),
        () if !wanted.name.is_empty() => wanted.name.to_string(),
        () if !wanted.semver.is_empty() => {
            format!("refs/tags/{}", source.newest_tag(&wanted.semver, Short::IsPassedOver)?)
        }
        () if !wanted.tag.is_empty() => format!("refs/tags/{}", wanted.tag),
        () if !wanted.branch.is_empty() => format!("refs/heads/{}", wanted.branch),
        () if is_own => return Ok(Origin::Checkout),
        () => "refs/heads/master".to_owned(),
    };
    // Without git there is nothing but the files at hand.
    if is_own && (cluster.repository.is_none() || is_synced_revision(planning, wanted)) {
        return Ok(Origin::Checkout);
    }
    source.at(&revision)
}

/// Whether the cluster's entry comes from this very revision, for which the checkout stands.
fn is_synced_revision(planning: &mut Planning, wanted: &Revision) -> bool {
    let query = Query::Setting { kind: "GitRepository", name: HOME, path: &["spec", "ref"] };
    let Some(Ok(synced)) = planning.ask(query).objects.first().map(tree::typed::<Revision>) else { return false };
    let texts = |it: &Revision| [&it.commit, &it.name, &it.semver, &it.tag, &it.branch].map(ToString::to_string);
    texts(&synced) == texts(wanted)
}

/// A tree without what its source leaves out, where kustomize runs as in the controller.
pub(super) fn with_rules(planning: &mut Planning, origin: &Origin, spec: &Spec) -> Result<Arc<Tree>> {
    let (rules, only) =
        (spec.ignore.as_deref().unwrap_or_default(), Vec::from_iter(spec.sparse_checkout.iter().map(|it| &**it)));
    planning.cluster.tree(origin, &format!("{only:?} {rules}"), |view, top, options| {
        (options.load_restrictor, options.reorder) = (LoadRestrictor::None, Reorder::None);
        (options.helm.enabled, options.managed_by_label, options.merge_crd_lists) = (false, false, false);
        options.plugins = Default::default();
        ignore::apply(view, top, rules, &only)
    })
}
