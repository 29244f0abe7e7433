//! A chart as a controller gets it, with its dependencies, and one install of it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::chart_use::ChartUse;
use super::helm_hooks::is_hook;
use super::outcome::skip;
use super::planning::Planning;
use super::sources::{ClusterSources, Origin, PreparedChart, Tree};
use super::tree::{self, items_at};
use super::version::ControllerVersion;
use super::world::Query;
use crate::diagnostic::code::Concern;
use crate::diagnostic::secrets::has_placeholder;
use crate::diagnostic::source::{SourceName, Sources, Span, decode};
use crate::diagnostic::{Diagnostic, Level, Result, code};
use crate::fetch::charts::{Logins, Pull, Registry};
use crate::fetch::{Ref, is_http};
use crate::helm::setting::Setting;
use crate::helm::{AskedApis, Caller, Capabilities, Chart, Helm, Request, Switches, Values, Written};
use crate::kube::crds::served_apis;
use crate::kube::printed::as_written;
use crate::kube::{Object, Release, secrets};
use crate::kustomize::inputs::through_links;
use crate::util::limits;
use crate::util::paths::clean;
use crate::yaml::de::Text;
use crate::yaml::{Node, Stream, emit, find_repeated_keys};

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Gets a chart into the cache, and returns that folder as a tree.
pub(super) fn pull(
    cluster: &ClusterSources,
    [repo, name, version]: [&str; 3],
    registry: Registry,
) -> Result<Arc<Tree>> {
    if let Some(word) = [repo, name, version].into_iter().find(|word| word.starts_with('-')) {
        return Err(Diagnostic::error(format_args!("`{word}` starts with `-`")));
    }
    if !is_http(repo) && !repo.starts_with("oci://") {
        return Err(skip(format_args!("`{repo}` is neither an HTTP repository of charts nor a registry")));
    }
    cached(cluster, Ref::Chart(Pull { repo, name, version, logins: &Logins::OfUser, registry }))
}

/// Gets a chart or an artifact into the cache, and returns that folder as a tree.
pub(super) fn cached(cluster: &ClusterSources, chart: Ref) -> Result<Arc<Tree>> {
    let pin = cluster.snapshot.services.fetcher.resolve(chart)?;
    cluster.tree(&Origin::Cached(pin), "chart", |view, _, _| view)
}

fn prepare(cluster: &ClusterSources, tree: &Tree, folder: &Path) -> PreparedChart {
    let mut gathering = Gathering { cluster, inputs: Vec::new(), bytes: 0 };
    let gathered = gathering.files(tree, folder, 0);
    let files = gathered.as_ref().ok().map(|(files, _)| files);
    let apis = files.map(AskedApis::of).unwrap_or_default();
    let metadata = files.and_then(|files| metadata(files, folder, cluster)).unwrap_or_default();
    let mut contents = files.into_iter().flat_map(Files::values);
    let reads_revision = contents.any(|content| memchr::memmem::find(content, b"Release.Revision").is_some());
    let chart = gathered.map(|(files, is_on_disk)| Chart::of_files(folder, files, is_on_disk));
    PreparedChart { chart, inputs: gathering.inputs, apis, metadata, reads_revision }
}

fn metadata(files: &Files, folder: &Path, cluster: &ClusterSources) -> Option<Node> {
    let text = decode(files.get(Path::new("Chart.yaml"))?.clone()).0;
    tree::parse(SourceName::File(folder.join("Chart.yaml")), text, cluster.snapshot.sources()).ok()
}

struct Gathering<'a> {
    cluster: &'a ClusterSources,
    inputs: Vec<PathBuf>,
    bytes: usize,
}

