//! `helm template` as helm 3.19 or 4.2 does it, without helm. Templates reach nothing but the files of their chart.

mod cache;
mod capabilities;
mod chart;
mod dependencies;
mod family;
mod files;
mod functions;
mod guide;
mod ignore;
mod manifests;
mod metadata;
mod schema;
mod scope;
mod show;
pub(crate) mod stored;
mod unused;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

pub(super) use cache::ChartCache;
pub(super) use capabilities::version_of;
pub(crate) use dependencies::{ChartRepositories, Vendored, Versions, name_in_archive, vendor};
pub(crate) use guide::Guide;
pub(super) use manifests::{Listed, cut, documents, listed};
pub(super) use schema::references::{SchemaAccess, may_refer_out};
pub(crate) use show::ChartPart;
pub(super) use show::show;
pub(super) use unused::Unused;

use super::Request;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{Source, SourceName, Sources};
use crate::template::{Budget, Bytes, Entropy, Error, File, Output, Result, Runner, Script, Taint, Templates, Value};
use crate::yaml::Node;
use chart::Chart;
use family::Member;
use functions::library;

const LONGEST_RELEASE_NAME: usize = 53;

/// It depends on nothing but the request and on entropy, so callers can share it.
pub(super) struct ChartAnswer {
    /// The request's values, as far as they were read. `None` stands for a copy of the chart's own.
    pub(super) given: Vec<Option<GivenValues>>,
    pub(super) rendered: Result<RenderedChart>,
}

impl ChartAnswer {
    pub(super) fn has_rendered(&self) -> bool {
        self.rendered.is_ok()
    }
}

pub(super) struct GivenValues {
    pub(super) source: Arc<Source>,
    pub(super) tree: Node,
}

pub(super) struct RenderedChart {
    /// What each template printed, by its name.
    outputs: Vec<(String, Output)>,
    crds: Vec<ChartCrd>,
    pub(super) release: String,
    pub(super) unused: Vec<Unused>,
}

struct ChartCrd {
    /// As in `top/charts/sub/crds/a.yaml`.
    name: String,
    path: PathBuf,
    bytes: Bytes,
}

/// What a render needs besides its request.
#[derive(Clone, Copy)]
pub(super) struct RenderContext<'a> {
    pub(super) entropy: &'a Entropy,
    pub(super) finds_unused: bool,
    pub(super) sources: &'a Sources,
    pub(super) schemas: &'a SchemaAccess,
}

/// It never hands work to another thread, so other threads may wait for it.
pub(super) fn answer(chart: &Chart, request: &Request, around: RenderContext) -> ChartAnswer {
    let mut given = Vec::new();
    let rendered = read_values(chart, request, &mut given, around.sources)
        .and_then(|()| render(chart, request, &trees_of(chart, &given), around));
    ChartAnswer { given, rendered }
}

/// Holds the values to the chart's schemas, and renders nothing. The outer error is about something else.
pub(super) fn check_values(
    chart: &Chart,
    request: &Request,
    sources: &Sources,
    schemas: &SchemaAccess,
) -> Result<(Vec<Option<GivenValues>>, Result<()>)> {
    let (mut files, budget) = (Vec::new(), &Budget::default());
    read_values(chart, request, &mut files, sources)?;
    let given = values::combine(&trees_of(chart, &files))?;
    values::apply(&request.settings, &given, request.version, budget)?;
    let family = Member::root(chart, &given, budget)?;
    let values = family.coalesced(&given, values::Nulls::Delete, budget)?;
    Ok((files, family.validate(&values, schemas, budget)))
}

pub(super) fn lacks_dependency(chart: &Chart) -> bool {
    chart.missing_dependency().is_some()
}

fn trees_of(chart: &Chart, given: &[Option<GivenValues>]) -> Vec<Node> {
    given.iter().map(|given| given.as_ref().map_or(&chart.defaults, |given| &given.tree).clone()).collect()
}

