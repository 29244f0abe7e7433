//! A HelmRelease: its chart, its name, and what is done to the chart's objects.

use std::hash::BuildHasher;
use std::path::PathBuf;

use foldhash::quality::FixedState;

use super::source::Artifact;
use super::spec::{CommonMetadata, IMAGE_FIELDS, PATCH_FIELDS, Reference, add_metadata, with_fields};
use super::{release_size, source, values};
use crate::diagnostic::source::{SourceName, Span, decode};
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::Ref;
use crate::fetch::charts::Registry;
use crate::go::version;
use crate::kube::ObjectKey;
use crate::kustomize::engine::Built;
use crate::kustomize::engine::plan::Amended;
use crate::kustomize::file::{FILE_NAMES, settings};
use crate::system::cache::sha256_hex;
use crate::targets::app::App;
use crate::targets::chart::{self, Install, is_from_crds_folder};
use crate::targets::id::AppId;
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::recipe::{self, Part, Recipe};
use crate::targets::sources::ClusterSources;
use crate::targets::tree::{self, Null, lay_over, map_of};
use crate::yaml::Node;
use crate::yaml::de::{Rules, Spanned, Text};

const LONGEST_NAME: usize = 53;

settings! {
    struct Spec {
        chart: Option<Template>,
        chart_ref: Option<Spanned<Reference>>,
        release_name: Text,
        target_namespace: Text,
        values: Node,
        values_from: Vec<Spanned<Reference>>,
        install: InstallOptions,
        test: Test,
        post_renderers: Vec<PostRenderer>,
        common_metadata: Spanned<CommonMetadata>,
    }

    struct Template {
        spec: ChartSpec,
    }

    /// Of a HelmChart too.
    struct ChartSpec {
        chart: Text,
        version: Text,
        source_ref: Spanned<Reference>,
        values_file: Text,
        values_files: Vec<Text>,
        ignore_missing_values_files: bool,
        reconcile_strategy: Text,
    }

    struct InstallOptions {
        crds: Text,
        #[serde(rename = "skipCRDs")]
        skip_crds: bool,
        disable_hooks: bool,
        disable_schema_validation: bool,
    }

    struct Test {
        enable: bool,
    }

    struct PostRenderer {
        kustomize: Spanned<Kustomize>,
    }

    struct Kustomize {
        patches: Vec<Node>,
        images: Vec<Node>,
    }
}

pub(super) fn plan(id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let spec: Spec = tree::spec(definition)?;
    // The values first, so that a release whose chart is out of reach still shows what else it lacks.
    let values = values::gather(planning, &spec.values_from, &spec.values, &id.namespace)?;
    let (mut install, chart) = match (&spec.chart, &spec.chart_ref) {
        (Some(template), None) => from_spec(planning, &template.spec, &id.namespace)?,
        (None, Some(reference)) => from_reference(planning, reference, &id.namespace)?,
        _ => return Err(Diagnostic::error("a HelmRelease needs either `chart` or `chartRef`")),
    };
    let namespace = if spec.target_namespace.is_empty() { &id.namespace } else { &*spec.target_namespace };
    install.name(
        &chart,
        &Text::new(release_name(&spec.release_name, &spec.target_namespace, id), spec.release_name.span),
        namespace,
    )?;
    install.add_tree(&values.tree, planning.cluster)?;
    values.integers.into_iter().for_each(|setting| install.set(setting));
    install.is_partial = values.is_partial;
    let switches = install.switches();
    switches.include_crds = &*spec.install.crds != "Skip" && !spec.install.skip_crds;
    switches.skip_tests = !spec.test.enable;
    switches.skip_hooks = spec.install.disable_hooks;
    switches.skip_schema = spec.install.disable_schema_validation;
    if let Some(used) = planning.charts.last_mut() {
        used.terms = FixedState::default().hash_one((used.terms, install.digest_of_values()));
    }
    let packed = install.chart().clone();
    let definition = definition.clone();
    Ok(Recipe::of(Part::Chart(Box::new(install)), move |built, cluster| {
        let mut built = post_render(built, &spec, cluster)?;
        built.findings.extend(release_size::finding(&packed, &built.resources, &definition, &cluster.snapshot));
        Ok(built)
    }))
}

/// The name by which helm knows an app's release.
pub(super) fn name_of(app: &App) -> String {
    let field = |key| app.definition().text_at(&["spec", key]);
    release_name(field("releaseName"), field("targetNamespace"), &app.id)
}

fn release_name(given: &str, target_namespace: &str, id: &AppId) -> String {
    let name = match (given, target_namespace) {
        ("", "") => id.name.clone(),
        ("", target) => format!("{target}-{}", id.name),
        (given, _) => given.to_owned(),
    };
    match name.get(..40).filter(|_| name.len() > LONGEST_NAME) {
        Some(start) => format!("{start}-{}", &sha256_hex(name.as_bytes())[..12]),
        None => name,
    }
}

