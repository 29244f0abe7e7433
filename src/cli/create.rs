//! `krender create`.

use std::path::Path;

use super::edit::{options, or_empty};
use super::terminal;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{Draft, detect, fix, metadata, tree};
use crate::kustomize::Snapshot;
use crate::kustomize::file::FILE_NAMES;
use crate::system::readers::Readers;
use crate::system::write;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "create")]
pub(super) struct Args {
    /// Files, patterns, folders or URLs for `resources`
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    resources: Vec<String>,
    /// Add every file in this folder that holds resources
    #[arg(long)]
    autodetect: bool,
    /// With --autodetect, search the folders below too
    #[arg(long)]
    recursive: bool,
    /// Set `namespace`
    #[arg(long)]
    namespace: Option<String>,
    /// Set `namePrefix`
    #[arg(long, value_name = "PREFIX", allow_hyphen_values = true)]
    nameprefix: Option<String>,
    /// Set `nameSuffix`
    #[arg(long, value_name = "SUFFIX", allow_hyphen_values = true)]
    namesuffix: Option<String>,
    /// Set `commonLabels`
    #[arg(long, value_name = "KEY:VALUE", value_delimiter = ',')]
    labels: Vec<String>,
    /// Set `commonAnnotations`
    #[arg(long, value_name = "KEY:VALUE", value_delimiter = ',')]
    annotations: Vec<String>,
}

pub(super) fn run(args: Args) -> u8 {
    terminal::on_disk(options(), |snapshot| write(snapshot, args).map(|()| 0))
}

pub(super) fn write(snapshot: &Snapshot, mut args: Args) -> Result<()> {
    // A script may pass an empty variable.
    for list in [&mut args.resources, &mut args.labels, &mut args.annotations] {
        list.retain(|word| !word.is_empty());
    }
    if let Some(name) = FILE_NAMES.iter().find(|name| snapshot.view().kind(Path::new(name)).is_some()) {
        return Err(Diagnostic::error(format_args!("`{name}` exists already")).hint("`edit` changes it"));
    }
    let loader = &snapshot.loader;
    let folder = loader.folder(loader.root(Path::new("."))?);
    let mut draft = Draft::of(snapshot, &folder, FILE_NAMES[0], loader.inline("", Span::NONE)?)?;
    fix::add_header(&mut draft.root);
    let mut resources = draft.existing(&args.resources)?;
    if args.autodetect {
        resources.extend(detect::resources(&draft, Path::new(""), args.recursive)?);
    }
    draft.add_paths("resources", &resources);
    for (field, flag) in
        [("namePrefix", &args.nameprefix), ("nameSuffix", &args.namesuffix), ("namespace", &args.namespace)]
    {
        tree::set_text(&mut draft.root, field, or_empty(flag));
    }
    for (field, words) in [(metadata::LABELS, &args.labels), (metadata::ANNOTATIONS, &args.annotations)] {
        metadata::add(&mut draft.root, field, &metadata::parse(words)?, true)?;
    }
    write::to_file(Path::new(draft.name), [draft.text()?.as_str()], Readers::Anyone)
}
