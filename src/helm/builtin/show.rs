//! `helm show`: the parts of a chart as they were written.

use super::chart::Chart;
use crate::diagnostic::source::has_manifest_extension;
use crate::options::HelmVersion;
use crate::template::encode::yaml::{self, Layout};
use crate::template::{Budget, Result};

const READMES: [&str; 3] = ["readme.md", "readme.txt", "readme"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChartPart {
    All,
    Metadata,
    Values,
    Readme,
    Crds,
}

pub(in crate::helm) fn show(chart: &Chart, part: ChartPart) -> Result<String> {
    let wants = |own| part == own || part == ChartPart::All;
    let separator = if part == ChartPart::All { "---\n" } else { "" };
    let mut text = String::new();
    if wants(ChartPart::Metadata) {
        let written = yaml::write(&chart.metadata.as_written()?, Layout::Folded, &Budget::default())?;
        text.extend([written.text(), "\n\n"]);
    }
    if let Some(values) = chart.written_values.as_ref().filter(|_| wants(ChartPart::Values)) {
        text.extend([separator, &String::from_utf8_lossy(values), "\n"]);
    }
    let readme = chart.files.iter().find(|(name, _)| READMES.iter().any(|readme| name.eq_ignore_ascii_case(readme)));
    if let Some((_, readme)) = readme.filter(|_| wants(ChartPart::Readme)) {
        text.extend([separator, &String::from_utf8_lossy(readme), "\n"]);
    }
    let files = chart.and_subcharts().into_iter().flat_map(|chart| &chart.files);
    let crds = files.filter(|(name, _)| name.starts_with("crds/") && has_manifest_extension(name.as_ref()));
    for (index, (_, crd)) in crds.filter(|_| wants(ChartPart::Crds)).enumerate() {
        let before = match chart.helm {
            _ if crd.starts_with(b"---") => "",
            HelmVersion::V4 => "---\n",
            HelmVersion::V3 if index == 0 => separator,
            HelmVersion::V3 => "",
        };
        text.extend([before, &String::from_utf8_lossy(crd), "\n"]);
    }
    Ok(text)
}
