//! A [`Request`] in, documents out. It knows nothing of whoever asks: a kustomization, or anything else.

mod asked;
mod builtin;
mod chart;
mod command;
mod listing;
mod output;
pub(crate) mod own_version;
mod places;
pub(crate) mod setting;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub(crate) use asked::AskedApis;
pub(crate) use builtin::{ChartPart, ChartRepositories, Guide, Vendored, Versions, name_in_archive, stored, vendor};
pub(crate) use chart::Chart;
pub(crate) use listing::Listing;
pub(crate) use places::Written;

use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::diagnostic::{Diagnostic, Kind, Policy, Result, code};
use crate::fetch::Fetcher;
use crate::kube::secrets;
use crate::options::{HelmEngine, HelmVersion};
use crate::system::helm::HelmProgram;
use crate::system::process::Semaphore;
use crate::template::{self, Entropy};
use crate::util::once::OnceMap;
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
    /// They override the values.
    pub(crate) settings: Vec<setting::Setting>,
    pub(crate) capabilities: Capabilities,
    pub(crate) switches: Switches,
    /// Whose rules the builtin engine follows. The helm program follows its own.
    pub(crate) version: HelmVersion,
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
    pub(crate) api_versions: Vec<String>,
    /// They are a cluster's own answer, as in an install, and so take the place of the APIs that helm knows.
    pub(crate) are_discovered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Switches {
    pub(crate) include_crds: bool,
    pub(crate) skip_tests: bool,
    pub(crate) skip_hooks: bool,
    pub(crate) debug: bool,
    pub(crate) devel: bool,
    pub(crate) skip_schema: bool,
    pub(crate) is_upgrade: bool,
    /// The chart may print helm's version. The caller stands in for a helm that is not this machine's anyway.
    pub(crate) prints_any_build: bool,
}

/// Who asks. Nothing here changes the output.
pub(crate) struct Caller<'a> {
    /// The place that asks for the chart.
    pub(crate) entry: Span,
    /// One for each of the request's values.
    pub(crate) written: &'a [Written],
    /// Whether this run only judges the output. Equal requests then get one answer, and all see one clock and the
    /// same entropy. Output that may be deployed must not share its passwords.
    pub(crate) is_gate: bool,
    pub(crate) policy: &'a Policy,
    /// Beside those of all other callers.
    pub(crate) sources: &'a Sources,
}

/// Answers the requests of one run.
pub(crate) struct Helm {
    engine: HelmEngine,
    program: HelmProgram,
    fetcher: Arc<Fetcher>,
    processes: Arc<Semaphore>,
    version_check: OnceLock<Result<()>>,
    charts: builtin::ChartCache,
    /// What gates share.
    entropy: Entropy,
    printed: OnceMap<Request, Result<Arc<Vec<u8>>>>,
    answers: OnceMap<Request, Arc<builtin::ChartAnswer>>,
    /// Whether a schema of the chart may refer to another document.
    refer_out: OnceMap<Chart, bool>,
    asked: OnceMap<Chart, Arc<AskedApis>>,
}

impl Helm {
    pub(crate) fn new(engine: HelmEngine, program: HelmProgram, fetcher: Arc<Fetcher>) -> Self {
        let processes = fetcher.jobs.clone();
        let (version_check, charts, entropy, printed, answers, refer_out, asked) = Default::default();
        Self { engine, program, fetcher, processes, version_check, charts, entropy, printed, answers, refer_out, asked }
    }

    /// A chart may have failed for want of a schema that could not be fetched, or of a helm that could run.
    pub(crate) fn forget_failures(&self) {
        self.printed.retain(Result::is_ok);
        self.answers.retain(|answer| answer.has_rendered());
    }

    /// One clock and one source of entropy for the whole run.
    pub(crate) fn entropy(&self) -> &Entropy {
        &self.entropy
    }

