//! Bounding the cache by age and by size. A record's modification time is when a run last used it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use walkdir::WalkDir;

use super::{LAYOUT, RECORDS, TREES, read_record};
use crate::system::temporary;

/// A tree's record holds a checksum, a name and a digest. A longer one is a download.
const LONGEST_TREE_RECORD: u64 = 256;

#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub(crate) unused_for: Option<Duration>,
    pub(crate) bytes: Option<u64>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) entries: usize,
    pub(crate) bytes: u64,
}

struct CacheEntry {
    /// The record comes first: without it, no run takes up the tree.
    paths: Vec<PathBuf>,
    unused_for: Duration,
    bytes: u64,
}

impl CacheEntry {
    fn of(paths: Vec<PathBuf>) -> CacheEntry {
        let modified = fs::symlink_metadata(&paths[0]).and_then(|metadata| metadata.modified());
        let files = paths.iter().flat_map(|path| WalkDir::new(path).follow_root_links(false)).flatten();
        CacheEntry {
            unused_for: modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default(),
            bytes: files.filter_map(|file| file.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum(),
            paths,
        }
    }
}

/// Removes the entries that were used longest ago, until the bounds hold. Gives what it removed and what it kept.
pub(crate) fn prune(dir: &Path, bounds: Bounds) -> io::Result<[Tally; 2]> {
    let mut entries = entries(&dir.join(LAYOUT))?;
    entries.sort_by_key(|entry| entry.unused_for);
    let (mut removed, mut kept) = (Tally::default(), Tally::default());
    for entry in entries {
        let stays = removed.entries == 0
            && bounds.unused_for.is_none_or(|longest| entry.unused_for < longest)
            && bounds.bytes.is_none_or(|most| kept.bytes + entry.bytes <= most);
        if !stays {
            entry.paths.iter().try_for_each(|path| temporary::remove(path))?;
        }
        let tally = if stays { &mut kept } else { &mut removed };
        tally.entries += 1;
        tally.bytes += entry.bytes;
    }
    Ok([removed, kept])
}

/// Each record with its tree, and each tree that has lost its record.
fn entries(root: &Path) -> io::Result<Vec<CacheEntry>> {
    let mut trees = names_in(&root.join(TREES))?;
    let mut entries = Vec::new();
    for name in names_in(&root.join(RECORDS))? {
        let record = root.join(RECORDS).join(name);
        let tree = tree_named_by(&record).and_then(|name| trees.take(&name)).map(|name| root.join(TREES).join(name));
        entries.push(CacheEntry::of([record].into_iter().chain(tree).collect()));
    }
    entries.extend(trees.into_iter().map(|name| CacheEntry::of(vec![root.join(TREES).join(name)])));
    Ok(entries)
}

fn tree_named_by(record: &Path) -> Option<OsString> {
    if fs::metadata(record).ok()?.len() > LONGEST_TREE_RECORD {
        return None;
    }
    Some(String::from_utf8(read_record(record)?).ok()?.split_once(' ')?.0.into())
}

fn names_in(folder: &Path) -> io::Result<HashSet<OsString>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(HashSet::new()),
        listing => listing?.map(|entry| Ok(entry?.file_name())).collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::super::tests::store;
    use super::super::{Cache, Key};
    use super::*;

    const DAY: Duration = Duration::from_secs(24 * 60 * 60);

    /// Trees of 10,000 bytes, named for the days since their last use.
    fn cache_of(ages: &[u32]) -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        for age in ages {
            let key = Key::new(&[&age.to_string()]);
            store(&Cache::new(Some(dir.path().to_owned())), &key, &"x".repeat(10_000));
            let record = fs::File::options().write(true).open(dir.path().join("v1/records").join(key.0)).unwrap();
            record.set_modified(SystemTime::now() - DAY * *age).unwrap();
        }
        dir
    }

    fn has(dir: &Path, age: u32) -> bool {
        Cache::new(Some(dir.to_owned())).tree(&Key::new(&[&age.to_string()])).is_some()
    }

    #[test]
    fn what_was_not_used_for_too_long_goes() {
        let dir = cache_of(&[1, 40, 50]);
        assert!(has(dir.path(), 50), "which counts as a use");
        let [removed, kept] = prune(dir.path(), Bounds { unused_for: Some(DAY * 30), bytes: None }).unwrap();
        assert_eq!((removed.entries, kept.entries), (1, 2));
        assert_eq!([1, 40, 50].map(|age| has(dir.path(), age)), [true, false, true]);
        assert_eq!(fs::read_dir(dir.path().join("v1/trees")).unwrap().count(), 2);
    }

    #[test]
    fn the_longest_unused_go_until_the_rest_fits() {
        let dir = cache_of(&[3, 1, 2]);
        let [_, kept] = prune(dir.path(), Bounds { unused_for: None, bytes: Some(25_000) }).unwrap();
        assert!((20_000..25_000).contains(&kept.bytes));
        assert_eq!([1, 2, 3].map(|age| has(dir.path(), age)), [true, true, false]);
    }

    #[test]
    fn a_tree_without_its_record_counts_too() {
        let dir = cache_of(&[1]);
        fs::remove_dir_all(dir.path().join("v1/records")).unwrap();
        let tallies = prune(dir.path(), Bounds { unused_for: None, bytes: Some(0) }).unwrap();
        assert_eq!(tallies, [Tally { entries: 1, bytes: 10_000 }, Tally::default()]);
    }
}
