//! Running a command, and the ways in which text leaves it. Colour follows the terminal and `NO_COLOR`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::source::{Sources, display_path};
use crate::diagnostic::{Policy, Report, Result, fold, printable, secrets};
use crate::kustomize::Snapshot;
use crate::options::Options;
use crate::session::checkout::{Base, BaseChoice};
use crate::system::{temporary, write};
use crate::util::{count, parallel};

/// Sets up what belongs to the process, and so is no business of the library.
pub(super) fn prepare(is_verbose: bool) {
    temporary::remove_on_signals();
    if is_verbose && log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

pub(super) fn is_verbose() -> bool {
    log::max_level() >= log::LevelFilter::Info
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

/// Runs a command on the build's threads, and exits with its status. An error is printed, and gives `on_error`.
pub(super) fn run(
    jobs: Option<NonZeroUsize>,
    on_error: u8,
    command: impl FnOnce(&Arc<Sources>) -> Result<u8> + Send,
) -> ! {
    let sources = Arc::new(Sources::default());
    let outcome = parallel::run_from_main(jobs, || finish(command(&sources), &sources, on_error));
    finish(outcome.map_err(Into::into), &sources, on_error)
}

/// The same, on the files as `kustomize build` sees them.
pub(super) fn on_disk(options: Options, command: impl FnOnce(&Snapshot) -> Result<u8> + Send) -> ! {
    run(options.jobs, 1, |sources| {
        let snapshot = Snapshot::of_disk(options, sources.clone())?;
        finish(command(&snapshot), sources, 1)
    })
}

/// Exits while all that was built is still alive, which spares freeing it.
pub(super) fn finish(outcome: Result<u8>, sources: &Sources, on_error: u8) -> ! {
    temporary::exit(outcome.unwrap_or_else(|error| {
        print_reports(&[Report::new(error, sources)]);
        on_error
    }))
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

/// On standard error.
pub(super) fn print_line(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable::without_commands(&printable::lines(line)));
}

/// On standard output.
pub(super) fn print_text(text: &str) -> Result<()> {
    write::to_stdout([printable::without_commands(&printable::lines(text)).as_str()])
}

/// Indented, unless it is to be one line.
pub(super) fn print_json(document: &serde_json::Value, is_one_line: bool) -> Result<()> {
    let text = if is_one_line { format!("{document}\n") } else { format!("{document:#}\n") };
    write::to_stdout([printable::json(&text).as_str()])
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

/// Says how many changed files no root reads, or under `-v` which.
pub(super) fn print_unread(unread: &[PathBuf]) {
    let files = count(unread.len(), "changed file");
    if unread.is_empty() {
        return;
    }
    if is_verbose() {
        let list = unread.iter().map(|path| format!("\n  {}", printable::inline(&display_path(path))));
        print_line(&format!("No root reads {files}:{}", list.collect::<String>()));
    } else {
        print_line(&format!("No root reads {files}; `-v` lists them"));
    }
}

/// Says which commit a comparison starts from, unless that is the one that is checked out.
pub(super) fn print_base(base: Option<&Base>) {
    let Some(Base { commit, choice }) = base else { return };
    let commit = &commit[..commit.len().min(12)];
    match choice {
        BaseChoice::Head => {}
        BaseChoice::Named(revision) => print_line(&format!("Compared with `{revision}`, which is {commit}")),
        BaseChoice::MergeBase(revision) => {
            print_line(&format!(
                "Compared with {commit}, where this branch left `{revision}`; `--exact` takes that itself"
            ));
        }
    }
}

/// What a change accepts for itself, a line each.
pub(super) fn print_remarks(remarks: &[Report]) {
    for remark in remarks {
        print_line(&remark.one_line());
    }
}
