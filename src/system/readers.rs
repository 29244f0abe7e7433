//! Who may read a file, so that what is made from it is no more readable than it is.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub(crate) enum Readers {
    #[default]
    Anyone,
    /// The owner, and the group with this id.
    Group(u32),
    Owner,
}

impl Readers {
    /// Those who are among both.
    pub(crate) fn and(self, other: Readers) -> Readers {
        match (self, other) {
            (Readers::Anyone, readers) | (readers, Readers::Anyone) => readers,
            _ if self == other => self,
            _ => Readers::Owner,
        }
    }

    /// Those who may read a file, or enter a folder.
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Readers {
        use std::os::unix::fs::MetadataExt;
        let bit = if metadata.is_dir() { 0o1 } else { 0o4 };
        if metadata.is_symlink() || metadata.mode() & bit != 0 {
            Readers::Anyone
        } else if metadata.mode() & bit << 3 != 0 {
            Readers::Group(metadata.gid())
        } else {
            Readers::Owner
        }
    }

    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Readers {
        Readers::Anyone
    }
}

/// Who may read all of some files.
#[derive(Clone, Copy, Default)]
pub(crate) struct Secrecy {
    /// By their own modes.
    pub(crate) by_mode: Readers,
    /// By the folders above them that are not above the destination too.
    by_place: Readers,
}

impl Secrecy {
    /// The paths are absolute. A folder stands for all that is in it, and a path that leads nowhere for nothing.
    pub(crate) fn of<'a>(sources: impl IntoIterator<Item = &'a PathBuf>, destination: &Path) -> Secrecy {
        let mut secrecy = Secrecy::default();
        let mut folders = BTreeSet::new();
        for source in sources {
            let Ok(metadata) = std::fs::symlink_metadata(source) else { continue };
            secrecy.by_mode = secrecy.by_mode.and(Readers::of(&metadata));
            if metadata.is_dir() {
                for inner in WalkDir::new(source).into_iter().flatten().filter_map(|entry| entry.metadata().ok()) {
                    secrecy.by_mode = secrecy.by_mode.and(Readers::of(&inner));
                }
            }
            folders.extend(source.ancestors().skip(1).take_while(|folder| !destination.starts_with(folder)));
        }
        for metadata in folders.into_iter().filter_map(|folder| std::fs::metadata(folder).ok()) {
            secrecy.by_place = secrecy.by_place.and(Readers::of(&metadata));
        }
        secrecy
    }

    pub(crate) fn and(self, other: Secrecy) -> Secrecy {
        Secrecy { by_mode: self.by_mode.and(other.by_mode), by_place: self.by_place.and(other.by_place) }
    }

    /// Those who can really get at the files.
    pub(crate) fn in_effect(self) -> Readers {
        self.by_mode.and(self.by_place)
    }
}

/// Gives a file that only its owner can read so far the permissions of the `old` one, as far as `readers` allow.
#[cfg(unix)]
pub(super) fn open_up(file: &std::fs::File, old: Option<&Metadata>, readers: Readers) -> std::io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let allowed = match readers {
        Readers::Anyone => 0o7777,
        Readers::Group(group) if group == file.metadata()?.gid() => 0o770,
        _ => 0o700,
    };
    file.set_permissions(PermissionsExt::from_mode(old.map_or(0o644, Metadata::mode) & allowed))
}

#[cfg(not(unix))]
pub(super) fn open_up(file: &std::fs::File, old: Option<&Metadata>, _: Readers) -> std::io::Result<()> {
    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))
}
