//! A chart as it was written, with the charts inside it. Nothing here depends on a release, so renders share it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::functions::library;
use super::metadata::{Dependency, Metadata};
use super::schema::ValuesSchema;
use super::values;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{Source, SourceName, Sources, display_path};
use crate::fetch::archive::{self, ChartFile};
use crate::go::version::{self, Range};
use crate::options::HelmVersion;
use crate::template::{Bytes, Error, File, Result, Script};
use crate::util::limits;
use crate::yaml::Node;

pub(crate) struct Chart {
    /// The helm whose rules it was read by.
    pub(super) helm: HelmVersion,
    pub(super) metadata: Metadata,
    pub(super) folder: PathBuf,
    pub(super) defaults: Node,
    pub(super) defaults_source: Option<Arc<Source>>,
    /// `values.yaml`, byte for byte.
    pub(super) written_values: Option<Vec<u8>>,
    pub(super) schema: Option<ValuesSchema>,
    pub(super) templates: Vec<TemplateFile>,
    /// What `.Files` holds, CRDs too.
    pub(super) files: Vec<(SmolStr, Bytes)>,
    pub(super) subcharts: Vec<Chart>,
}

pub(super) struct TemplateFile {
    pub(super) name: String,
    pub(super) script: Result<Arc<Script>>,
    parsed: OnceLock<Result<File>>,
}

impl TemplateFile {
    /// A fault in a subchart that is switched off is none, so a file is parsed when it is first needed.
    pub(super) fn parsed(&self, helm: HelmVersion) -> Result<&File> {
        let parse = || File::parse(self.script.as_ref().map_err(Error::clone)?, library(helm));
        self.parsed.get_or_init(parse).as_ref().map_err(Error::clone)
    }
}

struct ChartLoader<'a> {
    sources: &'a Sources,
    room: archive::Room,
    helm: HelmVersion,
}

impl Chart {
    /// `folder` is only for messages.
    pub(super) fn load(
        folder: &Path,
        files: Vec<ChartFile>,
        room: archive::Room,
        helm: HelmVersion,
        sources: &Sources,
    ) -> Result<Chart> {
        ChartLoader { sources, room, helm }.chart(folder, files, 0)
    }

    pub(super) fn check_installable(&self, kube_version: &str) -> Result<()> {
        let Metadata { name, span, .. } = &self.metadata;
        if self.metadata.is_library() {
            return Err(Error::failed(format_args!("`{name}` is a library chart, which cannot be rendered")).at(*span));
        }
        if let Some(lost) = self.missing_dependency() {
            // Argo CD runs `dependency build` when it reads these words.
            let words = "found in Chart.yaml, but missing in charts/ directory";
            let error = Diagnostic::error(format_args!("the dependency `{}` is {words}", lost.name));
            return Err(error.at(lost.span).hint("run `helm dependency build`").into());
        }
        match self.metadata.kube_version.as_str() {
            range if range.is_empty() || is_in_range(range, kube_version) => Ok(()),
            range => {
                let error = Diagnostic::error(format_args!("`{name}` needs Kubernetes `{range}`, not {kube_version}"));
                Err(error.at(*span).hint("set `kubeVersion` to that of your cluster").into())
            }
        }
    }

    pub(super) fn missing_dependency(&self) -> Option<&Dependency> {
        let mut dependencies = self.metadata.dependencies.iter().flatten();
        dependencies.find(|wanted| self.subcharts.iter().all(|sub| sub.metadata.name != wanted.name))
    }

    /// This chart and all those inside it.
    pub(super) fn and_subcharts(&self) -> Vec<&Chart> {
        std::iter::once(self).chain(self.subcharts.iter().flat_map(Chart::and_subcharts)).collect()
    }
}

pub(super) fn is_in_range(range: &str, version: &str) -> bool {
    Range::parse(range).zip(version::parse(version)).is_some_and(|(range, version)| range.admits(&version))
}

impl ChartLoader<'_> {
    fn chart(&mut self, folder: &Path, files: Vec<ChartFile>, depth: usize) -> Result<Chart> {
        if depth > limits::SUBCHART_DEPTH {
            let limit = limits::SUBCHART_DEPTH;
            return Err(Error::failed(format_args!("subcharts are nested deeper than the limit of {limit} levels")));
        }
        let yaml = |name: &str, bytes| values::parse(SourceName::File(folder.join(name)), bytes, self.sources);
        let find = |name| files.iter().rfind(|file| file.name == name).map(|file| yaml(name, file.bytes.clone())?.1);
        let missing = || Err(Error::failed(format_args!("`{}` has no `Chart.yaml`", display_path(folder))));
        let metadata =
            Metadata::read(&find("Chart.yaml").unwrap_or_else(missing)?, find("requirements.yaml").transpose()?)?;
        let mut chart = Chart {
            helm: self.helm,
            metadata,
            folder: folder.to_owned(),
            defaults: Node::default(),
            defaults_source: None,
            written_values: None,
            schema: None,
            templates: Vec::new(),
            files: Vec::new(),
            subcharts: Vec::new(),
        };
        let mut inner: BTreeMap<String, Vec<ChartFile>> = BTreeMap::new();
        for ChartFile { name, mut bytes } in files {
            if bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(..3);
            }
            match name.as_str() {
                "Chart.yaml" => {}
                "Chart.lock" => drop(yaml(&name, bytes)?.1?),
                "requirements.yaml" | "requirements.lock" if chart.metadata.api_version != "v1" => {}
                "values.yaml" => {
                    chart.written_values = Some(bytes.clone());
                    let file = SourceName::File(folder.join(&name));
                    let (source, tree) = values::parse_values(file, bytes, self.helm, self.sources)?;
                    (chart.defaults_source, chart.defaults) = (Some(source), tree?);
                }
                "values.schema.json" => chart.schema = Some(ValuesSchema::new(folder.join(&name), bytes)),
                _ if name.starts_with("templates/") => {
                    let script = self.script(&folder.join(&name), bytes);
                    chart.templates.push(TemplateFile { name, script, parsed: OnceLock::new() });
                }
                _ => match name.strip_prefix("charts/").filter(|_| !name.ends_with(".prov")) {
                    Some(path) => {
                        let (top, name) = path.split_once('/').unwrap_or((path, ""));
                        inner.entry(top.to_owned()).or_default().push(ChartFile { name: name.to_owned(), bytes });
                    }
                    None => chart.files.push((name.into(), Arc::new(bytes))),
                },
            }
        }
        for (name, mut files) in inner.into_iter().filter(|(name, _)| !name.starts_with(['_', '.'])) {
            let place = folder.join("charts").join(&name);
            if name.ends_with(".tgz") {
                let unreadable = |why| Error::failed(format_args!("cannot unpack `{}`: {why}", display_path(&place)));
                files = archive::read(&files[0].bytes, &mut self.room).map_err(unreadable)?;
            }
            chart.subcharts.push(self.chart(&place, files, depth + 1)?);
        }
        Ok(chart)
    }

    fn script(&self, path: &Path, bytes: Vec<u8>) -> Result<Arc<Script>> {
        let text = String::from_utf8(bytes)
            .map_err(|_| Error::unsupported(format_args!("`{}`, a template that is not UTF-8", display_path(path))))?;
        Ok(Arc::new(Script::new(SourceName::File(path.to_owned()), text, self.sources).map_err(Diagnostic::from)?))
    }
}
