//! The cache on disk. `docs/remote.md` describes its layout.
//!
//! There are no locks. A tree gets a name that is never used again, and counts only once a record points to it. A
//! record appears by an atomic rename. Both carry a checksum, and one that fails it is simply absent.

pub(crate) mod prune;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::temporary::{self, Temporary};
use crate::diagnostic::{Diagnostic, Result};
use crate::util::lock;
use crate::util::once::OnceMap;

const LAYOUT: &str = "v1";
const RECORDS: &str = "records";
const TREES: &str = "trees";
const STAGING: &str = "staging";
/// Work in progress that is older than this was left by a killed run.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// `KRENDER_CACHE_DIR`, or `krender` in the user's cache directory.
pub(crate) fn default_dir() -> Option<PathBuf> {
    let moved = std::env::var_os("KRENDER_CACHE_DIR").filter(|dir| !dir.is_empty());
    std::path::absolute(moved.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("krender")))?).ok()
}

/// Where the entries are. `None` stands for [`default_dir`].
pub(crate) fn layout_dir(dir: Option<&Path>) -> Option<PathBuf> {
    Some(dir.map(Path::to_owned).or_else(default_dir)?.join(LAYOUT))
}

/// Removes what krender stored in `dir`, and nothing else: the user may have pointed it at a shared directory.
pub(crate) fn clean(dir: &Path) -> io::Result<()> {
    for part in [RECORDS, TREES, STAGING] {
        match fs::remove_dir_all(dir.join(LAYOUT).join(part)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    // This fails, rightly, if anything else is in it.
    let _ = fs::remove_dir(dir.join(LAYOUT));
    Ok(())
}

pub(crate) fn sha256_hex(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Names an entry. It is a hash, so a URL's credentials are never stored.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key(String);

impl Key {
    pub(crate) fn new(parts: &[&str]) -> Self {
        Self(sha256_hex(parts.join("\0").as_bytes()))
    }
}

/// A directory being filled, which [`Cache::publish`] turns into an entry.
struct StagedTree {
    dir: Temporary,
    is_in_cache: bool,
}

impl StagedTree {
    fn path(&self) -> &Path {
        self.dir.path()
    }
}

pub(crate) struct Cache {
    dir: Option<PathBuf>,
    /// The layout's directory, unless there is none that only this user can change.
    root: OnceLock<Option<PathBuf>>,
    /// The digest of each tree that this run has read, by name.
    digests: OnceMap<String, Option<String>>,
    /// Trees that could not be stored, and last until the run ends.
    unstored: Mutex<Vec<Temporary>>,
}

impl Cache {
    /// Touches nothing until it is first used. `None` stands for [`default_dir`].
    pub(crate) fn new(dir: Option<PathBuf>) -> Self {
        Self { dir, root: OnceLock::new(), digests: OnceMap::default(), unstored: Mutex::default() }
    }

    fn root(&self) -> Option<&Path> {
        self.root.get_or_init(|| open(&layout_dir(self.dir.as_deref())?).ok()).as_deref()
    }

    pub(crate) fn record(&self, key: &Key) -> Option<Vec<u8>> {
        let path = self.root()?.join(RECORDS).join(&key.0);
        let payload = read_record(&path)?;
        // `prune` goes by this. A read-only cache is never pruned.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(payload)
    }

    /// A cache that cannot be written only makes the next run slower, so this cannot fail.
    pub(crate) fn set_record(&self, key: &Key, payload: &[u8]) {
        if let Some(root) = self.root() {
            let _ = write_record(root, key, payload);
        }
    }

    /// The canonical path of the tree stored under `key`, if every file in it is as it was.
    pub(crate) fn tree(&self, key: &Key) -> Option<PathBuf> {
        let (name, digest) = self.tree_record(key)?;
        let path = self.root()?.join(TREES).join(&name);
        (self.digests.get_or_compute(name, || tree_digest(&path).ok())? == digest).then_some(path)
    }

    fn tree_record(&self, key: &Key) -> Option<(String, String)> {
        let record = String::from_utf8(self.record(key)?).ok()?;
        record.split_once(' ').map(|(name, digest)| (name.to_owned(), digest.to_owned()))
    }

    /// Has `fill` put a tree into a staged directory and say where, stores that under the key, and returns its path.
    ///
    /// If the cache's disk is full, the tree is fetched again into a temporary directory, which lasts for the run.
    pub(crate) fn store(&self, mut fill: impl FnMut(&Temporary) -> Result<(Key, PathBuf)>) -> Result<PathBuf> {
        if let Some(dir) = self.root().and_then(|root| Temporary::folder_in(&root.join(STAGING), "").ok()) {
            match fill(&dir) {
                Ok((key, part)) => return self.publish(&key, StagedTree { dir, is_in_cache: true }, &part),
                Err(error) if !is_out_of_room(&error) => return Err(error),
                Err(_) => log::info!("the cache has no room, so a temporary directory is used"),
            }
        }
        let dir = Temporary::folder()?;
        let (key, part) = fill(&dir)?;
        self.publish(&key, StagedTree { dir, is_in_cache: false }, &part)
    }

    /// Stores the directory `part` of `staged` under `key`, and returns its canonical path.
    fn publish(&self, key: &Key, staged: StagedTree, part: &Path) -> Result<PathBuf> {
        let tree = staged.path().join(part);
        let unreadable = |error| Diagnostic::error(format!("cannot read `{}`: {error}", tree.display()));
        if let Some(root) = self.root().filter(|_| staged.is_in_cache) {
            let digest = tree_digest(&tree).map_err(unreadable)?;
            if let Some((old_name, old_digest)) = self.tree_record(key) {
                let old = root.join(TREES).join(old_name);
                match tree_digest(&old) {
                    Ok(found) if found == old_digest && found == digest => return Ok(old),
                    // Another run may be reading a tree that is whole, so only a damaged one is removed.
                    Ok(found) if found == old_digest => {}
                    _ => drop(fs::remove_dir_all(old)),
                }
            }
            let name = staged.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
            let path = root.join(TREES).join(&name);
            if fs::rename(&tree, &path).is_ok() {
                self.digests.get_or_compute(name.clone(), || Some(digest.clone()));
                self.set_record(key, format!("{name} {digest}").as_bytes());
                return Ok(path);
            }
        }
        let path = dunce::canonicalize(&tree).map_err(unreadable)?;
        lock(&self.unstored).push(staged.dir);
        Ok(path)
    }
}

fn read_record(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    let payload = bytes.split_off(bytes.iter().position(|&byte| byte == b'\n')? + 1);
    (bytes.trim_ascii_end() == sha256_hex(&payload).as_bytes()).then_some(payload)
}

fn write_record(root: &Path, key: &Key, payload: &[u8]) -> io::Result<()> {
    let (staged, mut file) = Temporary::file_in(&root.join(STAGING))?;
    writeln!(file, "{}", sha256_hex(payload))?;
    file.write_all(payload)?;
    staged.keep_as(&root.join(RECORDS).join(&key.0))
}

/// git and helm tell of it only in words, which are the system's own.
fn is_out_of_room(error: &Diagnostic) -> bool {
    let said = format!("{error} {}", error.notes.concat()).to_lowercase();
    let signs =
        ["no space left", "quota exceeded", "not enough space", "out of diskspace", "unable to write", "write error"];
    signs.iter().any(|sign| said.contains(sign))
}

/// Creates the layout as far as the file system allows: a read-only cache can still be read.
fn open(root: &Path) -> io::Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(root)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let metadata = fs::metadata(root)?;
        if metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        if metadata.mode() & 0o077 != 0 {
            fs::set_permissions(root, fs::Permissions::from_mode(0o700))?;
        }
    }
    for part in [RECORDS, TREES, STAGING] {
        let _ = builder.create(root.join(part));
    }
    for entry in fs::read_dir(root.join(STAGING)).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > ABANDONED_AFTER) {
            let _ = temporary::remove(&entry.path());
        }
    }
    dunce::canonicalize(root)
}

