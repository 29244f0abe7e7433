//! The sizes past which input is refused. `docs/limits.md` lists them for users.

/// Levels of nested maps and lists in one document.
pub(crate) const NESTING: usize = 2_000;
/// Bytes of YAML that the aliases of one file, or the copies of one patch, may stand for.
pub(crate) const EXPANSION_BYTES: usize = 64 << 20;
/// Bytes that aliases, copies and oversized values may add in one run, beyond what is usual for the size of their input.
pub(crate) const AMPLIFICATION_BYTES: usize = 256 << 20;
/// What a tree may weigh for each byte of the text that it was read from, before the rest counts as amplification.
pub(crate) const USUAL_WEIGHT: usize = 32;
/// Bytes in one input file.
pub(crate) const FILE_BYTES: u64 = 64 << 20;
/// Bytes of output from one root.
pub(crate) const OUTPUT_BYTES: usize = 256 << 20;
/// Kustomizations on the longest path from a root to a base.
pub(crate) const OVERLAY_DEPTH: usize = 5_000;
/// Resources in one root, counting a base as often as it is included. It bounds inclusions too.
pub(crate) const RESOURCES: usize = 250_000;
/// Pairs of items in a merged list that their first merge key does not tell apart.
pub(crate) const ITEM_PAIRS: usize = 1_000_000;
/// Room for `NESTING` and `OVERLAY_DEPTH` levels of recursion. Pages are committed only when used.
pub(crate) const STACK_BYTES: usize = 64 << 20;
/// Steps that the templates of one chart may take. Making text, lists and maps counts too.
pub(crate) const TEMPLATE_STEPS: usize = 50_000_000;
/// Blocks, includes and levels of a value that may be open at once while templates run.
pub(crate) const TEMPLATE_DEPTH: usize = 4_000;
/// Blocks and brackets that may be open at once in the text of a template.
pub(crate) const TEMPLATE_NESTING: usize = 500;
/// Bytes in one text that a template makes.
pub(crate) const TEMPLATE_TEXT_BYTES: usize = 64 << 20;
/// Bytes in a chart with its subcharts, unpacked.
pub(crate) const CHART_BYTES: u64 = 100 << 20;
/// Bytes in one file of a chart. It is helm's own limit.
pub(crate) const CHART_FILE_BYTES: u64 = 5 << 20;
/// Files and folders in a chart with its subcharts. Links can make a small folder stand for a huge one.
pub(crate) const CHART_FILES: usize = 50_000;
/// Levels of subcharts.
pub(crate) const SUBCHART_DEPTH: usize = 32;
/// The text of one CEL rule.
pub(crate) const CEL_BYTES: usize = 32 << 10;
/// Levels of nesting in one CEL rule, as in the API server.
pub(crate) const CEL_DEPTH: u16 = 250;
/// Operations, values and runs of ten bytes that the CEL rules of one object go through.
pub(crate) const CEL_STEPS: usize = 10_000_000;
/// The same for one expression of a policy. Both are the server's limits on cost.
pub(crate) const CEL_EXPRESSION_STEPS: usize = 1_000_000;
/// Operators, names and literals in the variables that one policy reads for one object.
pub(crate) const CEL_VARIABLE_PARTS: usize = 5_000;
/// Times that `$ref` is followed for one object.
pub(crate) const SCHEMA_REFERENCES: usize = 100_000;
/// Apps in one cluster, and sets of parameters from one generator.
pub(crate) const APPS: usize = 50_000;
/// Apps in all clusters of one state of the files.
pub(crate) const APPS_OF_RUN: usize = 100_000;
/// Times that a cluster's apps are gone through. Each level of apps that define apps takes one.
pub(crate) const APP_ROUNDS: usize = 500;
/// Items in a list that `--set` makes. It is helm's own limit.
pub(crate) const SET_INDEX: usize = 65_536;
/// Bytes that Flux's variables may add to the objects of one run, beyond what is ordinary for each.
pub(crate) const VARIABLE_BYTES: usize = 256 << 20;
