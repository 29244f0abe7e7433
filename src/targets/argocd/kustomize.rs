//! A source that kustomize builds. Its options are `kustomize edit` commands on the folder's own file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environment::{Environment, PLUGIN_VARIABLES, kube_version};
use super::settings;
use super::version::ARGO_CD_3_5;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{glob, metadata, overrides, tree as fields};
use crate::kube::printed::string;
use crate::kustomize::engine::plan::{Amended, Plan};
use crate::kustomize::file::{FILE_NAMES, settings};
use crate::kustomize::inputs;
use crate::options::{HelmVersion, LoadRestrictor, Reorder};
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::recipe::Part;
use crate::targets::sources::Tree;
use crate::targets::tree::placed;
use crate::targets::world::Query;
use crate::util::paths::clean;
use crate::yaml::Node;
use crate::yaml::de::{Pairs, Rules, Spanned, Text};

settings! {
    struct Options {
        version: Text,
        build_options: Option<Text>,
        name_prefix: Text,
        name_suffix: Text,
        namespace: Text,
        images: Vec<Text>,
        replicas: Vec<Spanned<Replica>>,
        common_labels: Spanned<Pairs>,
        common_annotations: Spanned<Pairs>,
        force_common_labels: bool,
        force_common_annotations: bool,
        common_annotations_envsubst: bool,
        label_without_selector: bool,
        label_include_templates: bool,
        patches: Vec<Node>,
        components: Vec<Text>,
        ignore_missing_components: bool,
        kube_version: Text,
        api_versions: Vec<Text>,
    }

    struct Replica {
        name: Text,
        count: Text,
    }
}

pub(super) fn plan(
    planning: &mut Planning,
    environment: Environment,
    folder: PathBuf,
    options: &Options,
) -> Result<Part> {
    settings::admit_kustomize(planning, &options.version)?;
    let configured = if environment.id.is_entry() { None } else { settings::build_options(planning) };
    // A plugin runs a kustomize of its own.
    let words = options.build_options.as_deref().filter(|_| environment.source.get(PLUGIN_VARIABLES).is_some());
    let words = words.or(configured.as_deref());
    let mut host = ChartHost { helm: planning.helm_version(ARGO_CD_3_5), apis: None };
    let tree = tree(environment, words, options, &host)?;
    planning.reads_stops(&tree, FILE_NAMES.map(|name| folder.join(name)));
    let loader = &tree.snapshot.loader;
    let (file_name, file) = loader.kustomization(&loader.folder(folder.clone()))?;
    let mut file = file.config(&mut planning.findings)?.clone();
    amend(&mut file, environment, options)?;
    for component in &options.components {
        let place = clean(&folder.join(&**component));
        if options.ignore_missing_components && !tree.view().exists(&place) {
            planning.reads(&tree, &place);
            continue;
        }
        for path in matching(planning, &tree, &folder, component)? {
            if fields::items(&file, "components").iter().all(|listed| listed.text() != path) {
                fields::with_list(&mut file, "components", |list| list.push(string(&path, component.span)));
            }
        }
    }
    let root = Amended { folder, file_name, tree: file, rules: Rules::Kustomization };
    refuse_plugins(planning, &tree, &root, words.unwrap_or_default())?;
    // Argo CD tells only its own kustomize what the cluster serves, and only if the source has no list of its own.
    let is_told = options.api_versions.is_empty()
        && !environment.id.is_entry()
        && environment.source.get(PLUGIN_VARIABLES).is_none();
    if !is_told || !tree.snapshot.options.helm.enabled || !tree.inputs_of(&root).has_charts {
        return Ok(Part::folder(planning, tree, root));
    }
    host.apis = Some(planning.ask(Query::Apis).objects.iter().map(|api| api.text().to_owned()).collect());
    Ok(Part::folder(planning, self::tree(environment, words, options, &host)?, root))
}

/// What a kustomization's charts get from the cluster.
#[derive(Debug)]
struct ChartHost {
    helm: HelmVersion,
    /// Those of its CRDs. Only an app with charts depends on them.
    apis: Option<BTreeSet<String>>,
}

/// The paths that a component stands for: those that it matches as a pattern, or else itself.
fn matching(planning: &mut Planning, tree: &Tree, folder: &Path, component: &Text) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    if let Some(at) = component.find(glob::WILD).filter(|_| !component.contains("://")) {
        planning.reads(tree, &clean(&folder.join(component[..at].rsplit_once('/').unwrap_or_default().0)));
        let mut view = tree.view().again();
        view.here = folder.to_owned();
        paths = glob::expand(&view, component).map_err(|error| error.at(component.span))?;
    }
    Ok(if paths.is_empty() { vec![component.to_string()] } else { paths })
}

