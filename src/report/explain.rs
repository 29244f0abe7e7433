//! Who set a field, or each line of a resource.

use std::path::Path;

use super::Look;
use super::page::{BOLD, CYAN, DIM, PLAIN, Page, RED};
use crate::diagnostic::Result;
use crate::diagnostic::source::Location;
use crate::kustomize::resource::Step;
use crate::review::explain::{Author, Traced};

pub(crate) fn history(traced: &Traced, field: &str, look: Look) -> Result<String> {
    let mut page = Page::new(look);
    let id = traced.resource().id();
    page.line(BOLD, &format!("{}/{} {field}", id.kind, id.name));
    for (author, value) in traced.history(field)? {
        page.line(PLAIN, "");
        let place = author.place.as_ref().map_or_else(|| "(no file)".to_owned(), ToString::to_string);
        page.put(CYAN, &place).line(DIM, &format!("  {}", describe(&author.step)));
        if let Some(value) = author.value {
            page.line(DIM, &format!("  value from {value}"));
        }
        if let Some(entry) = author.through {
            page.line(DIM, &format!("  through {entry}"));
        }
        match value {
            Some(value) => value.lines().for_each(|line| page.line(PLAIN, &format!("  {line}"))),
            None => page.line(RED, "  (removed)"),
        }
    }
    Ok(page.finish())
}

pub(crate) fn every_line(lines: &[(Option<Author>, String)], look: Look) -> String {
    let places = lines.iter().flat_map(|(author, _)| author).flat_map(|author| [&author.place, &author.value]);
    let folder = common_folder(places.flatten().map(|place| Path::new(&place.file)));
    let short = |place: &Location| place.to_string()[folder.len()..].to_owned();
    let label = |(author, _): &(Option<Author>, String)| match author {
        Some(Author { place: Some(place), value: Some(value), .. }) => format!("{} < {}", short(place), short(value)),
        Some(Author { place: Some(place), .. }) => short(place),
        Some(author) => describe(&author.step).to_owned(),
        None => String::new(),
    };
    let labels: Vec<String> = lines.iter().map(label).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let mut page = Page::new(look);
    if !folder.is_empty() {
        page.line(DIM, &format!("Files are in {folder}"));
    }
    for (label, (author, line)) in labels.iter().zip(lines) {
        let is_original = author.as_ref().is_none_or(|author| author.is_original);
        page.put(if is_original { DIM } else { CYAN }, &format!("{label:width$}")).line(PLAIN, &format!(" | {line}"));
    }
    page.finish()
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

/// A step, by the kustomization's word for it.
pub(crate) fn describe(step: &Step) -> &str {
    match step {
        Step::Read => "resource",
        Step::Generator => "generator",
        Step::Hash => "name hash",
        Step::Reference => "name reference",
        Step::Var => "vars",
        Step::Controller(field) => field,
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
