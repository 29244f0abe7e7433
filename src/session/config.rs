//! `krender.toml`. A pull request can edit it, so it never enables plugins, names a program or widens what may be read.

#[cfg(test)]
mod tests;
mod toml;

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diagnostic::ignore::{self, Ignore, Ignores, ObjectPattern};
use crate::diagnostic::source::{SourceName, Sources, Span, decode, display_path};
use crate::diagnostic::{Code, Diagnostic, Level, Policy, Result, code};
use crate::fetch::is_http;
use crate::fetch::mirrors::names_server;
use crate::kube::{Release, crd_files};
use crate::kustomize::load::unreadable;
use crate::options::{FeatureGates, HelmEngine, HelmVersion, Mirror, MirrorTarget};
use crate::system::files::View;
use crate::system::git::Repository;
use crate::targets::root::{Declared, DeclaredGlob};
use crate::targets::{Branch, ChartSettings, Cluster, ControllerVersion, Tool, Wrapper};
use crate::util::paths::relative_path;
use crate::yaml::de::{self, Pairs, Rules, Spanned, Text};

pub(crate) const FILE_NAME: &str = "krender.toml";

// The comments on the fields of these types are their descriptions in `docs/krender.schema.json`.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "kebab-case")]
struct File {
    /// Globs of the kustomizations that are deployed. Without this, each that no other includes.
    roots: Option<Vec<Text>>,
    /// Globs of the folders whose roots are passed over.
    exclude: Vec<Text>,
    /// The Kubernetes release that the manifests are for, such as "1.33".
    #[cfg_attr(test, schemars(schema_with = "tests::release"))]
    kube_version: Option<Text>,
    /// Whether each feature gate of the API server is on, such as { HPAScaleToZero = true }.
    feature_gates: WrittenGates,
    /// Files, folders or URLs with the schemas of custom resources.
    crds: Vec<Text>,
    /// Files or folders with admission policies that hold for every root and cluster.
    policies: Vec<Text>,
    /// Render the charts of kustomizations.
    enable_helm: bool,
    /// What renders charts.
    #[cfg_attr(test, schemars(schema_with = "tests::engine"))]
    helm_engine: Option<Text>,
    /// The helm whose rules the builtin engine follows: 3 or 4.
    #[cfg_attr(test, schemars(schema_with = "tests::helm_version"))]
    helm_version: crate::yaml::Node,
    /// For each URL, another from which it and all below it are fetched.
    #[cfg_attr(test, schemars(schema_with = "tests::texts_by_text"))]
    mirrors: Pairs,
    /// Fail on warnings too.
    strict: bool,
    /// Keys or fields whose changes `diff` only counts.
    ignore_fields: Vec<String>,
    /// The level of each code.
    #[cfg_attr(test, schemars(schema_with = "tests::levels"))]
    findings: Pairs,
    /// Accepted findings. An entry holds for a finding that fits all that it names.
    ignore: Vec<Spanned<IgnoreEntry>>,
    /// Clusters that Flux or Argo CD syncs from this repository.
    cluster: Vec<Spanned<ClusterEntry>>,
    /// Charts that are released by themselves, once for each environment.
    chart: Vec<Spanned<ChartEntry>>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(extend("anyOf" = tests::each_required(&["code", "path", "root", "resource"]))))]
#[serde(default)]
struct IgnoreEntry {
    #[cfg_attr(test, schemars(schema_with = "tests::code"))]
    code: Option<Text>,
    /// A glob of files or folders.
    path: Option<Text>,
    /// A glob of roots, clusters or apps.
    root: Option<Text>,
    /// `Kind/name` or `Kind/namespace/name`, each part a glob.
    resource: Option<Text>,
    /// Why, for the next reader.
    #[serde(rename = "reason")]
    _reason: Text,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(extend("oneOf" = tests::each_required(&["flux", "argocd"]))))]
