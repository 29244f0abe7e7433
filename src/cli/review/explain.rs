//! `krender explain`.

mod select;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::paint::{BOLD, CYAN, DIM, PLAIN, Page, RED};
use crate::cli::flags::BuildFlags;
use crate::cli::terminal;
use crate::diagnostic::source::{Location, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::resource::{Resource, Step, Version};
use crate::options::Options;
use crate::review::blame::{Blame, Write};
use crate::review::secrets::masked;
use crate::yaml::emit;
use crate::yaml::path;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folder that holds the kustomization
    dir: PathBuf,
    /// The resource, by its original or its final name
    #[arg(value_name = "KIND/NAME")]
    resource: String,
    /// A path such as `spec.template.spec.containers.[name=main].image` [default: every line]
    field: Option<String>,
    /// The resource's namespace, if its name is not enough
    #[arg(long, short, value_name = "NAME")]
    namespace: Option<String>,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    flags: BuildFlags,
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(Options { traces: true, ..args.flags.options() }, ExitCode::FAILURE, |session| {
        let mut output = session.render(&args.dir)?;
        terminal::print_findings(std::mem::take(&mut output.reports), &session.options)?;
        output.resources.iter_mut().for_each(|resource| resource.record(&Step::Output, Span::NONE));
        let resource = select::resource(&output.resources, &args.resource, args.namespace.as_deref())?;
        let versions = resource.trail.versions();
        let blame = Blame { sources: &session.loader.sources, resources: &output.resources, versions };
        let hide = |version: &Version| Version { node: masked(&version.node, "***"), ..version.clone() };
        let shown = if args.show_secrets { versions.to_vec() } else { versions.iter().map(hide).collect() };
        let page = match &args.field {
            Some(field) => history(resource, field, &blame, &Blame { versions: &shown, ..blame })?,
            None => every_line(&blame, &shown)?,
        };
        page.print().map(|()| ExitCode::SUCCESS)
    })
}

fn history(resource: &Resource, field: &str, blame: &Blame, shown: &Blame) -> Result<Page> {
    let path = path::split(field);
    let (writes, values) =
        (blame.writes(path.last().map_or("", String::as_str), &blame.states(&path)?), shown.states(&path)?);
    if writes.is_empty() {
        let error = Diagnostic::error(format_args!("{resource} has no field `{field}`, and never had"));
        return Err(path::follow(&resource.node, &path)?.explain(&path, error));
    }
    let mut page = Page::for_stdout();
    page.line(BOLD, &format!("{}/{} {field}", resource.id().kind, resource.id().name));
    for write in writes {
        let Version { step, entry, .. } = &blame.versions[write.version];
        page.line(PLAIN, "");
        page.put(CYAN, &place(&write)).line(DIM, &format!("  {}", describe(step)));
        let file_of = |place: &Location| place.file.clone();
        let entry = blame.sources.locate(*entry).filter(|it| Some(file_of(it)) != write.place.as_ref().map(file_of));
        if let Some(entry) = entry {
            page.line(DIM, &format!("  through {entry}"));
        }
        match values[write.version] {
            Some(value) => {
                emit::document(value, &mut Vec::new())?.lines().for_each(|line| page.line(PLAIN, &format!("  {line}")))
            }
            None => page.line(RED, "  (removed)"),
        }
    }
    Ok(page)
}

fn every_line(blame: &Blame, shown: &[Version]) -> Result<Page> {
    let document =
        shown.last().map(|last| emit::document(&last.node, &mut Vec::new())).transpose()?.unwrap_or_default();
    let writes = blame.lines(&document)?;
    let files = writes.iter().flatten().filter_map(|write| Some(Path::new(&write.place.as_ref()?.file)));
    let folder = common_folder(files);
    let label = |write: &Option<Write>| match write {
        Some(write @ Write { place: None, .. }) => describe(&blame.versions[write.version].step).to_owned(),
        Some(write) => place(write)[folder.len()..].to_owned(),
        None => String::new(),
    };
    let labels: Vec<String> = writes.iter().map(label).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let mut page = Page::for_stdout();
    if !folder.is_empty() {
        page.line(DIM, &format!("Files are in {folder}"));
    }
    for ((label, write), line) in labels.iter().zip(&writes).zip(document.lines()) {
        let is_original = write.as_ref().is_none_or(|write| write.version == 0);
        page.put(if is_original { DIM } else { CYAN }, &format!("{label:width$}")).line(PLAIN, &format!(" | {line}"));
    }
    Ok(page)
}

/// The text, up to a separator, that all files start with.
fn common_folder<'a>(files: impl Iterator<Item = &'a Path>) -> String {
    let mut files = files.map(Path::to_string_lossy);
    let mut common = files.next().unwrap_or_default().into_owned();
    for file in files {
        while !file.starts_with(&common) {
            common.pop();
        }
    }
    common.truncate(common.rfind(std::path::is_separator).map_or(0, |separator| separator + 1));
    common
}

fn place(write: &Write) -> String {
    write.place.as_ref().map_or_else(|| "(no file)".to_owned(), ToString::to_string)
}

/// A step, by the kustomization's word for it.
fn describe(step: &Step) -> &str {
    match step {
        Step::Read => "resource",
        Step::Generator => "generator",
        Step::Hash => "name hash",
        Step::Reference => "name reference",
        Step::Var => "vars",
        Step::Output => "output",
        Step::Transformer(kind) => match kind.as_str() {
            "PatchTransformer" | "PatchStrategicMergeTransformer" | "PatchJson6902Transformer" => "patch",
            "NamespaceTransformer" => "namespace",
            "PrefixTransformer" => "namePrefix",
            "SuffixTransformer" => "nameSuffix",
            "LabelTransformer" => "labels",
            "AnnotationsTransformer" => "annotations",
            "ReplicaCountTransformer" => "replicas",
            "ImageTagTransformer" => "images",
            "ReplacementTransformer" => "replacements",
            other => other,
        },
    }
}
