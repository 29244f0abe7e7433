//! The three ways to ask for a chart, read into one form.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::Node;
use crate::yaml::de::{self, Rules, Spanned, Text};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Globals {
    pub(crate) chart_home: Text,
    pub(crate) config_home: Text,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Chart {
    pub(crate) name: Text,
    pub(crate) version: Text,
    pub(crate) repo: Text,
    pub(crate) release_name: Text,
    pub(crate) name_template: Text,
    pub(crate) namespace: Text,
    pub(crate) values_file: Text,
    pub(crate) additional_values_files: Vec<Text>,
    pub(crate) values_inline: Node,
    pub(crate) values_merge: Text,
    #[serde(rename = "includeCRDs")]
    pub(crate) include_crds: bool,
    pub(crate) skip_hooks: bool,
    pub(crate) skip_tests: bool,
    pub(crate) api_versions: Option<Vec<String>>,
    pub(crate) kube_version: Text,
    pub(crate) debug: bool,
    pub(crate) devel: bool,
}

/// An entry of `helmChartInflationGenerator`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OldChart {
    chart_name: Text,
    chart_version: Text,
    chart_repo_url: Text,
    pub(super) chart_home: Text,
    helm_home: Text,
    release_name: Text,
    pub(super) values: Text,
    values_local: Node,
    values_merge: Text,
    // kustomize accepts these and does nothing with them.
    #[serde(rename = "chartRepoName")]
    _chart_repo_name: Text,
    #[serde(rename = "helmBin")]
    _helm_bin: Text,
    #[serde(rename = "releaseNamespace")]
    _release_namespace: Text,
    #[serde(rename = "extraArgs")]
    _extra_args: Vec<Text>,
}

/// A chart with all that decides its output, and the entry that asked for it.
#[derive(Clone, Debug)]
pub(crate) struct Release {
    pub(crate) chart: Chart,
    pub(crate) globals: Globals,
    pub(crate) span: Span,
}

impl Release {
    /// The charts that a kustomization lists. `namespace` is for those that name none.
    pub(crate) fn listed(
        globals: Option<&Globals>,
        charts: &[Spanned<Chart>],
        old_charts: &[Spanned<OldChart>],
        namespace: &Text,
    ) -> Vec<Self> {
        let last = |field: fn(&OldChart) -> &Text| {
            old_charts.iter().map(|old| field(old)).rfind(|text| !text.is_empty()).cloned().unwrap_or_default()
        };
        let globals = globals.cloned().unwrap_or_else(|| Globals {
            chart_home: last(|old| &old.chart_home),
            config_home: last(|old| &old.helm_home),
        });
        let converted = old_charts.iter().map(|old| (old.value.clone().into(), old.span));
        let release = |(mut chart, span): (Chart, Span)| {
            if chart.namespace.is_empty() {
                chart.namespace = namespace.clone();
            }
            // Only in a generator file does an empty list override the flag.
            chart.api_versions.take_if(|versions| versions.is_empty());
            Self { chart, globals: globals.clone(), span }
        };
        charts.iter().map(|chart| (chart.value.clone(), chart.span)).chain(converted).map(release).collect()
    }

    /// Reads a `HelmChartInflationGenerator`.
    pub(crate) fn from_generator(config: &Node, findings: &mut Vec<Diagnostic>) -> Result<Self> {
        let chart = de::from_node(config, Rules::Lenient, findings)?;
        Ok(Self { chart, globals: de::from_node(config, Rules::Lenient, findings)?, span: config.span })
    }

    /// Where kustomize looks for the chart of a kustomization in `folder`, and pulls it to.
    pub(crate) fn place(&self, folder: &Path) -> PathBuf {
        let Release { chart, globals, .. } = self;
        let mut dir = folder.join(if globals.chart_home.is_empty() { "charts" } else { &globals.chart_home });
        if !chart.version.is_empty() && !chart.repo.is_empty() {
            dir.push(format!("{}-{}", chart.name, chart.version));
        }
        dir.join(chart.name.trim_start_matches('/'))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let chart = &self.chart;
        if chart.name.is_empty() {
            return Err(Diagnostic::error("a chart needs a `name`"));
        }
        let arguments = [&chart.name, &chart.release_name, &chart.repo, &chart.version];
        if let Some(text) = arguments.into_iter().find(|text| text.starts_with('-')) {
            let error = Diagnostic::error(format_args!("`{text}` starts with `-`, so helm would read it as an option"));
            return Err(error.at(text.span));
        }
        if !matches!(&*chart.values_merge, "" | "override" | "merge" | "replace") {
            let error = Diagnostic::error("`valuesMerge` has to be `override`, `merge` or `replace`");
            return Err(error.at(chart.values_merge.span));
        }
        let inline = &chart.values_inline;
        if !inline.is_null() && inline.as_map().is_none() {
            return Err(
                Diagnostic::error(format_args!("values have to be a map, not {}", inline.describe())).at(inline.span)
            );
        }
        Ok(())
    }
}

impl From<OldChart> for Chart {
    fn from(old: OldChart) -> Self {
        Self {
            name: old.chart_name,
            version: old.chart_version,
            repo: old.chart_repo_url,
            release_name: old.release_name,
            values_file: old.values,
            values_inline: old.values_local,
            values_merge: old.values_merge,
            ..Self::default()
        }
    }
}
