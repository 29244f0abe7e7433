//! Running a command, and the ways in which text leaves it. Colour follows the terminal and `NO_COLOR`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::diagnostic::source::Sources;
use crate::diagnostic::{Policy, Report, Result, fold, printable, secrets};
use crate::kustomize::Snapshot;
use crate::options::Options;
use crate::report::Look;
use crate::report::page::Transcript;
use crate::system::{temporary, write};
use crate::util::{count, parallel};

/// Sets up what belongs to the process, and so is no business of the library.
pub(super) fn prepare(is_verbose: bool) {
    temporary::remove_on_signals();
    if is_verbose && log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

pub(super) fn stdout_look() -> Look {
    look(anstream::AutoStream::choice(&std::io::stdout()))
}

pub(super) fn stderr_look() -> Look {
    look(anstream::AutoStream::choice(&std::io::stderr()))
}

fn look(colour: anstream::ColorChoice) -> Look {
    Look { is_coloured: colour != anstream::ColorChoice::Never, is_verbose: log::max_level() >= log::LevelFilter::Info }
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.target().starts_with("krender") {
            print_line(&format!("info: {}", secrets::mask_urls(&record.args().to_string())));
        }
    }

    fn flush(&self) {}
}

/// Runs a command on the build's threads, and returns its status. An error is printed, and gives `on_error`.
pub(super) fn run(
    jobs: Option<NonZeroUsize>,
    on_error: u8,
    command: impl FnOnce(&Arc<Sources>) -> Result<u8> + Send,
) -> u8 {
    let sources = Arc::new(Sources::default());
    let report = |error| {
        print_reports(&[Report::new(error, &sources)]);
        on_error
    };
    let status = parallel::run_from_main(jobs, || command(&sources).unwrap_or_else(report));
    let status = status.unwrap_or_else(|error| report(error.into()));
    leave_to_exit(sources);
    status
}

/// The same, on the files as `kustomize build` sees them.
pub(super) fn on_disk(options: Options, command: impl FnOnce(&Snapshot) -> Result<u8> + Send) -> u8 {
    run(options.jobs, 1, |sources| {
        let snapshot = Snapshot::of_disk(options, sources.clone())?;
        let status = command(&snapshot);
        leave_to_exit(snapshot);
        status
    })
}

/// The process is about to end, and freeing all that was built would add a tenth to a large run.
pub(super) fn leave_to_exit<T>(value: T) {
    std::mem::forget(value);
}

pub(super) fn print_reports(reports: &[Report]) {
    if !reports.is_empty() {
        let mut transcript = Transcript::new(stderr_look());
        transcript.reports(reports);
        print_aside(&transcript.text);
    }
}

/// On standard error.
pub(super) fn print_line(line: &str) {
    let mut transcript = Transcript::new(Look::default());
    transcript.line(line);
    print_aside(&transcript.text);
}

pub(super) fn print_lines(lines: &[String]) {
    for line in lines {
        print_line(line);
    }
}

/// On standard error, for text that a format has made safe to show.
pub(super) fn print_aside(text: &str) {
    // There is nowhere left to report a failure to write here.
    let _ = anstream::AutoStream::always(std::io::stderr()).write_all(text.as_bytes());
}

/// The same on standard output.
pub(super) fn print(text: &str) -> Result<()> {
    write::to_stdout([text])
}

/// On standard output, for text that may hold anything.
pub(super) fn print_text(text: &str) -> Result<()> {
    write::to_stdout([printable::without_commands(&printable::lines(text)).as_str()])
}

/// One a line, on standard output. A path that a runner would take for a command starts with `./`.
pub(super) fn print_paths<'a>(paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let line = |path: &str| {
        format!("{}{}\n", if path.trim_start().starts_with("::") { "./" } else { "" }, printable::inline(path))
    };
    print_text(&paths.map(line).collect::<String>())
}

/// Prints findings with their repeats folded, and fails if the policy says so.
pub(super) fn print_findings(reports: Vec<Report>, policy: &Policy) -> Result<()> {
    let failing = reports.iter().filter(|report| policy.fails_on(report)).count();
    print_reports(&fold::fold(reports));
    if failing > 0 { Err(Policy::strict_failure(&count(failing, "warning"))) } else { Ok(()) }
}
