//! A HelmRelease: its chart, its name, and what is done to the chart's objects.

use std::hash::BuildHasher;
use std::path::PathBuf;

use foldhash::quality::FixedState;

use super::post_render::PostRender;
use super::source::Artifact;
use super::spec::Reference;
use super::version::FLUX_2_8;
use super::{release_size, source, values};
use crate::diagnostic::source::{SourceName, Span, decode};
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::Ref;
use crate::fetch::charts::Registry;
use crate::fetch::oci::{Content, TagRule};
use crate::kube::ObjectKey;
use crate::kustomize::file::settings;
use crate::system::cache::sha256_hex;
use crate::targets::app::App;
use crate::targets::chart::{self, Install, Installer};
use crate::targets::id::AppId;
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe};
use crate::targets::tree::{self, Null, lay_over};
use crate::yaml::Node;
use crate::yaml::de::{Spanned, Text};

const LONGEST_NAME: usize = 53;
const INSTALLER: Installer = Installer { first_with_helm_4: FLUX_2_8, asks_cluster: true };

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
        disable_hooks: bool,
        disable_schema_validation: bool,
    }

    struct Test {
        enable: bool,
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
    // The controller does not read the older `skipCRDs`.
    switches.include_crds = &*spec.install.crds != "Skip";
    switches.skip_tests = !spec.test.enable;
    switches.skip_hooks = spec.install.disable_hooks;
    switches.skip_schema = spec.install.disable_schema_validation;
    if let Some(used) = planning.charts.last_mut() {
        used.terms = FixedState::default().hash_one((used.terms, install.digest_of_values()));
    }
    let post_render = PostRender::plan(definition, planning)?;
    install.key_check = post_render.key_check();
    let packed = install.chart().clone();
    let definition = definition.clone();
    Ok(Recipe::of(Part::Chart(Box::new(install)), move |built, cluster| {
        let mut built = post_render.run(built, cluster)?;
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
    let spec: source::Spec = tree::spec(&object)?;
    let chart = spec.url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let tree = chart::cached(planning.cluster, spec.in_registry(Content::StampedChart));
    let tree = tree.map_err(|error| error.at(spec.url.span))?;
    Ok((Install::new(planning, INSTALLER, &tree, &tree.top, span)?, chart.to_owned()))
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
    let mut install = Install::new(planning, INSTALLER, &tree, &folder, entry)?;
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
    let registry = Registry { is_plain_http: repository.insecure, tags: TagRule::Flux };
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