/// The install, and the chart's name.
fn from_reference(
    planning: &mut Planning,
    reference: &Spanned<Reference>,
    namespace: &str,
) -> Result<(Install, String)> {
    let (id, span) = (source::id_of(reference, namespace), reference.name.span.or(reference.span));
    if !matches!(id.kind.as_str(), "HelmChart" | "OCIRepository" | "") {
        return Err(skip(format_args!("its chart is {id}, a kind that krender does not read")).at(span));
    }
    let object = source::find(planning, id.clone(), "chartRef", span)?;
    if id.kind == "HelmChart" {
        return from_spec(planning, &tree::spec(&object)?, &id.namespace);
    }
    let source::Spec { url, r#ref: wanted, insecure, .. } = tree::spec(&object)?;
    let (repo, chart) = url.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
    let (name, version) = match (&*wanted.digest, &*wanted.semver, wanted.tag.replace('_', "+")) {
        ("", "", tag) if version::is_exact(&tag) => (chart.to_owned(), tag),
        ("", "", _) => {
            (format!("{chart}:{}", if wanted.tag.is_empty() { "latest" } else { &wanted.tag }), String::new())
        }
        ("", range, _) => (chart.to_owned(), range.to_owned()),
        (digest, ..) => (format!("{chart}@{digest}"), String::new()),
    };
    let registry = Registry { is_plain_http: insecure, stamps_digest: true };
    let tree = chart::pull(planning.cluster, [repo, &name, &version], registry).map_err(|error| error.at(url.span))?;
    Ok((Install::new(planning, &tree, &tree.top, span)?, chart.to_owned()))
}

fn from_spec(planning: &mut Planning, spec: &ChartSpec, namespace: &str) -> Result<(Install, String)> {
    let id = source::id_of(&spec.source_ref, namespace);
    let (span, entry) = (spec.source_ref.name.span.or(spec.source_ref.span), spec.chart.span);
    let is_packed_by_flux = id.kind != "HelmRepository" && !spec.chart.ends_with(".tgz");
    let (artifact, folder) = match id.kind.as_str() {
        "HelmRepository" => from_repository(planning, spec, id, span),
        _ => from_tree(planning, spec, id, span),
    }
    .map_err(|error| error.at(entry))?;
    let tree = artifact.tree.clone();
    let files = Vec::from_iter([&spec.values_file].into_iter().filter(|it| !it.is_empty()).chain(&spec.values_files));
    // These are inputs even of a chart whose dependencies are out of reach.
    for file in &files {
        planning.reads(&tree, &artifact.place(file));
    }
    let mut install = Install::new(planning, &tree, &folder, entry)?;
    if let Some(used) =
        planning.charts.last_mut().filter(|_| is_packed_by_flux && &*spec.reconcile_strategy != "Revision")
    {
        used.packed_by_version = Some(spec.reconcile_strategy.span.or(entry));
        // A HelmChart whose own fields change is packed again.
        let names = Vec::from_iter(
            [&spec.chart, &spec.source_ref.name].into_iter().chain(files.iter().copied()).map(|it| &**it),
        );
        used.terms = FixedState::default().hash_one(names);
    }
    let mut defaults = Node::empty_map(entry);
    for file in &files {
        let path = artifact.place(file);
        if spec.ignore_missing_values_files && !tree.view().exists(&path) {
            continue;
        }
        let text = decode(tree.read(&path, file).map_err(|error| error.at(file.span))?).0;
        let read = tree::parse(SourceName::File(path), text, planning.cluster.snapshot.sources())?;
        if !read.is_null() {
            lay_over(&mut defaults, &read, Null::Stays);
        }
    }
    if !defaults.is_null_or_empty() {
        install.replace_defaults(&defaults)?;
    }
    Ok((install, spec.chart.to_string()))
}

fn from_repository(
    planning: &mut Planning,
    spec: &ChartSpec,
    id: ObjectKey,
    span: Span,
) -> Result<(Artifact, PathBuf)> {
    let repository: source::Spec = tree::spec(&source::find(planning, id, "sourceRef", span)?)?;
    let registry = Registry { is_plain_http: repository.insecure, stamps_digest: false };
    let version = if &*spec.version == "*" { "" } else { &spec.version };
    let tree = chart::pull(planning.cluster, [&repository.url, &spec.chart, version], registry)?;
    Ok((Artifact::of(tree.clone()), tree.top.clone()))
}

fn from_tree(planning: &mut Planning, spec: &ChartSpec, id: ObjectKey, span: Span) -> Result<(Artifact, PathBuf)> {
    let artifact = source::artifact(planning, id, span, &spec.chart, false)?;
    let (tree, path) = (artifact.tree.clone(), artifact.place(&spec.chart));
    planning.reads_stops(&tree, tree.view().route(&path, std::path::Path::new("")));
    if !tree.view().is_file(&path) {
        return Ok((artifact, tree.folder(&path, &spec.chart)?));
    }
    let bytes = &tree.read(&path, &spec.chart)?;
    let unpacked = chart::cached(planning.cluster, Ref::Archive { name: &spec.chart, bytes })?;
    let folder = unpacked.top.clone();
    Ok((Artifact::of(unpacked), folder))
}

/// What stands in `crds` is installed apart, and no post-renderer sees it.
fn post_render(built: Built, spec: &Spec, cluster: &ClusterSources) -> Result<Built> {
    let is_apart = |object: &Node| is_from_crds_folder(object, cluster.snapshot.sources());
    let (mut all, mut resources): (Vec<_>, Vec<_>) = built.resources.into_iter().partition(|it| is_apart(&it.node));
    let mut findings = built.findings;
    for PostRenderer { kustomize } in &spec.post_renderers {
        let list = |entries: &[Node], fields| Node::list(with_fields(entries, fields), kustomize.span);
        let fields =
            [("patches", list(&kustomize.patches, PATCH_FIELDS)), ("images", list(&kustomize.images, IMAGE_FIELDS))];
        let tree = map_of(fields, kustomize.span);
        let root = Amended { folder: cluster.top.clone(), file_name: FILE_NAMES[0], tree, rules: Rules::Lenient };
        let rendered = recipe::kustomize(&cluster.snapshot, &root, resources)?;
        resources = rendered.resources;
        findings.extend(rendered.findings);
    }
    all.extend(resources);
    let mut built = Built::of(all, findings);
    add_metadata(&mut built, &spec.common_metadata, cluster, is_apart);
    Ok(built)
}
