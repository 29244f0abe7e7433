//! What an ArtifactGenerator makes, as far as that is some folders of one source under their own names.

use super::spec::Reference;
use crate::targets::tree::{self, items_at};
use crate::yaml::Node;

pub(super) struct Excerpt {
    pub(super) source: Reference,
    /// The folder of the source that is the artifact's top.
    pub(super) home: String,
    pub(super) folders: Vec<String>,
}

/// `None` if the artifact joins sources, renames, filters or merges.
pub(super) fn excerpt(generator: &Node, name: &str) -> Option<Excerpt> {
    let artifact = items_at(generator, &["spec", "artifacts"]).iter().find(|it| it.text_at(&["name"]) == name)?;
    let copies: Vec<[&str; 3]> = items_at(artifact, &["copy"]).iter().map(read_copy).collect::<Option<_>>()?;
    let [alias, home, _] = *copies.first()?;
    let source = items_at(generator, &["spec", "sources"]).iter().find(|it| it.text_at(&["alias"]) == alias)?;
    let source: Reference = tree::typed(source).ok()?;
    let is_plain = copies.iter().all(|copy| copy[..2] == [alias, home]) && &*source.kind != "ExternalArtifact";
    let folders = copies.iter().map(|[.., folder]| (*folder).to_owned()).collect();
    is_plain.then(|| Excerpt { source, home: home.to_owned(), folders })
}

/// The source's alias, the part of the folder's path that is dropped, and the folder.
fn read_copy(copy: &Node) -> Option<[&str; 3]> {
    let (alias, folder) = copy.text_at(&["from"]).strip_prefix('@')?.strip_suffix("**")?.split_once('/')?;
    let home = folder.strip_suffix(copy.text_at(&["to"]).strip_prefix("@artifact/")?)?;
    let are_folders = [folder, home].iter().all(|path| path.is_empty() || path.ends_with('/'));
    (copy.entries().len() == 2 && are_folders && !folder.contains(['*', '?', '[', '{']))
        .then_some([alias, home, folder])
}
