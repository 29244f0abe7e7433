//! Unpacking a chart archive, which nobody has vouched for.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::system::temporary::Temporary;

/// helm's own limit.
const MAX_UNPACKED_MIB: u64 = 100;
const MAX_FILES: usize = 20_000;

/// Writes the chart in `archive` to `destination` in `folder`, without the archive's top directory.
///
/// Only plain files are ever created, so nothing can lead out of `destination`. As in helm, a link becomes an empty file.
pub(super) fn unpack(archive: &[u8], folder: &Temporary, destination: &Path) -> io::Result<()> {
    let limit = MAX_UNPACKED_MIB << 20;
    let too_large = || io::Error::other(format!("it unpacks to more than {MAX_UNPACKED_MIB} MiB"));
    // Bounding the stream as well covers long names and other headers, which the tar reader holds in memory.
    let mut archive = tar::Archive::new(MultiGzDecoder::new(archive).take(limit + (16 << 20)));
    let (mut room, mut has_chart_file) = (limit, false);
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        if count >= MAX_FILES {
            return Err(io::Error::other(format!("it holds more than {MAX_FILES} files")));
        }
        room = room.checked_sub(entry.size()).ok_or_else(too_large)?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() {
            continue;
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let path = path_in_chart(&name)
            .map(|path| destination.join(path))
            .ok_or_else(|| io::Error::other(format!("its file `{name}` lies outside the chart's directory")))?;
        let mut content = Vec::new();
        entry.read_to_end(&mut content)?;
        folder.write(&path, &content)?;
        has_chart_file |= path == destination.join("Chart.yaml");
    }
    if !has_chart_file {
        return Err(io::Error::other("it has no `Chart.yaml`"));
    }
    Ok(())
}

fn path_in_chart(name: &str) -> Option<PathBuf> {
    // Archives made on Windows may use backslashes.
    let name = name.replace('\\', "/");
    let mut parts = Vec::new();
    for component in Path::new(&name).components() {
        match component {
            // On Windows, a colon names a drive or a hidden stream.
            Component::Normal(part) if !(cfg!(windows) && part.as_encoded_bytes().contains(&b':')) => parts.push(part),
            Component::CurDir if parts.is_empty() => parts.push(component.as_os_str()),
            _ => return None,
        }
    }
    (parts.len() > 1).then(|| parts[1..].iter().collect())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};
    use tar::{EntryType, Header};

    use super::*;

    /// Headers only, so that names and sizes need not be honest.
    fn archive(entries: &[(&str, EntryType, u64)]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        for (name, kind, size) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(*kind);
            header.set_size(*size);
            header.set_link_name("..").unwrap();
            header.set_cksum();
            encoder.write_all(header.as_bytes()).unwrap();
        }
        encoder.finish().unwrap()
    }

    fn try_unpack(entries: &[(&str, EntryType, u64)]) -> Result<(), String> {
        let dir = Temporary::folder().unwrap();
        let result = unpack(&archive(entries), &dir, Path::new("chart"));
        assert!(std::fs::read_dir(dir.path()).unwrap().all(|entry| entry.unwrap().file_name() == "chart"));
        result.map_err(|error| error.to_string())
    }

    #[test]
    fn strips_the_top_directory() {
        for name in ["c/Chart.yaml", "c\\Chart.yaml", "./Chart.yaml"] {
            assert_eq!(try_unpack(&[("c/", EntryType::Directory, 0), (name, EntryType::Regular, 0)]), Ok(()));
        }
    }

    #[test]
    fn nothing_is_written_outside() {
        for name in ["c/../escaped", "../escaped", "/escaped", "c\\..\\escaped", "Chart.yaml"] {
            assert!(try_unpack(&[(name, EntryType::Regular, 0)]).unwrap_err().contains("outside"), "{name}");
        }
        let through_link = [
            ("c/Chart.yaml", EntryType::Regular, 0),
            ("c/up", EntryType::Symlink, 0),
            ("c/up/escaped", EntryType::Regular, 0),
        ];
        assert!(try_unpack(&through_link).is_err());
    }

    #[test]
    fn size_and_count_are_bounded() {
        assert!(try_unpack(&[("c/big", EntryType::Regular, 101 << 20)]).unwrap_err().contains("100 MiB"));
        assert!(try_unpack(&vec![("c/", EntryType::Directory, 0); MAX_FILES + 1]).unwrap_err().contains("files"));
    }
}
