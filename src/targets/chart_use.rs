//! What a plan has to know of a chart that an app installs.

use crate::diagnostic::source::Span;
use crate::helm::Chart;

#[derive(Clone)]
pub(crate) struct ChartUse {
    pub(crate) chart: Chart,
    /// As `Chart.yaml` has it, and so is `version`.
    pub(crate) name: String,
    pub(crate) version: String,
    /// The place that names the chart.
    pub(crate) entry: Span,
    /// A template reads `.Release.Revision`, which is always 1 here.
    pub(crate) reads_revision: bool,
    /// Where it is said that the chart is packed again only for a new version.
    pub(crate) packed_by_version: Option<Span>,
    /// A digest of what starts an upgrade besides the chart's files: its values, and how it is packed.
    pub(crate) terms: u64,
}
