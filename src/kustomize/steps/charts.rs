//! `helmCharts` and its older spellings: an entry becomes a request for helm, and the answer becomes resources.

mod api_versions;
mod files;
mod logins;
mod nulls;
mod values;

use std::path::Path;
use std::sync::Arc;

pub(crate) use api_versions::{Leaks, SharedApiVersions, leak_shows};
use files::ChartFiles;

use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::fetch::charts::Logins;
use crate::helm::{self, Caller, Capabilities, Request, Switches, Written};
use crate::kube::{self, secrets};
use crate::kustomize::context::Context;
use crate::kustomize::file::helm::{Chart, Release};
use crate::kustomize::resource::{Resource, read_resources};
use crate::kustomize::set::Set;
use crate::kustomize::snapshot::Snapshot;
use crate::system::files::View;
use crate::util::paths::clean;
use crate::yaml::de::Text;

/// Renders `release`. It may read from charts that the `earlier` ones of its kustomization pull.
pub(crate) fn render(release: &Release, earlier: &[Release], cx: &mut Context) -> Result<Vec<Resource>> {
    let entry = release.span;
    let (request, written) = request(release, earlier, cx).map_err(|error| error.at(entry))?;
    let is_gate = cx.options.is_gate;
    let caller = Caller { entry, written: &written, is_gate, policy: cx.policy, sources: cx.sources() };
    let documents = cx.services.helm.render(&request, &caller)?;
    let namespace = &release.chart.namespace;
    let namespace = (!namespace.is_empty()).then(|| Arc::new(Text::new(&**namespace, namespace.span.or(entry))));
    let read = |findings| {
        let mut set = Set::default();
        for mut resource in read_resources(documents, findings)? {
            resource.books.from_helm = true;
            resource.books.chart_namespace = namespace.clone();
            resource.keep_annotations_map()?;
            set.push(resource)?;
        }
        Ok(set.into_resources())
    };
    read(cx.findings).map_err(|error: Diagnostic| error.during(entry, "in this chart"))
}

/// The chart of an entry of the kustomization in `folder`, without rendering it.
pub(crate) fn chart_of(release: &Release, folder: &Path, snapshot: &Snapshot) -> Result<helm::Chart> {
    release.check()?;
    let place = clean(&release.place(folder));
    if snapshot.view().is_folder(&place) {
        return snapshot.loader.chart(snapshot.view(), &place);
    }
    let pin = files::pull(&release.chart, &Logins::OfUser, &snapshot.services.fetcher)?;
    snapshot.loader.chart(&View::disk(), pin.top())
}

fn request(release: &Release, earlier: &[Release], cx: &mut Context) -> Result<(Request, Vec<Written>)> {
    if !cx.options.helm.enabled {
        let error = Diagnostic::error("this chart needs helm, which is not enabled").of_kind(Kind::NotAllowed);
        return Err(error.hint("pass `--enable-helm`"));
    }
    release.check()?;
    let chart = &release.chart;
    refuse_environment(chart, cx)?;
    secrets::learn_chart_values(&chart.values_inline, &cx.sources().secrets);
    let logins = logins::of(&release.globals.config_home, cx)?;
    let mut files = ChartFiles { release, earlier, logins: &logins, cx };
    let (files, (values, written)) = (files.chart()?, files.values()?.into_iter().unzip());
    let mut capabilities = capabilities(chart, cx);
    capabilities.api_versions.extend(cluster_apis(chart, &files, cx));
    let request = Request {
        chart: files,
        name: chart.name.to_string(),
        release: chart.release_name.to_string(),
        name_template: chart.name_template.to_string(),
        namespace: chart.namespace.to_string(),
        values,
        settings: Vec::new(),
        capabilities,
        switches: Switches {
            include_crds: chart.include_crds,
            skip_tests: chart.skip_tests,
            skip_hooks: chart.skip_hooks,
            debug: chart.debug || cx.options.helm.debug,
            devel: chart.devel,
            prints_any_build: cx.options.helm.cluster_apis.is_some(),
            ..Switches::default()
        },
        version: cx.options.helm.version.unwrap_or_default(),
        home: if let Logins::Home(home) = logins { Some(home) } else { None },
    };
    Ok((request, written))
}

/// A chart's own setting wins over the flag's, as in kustomize. The cluster's APIs come on top of either.
fn capabilities(chart: &Chart, cx: &Context) -> Capabilities {
    let (options, release) = (&cx.options.helm, cx.services.release.as_ref());
    let versions = [Some(&*chart.kube_version), options.kube_version.as_deref(), release.map(|it| it.version.as_str())];
    let api_versions = chart.api_versions.as_ref().unwrap_or(&options.api_versions).iter();
    Capabilities {
        kube_version: versions.into_iter().flatten().find(|version| !version.is_empty()).map(str::to_owned),
        api_versions: api_versions.chain(release.into_iter().flat_map(|release| &release.served)).cloned().collect(),
        are_discovered: false,
    }
}

/// Of a cluster's CRDs only those that the chart asks about, so that no other makes it another request.
fn cluster_apis(chart: &Chart, files: &helm::Chart, cx: &Context) -> Vec<String> {
    let Some(custom) = &cx.options.helm.cluster_apis else { return Vec::new() };
    let asked = cx.services.helm.asked_apis(files);
    let is_served = |api: &&String| custom.contains(*api) || (chart.include_crds && asked.own.contains(*api));
    let mut apis = Vec::from_iter(asked.all.iter().filter(is_served).cloned());
    if cx.services.release.is_none() {
        apis.extend(kube::Release::served_by_newest().iter().cloned());
    }
    apis
}

/// Unlike a chart's templates, a name's may call sprig's `env`, and CI keeps its tokens there.
fn refuse_environment(chart: &Chart, cx: &Context) -> Result<()> {
    let mut words = chart.name_template.split("{{").skip(1).flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
    if cx.loader.view.is_contained() && words.any(|word| matches!(word, "env" | "expandenv")) {
        let error = Diagnostic::error("this `nameTemplate` reads the environment, which is outside the repository");
        return Err(error
            .at(chart.name_template.span)
            .of_kind(Kind::NotAllowed)
            .hint("give the chart a `releaseName`"));
    }
    Ok(())
}
