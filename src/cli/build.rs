//! `krender build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::flags::{self, BuildFlags};
use super::list::SearchFlags;
use super::write::{self, Staged};
use super::{many_roots, terminal};
use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::engine::{Builder, Output, Session};
use crate::kustomize::resource::CLUSTER;
use crate::yaml::{emit, json, parse_config, retype};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that holds the kustomization. `--out-dir` takes several
    #[arg(value_name = "DIR", default_value = ".")]
    dirs: Vec<PathBuf>,
    /// Write to this file, or one file per resource if it is an existing folder
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// A YAML stream, or one JSON object a line
    #[arg(long, value_name = "FORMAT", default_value = "yaml", conflicts_with = "out_dir")]
    output_format: Format,
    /// Write each root to OUT/DIR/rendered.yaml. A root that fails does not stop the others
    #[arg(long, value_name = "OUT", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// Render every top-level root under each DIR
    #[arg(long, requires = "out_dir")]
    all: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::FAILURE, |session| match (&args.dirs[..], &args.out_dir) {
        _ if !args.all && args.search.is_given() => Err(Diagnostic::error("`--include` and `--exclude` need `--all`")),
        (dirs, Some(out)) if args.all => match args.search.top_level_roots(session, dirs)? {
            roots if roots.is_empty() => Err(Diagnostic::error("there is no top-level kustomization to render")
                .hint("check the folder and the globs; the search passes over what `.gitignore` names")),
            roots => many_roots::build(session, &roots, out),
        },
        (dirs, Some(out)) => many_roots::build(session, dirs, out),
        ([dir], None) => build_one(session, dir, args.output.as_deref(), args.output_format),
        _ => Err(Diagnostic::error("one stream holds one root").hint("pass `--out-dir OUT` to render several")),
    })
}

/// `krender build DIR`, with no flags.
pub(super) fn run_plainly(dir: &Path) -> ExitCode {
    terminal::in_session(flags::without_flags(), ExitCode::FAILURE, |session| {
        build_one(session, dir, None, Format::Yaml)
    })
}

fn build_one(session: &Session, dir: &Path, destination: Option<&Path>, format: Format) -> Result<ExitCode> {
    let builder = Builder::new(session, &[dir]);
    let mut output = Output::new(builder.build(0)?, session)?;
    terminal::print_findings(std::mem::take(&mut output.reports), &session.options)?;
    let as_json = output.documents.iter().filter(|_| format == Format::Json).map(|yaml| json_line(yaml));
    let lines: Vec<String> = as_json.collect::<Result<_>>()?;
    let stream = || output.stream().filter(|_| format == Format::Yaml).chain(lines.iter().map(String::as_str));
    match destination {
        Some(folder) if folder.is_dir() => write_each(&output, folder, format)?,
        Some(file) => write::to_file(file, stream())?,
        None => write::to_stdout(stream())?,
    }
    // See `in_session`.
    std::mem::forget((output, builder));
    Ok(ExitCode::SUCCESS)
}

/// Made from the printed YAML, since printing changes some values and both formats have to agree.
fn json_line(yaml: &str) -> Result<String> {
    let source = Sources::default().add(SourceName::Label(String::new()), yaml.to_owned())?;
    let node = parse_config(&source, &mut Vec::new()).and_then(|node| json::compact(&node));
    // The error's place is in a text that the session does not know.
    Ok(node.map_err(|error| Diagnostic::error(format_args!("cannot write JSON: {error}")))? + "\n")
}

/// One file per resource, under kustomize's names. All are written before any replaces an old one.
fn write_each(output: &Output, folder: &Path, format: Format) -> Result<()> {
    let mut namespaces = output
        .resources
        .iter()
        .map(|resource| resource.id().effective_namespace())
        .filter(|&namespace| namespace != CLUSTER);
    let has_several = namespaces.next().is_some_and(|first| namespaces.any(|other| other != first));
    let mut staged = Vec::new();
    for (resource, yaml) in output.resources.iter().zip(&output.documents) {
        let (id, gvk) = (resource.id(), resource.gvk());
        let namespace = if has_several && !id.cluster_scoped { id.effective_namespace() } else { "" };
        let parts: Vec<&str> = [namespace, gvk.group, gvk.version, gvk.kind, &id.name]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        let name = parts.join("_").to_lowercase() + if format == Format::Json { ".json" } else { ".yaml" };
        if name.contains(std::path::is_separator) {
            let error = Diagnostic::error(format_args!("{resource} cannot be written to a file called `{name}`"))
                .at(resource.span());
            return Err(error.hint("rename it, or give `-o` a file"));
        }
        let document = match format {
            Format::Json => json_line(yaml)?,
            // On this route kustomize goes straight to JSON, as it does for the items of a list.
            Format::Yaml => emit::document(&retype::through_list(&resource.node, &mut Vec::new())?, &mut Vec::new())?,
        };
        staged.push(Staged::new(folder.join(name), [document.as_str()])?);
    }
    staged.into_iter().try_for_each(Staged::commit)
}
