//! A [`Request`] in, documents out. It knows nothing of whoever asks: a kustomization, or anything else.

mod chart;
mod command;
mod output;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub(crate) use chart::Chart;

use crate::diagnostic::Result;
use crate::diagnostic::source::{Sources, Span};
use crate::system::helm::HelmProgram;
use crate::system::process::Semaphore;
use crate::yaml::Stream;

/// All that decides a chart's output. Equal requests give the same, but for what a chart draws at random.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub(crate) chart: Chart,
    /// What messages call the chart.
    pub(crate) name: String,
    /// Empty to have one made up.
    pub(crate) release: String,
    pub(crate) name_template: String,
    /// Empty for helm's default.
    pub(crate) namespace: String,
    /// A later file overrides an earlier one, and all override the chart's own values.
    pub(crate) values: Vec<Values>,
    pub(crate) capabilities: Capabilities,
    pub(crate) switches: Switches,
    /// A helm home that is trusted, plugins and all. Without one, helm gets an empty one.
    pub(crate) home: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Values {
    pub(crate) content: Vec<u8>,
    /// The file that has just this content, if one has.
    pub(crate) file: Option<PathBuf>,
    /// Whether another program would find that file.
    pub(crate) is_on_disk: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Capabilities {
    pub(crate) kube_version: Option<String>,
    /// Besides those that helm knows.
    pub(crate) api_versions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Switches {
    pub(crate) include_crds: bool,
    pub(crate) skip_tests: bool,
    pub(crate) skip_hooks: bool,
    pub(crate) debug: bool,
    pub(crate) devel: bool,
}

/// Answers the requests of one run.
pub(crate) struct Helm {
    program: HelmProgram,
    processes: Arc<Semaphore>,
    version_check: OnceLock<Result<()>>,
}

impl Helm {
    pub(crate) fn new(program: HelmProgram, processes: Arc<Semaphore>) -> Self {
        Self { program, processes, version_check: OnceLock::new() }
    }

    /// `entry` is the place that asks for the chart.
    pub(crate) fn render(&self, request: &Request, entry: Span, sources: &Sources) -> Result<Stream> {
        let printed = self.template(request).map_err(|error| error.at(entry))?;
        output::parse(&request.name, entry, printed, sources).map_err(|error| error.during(entry, "in this chart"))
    }
}
