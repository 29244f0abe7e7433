//! The findings for which `build` prints nothing, since the output would lose or garble what the user wrote.

use super::code::SLIPS;
use super::{Diagnostic, Level, Policy, Report};
use crate::util::count;

impl Policy {
    /// For a command that shows what kustomize or a controller makes of the input, slips and all.
    pub(crate) fn warning_of_slips(mut self) -> Self {
        for code in SLIPS {
            if self.wants(code) {
                self.set_level(code, Some(Level::Warning));
            }
        }
        self
    }

    /// Why a build with these findings gives no output, if it does not.
    pub(crate) fn refusal(&self, findings: &[Report]) -> Option<Diagnostic> {
        let failing = Vec::from_iter(findings.iter().filter(|finding| self.fails_on(finding)));
        let mut codes = Vec::from_iter(failing.iter().filter_map(|finding| slip_code(finding)));
        codes.sort_unstable();
        codes.dedup();
        if !codes.is_empty() {
            let error = Diagnostic::error("kustomize would lose or garble what is written, so there is no output");
            return Some(error.hint(how_to_allow(&codes.join(","))));
        }
        if failing.iter().any(|finding| finding.level() == Level::Error) {
            let error = Diagnostic::error(format_args!("the build fails on {}", count(failing.len(), "finding")));
            return Some(error.hint("fix them, or pass `--allow CODE` for a kind that you accept"));
        }
        (!failing.is_empty()).then(|| Policy::strict_failure(&count(failing.len(), "warning")))
    }
}

pub(crate) fn slip_code(finding: &Report) -> Option<&str> {
    finding.code().filter(|name| SLIPS.iter().any(|slip| slip.name == *name))
}

fn how_to_allow(codes: &str) -> String {
    format!(
        "fix it, or accept kustomize's bytes with `--allow {codes}` or the comment `# krender: allow {codes}` on or above a line that is shown"
    )
}