/// A hash of the names, contents and link targets below `dir`.
fn tree_digest(dir: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    for entry in WalkDir::new(dir).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().as_encoded_bytes();
        let header = |kind: char, size: u64| format!("{kind}{} {} {size}\n", entry.depth(), name.len());
        if entry.file_type().is_file() {
            let file = File::open(entry.path())?;
            hasher.update(header('f', file.metadata()?.len()));
            let mut reader = BufReader::with_capacity(1 << 16, file);
            while let chunk @ [_, ..] = reader.fill_buf()? {
                let length = chunk.len();
                hasher.update(chunk);
                reader.consume(length);
            }
        } else if entry.path_is_symlink() {
            let target = fs::read_link(entry.path())?.into_os_string();
            hasher.update(header('l', target.len() as u64));
            hasher.update(target.as_encoded_bytes());
        } else {
            hasher.update(header('d', 0));
        }
        hasher.update(name);
    }
    Ok(hex(&hasher.finalize()))
}

#[cfg(test)]
mod tests {
    use tempfile::{NamedTempFile, TempDir};

    use super::*;

    pub(super) fn store(cache: &Cache, key: &Key, text: &str) -> PathBuf {
        let fill = |dir: &Temporary| {
            dir.write(Path::new("tree/a"), text.as_bytes()).unwrap();
            Ok((key.clone(), "tree".into()))
        };
        cache.store(fill).unwrap()
    }

