//! What can be known from the plan alone: cycles, sizes past the limits, and which bases may be built once and shared.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::plan::{Link, Plan, Target, UnitId};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{Span, display_path};
use crate::fetch::GitUrl;
use crate::util::limits;

/// Facts about a unit together with all that it includes.
#[derive(Clone, Default)]
pub(super) struct Summary {
    /// Kustomizations on the longest path down.
    pub(super) height: usize,
    /// The entries and roots that name it.
    pub(super) users: usize,
    /// Resources, and kustomizations, counted as often as they are included.
    pub(super) resources: usize,
    inclusions: usize,
    pub(super) bytes: usize,
    /// What aliases add to those.
    expansion: usize,
    /// The first `openapi` met changes the schema for everything after it, so such a build runs in order.
    pub(super) has_openapi: bool,
    /// Charts take the namespace of whatever includes them.
    pub(super) has_charts: bool,
    /// Some chart may have `apiVersions`, which can reach the charts after it.
    pub(super) has_api_versions: bool,
    /// Plugins may be programs, with effects of their own.
    pub(super) has_plugins: bool,
    /// Why it cannot be built, whatever includes it.
    pub(super) fault: Option<Diagnostic>,
}

/// One summary per unit. An entry that closes a cycle is turned into an error.
pub(super) fn analyse(plan: &mut Plan) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); plan.units.len()];
    for id in children_first(plan) {
        summaries[id] = summarise(plan, id, &summaries);
    }
    let children = plan.units.iter().flat_map(|unit| unit.links().filter_map(Link::unit));
    children.chain(plan.roots.iter().flatten().copied()).for_each(|id| summaries[id].users += 1);

    let by_folder: HashMap<_, UnitId> =
        plan.units.iter().enumerate().map(|(id, unit)| (unit.folder.path.as_os_str(), id)).collect();
    for (id, unit) in plan.units.iter().enumerate().filter(|(_, unit)| unit.links().any(|link| link.unit().is_some())) {
        let enclosing =
            unit.folder.path.ancestors().skip(1).filter_map(|folder| by_folder.get(folder.as_os_str()).copied());
        let fault = enclosing.filter_map(|outer| Some((outer, route(plan, &summaries, id, outer)?))).next();
        if let Some((outer, route)) = fault {
            let error = includes_own_parent(&plan.units[outer].folder.path, &unit.folder.path);
            summaries[id].fault = Some(route.into_iter().fold(error, Diagnostic::included_by));
        }
    }
    summaries
}

/// Every unit after all that it includes, with cycles cut. It keeps its own stack, since the depth is not checked yet.
pub(crate) fn children_first(plan: &mut Plan) -> Vec<UnitId> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Done,
    }
    let children: Vec<Vec<Option<UnitId>>> =
        plan.units.iter().map(|unit| unit.links().map(Link::unit).collect()).collect();
    let mut marks = vec![Mark::New; plan.units.len()];
    let mut order = Vec::with_capacity(marks.len());
    for &root in plan.roots.iter().flatten() {
        let mut stack = Vec::from_iter((marks[root] == Mark::New).then_some((root, 0)));
        while let Some((id, next)) = stack.pop() {
            let Some(&child) = children[id].get(next) else {
                marks[id] = Mark::Done;
                order.push(id);
                continue;
            };
            marks[id] = Mark::Open;
            stack.push((id, next + 1));
            match child.map(|child| (child, marks[child])) {
                Some((child, Mark::New)) => stack.push((child, 0)),
                Some((child, Mark::Open)) => {
                    let error = Diagnostic::error(format_args!(
                        "`{}` includes itself",
                        display_path(&plan.units[child].folder.path)
                    ));
                    let error = error
                        .label("this closes the cycle")
                        .hint("remove the entry, or move what both need into a base of its own");
                    plan.units[id]
                        .links_mut()
                        .nth(next)
                        .into_iter()
                        .for_each(|link| link.target = Err(error.clone().at(link.entry.span)));
                }
                _ => {}
            }
        }
    }
    order
}

