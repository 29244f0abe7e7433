//! `krender build`, for one root.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::flags::BuildFlags;
use super::terminal;
use super::write::{self, Staged};
use crate::build::{Output, Session};
use crate::diagnostic::{Diagnostic, Result};
use crate::resource::CLUSTER;
use crate::yaml::{emit, retype};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that holds the kustomization
    #[arg(value_name = "DIR", default_value = ".")]
    dirs: Vec<PathBuf>,
    /// Write to this file, or one file per resource if it is an existing folder
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: BuildFlags,
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::FAILURE, |session| match &args.dirs[..] {
        [dir] => build_one(session, dir, args.output.as_deref()),
        _ => Err(Diagnostic::error("`build` takes one folder")),
    })
}

fn build_one(session: &Session, dir: &Path, destination: Option<&Path>) -> Result<ExitCode> {
    let mut output = session.render(dir)?;
    terminal::print_findings(std::mem::take(&mut output.reports), &session.options)?;
    match destination {
        Some(folder) if folder.is_dir() => write_each(&output, folder)?,
        Some(file) => write::to_file(file, output.stream())?,
        None => write::to_stdout(output.stream())?,
    }
    // See `in_session`.
    std::mem::forget(output);
    Ok(ExitCode::SUCCESS)
}

/// One file per resource, under kustomize's names. All are written before any replaces an old one.
fn write_each(output: &Output, folder: &Path) -> Result<()> {
    let mut namespaces = output
        .resources
        .iter()
        .map(|resource| resource.id().effective_namespace())
        .filter(|&namespace| namespace != CLUSTER);
    let has_several = namespaces.next().is_some_and(|first| namespaces.any(|other| other != first));
    let mut staged = Vec::new();
    for resource in &output.resources {
        let (id, gvk) = (resource.id(), resource.gvk());
        let namespace = if has_several && !id.cluster_scoped { id.effective_namespace() } else { "" };
        let parts: Vec<&str> = [namespace, gvk.group, gvk.version, gvk.kind, &id.name]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        let name = parts.join("_").to_lowercase() + ".yaml";
        if name.contains(std::path::is_separator) {
            let error = Diagnostic::error(format_args!("{resource} cannot be written to a file called `{name}`"))
                .at(resource.span());
            return Err(error.hint("rename it, or give `-o` a file"));
        }
        // On this route kustomize goes straight to JSON, as it does for the items of a list.
        let document = emit::document(&retype::through_list(&resource.node, &mut Vec::new())?, &mut Vec::new())?;
        staged.push(Staged::new(folder.join(name), [document.as_str()])?);
    }
    staged.into_iter().try_for_each(Staged::commit)
}