    #[test]
    fn a_tree_that_the_cache_has_no_room_for_goes_elsewhere() {
        let dir = TempDir::new().unwrap();
        let cache = Cache::new(Some(dir.path().to_owned()));
        let fill = |staged: &Temporary| {
            if staged.path().starts_with(dunce::canonicalize(dir.path()).unwrap()) {
                return Err(Diagnostic::error("git failed").note("fatal: write error: No space left on device"));
            }
            staged.write(Path::new("tree/a"), b"one").unwrap();
            Ok((Key::new(&["k"]), "tree".into()))
        };
        assert_eq!(fs::read(cache.store(fill).unwrap().join("a")).unwrap(), b"one");
    }

    #[test]
    fn a_damaged_tree_is_absent_and_can_be_stored_again() {
        let (dir, key) = (TempDir::new().unwrap(), Key::new(&["k"]));
        let next_run = || Cache::new(Some(dir.path().to_owned()));
        let damages: [fn(&Path) -> io::Result<()>; 4] = [
            |tree| fs::write(tree.join("a"), "two"),
            |tree| fs::remove_file(tree.join("a")),
            |tree| fs::write(tree.join("b"), ""),
            |tree| fs::remove_dir_all(tree),
        ];
        for damage in damages {
            let tree = store(&next_run(), &key, "one");
            assert_eq!(next_run().tree(&key).as_ref(), Some(&tree));
            assert_eq!(store(&next_run(), &key, "one"), tree);
            assert_eq!(fs::read_dir(tree.parent().unwrap()).unwrap().count(), 1);
            damage(&tree).unwrap();
            assert_eq!(next_run().tree(&key), None);
        }
    }

    #[test]
    fn a_truncated_record_is_absent() {
        let (dir, key) = (TempDir::new().unwrap(), Key::new(&["k"]));
        let cache = Cache::new(Some(dir.path().to_owned()));
        cache.set_record(&key, b"a\nb");
        assert_eq!(cache.record(&key).unwrap(), b"a\nb");
        let path = dir.path().join("v1/records").join(&key.0);
        let bytes = fs::read(&path).unwrap();
        for length in 0..bytes.len() {
            fs::write(&path, &bytes[..length]).unwrap();
            assert_eq!(cache.record(&key), None);
        }
    }

    #[test]
    fn without_a_cache_a_tree_lasts_for_the_run() {
        let file = NamedTempFile::new().unwrap();
        let cache = Cache::new(Some(file.path().join("below-a-file")));
        let tree = store(&cache, &Key::new(&["k"]), "one");
        assert_eq!(fs::read(tree.join("a")).unwrap(), b"one");
        drop(cache);
        assert!(!tree.exists());
    }

    /// Later releases must keep reading this.
    #[test]
    fn reads_layout_v1() {
        let dir = TempDir::new().unwrap();
        let record = format!("name {}", sha256_hex(b"f1 1 3\nonea"));
        fs::create_dir_all(dir.path().join("v1/trees/name")).unwrap();
        fs::create_dir_all(dir.path().join("v1/records")).unwrap();
        fs::write(dir.path().join("v1/trees/name/a"), "one").unwrap();
        let record = format!("{}\n{record}", sha256_hex(record.as_bytes()));
        fs::write(dir.path().join("v1/records").join(sha256_hex(b"a\0b")), record).unwrap();
        assert!(Cache::new(Some(dir.path().to_owned())).tree(&Key::new(&["a", "b"])).unwrap().ends_with("name"));
    }

    #[test]
    fn clean_spares_other_files() {
        let (dir, key) = (TempDir::new().unwrap(), Key::new(&["k"]));
        let tree = store(&Cache::new(Some(dir.path().to_owned())), &key, "one");
        fs::write(dir.path().join("v1/mine"), "").unwrap();
        clean(dir.path()).unwrap();
        assert!(!tree.exists() && dir.path().join("v1/mine").exists());
    }
}