    /// A chart that cannot be read asks for nothing, and fails when it is rendered.
    pub(crate) fn asked_apis(&self, chart: &Chart) -> Arc<AskedApis> {
        let scan = || chart.all_files().map(|files| AskedApis::of(&files)).unwrap_or_default();
        self.asked.get_or_compute(chart.clone(), || Arc::new(scan()))
    }

    /// The documents, with the findings about the chart and its values.
    pub(crate) fn render(&self, request: &Request, caller: &Caller) -> Result<Stream> {
        learn_credentials(request, caller);
        if self.engine == HelmEngine::Helm {
            return self.with_helm(request, caller);
        }
        match self.with_builtin(request, caller) {
            Ok(stream) => Ok(stream),
            Err(template::Error::Failed(error)) => Err(error.during(caller.entry, "in this chart")),
            Err(template::Error::Unsupported(lack)) => self.fall_back(request, caller, lack),
        }
    }

    /// What `helm template` prints, by the builtin engine alone.
    pub(crate) fn list(&self, request: &Request, caller: &Caller) -> template::Result<Listing> {
        learn_credentials(request, caller);
        let sources = caller.sources.lasting();
        let chart = self.charts.with_any_links(&request.chart, request.version, &sources)?;
        let (entropy, schemas) = (&Entropy::default(), &self.schema_access(caller));
        let around = builtin::RenderContext { entropy, finds_unused: false, sources: &sources, schemas };
        let answer = builtin::answer(&chart, request, around);
        let places = places::ValuePlaces::new(&answer.given, caller)?;
        let rendered = answer.rendered.as_ref().map_err(|error| error.clone().map(|error| places.move_all(error)))?;
        let documents = builtin::listed(rendered, request, caller, &|span| places.of(span))?;
        Ok(Listing { documents, helm: request.version, release: rendered.release.clone() })
    }

    /// What `helm show` prints.
    pub(crate) fn show(
        &self,
        chart: &Chart,
        part: ChartPart,
        version: HelmVersion,
        sources: &Sources,
    ) -> template::Result<String> {
        builtin::show(&*self.charts.with_any_links(chart, version, sources)?, part)
    }

    pub(crate) fn guide(&self, chart: &Chart, sources: &Sources) -> template::Result<Guide> {
        Ok(Guide::of(&*self.charts.chart(chart, HelmVersion::default(), &sources.lasting())?))
    }

    fn schema_access(&self, caller: &Caller) -> builtin::SchemaAccess {
        builtin::SchemaAccess { fetcher: self.fetcher.clone(), is_gate: caller.is_gate }
    }

    /// helm follows a schema's references anywhere. Where it must not, the values are checked here and helm is told to
    /// leave the schemas alone.
    fn with_helm(&self, request: &Request, caller: &Caller) -> Result<Stream> {
        let is_confined = (caller.is_gate || self.fetcher.offline) && !request.switches.skip_schema;
        let refers_out = || builtin::may_refer_out(&request.chart);
        if !is_confined || !self.refer_out.get_or_compute(request.chart.clone(), refers_out) {
            return self.run_helm(request, caller);
        }
        let unchecked =
            self.check_values(request, caller).map_err(|error| error.during(caller.entry, "in this chart"))?;
        let mut request = request.clone();
        request.switches.skip_schema = true;
        let mut stream = self.run_helm(&request, caller)?;
        stream.findings.extend(unchecked);
        Ok(stream)
    }

    /// Returns a finding if the values could not be checked.
    fn check_values(&self, request: &Request, caller: &Caller) -> Result<Option<Diagnostic>> {
        let sources = caller.sources.lasting();
        let chart = self.charts.chart(&request.chart, request.version, &sources);
        let checked =
            chart.and_then(|chart| builtin::check_values(&chart, request, &sources, &self.schema_access(caller)));
        let why = match checked {
            Ok((_, Ok(()))) => return Ok(None),
            Ok((given, Err(template::Error::Failed(error)))) => {
                return Err(places::ValuePlaces::new(&given, caller)?.move_all(error));
            }
            Ok((_, Err(template::Error::Unsupported(why)))) => why,
            Err(template::Error::Failed(why) | template::Error::Unsupported(why)) => why,
        };
        let message = format!("the values of the chart `{}` were not held to its schema", request.name);
        let finding = Diagnostic::finding(code::UNUSABLE_SCHEMA, message).at(caller.entry);
        Ok(Some(
            finding.note("helm would follow its references anywhere").note(format_args!("krender stopped at: {why}")),
        ))
    }

