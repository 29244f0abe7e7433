//! `krender check`.

mod scope;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::cli::causes::{self, Cause};
use crate::cli::flags::BuildFlags;
use crate::cli::list::SearchFlags;
use crate::cli::terminal::{self, count};
use crate::cli::write;
use crate::diagnostic::{Level, Report, code};
use crate::kustomize::engine::{Builder, Output, Session};
use crate::options::Options;
use crate::project::inputs::route;
use crate::system::git::Repository;
use crate::util::parallel;
use scope::Scope;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A folder means the top-level roots under it, and a file those that read it [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check the roots that read any file changed since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check the roots that read any file staged for commit, even a deleted one
    #[arg(long)]
    staged: bool,
    /// Text on standard error, or JSON or GitHub annotations on standard output
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
}

pub(super) fn run(args: Args) -> ExitCode {
    let options = args.flags.options();
    let failing = if options.strict { Level::Warning } else { Level::Error };
    terminal::in_session(Options { strict: true, ..options }, ExitCode::FAILURE, |session| {
        let scope = Scope::new(session, &args.paths, args.since.as_deref(), args.staged, &args.search.filter()?)?;
        let findings = findings(session, &scope);
        let at = |level| findings.iter().filter(|finding| finding.report.level() == level).count();
        let (errors, warnings) = (at(Level::Error), at(Level::Warning));
        match args.format {
            Format::Text => terminal::print_reports(&Vec::from_iter(findings.iter().map(Cause::naming_roots))),
            Format::Github => write::to_stdout([String::from_iter(findings.iter().map(Cause::annotation)).as_str()])?,
            Format::Json => {
                let document = json!({
                    "roots": names(&scope.roots),
                    "errors": errors,
                    "warnings": warnings,
                    "findings": Value::from_iter(findings.iter().map(Cause::json)),
                });
                write::to_stdout([format!("{document:#}\n").as_str()])?;
            }
        }
        if !matches!(args.format, Format::Json) {
            let gap = if findings.is_empty() { "" } else { "\n" };
            let counts = [count(scope.roots.len(), "root"), count(errors, "error"), count(warnings, "warning")];
            terminal::print_line(&format!("{gap}Checked {}: {}, {}", counts[0], counts[1], counts[2]));
        }
        Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.report.level() >= failing))))
    })
}

/// Each cause once. Errors come last, where a terminal leaves them in sight.
fn findings<'a>(session: &Session, scope: &'a Scope) -> Vec<Cause<'a>> {
    let builder = Builder::new(session, &scope.roots);
    let by_root = parallel::map(&Vec::from_iter(0..scope.roots.len()), true, |&index| {
        let output = builder.build(index).and_then(|built| Output::new(built, session));
        output.map_or_else(|error| vec![session.report(error)], |output| output.reports)
    });
    // See `in_session`.
    std::mem::forget(builder);
    let built = scope.roots.iter().zip(by_root).map(|(root, reports)| (Some(root.as_path()), reports));
    let all = built.chain([(None, session.reports(scope.strays.clone()))]);
    let mut findings =
        causes::group(all.flat_map(|(root, reports)| reports.into_iter().map(move |report| (root, judged(report)))));
    findings.sort_by_key(|finding| finding.report.level());
    findings
}

/// The cluster's own renderer is kustomize, so what stops kustomize is an error here.
fn judged(report: Report) -> Report {
    let stops_kustomize =
        [code::KUSTOMIZE_REFUSES, code::KUSTOMIZE_TRUNCATES].iter().any(|it| report.code() == Some(it.name));
    if stops_kustomize { report.into_error() } else { report }
}

fn names(roots: &[impl AsRef<Path>]) -> Vec<String> {
    roots.iter().map(|root| root.as_ref().display().to_string()).collect()
}

impl Cause<'_> {
    fn json(&self) -> Value {
        let mut finding = self.report.json();
        finding["roots"] = names(&self.roots).into();
        finding
    }

    /// A workflow command. GitHub places it by a path from the top of the repository.
    fn annotation(&self) -> String {
        let report = self.naming_roots();
        let text = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
        let mut properties = vec![format!("title={}", report.code().unwrap_or("krender"))];
        if let (Some(file), Some(line), Some(column)) = (report.file(), report.line(), report.column()) {
            let file = from_repository_top(file).unwrap_or_else(|| file.to_owned());
            properties.push(format!("file={},line={line},col={column}", property(&file)));
        }
        let level = match report.level() {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let notes = report.notes().iter().map(|note| format!("\nnote: {note}"));
        let details: String = notes.chain(report.hints().iter().map(|hint| format!("\nhelp: {hint}"))).collect();
        format!("::{level} {}::{}\n", properties.join(","), text(&format!("{}{details}", report.message())))
    }
}

fn from_repository_top(file: &str) -> Option<String> {
    let path = route(&std::path::absolute(file).ok()?, Path::new("")).pop().filter(|path| path.exists())?;
    let inner = path.strip_prefix(Repository::around(&path)?.top).ok()?;
    Some(inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
