//! `krender check`.

use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::cli::flags::{BuildFlags, GateFlags, SearchFlags};
use crate::cli::terminal;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Level, Policy, printable};
use crate::project::checkout::Opening;
use crate::review::causes::Cause;
use crate::review::check::{Checked, check};
use crate::system::files::View;
use crate::system::git::Repository;
use crate::system::write;
use crate::util::count;
use crate::util::paths::with_slashes;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A folder means the top-level roots under it, and a file those that read it [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check the roots that read any file changed since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check what would be committed: the roots that read any staged file, as the index has them
    #[arg(long)]
    staged: bool,
    /// Text on standard error, or JSON or GitHub annotations on standard output
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
}

pub(super) fn run(args: Args) -> ! {
    let base = args.since.as_deref().map(|revision| (revision, "--since"));
    let opening = Opening { paths: &args.paths, base, is_staged: args.staged, ..args.gate.opening() };
    terminal::in_checkout(opening, args.flags.options(), Policy::of_check, 1, |snapshot, checkout| {
        let Checked { scope, findings } = check(snapshot, checkout, &args.paths, &args.search.filter()?)?;
        if let Some(tree) = &scope.guessed_tree {
            terminal::print_line(&format!(
                "note: there is no git repository, so only `{}` is searched",
                tree.display()
            ));
        }
        let at = |level| findings.iter().filter(|finding| finding.report.level() == level).count();
        let (errors, warnings) = (at(Level::Error), at(Level::Warning));
        match args.format {
            Format::Text => terminal::print_reports(&Vec::from_iter(findings.iter().map(Cause::naming_roots))),
            Format::Github => {
                write::to_stdout([
                    String::from_iter(findings.iter().map(|it| annotation(it, snapshot.view()))).as_str()
                ])?
            }
            Format::Json => {
                let document = json!({
                    "roots": Value::from_iter(scope.targets.iter().map(|target| target.name.as_str())),
                    "unread": Value::from_iter(scope.unread.iter().map(|path| display_path(path))),
                    "errors": errors,
                    "warnings": warnings,
                    "findings": Value::from_iter(findings.iter().map(json)),
                });
                terminal::print_json(&document, false)?;
            }
        }
        if !matches!(args.format, Format::Json) {
            let gap = if findings.is_empty() { "" } else { "\n" };
            let counts = [count(scope.targets.len(), "root"), count(errors, "error"), count(warnings, "warning")];
            terminal::print_line(&format!("{gap}Checked {}: {}, {}", counts[0], counts[1], counts[2]));
            terminal::print_unread(&scope.unread);
        }
        Ok(u8::from(findings.iter().any(|finding| snapshot.policy.fails_on(&finding.report))))
    })
}

fn json(cause: &Cause) -> Value {
    let mut finding = cause.report.json();
    finding["roots"] = cause.roots.clone().into();
    finding
}

/// A workflow command. GitHub places it by a path from the top of the repository.
fn annotation(cause: &Cause, view: &View) -> String {
    let report = cause.naming_roots();
    let text = |text: &str| printable::without_tags(&printable::lines(text)).replace('%', "%25").replace('\n', "%0A");
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let mut properties = vec![format!("title={}", report.code().unwrap_or("krender"))];
    if let (Some(file), Some(line), Some(column)) = (report.file(), report.line(), report.column()) {
        let file = from_repository_top(file, view).unwrap_or_else(|| file.to_owned());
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

fn from_repository_top(file: &str, view: &View) -> Option<String> {
    let path = Some(view.destination(file.as_ref())).filter(|path| view.exists(path))?;
    Some(with_slashes(path.strip_prefix(Repository::around(&path)?.top).ok()?))
}