#[serde(default, rename_all = "kebab-case")]
struct ClusterEntry {
    /// What commands and messages call it. The default is its entry.
    #[cfg_attr(test, schemars(extend("pattern" = "^[^:]*$")))]
    name: Text,
    /// The folder that Flux syncs.
    flux: Option<Text>,
    /// The file, folder or kustomization that yields the first Applications.
    argocd: Option<Text>,
    /// The values files of an `argocd` entry that is a chart.
    values: Vec<Text>,
    /// The namespace that an `argocd` entry is applied in. Without this, "argocd".
    namespace: Option<String>,
    /// By name, or `*` for any, the plugins that only wrap a tool: { kustomize = { .. } } or { helm = { .. } }.
    #[cfg_attr(
        test,
        schemars(with = "std::collections::BTreeMap<String, serde_json::Map<String, serde_json::Value>>")
    )]
    plugins: crate::yaml::Node,
    /// The Kubernetes release that the manifests are for, such as "1.33".
    #[cfg_attr(test, schemars(schema_with = "tests::release"))]
    kube_version: Option<Text>,
    /// Whether each feature gate of the API server is on, such as { HPAScaleToZero = true }.
    feature_gates: WrittenGates,
    /// The Flux that the cluster runs, such as "2.8". Without this, the one that the cluster renders, or the newest.
    #[cfg_attr(test, schemars(schema_with = "tests::release"))]
    flux_version: Option<Text>,
    /// The Argo CD that the cluster runs, such as "3.4". Without this, the one that the cluster renders, or the newest.
    #[cfg_attr(test, schemars(schema_with = "tests::release"))]
    argocd_version: Option<Text>,
    /// The helm whose rules the builtin engine follows: 3 or 4. Without this, the controller's.
    #[cfg_attr(test, schemars(schema_with = "tests::helm_version"))]
    helm_version: crate::yaml::Node,
    /// URLs that mean this repository, besides git's remotes.
    repo_urls: Vec<String>,
    /// Files with manifests of what only the cluster has.
    #[cfg_attr(test, schemars(schema_with = "tests::one_or_more_texts"))]
    clusters: crate::yaml::Node,
    /// Objects that something else creates: `Kind/name` or `Kind/namespace/name`, each part a glob.
    external: Vec<Text>,
    /// The branches that mean the checkout, besides the one that is checked out. Without this, the default branch.
    branches: Vec<String>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(extend("required" = ["path"])))]
#[serde(default, rename_all = "kebab-case")]
struct ChartEntry {
    /// The folder of a chart, or a glob of several.
    path: Text,
    /// What commands and messages call it. The default is its path, up to any wildcard.
    #[cfg_attr(test, schemars(extend("pattern" = "^[^:]*$")))]
    name: Text,
    /// Globs of values files, from the chart's folder. Without this, `values-*.yaml` and `ci/*-values.yaml`.
    environments: Option<Vec<String>>,
    /// Values files that come before each environment's, from the chart's folder.
    values: Vec<String>,
    /// The release's name. Without this, the chart's.
    release: Option<String>,
    /// The release's namespace. Without this, "default".
    namespace: Option<String>,
    /// The Kubernetes release that the manifests are for, such as "1.33".
    #[cfg_attr(test, schemars(schema_with = "tests::release"))]
    kube_version: Option<Text>,
}

/// Its paths start at the working directory, as those of flags do.
#[derive(Default)]
pub(crate) struct Config {
    /// Absolute. It need not exist.
    pub(crate) file: PathBuf,
    pub(crate) declared: Declared,
    pub(crate) kube_version: Option<String>,
    pub(crate) feature_gates: FeatureGates,
    pub(crate) crds: Vec<PathBuf>,
    pub(crate) policies: Vec<PathBuf>,
    pub(crate) enables_helm: bool,
    pub(crate) helm_engine: Option<HelmEngine>,
    pub(crate) helm_version: Option<HelmVersion>,
    pub(crate) mirrors: Vec<Mirror>,
    pub(crate) is_strict: bool,
    pub(crate) ignored_fields: Vec<String>,
    pub(crate) clusters: Vec<Cluster>,
    pub(super) levels: Vec<LevelSetting>,
    pub(super) ignores: Vec<Ignore>,
    /// Where to point when a message is about the file as a whole.
    pub(super) start: Span,
}

#[derive(Clone)]
pub(super) struct LevelSetting {
    pub(super) code: &'static Code,
    /// `None` turns the code off.
    pub(super) level: Option<Level>,
    pub(super) span: Span,
}

const LEVELS: [(&str, Option<Level>); 4] =
    [("off", None), ("note", Some(Level::Note)), ("warning", Some(Level::Warning)), ("error", Some(Level::Error))];
