//! What a run makes of findings: which it wants, how much each matters, and which fail it.

use std::sync::Arc;

use super::code::Stage;
use super::ignore::Ignores;
use super::{Code, Diagnostic, Level, Report, Result, code};

#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Every check runs, and not only those that cost a build nothing.
    pub(crate) is_thorough: bool,
    /// A warning fails the run.
    pub(crate) is_strict: bool,
    /// `None` leaves a code out. A later entry wins.
    levels: Vec<(&'static Code, Option<Level>)>,
    pub(crate) ignores: Arc<Ignores>,
}

impl Policy {
    /// krender renders what kustomize would refuse, and says which apps it left out, so these only warn.
    pub(crate) fn of_build(is_strict: bool) -> Self {
        let codes = [code::KUSTOMIZE_REFUSES, code::KUSTOMIZE_TRUNCATES, code::SKIPPED_APP];
        let levels = codes.map(|code| (code, Some(Level::Warning))).to_vec();
        Policy { is_thorough: is_strict, is_strict, levels, ..Policy::default() }
    }

    pub(crate) fn of_check(is_strict: bool) -> Self {
        Policy { is_thorough: true, is_strict, ..Policy::default() }
    }

    pub(crate) fn of_diff(is_strict: bool) -> Self {
        Policy { is_strict, ..Policy::default() }
    }

    /// For a command that reports only what kept it from looking.
    pub(crate) fn without_findings(is_strict: bool) -> Self {
        Policy { is_thorough: false, ..Self::of_build(is_strict) }.warning_of_slips()
    }

    pub(crate) fn set_level(&mut self, code: &'static Code, level: Option<Level>) {
        self.levels.push((code, level));
    }

    pub(crate) fn allowing(mut self, names: &[String]) -> Result<Self> {
        for name in names {
            self.set_level(code::named(name)?, None);
        }
        Ok(self)
    }

    fn level_for(&self, code: &Code) -> Option<Option<Level>> {
        self.levels.iter().rfind(|(set, _)| *set == code).map(|&(_, level)| level)
    }

    pub(crate) fn is_off(&self, code: &Code) -> bool {
        self.level_for(code) == Some(None)
    }

    /// Whether the user has set a finding's code to less than an error.
    pub(crate) fn lowers(&self, finding: &Diagnostic) -> bool {
        finding.code.and_then(|code| self.level_for(code)).is_some_and(|level| level < Some(Level::Error))
    }

    /// Whether findings with this code are wanted. Ask before a check that costs time.
    pub(crate) fn wants(&self, code: &Code) -> bool {
        (self.is_thorough || code.stage != Stage::Check) && !self.is_off(code)
    }

    /// The finding at its final level, if it is wanted.
    pub(crate) fn judge(&self, mut finding: Diagnostic) -> Option<Diagnostic> {
        let Some(code) = finding.code else { return Some(finding) };
        if let Some(level) = self.level_for(code).flatten() {
            // What is less for its circumstances, as in a component, is not raised with the rest of its code.
            let is_excused = finding.level < code.level;
            finding.level = if is_excused { finding.level.min(level) } else { level };
        }
        self.wants(code).then_some(finding)
    }

    pub(crate) fn strict_failure(warnings: &str) -> Diagnostic {
        let error = Diagnostic::error(format_args!("`--strict` fails on {warnings}"));
        error.hint("fix them, or pass `--allow CODE` for a kind that you accept")
    }

    pub(crate) fn fails_on(&self, report: &Report) -> bool {
        report.level() >= if self.is_strict { Level::Warning } else { Level::Error }
    }
}
