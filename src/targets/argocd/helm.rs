//! A source that is a chart. Values, weakest first: `valueFiles` in order, inline values, and then parameters.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::environment::{Environment, kube_version};
use super::templates::Dialect;
use super::version::ARGO_CD_3_5;
use super::{settings, source};
use crate::diagnostic::source::{SourceName, Span, decode};
use crate::diagnostic::{Diagnostic, Result, code, secrets, suggest};
use crate::edit::glob::WILD;
use crate::fetch::is_http;
use crate::go::url::split_scheme;
use crate::helm::setting::Setting;
use crate::kube::secrets::learn_chart_values;
use crate::kustomize::file::settings;
use crate::targets::chart::{Install, Installer};
use crate::targets::outcome::{of_template_error, skip};
use crate::targets::patterns::matching;
use crate::targets::planning::Planning;
use crate::targets::recipe::Part;
use crate::targets::sources::{Origin, Tree};
use crate::targets::tree;
use crate::util::paths::{clean, with_slashes};
use crate::yaml::Node;
use crate::yaml::de::Text;

const INSTALLER: Installer = Installer { first_with_helm_4: ARGO_CD_3_5, asks_cluster: false };

settings! {
    struct Options {
        version: Text,
        release_name: Text,
        namespace: Text,
        value_files: Vec<Text>,
        ignore_missing_value_files: bool,
        values: Text,
        values_object: Node,
        parameters: Vec<Parameter>,
        file_parameters: Vec<Parameter>,
        skip_crds: bool,
        skip_tests: bool,
        skip_schema_validation: bool,
        kube_version: Text,
        api_versions: Vec<Text>,
    }

    struct Parameter {
        name: Text,
        value: Text,
        force_string: bool,
        path: Text,
    }
}

/// A tree, and a path in it.
type Place<'a> = (&'a Arc<Tree>, &'a Path);

pub(super) fn plan(
    planning: &mut Planning,
    environment: Environment,
    chart: Place,
    options: &Options,
    entry: Span,
) -> Result<Part> {
    let (cluster, id) = (planning.cluster, environment.id);
    if !matches!(&*options.version, "" | "v3" | "v4") {
        return Err(
            Diagnostic::error(format_args!("Argo CD has no helm `{}`", options.version)).at(options.version.span)
        );
    }
    let mut install = Install::new(planning, INSTALLER, chart.0, chart.1, entry)?;
    let named = Text::new(if id.is_entry() { "release-name" } else { &id.name }, Span::NONE);
    let namespace = Some(&*options.namespace).filter(|it| !it.is_empty());
    let namespace = namespace.unwrap_or(environment.definition.text_at(&["spec", "destination", "namespace"]));
    let title = ["chart", "path"].map(|key| environment.source.text_at(&[key])).into_iter().find(|it| !it.is_empty());
    let release =
        if options.release_name.is_empty() { named } else { rendered_name(&options.release_name, environment)? };
    install.name(title.unwrap_or("."), &release, namespace)?;
    add_value_files(planning, &mut install, environment, chart, options)?;
    if !options.values_object.is_null() {
        install.add_tree(&options.values_object, cluster)?;
    } else if !options.values.is_empty() {
        install.add_text(SourceName::Embedded(options.values.span), options.values.as_bytes().to_vec());
    }
    // Of two parameters with one name, only the last is passed.
    let parameters: IndexMap<_, _> = options.parameters.iter().map(|it| ((&*it.name, it.force_string), it)).collect();
    for Parameter { name, value, force_string, .. } in parameters.into_values().filter(|it| !it.name.is_empty()) {
        let text = format!("{name}={}", with_escaped_commas(&environment.expand(value)));
        let setting = if *force_string { Setting::Text(text) } else { Setting::Typed(text) };
        for assignment in setting.assignments().map_err(|error| error.at(name.span))? {
            let mut values = Node::default();
            assignment.apply(&mut values, value.span)?;
            learn_chart_values(&values, &cluster.snapshot.sources().secrets);
        }
        install.set(setting);
    }
    for Parameter { name, path, .. } in &options.file_parameters {
        let (tree, place) = locate(environment, chart, path)?;
        planning.reads(&tree, &place);
        let content = decode(tree.read(&place, path).map_err(|error| error.at(path.span))?).0;
        install.set(Setting::File { path: name.to_string(), content });
    }
    let switches = install.switches();
    (switches.include_crds, switches.skip_tests) = (!options.skip_crds, options.skip_tests);
    switches.skip_schema = options.skip_schema_validation;
    if let Some(version) = kube_version(&options.kube_version)? {
        install.set_kube_version(version);
    }
    if !options.api_versions.is_empty() {
        install.set_apis(options.api_versions.iter().map(ToString::to_string).collect());
    }
    Ok(Part::Chart(Box::new(install)))
}

/// Argo CD passes the name as helm's `--name-template`.
fn rendered_name(written: &Text, environment: Environment) -> Result<Text> {
    let entropy = environment.cluster.snapshot.services.helm.entropy().for_purpose(environment.id.to_string());
    let name = Dialect::go(entropy).text(written, written.span, &Default::default()).map_err(of_template_error)?;
    Ok(Text::new(name, written.span))
}

/// A file that may be missing is passed over in silence, so a slip in its name loses all of its values.
fn misspelt_file(tree: &Tree, file: &Path, written: &Text) -> Option<Diagnostic> {
    let name = file.file_name()?.to_str()?;
    let siblings = tree.view().list_found(file.parent()?).ok()?;
    let meant =
        siblings.iter().filter_map(|(name, _)| name.to_str()).find(|sibling| suggest::is_slip(name, sibling))?;
    let finding =
        Diagnostic::finding(code::MISSING_REFERENCE, format_args!("`{written}` is not there, and is passed over"));
    Some(finding.at(written.span).did_you_mean(name, meant))
}

