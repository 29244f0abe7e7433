//! The findings for a resource that is applied without `--normalize`.

use super::{Change, Harm};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::printed::{present, title};
use crate::yaml::Node;

/// Places shown in one finding.
const MOST_PLACES: usize = 3;

pub(super) fn findings(changes: Vec<Change>, resource: &Node) -> Vec<Diagnostic> {
    let mut findings: Vec<_> =
        changes.iter().filter_map(|change| Some(harmful(change.harm?, resource).at(change.span))).collect();
    let mut harmless = changes.into_iter().filter(|change| change.harm.is_none());
    if let Some(first) = harmless.next() {
        let mut finding = always_configured(resource).at(first.span).label(first.what).at(resource.span);
        for change in harmless.by_ref().take(MOST_PLACES - 1) {
            finding = finding.related(change.span, change.what);
        }
        if let more @ 1.. = harmless.count() {
            finding = finding.note(format_args!("and {more} more"));
        }
        findings.push(finding.hint("`--normalize` writes it as the server returns it"));
    } else if resource.text_at(&["kind"]) == "PodDisruptionBudget"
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

fn harmful(harm: Harm, resource: &Node) -> Diagnostic {
    let title = title(resource);
    let (code, message) = match harm {
        Harm::WipesCaBundle => {
            (code::APPLY_WIPES_FIELD, format!("every apply wipes the CA bundle injected into {title}"))
        }
        Harm::WipesAggregatedRules => {
            (code::APPLY_WIPES_FIELD, format!("every apply wipes the rules aggregated into {title}"))
        }
        Harm::WritesEveryTime => {
            (code::APPLY_ALWAYS_WRITES, format!("this empty list makes every apply write a new generation of {title}"))
        }
        Harm::PastedFromLiveObject(field) => (
            code::LIVE_OBJECT_FIELD,
            format!("{title} has the `{field}` of a live object, which can make the server refuse it"),
        ),
    };
    Diagnostic::finding(code, message).hint("remove the field, or build with `--normalize`, which drops it")
}