/// The source's tree, with the build options of `argocd-cm`. Where that is not known, charts are rendered, and
/// the user's flags stand for the rest.
fn tree(environment: Environment, words: Option<&str>, options: &Options, host: &ChartHost) -> Result<Arc<Tree>> {
    let api_versions = Vec::from_iter(options.api_versions.iter().map(ToString::to_string));
    let kube_version = kube_version(&options.kube_version)?;
    let variant = format!("{words:?} {kube_version:?} {api_versions:?} {host:?}");
    environment.cluster.tree(environment.origin, &variant, |view, _, build| {
        if let Some(words) = words {
            let has = |flag: &str| words.split([' ', '\n', '\t', '=']).any(|word| word == flag);
            build.helm.enabled = has("--enable-helm") || has("--enable-alpha-plugins");
            build.load_restrictor =
                if has("LoadRestrictionsNone") { LoadRestrictor::None } else { LoadRestrictor::RootOnly };
            build.reorder = if has("--reorder") && has("none") { Reorder::None } else { Reorder::Legacy };
            build.managed_by_label = has("--enable-managedby-label");
            build.plugins.enabled &= has("--enable-alpha-plugins");
            build.plugins.exec &= has("--enable-exec");
        } else {
            build.helm.enabled = true;
        }
        build.helm.version = Some(host.helm);
        build.helm.cluster_apis.clone_from(&host.apis);
        if kube_version.is_some() {
            build.helm.kube_version = kube_version;
        }
        if !api_versions.is_empty() {
            build.helm.api_versions = api_versions;
        }
        view
    })
}

/// The reason to skip a build that the cluster runs plugins for, where the user's flags allow none.
fn refuse_plugins(planning: &mut Planning, tree: &Tree, root: &Amended, words: &str) -> Result<()> {
    let (allowed, loader) = (&tree.snapshot.options.plugins, &tree.snapshot.loader);
    let is_withheld = |flag, is_allowed: bool| words.contains(flag) && !is_allowed;
    if !is_withheld("--enable-alpha-plugins", allowed.enabled) && !is_withheld("--enable-exec", allowed.exec) {
        return Ok(());
    }
    let read = Vec::from_iter(inputs::of_units(loader, &Plan::of_amended(loader, root, false)).into_iter().flatten());
    // Only a program has inputs that cannot be known.
    if read.iter().all(|input| input.is_certain) {
        return Ok(());
    }
    planning.reads_stops(tree, read.into_iter().map(|input| input.path));
    let reason = skip("it may run a plugin, which `argocd-cm` allows and this run does not");
    Err(reason.hint("if the change can be trusted with that, pass the same flags"))
}

fn amend(file: &mut Node, environment: Environment, options: &Options) -> Result<()> {
    for (field, text) in
        [("namePrefix", &options.name_prefix), ("nameSuffix", &options.name_suffix), ("namespace", &options.namespace)]
    {
        if !text.is_empty() {
            fields::set(file, field, string(&**text, text.span));
        }
    }
    // Each command's additions get the place of the option that asked for them.
    let mut edit = |span, command: &dyn Fn(&mut Node) -> Result<()>| {
        command(file).map_err(|error| error.during(span, "for this option"))?;
        *file = placed(file, span);
        Result::<()>::Ok(())
    };
    for image in &options.images {
        edit(image.span, &|file| overrides::set_images(file, &[environment.expand(image)]))?;
    }
    for replica in &options.replicas {
        edit(replica.span, &|file| overrides::set_replicas(file, &[format!("{}={}", replica.name, replica.count)]))?;
    }
    let words = |pairs: &Pairs, expands: bool| {
        let word = |(key, value): &(Text, Text)| {
            format!("{key}:{}", if expands { environment.expand(value) } else { value.to_string() })
        };
        Vec::from_iter(pairs.0.iter().map(word))
    };
    let forced = |mut error: Diagnostic, option: &str| {
        error.hints = vec![format!("set `{option}` to change it")];
        error
    };
    let (labels, force) = (words(&options.common_labels, true), options.force_common_labels);
    if !labels.is_empty() {
        let pairs = metadata::parse(&labels)?;
        edit(options.common_labels.span, &|file| {
            match (options.label_without_selector, options.label_include_templates) {
                (true, in_templates) => metadata::add_without_selector(file, &pairs, in_templates, force),
                (false, false) => metadata::add(file, metadata::LABELS, &pairs, force),
                (false, true) => return Err(Diagnostic::error("`labelIncludeTemplates` needs `labelWithoutSelector`")),
            }
            .map_err(|error| forced(error, "forceCommonLabels"))
        })?;
    }
    let annotations = words(&options.common_annotations, options.common_annotations_envsubst);
    if !annotations.is_empty() {
        let (pairs, force) = (metadata::parse(&annotations)?, options.force_common_annotations);
        edit(options.common_annotations.span, &|file| {
            metadata::add(file, metadata::ANNOTATIONS, &pairs, force)
                .map_err(|error| forced(error, "forceCommonAnnotations"))
        })?;
    }
    if !options.patches.is_empty() {
        fields::with_list(file, "patches", |patches| patches.extend_from_slice(&options.patches));
    }
    Ok(())
}