impl Gathering<'_> {
    /// A chart's files with those of the dependencies that it lacks, and whether the disk has just these.
    fn files(&mut self, tree: &Tree, folder: &Path, depth: usize) -> Result<(Files, bool)> {
        if !matches!(tree.origin, Origin::Cached(_)) {
            self.inputs.extend(through_links(tree.view(), folder.to_owned()));
        }
        let (mut files, mut is_on_disk) = Chart::files(tree.view(), folder)?;
        self.bytes += files.values().map(Vec::len).sum::<usize>();
        if depth > limits::SUBCHART_DEPTH || self.bytes as u64 > limits::CHART_BYTES {
            return Err(Diagnostic::error("this chart's dependencies pass the limit of 32 levels or 100 MiB"));
        }
        let read = |files: &Files, names: [&str; 2]| -> Result<Vec<Node>> {
            let mut all = Vec::new();
            for (name, content) in names.iter().filter_map(|name| Some((name, files.get(Path::new(name))?))) {
                if memchr::memmem::find(content, b"dependencies").is_some() {
                    let (name, text) = (SourceName::File(folder.join(name)), decode(content.clone()).0);
                    all.extend_from_slice(items_at(
                        &tree::parse(name, text, self.cluster.snapshot.sources())?,
                        &["dependencies"],
                    ));
                }
            }
            Ok(all)
        };
        let wanted = read(&files, ["Chart.yaml", "requirements.yaml"])?;
        let locked = read(&files, ["Chart.lock", "requirements.lock"])?;
        let mut added = BTreeSet::new();
        let mut first_error = None;
        let vendored: BTreeSet<String> = files.keys().filter_map(|path| subchart(path)).collect();
        for (index, dependency) in wanted.iter().enumerate() {
            let [name, repo] = ["name", "repository"].map(|key| dependency.text_at(&[key]));
            let is_it = |other: &&Node| other.text_at(&["name"]) == name && other.text_at(&["repository"]) == repo;
            let pin = locked.get(index).filter(is_it).or_else(|| locked.iter().find(is_it));
            let version = pin.unwrap_or(dependency).text_at(&["version"]);
            if repo.is_empty() || vendored.iter().any(|entry| holds(entry, name)) || !added.insert((name, version)) {
                continue;
            }
            let inner = match repo.strip_prefix("file://") {
                Some(path) => self.files(tree, &clean(&folder.join(path)), depth + 1),
                None if first_error.is_some() => continue,
                None => pull(self.cluster, [repo, name, version], Registry::default())
                    .and_then(|pulled| self.files(&pulled, &pulled.top, depth + 1)),
            };
            let inner = match inner {
                Ok((inner, _)) => inner,
                // The local dependencies that follow are inputs all the same.
                Err(error) => {
                    first_error.get_or_insert(error.during(dependency.span, "for this dependency"));
                    continue;
                }
            };
            // helm goes by a subchart's `Chart.yaml`, so the user's text need not become a path.
            files.extend(
                inner
                    .into_iter()
                    .map(|(path, content)| (Path::new(&format!("charts/dependency-{index}")).join(path), content)),
            );
            is_on_disk = false;
        }
        first_error.map_or(Ok((files, is_on_disk)), Err)
    }
}

/// The folder or archive in `charts` that a file belongs to.
fn subchart(path: &Path) -> Option<String> {
    Some(path.strip_prefix("charts").ok()?.iter().next()?.to_string_lossy().into_owned())
}

fn holds(entry: &str, name: &str) -> bool {
    let version = entry.strip_prefix(name).map(|rest| rest.trim_start_matches('-').trim_start_matches('v'));
    entry == name
        || version.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()) || version == ".tgz")
}

/// How a controller calls helm.
#[derive(Clone, Copy)]
pub(super) struct Installer {
    pub(super) first_with_helm_4: ControllerVersion,
    /// helm asks the cluster itself, as in `helm install`. Otherwise `helm template` is told what the cluster serves.
    pub(super) asks_cluster: bool,
}

