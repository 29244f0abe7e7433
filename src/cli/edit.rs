//! `krender edit`.

mod add;
mod remove;
mod set;

use std::path::Path;
use std::process::ExitCode;

use super::write::Staged;
use super::{terminal, write};
use crate::diagnostic::Result;
use crate::edit::{self, Draft, Rewritten, fix, patches, vars};
use crate::kustomize::engine::{Session, builtin};
use crate::options::{LoadRestrictor, Options};
use crate::yaml::Node;

const BUILD_METADATA: [&str; 3] = ["originAnnotations", "transformerAnnotations", "managedByLabel"];

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set a field, or the value of an entry
    #[command(subcommand)]
    Set(set::Set),
    /// Add an entry
    #[command(subcommand)]
    Add(add::Add),
    /// Remove an entry
    #[command(subcommand)]
    Remove(remove::Remove),
    /// Rewrite deprecated fields as the ones that replace them
    Fix {
        /// Also turn `vars` into `replacements`, which rewrites the files that use them
        #[arg(long)]
        vars: bool,
    },
    /// List the built-in generators and transformers
    AlphaListBuiltinPlugin,
}

#[derive(clap::Args)]
struct PatchFlags {
    /// The file that holds the patch
    #[arg(long, value_name = "FILE", required_unless_present = "patch", conflicts_with = "patch")]
    path: Option<String>,
    /// The patch itself
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    patch: Option<String>,
    /// The target's API group
    #[arg(long)]
    group: Option<String>,
    /// The target's API version
    #[arg(long)]
    version: Option<String>,
    /// The target's kind
    #[arg(long)]
    kind: Option<String>,
    /// The target's name
    #[arg(long)]
    name: Option<String>,
    /// The target's namespace
    #[arg(long)]
    namespace: Option<String>,
    /// A selector for the target's labels
    #[arg(long, value_name = "SELECTOR")]
    label_selector: Option<String>,
    /// A selector for the target's annotations
    #[arg(long, value_name = "SELECTOR")]
    annotation_selector: Option<String>,
}

impl PatchFlags {
    fn entry(&self) -> Result<Node> {
        let Self { path, patch, group, version, kind, name, namespace, label_selector, annotation_selector } = self;
        if or_empty(path).is_empty() && or_empty(patch).is_empty() {
            return Err(crate::diagnostic::Diagnostic::error("the patch is empty").hint("pass `--path` or `--patch`"));
        }
        let target = [group, version, kind, name, namespace, label_selector, annotation_selector];
        Ok(patches::entry(or_empty(path), or_empty(patch), target.map(or_empty)))
    }
}

#[derive(clap::Args)]
struct MetadataOptions {
    /// Options, with commas between them
    #[arg(value_name = "OPTION", required = true, value_delimiter = ',', value_parser = BUILD_METADATA)]
    options: Vec<String>,
}

pub(super) fn or_empty(flag: &Option<String>) -> &str {
    flag.as_deref().unwrap_or_default()
}

/// An edit builds nothing, so it may follow a link or name a file outside the folder.
pub(super) fn options() -> Options {
    Options { load_restrictor: LoadRestrictor::None, jobs: Some(std::num::NonZeroUsize::MIN), ..Options::default() }
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(options(), ExitCode::FAILURE, |session| {
        match args.action {
            Action::Set(what) => change(session, |draft| what.apply(draft).map(|()| Vec::new())),
            Action::Add(what) => change(session, |draft| what.apply(draft).map(|()| Vec::new())),
            Action::Remove(what) => change(session, |draft| what.apply(draft).map(|()| Vec::new())),
            Action::Fix { vars } => fix_and_compare(session, vars),
            Action::AlphaListBuiltinPlugin => {
                let names =
                    builtin::GENERATORS.iter().chain(&builtin::TRANSFORMERS).flat_map(|name| [" * ", name, "\n"]);
                write::to_stdout(["Builtin plugins:\n\n"].into_iter().chain(names))
            }
        }
        .map(|()| ExitCode::SUCCESS)
    })
}

/// `edit` returns the other files that it changes. All are written before any replaces an old one.
fn change(session: &Session, edit: impl FnOnce(&mut Draft) -> Result<Vec<Rewritten>>) -> Result<()> {
    let folder = session.loader.folder(session.loader.root(Path::new("."))?);
    let mut draft = Draft::open(&session.loader, &folder)?;
    let outcome = edit(&mut draft);
    terminal::print_reports(&session.reports(std::mem::take(&mut draft.warnings)));
    let mut files = outcome?;
    files.push(draft.rewritten()?);
    files.retain(|(path, content)| !std::fs::read(path).is_ok_and(|old| old == *content));
    let staged: Result<Vec<_>> = files.into_iter().map(|(path, content)| Staged::of_bytes(path, &content)).collect();
    staged?.into_iter().try_for_each(Staged::commit)
}

fn fix_and_compare(session: &Session, with_vars: bool) -> Result<()> {
    // A session reads each file once, so each build needs its own.
    let render = || Session::new(options())?.render(Path::new(".")).map(|output| output.documents);
    let before = render();
    change(session, |draft| {
        fix::fix(draft)?;
        if with_vars {
            return vars::convert(draft);
        }
        if !edit::tree::items(&draft.root, "vars").is_empty() {
            draft.warn("`vars` stays; `edit fix --vars` converts it, and rewrites the files that use it");
        }
        Ok(Vec::new())
    })?;
    let warning = match (before, render()) {
        (Ok(before), Ok(after)) if before == after => return Ok(()),
        (Ok(_), Ok(_)) => edit::warning("the fixed kustomization builds to something else")
            .note("`patches` runs earlier than `patchesJson6902` did, and later than `patchesStrategicMerge`"),
        (Ok(_), Err(error)) => edit::warning(format_args!("the fixed kustomization no longer builds: {error}")),
        (Err(error), _) => edit::warning(format_args!("the builds before and after could not be compared: {error}")),
    };
    terminal::print_reports(&[session.report(warning.hint("check the change before you commit it"))]);
    Ok(())
}
