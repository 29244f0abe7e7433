//! `--watch`: running a command again whenever one of its inputs changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::settings::Given;
use super::terminal;
use crate::diagnostic::source::{Sources, display_path, has_manifest_extension};
use crate::diagnostic::{Report, Result};
use crate::session::{Launch, Request, Revisions, Session, select};
use crate::system::files::View;
use crate::system::watch::{DiskChange, SETTLING_TIME, Watch};

/// Returns only if nothing can be watched, with `on_error`.
pub(super) fn in_session(given: Given, on_error: u8, command: impl Fn(&mut Session) -> Result<u8> + Sync) -> u8 {
    terminal::run(given.build.options().jobs, on_error, |_| {
        let launch = given.launch()?;
        let (tell, changes) = mpsc::channel();
        let _watch = Watch::start(&folders_of(&launch), move |change| drop(tell.send(change)))?;
        let mut session = None;
        loop {
            run_once(&launch, &mut session, &command);
            terminal::print_line("Watching for changes");
            let Some(cause) = wait_for_input(&changes, &launch, &mut session) else { return Ok(on_error) };
            terminal::print_line(&format!("\n{cause}"));
        }
    })
}

fn folders_of(launch: &Launch) -> Vec<PathBuf> {
    let disk = View::disk();
    let Launch { opening, flags, .. } = launch;
    let mut paths =
        Vec::from_iter(opening.paths.iter().chain(&opening.allowed).chain(&flags.options.policies).cloned());
    paths.extend(flags.options.crds.iter().filter(|path| disk.exists(path)).cloned());
    if opening.paths.is_empty() {
        paths.push(disk.here.clone());
    }
    let folder_of = |path: PathBuf| path.ancestors().find(|folder| disk.is_folder(folder)).map(Path::to_owned);
    paths.iter().filter_map(|path| folder_of(disk.destination(path))).collect()
}

fn run_once(launch: &Launch, session: &mut Option<Session>, command: &impl Fn(&mut Session) -> Result<u8>) {
    if session.is_none() {
        let sources = Arc::new(Sources::default());
        match Session::open(View::disk(), launch.clone(), sources.clone()) {
            Ok(opened) => *session = Some(opened),
            Err(error) => terminal::print_reports(&[Report::new(error, &sources)]),
        }
    }
    if let Some(session) = session
        && let Err(error) = command(session)
    {
        terminal::print_reports(&[Report::new(error, session.sources())]);
    }
}

/// Returns a line that says what has changed. The session has been told, or is gone.
fn wait_for_input(changes: &Receiver<DiskChange>, launch: &Launch, session: &mut Option<Session>) -> Option<String> {
    loop {
        let mut batch = BTreeSet::from([changes.recv().ok()?]);
        std::thread::sleep(SETTLING_TIME);
        batch.extend(changes.try_iter());
        if batch.contains(&DiskChange::Everything) || (launch.opening.is_staged && batch.contains(&DiskChange::Index)) {
            *session = None;
            return Some("The repository has changed".to_owned());
        }
        let mut paths = Vec::new();
        for change in batch {
            match (change, &mut *session) {
                (DiskChange::Path(path), Some(session)) if session.may_read(&path) => {
                    session.note_change(&path);
                    paths.push(path);
                }
                (DiskChange::Path(path), None) if path.extension().is_some_and(|end| end == "toml") => paths.push(path),
                _ => {}
            }
        }
        if let Some(path) = paths.iter().find(|path| session.as_mut().is_none_or(|session| is_input(path, session))) {
            return Some(format!("{} has changed", display_path(path)));
        }
    }
}

/// A manifest that nothing reads may be a stray or a CRD, and a name without an ending may be a folder that is gone.
fn is_input(path: &Path, session: &mut Session) -> bool {
    let Ok(revisions) = session.revisions() else { return true };
    let is_gone = path.extension().is_none() && !revisions.new.view().is_file(path);
    let request = Request { touched: &[path.to_owned()], ..Request::default() };
    let is_read = || select(&Revisions::of(revisions.new.clone()), request).map_or(true, |it| !it.targets.is_empty());
    has_manifest_extension(path) || path.ends_with(".gitignore") || is_gone || is_read()
}
