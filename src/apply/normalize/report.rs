//! The findings for a resource that is applied without `--normalize`.

use super::{ApplyProblem, Respelling};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::Object;
use crate::kube::printed::{present, title};
use crate::yaml::Node;

/// Places shown in one finding.
const MOST_PLACES: usize = 3;

pub(super) fn findings(changes: Vec<Respelling>, resource: &Node) -> Vec<Diagnostic> {
    let (serious, cosmetic): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.problem.is_some());
    let mut findings: Vec<_> =
        serious.iter().filter_map(|change| Some(problem_finding(change.problem?, resource).at(change.span))).collect();
    let has = |is_kept| cosmetic.iter().any(|change| change.is_kept == is_kept);
    let hints = [
        has(false).then_some("`--normalize` writes it as the server returns it"),
        has(true).then_some("remove an empty value, unless it is there to clear the live object's"),
    ];
    let mut cosmetic = cosmetic.into_iter();
    if let Some(first) = cosmetic.next() {
        let mut finding = always_configured(resource).at(first.span).label(first.what).at(resource.span);
        for change in cosmetic.by_ref().take(MOST_PLACES - 1) {
            finding = finding.related(change.span, change.what);
        }
        if let more @ 1.. = cosmetic.count() {
            finding = finding.note(format_args!("and {more} more"));
        }
        findings.push(hints.into_iter().flatten().fold(finding, Diagnostic::hint));
    } else if Object(resource).kind() == "PodDisruptionBudget"
        && let Some(selector) = resource.get("spec").and_then(|spec| present(spec, "selector"))
    {
        let finding = always_configured(resource).at(selector.span).label("kubectl sends this every time");
        findings.push(finding.note("the server changes nothing, and no spelling avoids it"));
    }
    findings
}

fn always_configured(resource: &Node) -> Diagnostic {
    Diagnostic::finding(
        code::ALWAYS_CONFIGURED,
        format_args!("every apply will report {} as `configured`", title(resource)),
    )
}

fn problem_finding(problem: ApplyProblem, resource: &Node) -> Diagnostic {
    let title = title(resource);
    let (code, message) = match problem {
        ApplyProblem::WipesCaBundle => {
            (code::APPLY_WIPES_FIELD, format!("every apply wipes the CA bundle injected into {title}"))
        }
        ApplyProblem::WipesAggregatedRules => {
            (code::APPLY_WIPES_FIELD, format!("every apply wipes the rules aggregated into {title}"))
        }
        ApplyProblem::WritesEveryTime => {
            (code::APPLY_ALWAYS_WRITES, format!("this empty list makes every apply write a new generation of {title}"))
        }
        ApplyProblem::PastedFromLiveObject(field) => (
            code::LIVE_OBJECT_FIELD,
            format!("{title} has the `{field}` of a live object, which can make the server refuse it"),
        ),
    };
    Diagnostic::finding(code, message).hint(match problem {
        ApplyProblem::WritesEveryTime => "remove the field",
        _ => "remove the field, or build with `--normalize`, which drops it",
    })
}
