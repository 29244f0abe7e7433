//! From a layer, which nobody has vouched for, to files in the cache.

use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::diagnostic::{Diagnostic, Result};
use crate::go::{self, version};
use crate::system::files::View;
use crate::system::temporary::Temporary;
use crate::util::limits;

const GZIP_START: [u8; 2] = [0x1f, 0x8b];

/// Writes the plain files of a tar archive. Links are left out, as Flux does, so nothing can lead out of the folder.
pub(super) fn files(layer: &[u8], staged: &Temporary, folder: &Path) -> io::Result<()> {
    let stream: Box<dyn Read> =
        if layer.starts_with(&GZIP_START) { Box::new(MultiGzDecoder::new(layer)) } else { Box::new(layer) };
    // Bounding the stream as well covers long names and other headers, which the tar reader holds in memory.
    let mut archive = tar::Archive::new(stream.take(2 * limits::CHART_BYTES));
    staged.make_folder(folder)?;
    let mut bytes: u64 = 0;
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        bytes = bytes.saturating_add(entry.size());
        if bytes > limits::CHART_BYTES || count == limits::CHART_FILES {
            return Err(io::Error::other("it passes the limit of 100 MiB or 50,000 files"));
        }
        let name = go::path::clean(&String::from_utf8_lossy(&entry.path_bytes()));
        let has_drive = cfg!(windows) && name.contains(':');
        if name.starts_with('/') || name.contains('\\') || name.split('/').next() == Some("..") || has_drive {
            return Err(io::Error::other(format!("its file `{name}` lies outside its folder")));
        }
        let kind = entry.header().entry_type();
        if kind.is_dir() && !View::disk().is_folder(&staged.path().join(folder).join(&name)) {
            staged.make_folder(&folder.join(name))?;
        } else if kind.is_file() {
            let mut content = Vec::new();
            entry.read_to_end(&mut content)?;
            staged.write(&folder.join(name), &content)?;
        }
    }
    Ok(())
}

/// Puts the start of `digest` in the place of the version's build metadata. Flux refuses a tag that is another version.
pub(super) fn stamp(staged: &Temporary, chart_file: &Path, tag: &str, digest: &str) -> Result<()> {
    let short = digest.trim_start_matches("sha256:").get(..12).unwrap_or_default();
    let content = View::disk().read(&staged.path().join(chart_file)).unwrap_or_default();
    let mut text = String::new();
    for line in String::from_utf8_lossy(&content).lines() {
        let written = line.strip_prefix("version:").and_then(|rest| rest.split('#').next());
        let Some(own) = written.and_then(|written| version::parse(written.trim().trim_matches(['"', '\'']))) else {
            text.extend([line, "\n"]);
            continue;
        };
        if version::parse(tag).is_some_and(|tagged| tagged != own) {
            let error = Diagnostic::error(format_args!("the tag `{tag}` holds a chart of the version {own}"));
            return Err(error.note("helm-controller refuses a chart whose tag is another version"));
        }
        text += &format!("version: {own}+{short}\n");
    }
    let written = staged.remove(chart_file).and_then(|()| staged.write(chart_file, text.as_bytes()));
    written.map(drop).map_err(|error| Diagnostic::cannot_write(chart_file, &error))
}

#[cfg(test)]
mod tests {
    use tar::{EntryType, Header};

    use super::*;

    /// Headers only, so that names and sizes need not be honest.
    fn unpack(entries: &[(&str, EntryType, u64)]) -> std::result::Result<Vec<String>, String> {
        let mut layer = Vec::new();
        for (name, kind, size) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(*kind);
            header.set_size(*size);
            header.set_link_name("..").unwrap();
            header.set_cksum();
            layer.extend(header.as_bytes());
        }
        let staged = Temporary::folder().unwrap();
        files(&layer, &staged, Path::new("out")).map_err(|error| error.to_string())?;
        let found = View::disk().files_under(staged.path()).into_iter();
        Ok(found.map(|(path, _)| crate::util::paths::with_slashes(path.strip_prefix(staged.path()).unwrap())).collect())
    }

    #[test]
    fn only_plain_files_within_the_limits_are_written() {
        let entries = [("./", EntryType::Directory, 0), ("up", EntryType::Symlink, 0), ("up/a", EntryType::Regular, 0)];
        assert_eq!(unpack(&entries).unwrap(), ["out/up/a"]);
        for name in ["../a", "/a", "a/../../b", "..\\a"] {
            assert!(unpack(&[(name, EntryType::Regular, 0)]).unwrap_err().contains("outside"), "{name}");
        }
        assert!(unpack(&[("big", EntryType::Regular, 101 << 20)]).unwrap_err().contains("100 MiB"));
    }

    #[test]
    fn a_stamp_keeps_the_version_and_has_to_fit_the_tag() {
        let stamped = |version: &str, tag| {
            let staged = Temporary::folder().unwrap();
            let file = staged.write(Path::new("Chart.yaml"), format!("version: {version}\r\n").as_bytes()).unwrap();
            stamp(&staged, Path::new("Chart.yaml"), tag, "sha256:0123456789abcdef").ok()?;
            String::from_utf8(View::disk().read(&file).unwrap()).ok()
        };
        assert_eq!(stamped("1.0.0-dev", "1.0.0-dev").as_deref(), Some("version: 1.0.0-dev+0123456789ab\n"));
        assert_eq!(stamped("'v1.2+old'", "latest").as_deref(), Some("version: 1.2.0+0123456789ab\n"));
        assert_eq!(stamped("1.0.0", "1.0.1"), None);
    }
}
