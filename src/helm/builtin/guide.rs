//! What a chart says of its values, for whoever writes them: defaults, schemas, and where templates read each.

use smol_str::SmolStr;

use super::chart::Chart;
use crate::diagnostic::source::Span;
use crate::kube::printed::of_json;
use crate::template::uses::Use;
use crate::yaml::Node;

/// Aliases multiply at each level.
const MOST_MEMBERS: usize = 256;

pub(crate) struct Guide {
    /// The chart's name and version.
    pub(crate) title: String,
    /// The chart, and then its subcharts.
    pub(crate) members: Vec<MemberValues>,
    pub(crate) reads: Vec<Read>,
}

pub(crate) struct MemberValues {
    /// The keys under which its values stand.
    pub(crate) prefix: Vec<SmolStr>,
    pub(crate) defaults: Node,
    pub(crate) schema: Option<Node>,
}

pub(crate) struct Read {
    /// From the top of the values.
    pub(crate) path: Vec<SmolStr>,
    /// All that is under the path is read too.
    pub(crate) is_whole: bool,
    pub(crate) span: Span,
}

impl Guide {
    pub(in crate::helm) fn of(chart: &Chart) -> Self {
        let title = format!("{} {}", chart.metadata.name, chart.metadata.version);
        let mut guide = Guide { title, members: Vec::new(), reads: Vec::new() };
        guide.add(chart, &[], &[]);
        guide
    }

    /// A library's templates see the values of the chart that includes them, which stand under `parent`.
    fn add(&mut self, chart: &Chart, prefix: &[SmolStr], parent: &[SmolStr]) {
        let schema = chart.schema.as_ref().and_then(|schema| schema.tree()).map(|tree| of_json(tree, Span::NONE));
        self.members.push(MemberValues { prefix: prefix.to_vec(), defaults: chart.defaults.clone(), schema });
        let scope = if chart.metadata.is_library() { parent } else { prefix };
        for file in chart.templates.iter().filter_map(|template| template.parsed(chart.helm).ok()) {
            file.uses(&mut |fields, how, span| {
                let Some(top) = fields.iter().position(|field| field == "Values") else { return };
                let own = &fields[top + 1..];
                let path =
                    if own.first().is_some_and(|key| key == "global") { own.to_vec() } else { [scope, own].concat() };
                self.reads.push(Read { path, is_whole: how == Use::Whole, span });
            });
        }
        for subchart in &chart.subcharts {
            let listed = chart.metadata.dependencies.iter().flatten().filter(|it| it.name == subchart.metadata.name);
            let mut names = Vec::from_iter(listed.map(|dependency| SmolStr::new(dependency.local_name())));
            if names.is_empty() {
                names.push(SmolStr::new(&subchart.metadata.name));
            }
            for name in names {
                if self.members.len() < MOST_MEMBERS {
                    self.add(subchart, &[prefix, &[name]].concat(), scope);
                }
            }
        }
    }
}