const ENGINES: [(&str, HelmEngine); 2] = [("helm", HelmEngine::Helm), ("builtin", HelmEngine::Builtin)];

/// Where the file for a path is, or would be: at the top of its repository. Without one, the nearest counts.
pub(crate) fn place(view: &View, path: &Path) -> PathBuf {
    let (absolute, real) = (view.absolute(path), view.destination(path));
    let home = Repository::around(&view.here).filter(|home| absolute.starts_with(&home.top));
    let nearest = || real.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| view.is_file(file));
    let top = home.or_else(|| Repository::around(&real)).map(|repository| repository.top.join(FILE_NAME));
    top.or_else(nearest).unwrap_or_else(|| view.here.join(FILE_NAME))
}

/// Puts a text's place on what is wrong with it.
fn parsed<T>(text: &Text, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parse(text).map_err(|error| error.at(text.span))
}

fn optional<T>(text: &Option<Text>, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    text.as_ref().map(|text| parsed(text, parse)).transpose()
}

fn one_of<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T> {
    let names = || choices.iter().map(|(name, _)| *name);
    let unknown = || {
        let error =
            Diagnostic::error(format_args!("`{word}` is none of {}", crate::diagnostic::suggest::list(names(), 9)));
        error.suggest(word, names())
    };
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, value)| value).ok_or_else(unknown)
}

fn kube_version(text: &str) -> Result<String> {
    if text.eq_ignore_ascii_case("cluster") {
        return Err(
            Diagnostic::error("this file cannot make krender run kubectl").hint("pass `--kube-version cluster`")
        );
    }
    Release::resolve(text, 1).map(|_| text.to_owned())
}

/// A number or a string.
fn helm_version(written: &crate::yaml::Node) -> Result<Option<HelmVersion>> {
    if written.is_null() {
        return Ok(None);
    }
    let choices = [("3", HelmVersion::V3), ("4", HelmVersion::V4)];
    one_of(written.text(), &choices).map(Some).map_err(|error| error.at(written.span))
}

fn controller_version(entry: &ClusterEntry, tool: Tool) -> Result<Option<ControllerVersion>> {
    let (own, other) = match tool {
        Tool::Flux => (&entry.flux_version, &entry.argocd_version),
        Tool::ArgoCd | Tool::Helm => (&entry.argocd_version, &entry.flux_version),
    };
    if let Some(other) = other {
        let word = tool.word();
        return Err(Diagnostic::error(format_args!("a cluster with `{word}` takes `{word}-version`")).at(other.span));
    }
    optional(own, ControllerVersion::parse)
}

fn mirrors(written: &Pairs) -> Result<Vec<Mirror>> {
    let mut mirrors = Vec::new();
    for (from, to) in &written.0 {
        if let Some(odd) = [from, to].into_iter().find(|url| !names_server(url)) {
            let error = Diagnostic::error(format_args!("`{odd}` is no URL of a server")).at(odd.span);
            return Err(error.hint("only `--mirror` can name a folder"));
        }
        mirrors.push(Mirror { from: from.to_string(), to: MirrorTarget::Url(to.to_string()) });
    }
    Ok(mirrors)
}

type WrittenGates = std::collections::BTreeMap<String, Spanned<bool>>;

fn feature_gates(written: &WrittenGates) -> Result<FeatureGates> {
    let mut gates = FeatureGates::new();
    for (name, is_on) in written {
        crate::kube::gates::check_name(name).map_err(|error| error.at(is_on.span))?;
        gates.insert(name.clone(), is_on.value);
    }
    Ok(gates)
}

impl Config {
    /// The settings that hold for a path.
    pub(crate) fn read(view: &View, path: &Path, sources: &Sources) -> Result<Self> {
        Self::read_at(view, place(view, path), sources)
    }

