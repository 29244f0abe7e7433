//! `krender build --out-dir`: many roots in one process, each to its own file.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use foldhash::HashSet;
use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};

use super::causes;
use super::terminal::{self, count};
use super::write::Staged;
use crate::diagnostic::{Diagnostic, Level, Report, Result, fold};
use crate::kustomize::engine::{Builder, Output, Session};
use crate::kustomize::load::clean;
use crate::util::lock;
use crate::util::parallel;

const FILE_NAME: &str = "rendered.yaml";

pub(super) fn build(session: &Session, roots: &[PathBuf], out: &Path) -> Result<ExitCode> {
    let started = Instant::now();
    let (places, roots): (Vec<PathBuf>, Vec<&PathBuf>) = places(session, roots)?.into_iter().unzip();
    std::fs::create_dir_all(out).map_err(|error| Diagnostic::cannot_write(out, &error))?;
    let folders = Folders { out, made: Mutex::default() };
    let progress = progress_bar(roots.len());

    let builder = Builder::new(session, &roots);
    let render = |index: usize, findings: &mut Vec<Report>| {
        let mut output = Output::new(builder.build(index)?, session)?;
        *findings = std::mem::take(&mut output.reports);
        if session.options.strict && findings.iter().any(|finding| finding.level() >= Level::Warning) {
            return Err(terminal::strict_failure("the warnings above"));
        }
        Staged::new(folders.make(&places[index])?.join(FILE_NAME), output.stream())?.commit()
    };
    let outcomes = parallel::map(&Vec::from_iter(0..roots.len()), true, |&index| {
        let mut findings = Vec::new();
        let outcome = render(index, &mut findings);
        progress.inc(1);
        (findings, outcome.err().map(|error| session.report(error)))
    });
    progress.finish_and_clear();
    // See `in_session`.
    std::mem::forget(builder);

    let (findings, errors): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    let failed = errors.iter().flatten().count();
    let failures = roots.iter().zip(errors).filter_map(|(root, error)| Some((root.as_path(), error?)));
    terminal::print_reports(
        &[fold::fold(fold::distinct(findings.into_iter().flatten())), causes::of_failures(failures)].concat(),
    );
    if io::stderr().is_terminal() {
        let failures = if failed > 0 { format!(", {failed} failed") } else { String::new() };
        let seconds = started.elapsed().as_secs_f64();
        terminal::print_line(&format!(
            "Rendered {} to {} in {seconds:.2} s{failures}",
            count(roots.len() - failed, "root"),
            out.display()
        ));
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn progress_bar(roots: usize) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("Rendering [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(roots as u64).with_style(style.progress_chars("=> "))
}

/// Each root's folder below OUT. A path that starts above the working directory loses its `/` or its `..`.
fn places<'a>(session: &Session, roots: &'a [PathBuf]) -> Result<IndexMap<PathBuf, &'a PathBuf>> {
    let here = session.loader.root(Path::new("."))?;
    let mut places = IndexMap::new();
    for root in roots {
        let absolute = clean(&here.join(root));
        let path = absolute.strip_prefix(&here).map_or_else(|_| clean(root), Path::to_owned);
        let place: PathBuf = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let first = *places.entry(place).or_insert(root);
        if first != root && clean(&here.join(first)) != absolute {
            let message = format!("`{}` and `{}` would be written to the same file", first.display(), root.display());
            return Err(Diagnostic::error(message).hint("run from a folder that holds both"));
        }
    }
    Ok(places)
}

/// The folders below OUT. None may be a link, which could lead out of it.
struct Folders<'a> {
    out: &'a Path,
    made: Mutex<HashSet<OsString>>,
}

impl Folders<'_> {
    fn make(&self, place: &Path) -> Result<PathBuf> {
        let path = self.out.join(place);
        let Some(parent) = place.parent().filter(|_| !lock(&self.made).contains(place.as_os_str())) else {
            return Ok(path);
        };
        self.make(parent)?;
        match std::fs::create_dir(&path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                return Err(Diagnostic::cannot_write(&path, &error));
            }
            Err(_) if !std::fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_dir()) => {
                return Err(Diagnostic::error(format_args!(
                    "`{}` is a link or a file, where a folder is needed",
                    path.display()
                ))
                .hint("remove it"));
            }
            _ => lock(&self.made).insert(place.as_os_str().to_owned()),
        };
        Ok(path)
    }
}
