//! A source that is a plain folder of manifests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::source::{Source, SourceName, Sources, decode, display_path};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::go::glob::Glob;
use crate::kube::printed::{as_str, as_written};
use crate::kustomize::file::settings;
use crate::system::files::Kind;
use crate::targets::chart::is_about_kustomize;
use crate::targets::outcome::skip;
use crate::targets::planning::Planning;
use crate::targets::recipe::Part;
use crate::targets::sources::{Manifests, Tree};
use crate::util::paths::with_slashes;
use crate::yaml::de::Text;
use crate::yaml::{Node, find_repeated_keys, parse_stream};

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

settings! {
    struct Options {
        recurse: bool,
        include: Text,
        exclude: Text,
        disable_extension_filter: bool,
    }
}

pub(super) fn plan(planning: &mut Planning, tree: &Arc<Tree>, folder: &Path, options: &Options) -> Result<Part> {
    let view = tree.view();
    let found: Vec<(PathBuf, Kind)> = match options.recurse {
        true => view.files_under(folder),
        false => view.list_found(folder).into_iter().flatten().map(|(name, kind)| (folder.join(name), kind)).collect(),
    };
    planning.reads_files(tree, folder, if options.recurse { "**" } else { "*" });
    // A pattern that makes no sense matches nothing.
    let [include, exclude] =
        [&options.include, &options.exclude].map(|it| Glob::extended(it).map(Glob::across_slashes));
    let mut files = Vec::new();
    for (path, kind) in found {
        let (inner, end) =
            (with_slashes(path.strip_prefix(folder).unwrap_or(&path)), path.extension().unwrap_or_default());
        let matches = |glob: &Option<Glob>| glob.as_ref().is_some_and(|glob| glob.matches(&inner));
        let is_manifest =
            options.disable_extension_filter || ["yaml", "yml", "json", "jsonnet"].iter().any(|it| end == *it);
        if kind == Kind::Folder
            || !is_manifest
            || matches(&exclude)
            || !(options.include.is_empty() || matches(&include))
        {
            continue;
        }
        if end == "jsonnet" {
            let reason = skip(format_args!("`{}` is jsonnet, which krender does not run", display_path(&path)));
            planning.skip(reason.caused_by("krender does not run jsonnet"));
            // It may import any file beside it.
            planning.reads(tree, folder);
        }
        if kind == Kind::Link {
            planning.reads(tree, &path);
        }
        // A link to nothing is passed over, and one that leads out of the repository is an error.
        if kind == Kind::File || view.is_file(&path) || view.admit(&view.destination(&path)).is_err() {
            files.push(path);
        }
    }
    Ok(Part::files(planning, tree.clone(), files, read))
}

/// YAML that is no manifest is passed over, unless its file looks like one.
pub(super) fn read(tree: &Tree, path: &Path) -> Result<Manifests> {
    let text = decode(tree.read(path, &display_path(path))?).0;
    if text.contains(SKIP_MARK) {
        return Ok(Manifests::default());
    }
    let is_json = path.extension().is_some_and(|end| end == "json");
    let looks_like_one = is_json || ["apiVersion:", "kind:", "metadata:"].iter().all(|word| text.contains(word));
    let source = tree.snapshot.sources().add(SourceName::File(path.to_owned()), text)?;
    if let Some(error) = is_json.then(|| serde_json::from_str::<serde::de::IgnoredAny>(&source.text).err()).flatten() {
        return Err(Diagnostic::error(format_args!("this file is not one JSON object: {error}")).at(source.span(0)));
    }
    let stream = match documents(&source, tree.snapshot.sources()) {
        Err(_) if !looks_like_one => return Ok(Manifests::default()),
        stream => stream?,
    };
    let mut objects = Vec::new();
    let mut findings = Vec::new();
    for document in stream.objects.iter().filter(|document| !document.is_null()) {
        let object = as_written(document)?;
        match object.get("kind").and_then(as_str).filter(|kind| !kind.is_empty()) {
            Some(_) => objects.push(object),
            None if objects.is_empty() && !looks_like_one => return Ok(Manifests::default()),
            None => {
                let error = Diagnostic::error("this document has no `kind`").at(document.span);
                return Err(error.hint("leave the file out with `directory.exclude`, if it is no manifest"));
            }
        }
        if tree.snapshot.policy.wants(code::DUPLICATE_KEY) {
            find_repeated_keys(document, &mut findings);
        }
    }
    findings.extend(stream.findings.into_iter().filter(|finding| !is_about_kustomize(finding)));
    Ok(Manifests { objects, findings })
}

/// Argo CD takes a file for JSON objects in a row if it can, and else cuts it at each line that starts with `---`.
fn documents(source: &Source, sources: &Sources) -> Result<Manifests> {
    if let Some(objects) = json_objects(source, sources)? {
        return Ok(Manifests { objects, findings: Vec::new() });
    }
    let text = &source.text;
    for (at, _) in text.match_indices("---").filter(|(at, _)| *at == 0 || text.as_bytes()[at - 1] == b'\n') {
        let rest = text[at + 3..].lines().next().unwrap_or_default().trim();
        if !rest.is_empty() && !rest.starts_with('#') {
            let error = Diagnostic::error("Argo CD takes nothing but a comment after `---`").at(source.span(at));
            return Err(error.hint("start the document on the next line"));
        }
    }
    let stream = parse_stream(source)?;
    Ok(Manifests { objects: stream.documents, findings: stream.findings })
}

/// `None` unless the text is several of them.
fn json_objects(source: &Source, sources: &Sources) -> Result<Option<Vec<Node>>> {
    let text = &source.text;
    if !text.trim_start().starts_with('{') {
        return Ok(None);
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let mut ends = vec![0];
    while let Some(value) = values.next() {
        if value.is_err() {
            return Ok(None);
        }
        ends.push(values.byte_offset());
    }
    if ends.len() <= 2 {
        return Ok(None);
    }
    let mut objects = Vec::new();
    for pair in ends.windows(2) {
        let piece = text[pair[0]..pair[1]].trim_start();
        let name = SourceName::Embedded(source.span(pair[1] - piece.len()));
        objects.extend(parse_stream(&*sources.add(name, piece.to_owned())?)?.documents);
    }
    Ok(Some(objects))
}