/// Notes the files of the checkout that a source's values name, where its chart or one of its values cannot be had.
pub(super) fn note_named_files(planning: &mut Planning, environment: Environment) {
    let cluster = planning.cluster;
    let Some(Ok(options)) = environment.source.get("helm").map(tree::typed::<Options>) else { return };
    let Ok(checkout) = source::plain(cluster, &Origin::Checkout) else { return };
    let is_checked_out =
        |source: &Node| cluster.is_checked_out(source.text_at(&["repoURL"]), source.text_at(&["targetRevision"]));
    for written in options.value_files.iter().chain(options.file_parameters.iter().map(|parameter| &parameter.path)) {
        // A helm plugin's scheme stands before a path, as in `secrets://secrets.yaml`.
        let path = match written.split_once("://") {
            Some(_) if is_http(written) => continue,
            Some((_, rest)) => rest.rsplit('?').next().unwrap_or(rest),
            None => written,
        };
        let (name, rest) = path.strip_prefix('$').and_then(|path| path.split_once('/')).unwrap_or_default();
        let mut sources = source::all_of(environment.definition).iter();
        let place = match sources.find(|source| !name.is_empty() && source.text_at(&["ref"]) == name) {
            Some(other) if is_checked_out(other) => checkout.place(&environment.expand(rest)),
            None if is_checked_out(environment.source) => {
                let folder = Path::new("/").join(environment.source.text_at(&["path"]));
                checkout.place(&with_slashes(&folder.join(environment.expand(path))))
            }
            _ => continue,
        };
        let files = if written.contains(WILD) { matching(planning, &checkout, &place) } else { vec![place] };
        for file in files {
            planning.reads(&checkout, &file);
        }
    }
}

/// A comma is text, unless the value is a list in braces.
fn with_escaped_commas(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    value.replace(r"\,", ",").replace(',', r"\,")
}

/// A path starts at the chart, or at the top of its repository after `/`, or at the top of another source after `$ref/`.
fn locate(environment: Environment, (tree, folder): Place, written: &Text) -> Result<(Arc<Tree>, PathBuf)> {
    let all = source::all_of(environment.definition);
    let (name, rest) = written.strip_prefix('$').and_then(|it| it.split_once('/')).unwrap_or_default();
    match all.iter().find(|source| !name.is_empty() && source.text_at(&["ref"]) == name) {
        Some(other) => {
            let origin =
                source::origin(environment.cluster, other.text_at(&["repoURL"]), other.text_at(&["targetRevision"]));
            let tree = source::plain(environment.cluster, &origin.map_err(|error| error.at(other.span))?)?;
            let place = clean(&tree.top.join(environment.expand(rest).trim_start_matches('/')));
            Ok((tree, place))
        }
        None if !name.is_empty() && all.len() > 1 => {
            let refs = all.iter().map(|source| source.text_at(&["ref"]));
            Err(Diagnostic::error(format_args!("no source has `ref: {name}`")).at(written.span).suggest(name, refs))
        }
        None => {
            let path = environment.expand(written);
            Ok((
                tree.clone(),
                clean(&path.strip_prefix('/').map_or_else(|| folder.join(&path), |it| tree.top.join(it))),
            ))
        }
    }
}

/// A file counts once, and one that is named goes where it is named, and not where a pattern matches it.
fn add_value_files(
    planning: &mut Planning,
    install: &mut Install,
    environment: Environment,
    chart: Place,
    options: &Options,
) -> Result<()> {
    let places = options.value_files.iter().map(|file| locate(environment, chart, file)).collect::<Result<Vec<_>>>()?;
    let named: IndexSet<&PathBuf> = places.iter().map(|(_, path)| path).collect();
    let mut seen = IndexSet::new();
    for (written, (tree, path)) in options.value_files.iter().zip(&places) {
        let url = environment.expand(written);
        if let Some((scheme, _)) = split_scheme(&url) {
            settings::admit_scheme(planning, scheme).map_err(|error| error.at(written.span))?;
            if !is_http(&url) {
                let reason =
                    skip(format_args!("a helm plugin, which only the cluster has, reads its `{scheme}:` values"));
                return Err(reason.at(written.span));
            }
            let content = planning
                .cluster
                .snapshot
                .services
                .fetcher
                .file(&url)
                .map_err(|error| error.diagnostic.at(written.span))?;
            install.add_text(SourceName::Answer(secrets::mask_urls(&url).into_owned()), content.to_vec());
            continue;
        }
        let mut files = vec![path.clone()];
        if written.contains(WILD) {
            files = matching(planning, tree, path);
            if files.is_empty() && !options.ignore_missing_value_files {
                return Err(Diagnostic::error(format_args!("no file matches `{written}`")).at(written.span));
            }
            files.retain(|file| !named.contains(file));
        }
        for file in files.into_iter().filter(|file| seen.insert((&tree.origin, file.clone()))) {
            planning.reads(tree, &file);
            if options.ignore_missing_value_files && !tree.view().exists(&file) && tree.view().admit(&file).is_ok() {
                planning.findings.extend(misspelt_file(tree, &file, written));
                continue;
            }
            let content = tree.read(&file, written).map_err(|error| error.at(written.span))?;
            install.add_text(SourceName::File(file), content);
        }
    }
    Ok(())
}