    pub(super) fn read_at(view: &View, file: PathBuf, sources: &Sources) -> Result<Self> {
        let top = file.parent().unwrap_or(&view.here).to_owned();
        if view.kind(&file).is_none() {
            return Ok(Config { file, declared: Declared::new(top, None, Vec::new())?, ..Config::default() });
        }
        let bytes = view
            .narrowed_to(&top)
            .read(&file)
            .map_err(|error| unreadable(view, &file, &display_path(&file), &error))?;
        let source = sources.add(SourceName::File(file.clone()), decode(bytes).0)?;
        let written: File = de::from_node(&toml::parse(&source)?, Rules::Kustomization, &mut Vec::new())?;
        let reader = Reader { view, top: &top };
        let roots = written.roots.as_deref().map(declared_globs).transpose()?;
        let mut levels = Vec::new();
        for (name, level) in &written.findings.0 {
            let code = parsed(name, code::named)?;
            levels.push(LevelSetting { code, level: parsed(level, |word| one_of(word, &LEVELS))?, span: name.span });
        }
        Ok(Config {
            declared: Declared::new(top.clone(), roots, declared_globs(&written.exclude)?)?,
            start: source.span(0),
            kube_version: optional(&written.kube_version, kube_version)?,
            feature_gates: feature_gates(&written.feature_gates)?,
            crds: written.crds.iter().map(|it| parsed(it, |it| reader.schemas(it))).collect::<Result<_>>()?,
            policies: written.policies.iter().map(|it| parsed(it, |it| reader.path(it))).collect::<Result<_>>()?,
            enables_helm: written.enable_helm,
            helm_engine: optional(&written.helm_engine, |it| one_of(it, &ENGINES))?,
            helm_version: helm_version(&written.helm_version)?,
            mirrors: mirrors(&written.mirrors)?,
            is_strict: written.strict,
            clusters: reader.with_charts(reader.clusters(&written.cluster)?, &written.chart)?,
            levels,
            ignores: written.ignore.iter().map(ignore).collect::<Result<_>>()?,
            ignored_fields: written.ignore_fields,
            file,
        })
    }

    pub(crate) fn shape(&self, mut policy: Policy) -> Policy {
        for setting in &self.levels {
            policy.set_level(setting.code, setting.level);
        }
        policy.ignores = Ignores::new(self.declared.top.clone(), self.ignores.clone()).into();
        policy
    }
}

fn declared_globs(texts: &[Text]) -> Result<Vec<DeclaredGlob>> {
    texts.iter().map(|text| DeclaredGlob::new(text, text.span)).collect()
}

fn ignore(entry: &Spanned<IgnoreEntry>) -> Result<Ignore> {
    let Some(first) = [&entry.code, &entry.path, &entry.root, &entry.resource].into_iter().flatten().next() else {
        let error = Diagnostic::error("this `ignore` would match every finding").at(entry.span);
        return Err(error.hint("give it a `code`, and a `path`, a `root` or a `resource`"));
    };
    let mut description = Vec::new();
    for (key, value) in
        [("code", &entry.code), ("path", &entry.path), ("root", &entry.root), ("resource", &entry.resource)]
    {
        description.extend(value.as_ref().map(|value| format!("the {key} `{value}`")));
    }
    Ok(Ignore {
        description: description.join(" and "),
        code: optional(&entry.code, code::named)?,
        path: optional(&entry.path, ignore::glob)?,
        root: optional(&entry.root, ignore::glob)?,
        resource: optional(&entry.resource, ObjectPattern::parse)?,
        span: first.span,
    })
}

fn wrapper(plugin: &crate::yaml::Entry) -> Result<Wrapper> {
    let [section] = plugin.value.entries() else {
        return Err(Diagnostic::error("a plugin wraps one tool, as in `{ kustomize = {} }`").at(plugin.key.span));
    };
    let tools = ["kustomize", "helm", "directory"].map(|tool| (tool, tool));
    let tool = one_of(&section.key.text, &tools).map_err(|error| error.at(section.key.span))?;
    Ok(Wrapper { name: plugin.key.text.to_string(), tool, options: section.value.clone() })
}

struct Reader<'a> {
    view: &'a View,
    top: &'a Path,
}