    fn run_helm(&self, request: &Request, caller: &Caller) -> Result<Stream> {
        let run = || self.template(request).map(Arc::new);
        let printed = if caller.is_gate { self.printed.get_or_compute(request.clone(), run) } else { run() };
        let printed = Arc::unwrap_or_clone(printed.map_err(|error| error.at(caller.entry))?);
        output::parse(&request.name, caller.entry, printed, caller.sources)
            .map_err(|error| error.during(caller.entry, "in this chart"))
    }

    fn with_builtin(&self, request: &Request, caller: &Caller) -> template::Result<Stream> {
        let sources = caller.sources.lasting();
        let chart = self.charts.chart(&request.chart, request.version, &sources)?;
        let finds_unused = caller.policy.wants(code::UNUSED_VALUE);
        let run = |entropy: &Entropy, finds_unused| {
            let started = Instant::now();
            let schemas = &self.schema_access(caller);
            let around = builtin::RenderContext { entropy, finds_unused, sources: &sources, schemas };
            let answer = builtin::answer(&chart, request, around);
            log::info!("rendered the chart `{}` in {:.1?}", request.name, started.elapsed());
            Arc::new(answer)
        };
        let answer = if caller.is_gate {
            // The two sides of a diff differ in what they want, and either may be first.
            self.answers.get_or_compute(request.clone(), || run(&self.entropy, true))
        } else {
            run(&Entropy::default(), finds_unused)
        };
        let places = places::ValuePlaces::new(&answer.given, caller)?;
        let rendered = answer.rendered.as_ref().map_err(|error| error.clone().map(|error| places.move_all(error)))?;
        let mut stream = builtin::documents(rendered, request, caller, &|span| places.of(span))?;
        if finds_unused {
            stream.findings.extend(rendered.unused.iter().filter_map(|unused| places.finding(unused)));
        }
        Ok(stream)
    }

    /// `lack` names what the builtin engine cannot do.
    fn fall_back(&self, request: &Request, caller: &Caller, mut lack: Diagnostic) -> Result<Stream> {
        lack.message = format!("the chart `{}` needs helm for {}", request.name, lack.message);
        let mut lack = lack.during(caller.entry, "in this chart");
        match self.with_helm(request, caller) {
            Ok(mut stream) => {
                (lack.code, lack.level) = (Some(code::NEEDS_HELM), code::NEEDS_HELM.level);
                stream.findings.push(lack);
                Ok(stream)
            }
            Err(error) if self.version_check.get().is_some_and(Result::is_err) => Err(lack
                .of_kind(Kind::NotAllowed)
                .note(&error)
                .hint("install helm 3 or 4, or name it with `--helm-command`")),
            Err(error) => Err(error.note(lack)),
        }
    }
}

/// Whether a dependency is not in the chart's `charts` folder. Nothing is kept, since that folder is about to change.
pub(crate) fn lacks_dependency(chart: &Chart, version: HelmVersion, sources: &Sources) -> template::Result<bool> {
    Ok(builtin::lacks_dependency(&*builtin::ChartCache::default().with_any_links(chart, version, sources)?))
}

/// Notes the credentials in the user's files of values. Those of the chart's own file are public.
fn learn_credentials(request: &Request, caller: &Caller) {
    let own = request.chart.folder().join("values.yaml");
    for (values, written) in request.values.iter().zip(caller.written) {
        match written {
            Written::Tree(_) => {}
            Written::Text(SourceName::File(file)) if *file == own => {}
            Written::Text(_) => {
                secrets::learn_values_file(&String::from_utf8_lossy(&values.content), &caller.sources.secrets);
            }
        }
    }
}
