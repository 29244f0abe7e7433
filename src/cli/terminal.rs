//! Running a command in a session, and printing its reports. Colour follows the terminal and `NO_COLOR`.

use std::io::Write;
use std::process::ExitCode;

use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Level, Report, Result, fold};
use crate::kustomize::engine::Session;
use crate::options::Options;
use crate::util::parallel;

/// Runs a command on the build's threads. An error is printed, and gives the status `on_error`.
pub(super) fn in_session(
    options: Options,
    on_error: ExitCode,
    command: impl FnOnce(&Session) -> Result<ExitCode> + Send,
) -> ExitCode {
    let outcome = Session::new(options).and_then(|session| {
        let outcome =
            parallel::run_from_main(session.options.jobs, || command(&session).map_err(|error| session.report(error)));
        // The process is about to end, and freeing every tree would add a tenth to a large build.
        session.loader.fetcher.cache.remove_unstored();
        std::mem::forget(session);
        outcome
    });
    outcome.unwrap_or_else(|error| Err(Report::new(error, &Sources::default()))).unwrap_or_else(|report| {
        print_reports(&[report]);
        on_error
    })
}

pub(super) fn print_reports(reports: &[Report]) {
    if reports.is_empty() {
        return;
    }
    let is_coloured = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    let text: String =
        reports.iter().map(|report| if is_coloured { report.styled() } else { report.to_string() } + "\n\n").collect();
    // There is nowhere left to report a failure to write here.
    let _ = anstream::AutoStream::always(std::io::stderr()).write_all(&text.as_bytes()[..text.len() - 1]);
}

pub(super) fn print_line(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Prints findings with their repeats folded, and fails if the build is strict and any is a warning.
pub(super) fn print_findings(reports: Vec<Report>, options: &Options) -> Result<()> {
    let warnings = reports.iter().filter(|report| report.level() >= Level::Warning).count();
    print_reports(&fold::fold(reports));
    if options.strict && warnings > 0 { Err(strict_failure(&count(warnings, "warning"))) } else { Ok(()) }
}

pub(super) fn strict_failure(warnings: &str) -> Diagnostic {
    let error = Diagnostic::error(format_args!("`--strict` fails on {warnings}"));
    error.hint("fix them, or pass `--allow CODE` for a kind that you accept")
}

/// `1 root`, `2 roots`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