/// Which objects fail the install with a key that kustomize refuses, and the note that says why.
#[derive(Clone, Copy)]
pub(super) enum KeyCheck {
    None,
    WithoutHooks(&'static str),
    All(&'static str),
}

pub(super) struct Install {
    request: Request,
    written: Vec<Written>,
    entry: Span,
    /// Some of its values are known only to the cluster, so a failure may be for want of them.
    pub(super) is_partial: bool,
    pub(super) key_check: KeyCheck,
    /// The APIs that the chart asks about and that only its own `crds` folders define.
    own_apis: Vec<String>,
}

impl Install {
    /// `entry` is the place that names the chart.
    pub(super) fn new(
        planning: &mut Planning,
        installer: Installer,
        tree: &Tree,
        folder: &Path,
        entry: Span,
    ) -> Result<Self> {
        let cluster = planning.cluster;
        let prepared = tree.charts.get_or_compute(folder.to_owned(), || Arc::new(prepare(cluster, tree, folder)));
        planning.reads_stops(tree, prepared.inputs.iter().cloned());
        let chart = prepared.chart.clone().map_err(|error| error.at(entry))?;
        let (options, release) = (&cluster.snapshot.options.helm, cluster.snapshot.services.release.as_ref());
        let built_in = release.map_or(Release::served_by_newest(), |release| &release.served);
        let mut api_versions = Vec::from_iter(options.api_versions.iter().chain(built_in).cloned());
        let mut own_apis = Vec::new();
        for api in &prepared.apis.all {
            if !planning.ask(Query::Api(api.clone())).is_empty() {
                api_versions.push(api.clone());
            } else if prepared.apis.own.contains(api) {
                own_apis.push(api.clone());
            }
        }
        let kube_version = match release {
            _ if options.kube_version.is_some() => options.kube_version.clone(),
            Some(release) if installer.asks_cluster => Some(release.version.clone()),
            // Only the numbers are passed on, without a vendor's suffix.
            Some(release) => release.version.split(['-', '+']).next().map(str::to_owned),
            None => None,
        };
        let capabilities = Capabilities { kube_version, api_versions, are_discovered: installer.asks_cluster };
        planning.charts.push(ChartUse {
            chart: chart.clone(),
            name: prepared.metadata.text_at(&["name"]).to_owned(),
            version: prepared.metadata.text_at(&["version"]).to_owned(),
            entry,
            reads_revision: prepared.reads_revision,
            packed_by_version: None,
            terms: 0,
        });
        let request = Request {
            chart,
            name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            release: String::new(),
            name_template: String::new(),
            namespace: String::new(),
            values: Vec::new(),
            settings: Vec::new(),
            capabilities,
            switches: Switches { debug: options.debug, prints_any_build: true, ..Switches::default() },
            version: planning.helm_version(installer.first_with_helm_4),
            home: None,
        };
        Ok(Install { request, written: Vec::new(), entry, is_partial: false, key_check: KeyCheck::None, own_apis })
    }

    /// `chart` is what messages call it.
    pub(super) fn name(&mut self, chart: &str, release: &Text, namespace: &str) -> Result<()> {
        if release.is_empty() || release.starts_with('-') {
            return Err(Diagnostic::error(format_args!("`{release}` is not a valid release name")).at(release.span));
        }
        (self.request.release, self.request.namespace) = (release.to_string(), namespace.to_owned());
        self.request.name = chart.to_owned();
        Ok(())
    }

    pub(super) fn chart(&self) -> &Chart {
        &self.request.chart
    }

    pub(super) fn digest_of_values(&self) -> u64 {
        FixedState::default().hash_one((&self.request.values, &self.request.settings))
    }

    pub(super) fn switches(&mut self) -> &mut Switches {
        &mut self.request.switches
    }

    pub(super) fn set_kube_version(&mut self, version: String) {
        self.request.capabilities.kube_version = Some(version);
    }

    /// They take the place of all that the cluster serves.
    pub(super) fn set_apis(&mut self, apis: Vec<String>) {
        self.request.capabilities.api_versions = apis;
        self.own_apis.clear();
    }

    pub(super) fn add_text(&mut self, name: SourceName, content: Vec<u8>) {
        self.request.values.push(Values { content, file: None, is_on_disk: false });
        self.written.push(Written::Text(name));
    }

    pub(super) fn add_tree(&mut self, values: &Node, cluster: &ClusterSources) -> Result<()> {
        secrets::learn_chart_values(values, &cluster.snapshot.sources().secrets);
        let content = emit::document(values, &mut Vec::new())?.into_bytes();
        self.request.values.push(Values { content, file: None, is_on_disk: false });
        self.written.push(Written::Tree(values.clone()));
        Ok(())
    }

    pub(super) fn set(&mut self, setting: Setting) {
        let at = self.request.settings.partition_point(|earlier| earlier.rank() <= setting.rank());
        self.request.settings.insert(at, setting);
    }

    /// Puts other values in the place of the chart's own.
    pub(super) fn replace_defaults(&mut self, defaults: &Node) -> Result<()> {
        let values = emit::document(defaults, &mut Vec::new())?.into_bytes();
        self.request.chart = self.request.chart.with_file("values.yaml", values)?;
        Ok(())
    }

    /// A chart's `crds` are in the cluster before its templates are. Which subcharts bring theirs depends on the
    /// values, so all are presumed to, and the chart is rendered again if one did not.
    fn render(&self, helm: &Helm, caller: &Caller) -> Result<Stream> {
        if self.own_apis.is_empty() || !self.request.switches.include_crds {
            return helm.render(&self.request, caller);
        }
        let render_with = |apis: &[String]| {
            let mut request = self.request.clone();
            request.capabilities.api_versions.extend_from_slice(apis);
            helm.render(&request, caller)
        };
        let stream = render_with(&self.own_apis)?;
        let crds = stream.documents.iter().filter(|object| is_from_crds_folder(object, caller.sources));
        let installed = BTreeSet::from_iter(crds.flat_map(served_apis));
        let served = Vec::from_iter(self.own_apis.iter().filter(|api| installed.contains(*api)).cloned());
        if served == self.own_apis { Ok(stream) } else { render_with(&served) }
    }

    fn check_keys(&self, document: &Node, sources: &Sources) -> Result<()> {
        let why = match self.key_check {
            KeyCheck::All(why) => why,
            KeyCheck::WithoutHooks(why) if !is_hook(Object(document)) => why,
            _ => return Ok(()),
        };
        if stands_in_crds_folder(document, sources) {
            return Ok(());
        }
        let mut repeats = Vec::new();
        find_repeated_keys(document, &mut repeats);
        // kustomize writes an object's own annotations anew in some of its steps, and each then stands once.
        let annotations = document.at(&["metadata", "annotations"]).map_or(&[][..], Node::entries);
        repeats.retain(|repeat| annotations.iter().all(|entry| entry.key.span != repeat.span));
        let Some(refusal) = repeats.into_iter().next().or_else(|| document.refused_key()) else { return Ok(()) };
        let mut error = Diagnostic::error(&refusal.message).at(refusal.span).note(why);
        error.related.clone_from(&refusal.related);
        Err(error.during(self.entry, "in this chart"))
    }

    pub(super) fn run(&self, cluster: &ClusterSources, findings: &mut Vec<Diagnostic>) -> Result<Vec<Node>> {
        let (base, entry) = (&cluster.snapshot, self.entry);
        let is_gate = base.options.is_gate;
        let caller = Caller { entry, written: &self.written, is_gate, policy: &base.policy, sources: base.sources() };
        let stream = self.render(&base.services.helm, &caller).map_err(|error| {
            match self.is_partial || error.notes.iter().chain([&error.message]).any(|text| has_placeholder(text)) {
                true => skip("the chart fails without the values that only the cluster has").at(entry).note(error),
                false => error,
            }
        })?;
        findings.extend(stream.findings.into_iter().filter(|finding| !is_about_kustomize(finding)));
        let mut whole_objects = Vec::new();
        let first_of_objects = findings.len();
        let mut objects = Vec::new();
        for document in stream.documents.iter().filter(|document| !document.is_null_or_empty()) {
            if document.text_at(&["kind"]).is_empty() {
                return Err(Diagnostic::error("this object has no `kind`")
                    .at(document.span)
                    .during(entry, "in this chart"));
            }
            self.check_keys(document, base.sources())?;
            if base.policy.wants(code::DUPLICATE_KEY) {
                find_repeated_keys(document, findings);
                let entries = |name| document.entries().iter().filter(move |entry| entry.key.is(name));
                if entries("kind").nth(1).is_some() {
                    whole_objects.extend(entries("metadata").skip(1).map(|entry| entry.key.span));
                }
            }
            objects.push(as_written(document)?);
        }
        // Charts print a key twice on purpose, so that a user's value overrides their own.
        // A second `kind` is a second object, which has lost its `---`.
        for finding in &mut findings[first_of_objects..] {
            if !whole_objects.contains(&finding.span) {
                finding.level = finding.level.min(Level::Warning);
            }
        }
        Ok(objects)
    }
}

/// Such a finding does not hold of text that a controller reads by itself.
pub(super) fn is_about_kustomize(finding: &Diagnostic) -> bool {
    finding.code.is_some_and(|code| code.tool == Concern::Kustomize)
}

/// Whether an object is a CRD of a chart's `crds` folder, which helm installs apart from the release.
pub(super) fn is_from_crds_folder(object: &Node, sources: &Sources) -> bool {
    object.text_at(&["kind"]) == "CustomResourceDefinition" && stands_in_crds_folder(object, sources)
}

pub(super) fn stands_in_crds_folder(object: &Node, sources: &Sources) -> bool {
    sources.find(object.span).is_some_and(|(source, _)| match &source.name {
        SourceName::Rendered { template, .. } => !template.contains("/templates/"),
        _ => true,
    })
}