impl Reader<'_> {
    fn path(&self, written: &str) -> Result<PathBuf> {
        let path = crate::util::paths::clean(&self.top.join(written));
        match self.view.narrowed_to(self.top).admit(&self.view.destination(&path)) {
            Ok(()) if path.starts_with(self.top) => Ok(relative_path(&path, &self.view.here)),
            _ => Err(Diagnostic::error(format_args!("`{written}` is not among the files of the repository"))
                .hint("only a flag can name it")),
        }
    }

    fn schemas(&self, written: &str) -> Result<PathBuf> {
        if is_http(written) {
            return Ok(written.into());
        }
        let path = self.path(written)?;
        // A template leads on from its fixed part.
        crd_files::on_disk(&self.view.absolute(&path))
            .iter()
            .try_for_each(|it| self.path(&it.to_string_lossy()).map(drop))?;
        Ok(path)
    }

    fn with_charts(&self, mut clusters: Vec<Cluster>, entries: &[Spanned<ChartEntry>]) -> Result<Vec<Cluster>> {
        for entry in entries {
            if entry.path.is_empty() {
                return Err(Diagnostic::error("a chart needs a `path`").at(entry.span));
            }
            let parts = Vec::from_iter(entry.path.trim_end_matches('/').split('/'));
            let fixed = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{'])).count();
            let (folder, pattern) = (parts[..fixed].join("/"), parts[fixed..].join("/"));
            let name = [&*entry.name, folder.trim_start_matches("./").trim_matches('.'), "charts"]
                .into_iter()
                .find(|name| !name.is_empty());
            let name = name.unwrap_or_default();
            if name.contains(':') || clusters.iter().any(|other| other.name == name) {
                return Err(
                    Diagnostic::error("a chart needs a `name` of its own, with no `:` in it").at(entry.path.span)
                );
            }
            let mut cluster =
                Cluster::new(name.into(), Tool::Helm, self.path(&folder).map_err(|error| error.at(entry.path.span))?);
            let environments = entry.environments.clone().unwrap_or(cluster.charts.environments);
            cluster.charts =
                ChartSettings { pattern, environments, values: entry.values.clone(), release: entry.release.clone() };
            cluster.namespace.clone_from(&entry.namespace);
            cluster.kube_version = optional(&entry.kube_version, kube_version)?;
            clusters.push(cluster);
        }
        Ok(clusters)
    }

    fn clusters(&self, entries: &[Spanned<ClusterEntry>]) -> Result<Vec<Cluster>> {
        let mut clusters: Vec<Cluster> = Vec::new();
        for entry in entries {
            let (tool, path) = match (&entry.flux, &entry.argocd) {
                (Some(path), None) => (Tool::Flux, path),
                (None, Some(path)) => (Tool::ArgoCd, path),
                _ => return Err(Diagnostic::error("a cluster needs either `flux` or `argocd`").at(entry.span)),
            };
            let name = if entry.name.is_empty() { path } else { &entry.name };
            if name.contains(':') || clusters.iter().any(|other| other.name == **name) {
                return Err(Diagnostic::error("a cluster needs a name of its own, with no `:` in it").at(name.span));
            }
            if tool == Tool::Flux
                && !(entry.values.is_empty() && entry.namespace.is_none() && entry.plugins.entries().is_empty())
            {
                return Err(Diagnostic::error("`values`, `namespace` and `plugins` are for a cluster with `argocd`")
                    .at(entry.span));
            }
            let files = entry.clusters.as_list().unwrap_or(std::slice::from_ref(&entry.clusters));
            let files = files
                .iter()
                .filter(|file| !file.is_null())
                .map(|it| self.path(it.text()).map_err(|error| error.at(it.span)));
            clusters.push(Cluster {
                name: name.value.clone(),
                tool,
                entry: parsed(path, |path| self.path(path))?,
                values: entry.values.iter().map(|it| parsed(it, |path| self.path(path))).collect::<Result<_>>()?,
                namespace: entry.namespace.clone(),
                charts: ChartSettings::default(),
                plugins: entry.plugins.entries().iter().map(wrapper).collect::<Result<_>>()?,
                repo_urls: entry.repo_urls.clone(),
                files: files.collect::<Result<_>>()?,
                external: entry.external.iter().map(|it| parsed(it, ObjectPattern::parse)).collect::<Result<_>>()?,
                kube_version: optional(&entry.kube_version, kube_version)?,
                feature_gates: feature_gates(&entry.feature_gates)?,
                controller_version: controller_version(entry, tool)?,
                helm_version: helm_version(&entry.helm_version)?,
                branches: Branch::list(&entry.branches),
                is_borrowed: false,
            });
        }
        Ok(clusters)
    }
}
