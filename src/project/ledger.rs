//! Which files of an output folder krender has written, so that `--prune` removes no other.
//!
//! The list is kept in the cache, which leaves the folder with nothing but output. From the first `--prune` it is in the
//! folder too, and so goes along when that is committed.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::system::cache::Key;
use crate::system::files::View;
use crate::system::write::{self, Staged};
use crate::util::paths::with_slashes;

const FILE_NAME: &str = ".krender-written";
const HEADER: &str = "krender-written 1\n";

/// A file's length and checksum.
pub(super) fn mark<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> String {
    let (mut sum, mut length) = (adler2::Adler32::new(), 0);
    for piece in pieces {
        sum.write_slice(piece);
        length += piece.len();
    }
    format!("{length}-{:08x}", sum.checksum())
}

fn read(text: &[u8]) -> Vec<(PathBuf, String)> {
    let text = String::from_utf8_lossy(text);
    let rows = text
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once(' '))
        .map(|(mark, path)| (PathBuf::from(path), mark.to_owned()));
    rows.filter(|(path, _)| path.components().all(|part| matches!(part, Component::Normal(_)))).collect()
}

/// Adds what was just written. With `is_gone`, removes the other files that it names, and returns those.
pub(super) fn update(
    snapshot: &Snapshot,
    out: &Path,
    written: Vec<(PathBuf, String)>,
    is_gone: Option<&dyn Fn(&Path) -> bool>,
) -> Result<Vec<PathBuf>> {
    let (disk, cache) = (View::disk(), &snapshot.services.fetcher.cache);
    let out = disk.destination(out);
    let (key, file) = (Key::new(&["out-dir", &out.to_string_lossy()]), out.join(FILE_NAME));
    let in_folder = disk.read(&file).ok();
    let mut files: BTreeMap<_, _> = cache.record(&key).iter().chain(&in_folder).flat_map(|text| read(text)).collect();
    let mut removed = Vec::new();
    for (place, _) in &written {
        files.remove(place);
    }
    let (gone, mut files): (BTreeMap<_, _>, _) =
        files.into_iter().partition(|(place, _)| is_gone.is_some_and(|it| it(place)));
    for (place, known) in gone {
        // A file that has been edited since, or that a link leads to, is the user's.
        let path = out.join(&place);
        if disk.destination(&path) == path && disk.read(&path).is_ok_and(|it| mark([&it[..]].into_iter()) == known) {
            write::remove_below(&out, &place)?;
            removed.push(place);
        }
    }
    files.extend(written);
    let rows = files.iter().map(|(place, mark)| format!("{mark} {}\n", with_slashes(place).replace('\n', " ")));
    let text = HEADER.to_owned() + &String::from_iter(rows);
    cache.set_record(&key, text.as_bytes());
    if is_gone.is_some() || in_folder.is_some() {
        Staged::new(file, [text.as_str()])?.commit()?;
    }
    Ok(removed)
}