fn read_values(
    chart: &Chart,
    request: &Request,
    given: &mut Vec<Option<GivenValues>>,
    sources: &Sources,
) -> Result<()> {
    for file in &request.values {
        if chart.defaults_source.as_ref().is_some_and(|own| values::was_read_from(own, &file.content, chart.helm)) {
            given.push(None);
            continue;
        }
        let (source, tree) =
            values::parse_values(SourceName::Label("values".to_owned()), file.content.clone(), chart.helm, sources)?;
        given.push(Some(GivenValues { source, tree: tree.clone().unwrap_or_default() }));
        tree?;
    }
    Ok(())
}

fn render(chart: &Chart, request: &Request, files: &[Node], around: RenderContext) -> Result<RenderedChart> {
    let RenderContext { entropy, finds_unused, sources, schemas } = around;
    let budget = &Budget::default();
    let release = release_name(request, entropy, budget)?;
    let capabilities = capabilities::Capabilities::new(&request.capabilities, request.version)?;
    chart.check_installable(&capabilities.kube_version)?;
    let given = values::combine(files)?;
    values::apply(&request.settings, &given, request.version, budget)?;
    let family = Member::root(chart, &given, budget)?;
    let values = family.coalesced(&given, values::Nulls::Delete, budget)?;
    if !request.switches.skip_schema {
        family.validate(&values, schemas, budget)?;
    }

    let mut pages = scope::pages(&family, &values, &release, request, &capabilities)?;
    // Deeper files come first, so a chart's definitions replace those of its subcharts.
    pages.sort_by_cached_key(|page| std::cmp::Reverse((page.name.matches('/').count(), page.name.clone())));
    let mut templates = Templates::default();
    for page in &pages {
        templates.add(&page.name, page.file);
    }
    let suspects = if finds_unused { unused::suspects(chart, files, &values) } else { Vec::new() };
    let entropy = entropy.for_purpose(format!("{}/{release}", request.namespace));
    let mut runner = Runner::new(library(request.version), &templates, budget, &entropy);
    runner.watch.unseen = suspects.iter().flat_map(unused::Suspects::origins).collect();
    let defaults = chart.defaults_source.as_ref().map_or("", |source| &source.text);
    runner.taint = Taint::of(&given.viewed_as(given.ty).into(), defaults, &sources.secrets);
    let mut outputs = Vec::new();
    for page in pages.iter().filter(|page| !page.is_partial()) {
        let output = runner.render(&page.name, &page.enter())?;
        // Notes can fail a chart, and are never printed.
        if !page.name.ends_with("NOTES.txt") {
            outputs.push((page.name.clone(), functions::without_no_value(output)));
        }
    }
    if !request.switches.prints_any_build {
        capabilities::check_for_build_details(&family, &outputs)?;
    }
    outputs.sort_by(|(a, _), (b, _)| a.cmp(b));
    let crds = if request.switches.include_crds { manifests::crds(&family, family.name) } else { Vec::new() };
    Ok(RenderedChart { outputs, crds, release, unused: unused::judge(chart, files, &suspects, &runner.watch.unseen) })
}

fn release_name(request: &Request, entropy: &Entropy, budget: &Budget) -> Result<String> {
    let name = match (request.release.as_str(), request.name_template.as_str()) {
        ("", "") => "release-name".to_owned(),
        (name, "") => name.to_owned(),
        ("", template) => {
            let mut templates = Templates::default();
            let file = File::parse(&Arc::new(Script::Loose(template.to_owned())), library(request.version));
            // helm gives this template other functions than a chart's, such as `env`.
            let output = file.and_then(|file| {
                templates.add("nameTemplate", &file);
                Runner::new(library(request.version), &templates, budget, entropy).render("nameTemplate", &Value::NIL)
            });
            output.map_err(|_| Error::unsupported("this `nameTemplate`"))?.text
        }
        _ => return Err(Error::failed("a chart cannot have both `releaseName` and `nameTemplate`")),
    };
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
    };
    if name.len() > LONGEST_RELEASE_NAME || !name.split('.').all(is_label) {
        let hint = format!("use at most {LONGEST_RELEASE_NAME} small letters, digits, dashes and dots");
        return Err(Diagnostic::error(format_args!("`{name}` is not a valid release name")).hint(hint).into());
    }
    Ok(name)
}