fn summarise(plan: &Plan, id: UnitId, summaries: &[Summary]) -> Summary {
    let unit = &plan.units[id];
    let Ok(content) = &unit.content else { return Summary::default() };
    let file = &content.file;
    let mut summary = Summary {
        height: 1,
        inclusions: 1,
        resources: file.config_map_generator.len() + file.secret_generator.len(),
        has_openapi: !file.openapi.0.is_empty(),
        has_charts: file.has_charts(),
        has_api_versions: !file.generators.is_empty()
            || file.helm_charts.iter().any(|chart| chart.api_versions.is_some()),
        has_plugins: !(file.generators.is_empty() && file.transformers.is_empty() && file.validators.is_empty()),
        ..Summary::default()
    };
    for link in unit.links() {
        let own;
        let part = match &link.target {
            Ok(Target::Unit(child)) => &summaries[*child],
            Ok(Target::File(file) | Target::Inline(file)) => {
                own = Summary {
                    resources: file.count(),
                    bytes: file.source.text.len(),
                    expansion: file.expansion(),
                    ..Summary::default()
                };
                &own
            }
            Ok(Target::Unread) | Err(_) => continue,
        };
        summary.height = summary.height.max(part.height + 1);
        summary.resources = summary.resources.saturating_add(part.resources);
        summary.inclusions = summary.inclusions.saturating_add(part.inclusions);
        summary.bytes = summary.bytes.saturating_add(part.bytes);
        summary.expansion = summary.expansion.saturating_add(part.expansion);
        summary.has_openapi |= part.has_openapi;
        summary.has_charts |= part.has_charts;
        summary.has_api_versions |= part.has_api_versions;
        summary.has_plugins |= part.has_plugins;
        summary.fault = summary.fault.take().or_else(|| summary.excess().map(|error| error.at(link.entry.span)));
    }
    summary
}

impl Summary {
    fn excess(&self) -> Option<Diagnostic> {
        let multiplies =
            "a base counts each time that it is included, so overlays that each include the last one twice multiply";
        let (what, limit, note) = if self.height > limits::OVERLAY_DEPTH {
            ("levels of overlays", limits::OVERLAY_DEPTH, "each base or component is one level")
        } else if self.resources > limits::RESOURCES {
            ("resources", limits::RESOURCES, multiplies)
        } else if self.inclusions > limits::RESOURCES {
            ("included kustomizations", limits::RESOURCES, multiplies)
        } else if self.bytes.saturating_add(self.expansion) > limits::OUTPUT_BYTES {
            ("MiB of resources", limits::OUTPUT_BYTES >> 20, multiplies)
        } else {
            return None;
        };
        Some(
            Diagnostic::error(format_args!("this takes the build past the limit of {limit} {what}"))
                .note(note)
                .hint("split it into smaller roots"),
        )
    }
}

/// The entries that lead from one unit to another, innermost first.
fn route(plan: &Plan, summaries: &[Summary], from: UnitId, to: UnitId) -> Option<Vec<Span>> {
    fn search(
        plan: &Plan,
        summaries: &[Summary],
        from: UnitId,
        to: UnitId,
        seen: &mut HashSet<UnitId>,
    ) -> Option<Vec<Span>> {
        if from == to {
            return Some(Vec::new());
        }
        if summaries[from].height <= summaries[to].height
            || summaries[from].height > limits::OVERLAY_DEPTH
            || !seen.insert(from)
        {
            return None;
        }
        // To kustomize, what a URL names is another clone, and so no parent of this folder.
        plan.units[from].links().filter(|link| GitUrl::parse(&link.entry).is_none()).find_map(|link| {
            let mut route = search(plan, summaries, link.unit()?, to, seen)?;
            route.push(link.entry.span);
            Some(route)
        })
    }
    search(plan, summaries, from, to, &mut HashSet::default())
}

fn includes_own_parent(outer: &Path, inner: &Path) -> Diagnostic {
    let message =
        format!("`{}` cannot include `{}`, the folder that it lies in", display_path(inner), display_path(outer));
    Diagnostic::error(message)
        .note("kustomize takes this for a cycle")
        .hint("move the base into a folder of its own, beside the overlay")
}
