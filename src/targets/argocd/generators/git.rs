//! The git generator: a set of parameters for each folder that matches, or for each entry of each file that does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Generators, as_parameters};
use crate::diagnostic::source::{SourceName, decode};
use crate::go::glob::Glob;
use crate::system::files::Kind;
use crate::targets::argocd::source;
use crate::targets::argocd::templates::{Parameters, normalized};
use crate::targets::inputs::{Pattern, has_file};
use crate::targets::sources::{Origin, Tree};
use crate::targets::tree::{self, items_at};
use crate::template::{Error, Map, Result, Value};
use crate::util::parallel;
use crate::util::paths::with_slashes;
use crate::yaml::Node;

pub(super) fn generate(generators: &mut Generators, generator: &Node) -> Result<Vec<Parameters>> {
    let (cluster, at) = (generators.planning.cluster, generator.get("repoURL").unwrap_or(generator).span);
    let origin = source::origin(cluster, generator.text_at(&["repoURL"]), generator.text_at(&["revision"]));
    let tree = source::plain(cluster, &origin.map_err(|error| error.at(at))?)?;
    let mut all = Vec::new();
    match ["directories", "files"].map(|field| items_at(generator, &[field])) {
        [[], []] => return Err(Error::failed("a git generator needs `directories` or `files`").at(generator.span)),
        [[], files] => {
            if let Some(absolute) = files.iter().find(|entry| entry.text_at(&["path"]).starts_with('/')) {
                return Err(Error::failed("this `path` cannot start with `/`").at(absolute.span));
            }
            for file in matching(generators, &tree, files, false) {
                let (folder, name) = file.rsplit_once('/').unwrap_or((".", &file));
                for parameters in read(generators, &tree, &file)? {
                    add_path(generators, generator, &parameters, folder, Some(name));
                    all.push(parameters);
                }
            }
        }
        [folders, _] => {
            for folder in matching(generators, &tree, folders, true) {
                all.push(Parameters::default());
                add_path(generators, generator, &all[all.len() - 1], &folder, None);
            }
        }
    }
    all.iter().try_for_each(|parameters| generators.add_values(generator, parameters))?;
    Ok(all)
}

/// The paths from the top that some pattern matches and none excludes, sorted.
fn matching(generators: &mut Generators, tree: &Tree, patterns: &[Node], are_folders: bool) -> BTreeSet<String> {
    let (mut included, mut excluded) = (BTreeSet::new(), BTreeSet::new());
    for entry in patterns {
        let written = entry.text_at(&["path"]);
        // Files are matched as git matches them: `*` crosses slashes, and a folder stands for all in it.
        let pattern = match written.trim_start_matches("./") {
            _ if are_folders => written.to_owned(),
            "" | "." => "*".to_owned(),
            folder if tree.view().is_folder(&tree.place(folder)) => format!("{}/*", folder.trim_end_matches('/')),
            other => other.to_owned(),
        };
        let Some(glob) = Glob::plain(&pattern).map(|glob| if are_folders { glob } else { glob.across_slashes() })
        else {
            continue;
        };
        let fixed = &pattern[..pattern.find(['*', '?', '[', '\\']).unwrap_or(pattern.len())];
        let start = tree.place(fixed.rsplit_once('/').map_or("", |(folder, _)| folder));
        let mut found = Vec::new();
        match are_folders {
            _ if tree.view().destination(&start) != start => {}
            true => {
                let depth = pattern[fixed.rfind('/').map_or(0, |at| at + 1)..].split('/').count();
                found = folders_below(tree, &start, depth);
            }
            false => found.extend(tree.view().files_under(&start).into_iter().map(|(file, _)| file)),
        }
        let mut paths = Vec::new();
        for path in found.iter().filter_map(|path| path.strip_prefix(&tree.top).ok()).map(with_slashes) {
            let is_hidden_folder = are_folders && path.split('/').any(|name| name.starts_with('.'));
            if glob.matches(&path) && !is_hidden_folder {
                paths.push(path);
            }
        }
        if tree.origin == Origin::Checkout {
            let matched_folders = are_folders.then(|| paths.iter().map(|path| tree.place(path)).collect());
            generators.planning.inputs.patterns.push(Pattern { top: tree.top.clone(), start, glob, matched_folders });
        }
        if entry.text_at(&["exclude"]) == "true" {
            excluded.extend(paths);
        } else {
            included.extend(paths);
        }
    }
    &included - &excluded
}

/// The folders that many levels down. git has none that is empty.
/// Those that lie `depth` levels below `start`, and that git would have.
fn folders_below(tree: &Tree, start: &Path, depth: usize) -> Vec<PathBuf> {
    let view = tree.view();
    let mut folders = vec![start.to_owned()];
    for _ in 0..depth {
        for folder in std::mem::take(&mut folders) {
            let entries = view.list_found(&folder).unwrap_or_default();
            folders.extend(entries.iter().filter(|(_, kind)| *kind == Kind::Folder).map(|(name, _)| folder.join(name)));
        }
    }
    let mut have_files = parallel::map(&folders, true, |folder| has_file(view, folder)).into_iter();
    folders.retain(|_| have_files.next() == Some(true));
    folders
}

/// A file holds one map or a list of maps.
fn read(generators: &mut Generators, tree: &Tree, file: &str) -> Result<Vec<Parameters>> {
    let (path, dialect) = (tree.place(file), generators.dialect);
    generators.planning.reads(tree, &path);
    let content =
        tree::parse(SourceName::File(path.clone()), decode(tree.read(&path, file)?).0, tree.snapshot.sources())?;
    let in_dialect = |node: &Node| match as_parameters(node)? {
        nested if dialect.is_go => Ok(nested),
        nested => {
            Ok(Rc::new(dialect.flattened(&nested)?.into_iter().map(|(key, text)| (key, Value::from(text))).collect()))
        }
    };
    content.as_list().unwrap_or(std::slice::from_ref(&content)).iter().map(in_dialect).collect()
}

fn add_path(generators: &Generators, generator: &Node, parameters: &Parameters, folder: &str, file: Option<&str>) {
    let (prefix, base) = (generator.text_at(&["pathParamPrefix"]), folder.rsplit('/').next().unwrap_or_default());
    let mut fields = vec![("basename", base.to_owned()), ("basenameNormalized", normalized(base))];
    fields.extend(
        file.into_iter().flat_map(|name| [("filename", name.to_owned()), ("filenameNormalized", normalized(name))]),
    );
    if generators.dialect.is_go {
        let path = Map::from_iter(fields.into_iter().map(|(key, text)| (key, Value::from(text))));
        path.insert("path", folder);
        path.insert("segments", Value::strings(folder.split('/')));
        return match prefix {
            "" => parameters.insert("path", path),
            _ => parameters.insert(prefix, Map::from_iter([("path", Value::from(path))])),
        };
    }
    let name = if prefix.is_empty() { "path".to_owned() } else { format!("{prefix}.path") };
    fields.into_iter().for_each(|(key, text)| parameters.insert(format!("{name}.{key}"), text));
    folder.split('/').enumerate().for_each(|(index, segment)| parameters.insert(format!("{name}[{index}]"), segment));
    parameters.insert(name, folder);
}
