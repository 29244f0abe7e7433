//! `krender edit`.

mod add;
mod fix;
mod remove;
mod set;

use std::path::Path;

use super::terminal;
use crate::diagnostic::Result;
use crate::edit::{self, Draft, patches};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::builtin;
use crate::options::{LoadRestrictor, Options};
use crate::system::write;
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
    Fix(fix::Args),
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

pub(super) fn run(args: Args) -> u8 {
    terminal::on_disk(options(), |snapshot| {
        match args.action {
            Action::Set(what) => change(snapshot, |draft| what.apply(draft)),
            Action::Add(what) => change(snapshot, |draft| what.apply(draft)),
            Action::Remove(what) => change(snapshot, |draft| what.apply(draft)),
            Action::Fix(args) => fix::run(snapshot, &args),
            Action::AlphaListBuiltinPlugin => {
                let names =
                    builtin::GENERATORS.iter().chain(&builtin::TRANSFORMERS).flat_map(|name| [" * ", name, "\n"]);
                write::to_stdout(["Builtin plugins:\n\n"].into_iter().chain(names))
            }
        }
        .map(|()| 0)
    })
}

fn change(snapshot: &Snapshot, edit: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
    let folder = snapshot.loader.folder(snapshot.loader.root(Path::new("."))?);
    let mut draft = Draft::open(snapshot, &folder)?;
    let outcome = edit(&mut draft);
    terminal::print_reports(&snapshot.reports(std::mem::take(&mut draft.warnings), ""));
    outcome?;
    edit::save(draft.changes(Vec::new())?)
}
