//! Reading a chart archive, which nobody has vouched for.

use std::io::{self, Read};
use std::path::Path;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::go;
use crate::system::temporary::Temporary;
use crate::util::limits;

pub(crate) struct ChartFile {
    /// Its path from the chart's folder, with slashes.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

/// What a chart may still take. Its archives share it, since one may hold more of them.
pub(crate) struct Room {
    bytes: u64,
    files: usize,
    bytes_of_a_file: u64,
}

impl Default for Room {
    fn default() -> Self {
        Self { bytes: limits::CHART_BYTES, files: limits::CHART_FILES, bytes_of_a_file: limits::CHART_FILE_BYTES }
    }
}

impl Room {
    pub(crate) fn take(&mut self, name: &str, size: u64) -> io::Result<()> {
        let complaint = if size > self.bytes_of_a_file {
            format!("`{name}` is larger than helm's limit of {} MiB", self.bytes_of_a_file >> 20)
        } else if size > self.bytes {
            format!("the chart is larger than the limit of {} MiB", limits::CHART_BYTES >> 20)
        } else if self.files == 0 {
            format!("the chart has more than the limit of {} files", limits::CHART_FILES)
        } else {
            self.bytes -= size;
            self.files -= 1;
            return Ok(());
        };
        Err(io::Error::other(complaint))
    }
}

/// The files, without the archive's top folder. As in helm, a link becomes an empty file.
pub(crate) fn read(archive: &[u8], room: &mut Room) -> io::Result<Vec<ChartFile>> {
    // Bounding the stream as well covers long names and other headers, which the tar reader holds in memory.
    let mut archive = tar::Archive::new(MultiGzDecoder::new(archive).take(room.bytes + (16 << 20)));
    let mut files = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        // Archives made on Windows may use backslashes.
        let written = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        room.take(&written, entry.size().saturating_add(written.len() as u64 / 256 * 256))?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() || written.ends_with('/') {
            continue;
        }
        let name = name_in_chart(&written).ok_or_else(|| outside(&written))?;
        let mut bytes = Vec::with_capacity(entry.size() as usize);
        entry.read_to_end(&mut bytes)?;
        files.push(ChartFile { name, bytes });
    }
    Ok(files)
}

/// helm's releases differ on how large one file may be, so that is left to whichever renders the chart.
pub(crate) fn read_whole(archive: &[u8]) -> io::Result<Vec<ChartFile>> {
    read(archive, &mut Room { bytes_of_a_file: u64::MAX, ..Room::default() })
}

/// An archive of files under the folder `top`. The same files give the same bytes.
pub(crate) fn pack(top: &str, files: &[ChartFile]) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for ChartFile { name, bytes } in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, format!("{top}/{name}"), bytes.as_slice())?;
    }
    archive.into_inner()?.finish()
}

/// Writes the chart to `destination` in `folder`. Only plain files are created, so nothing can lead out of there.
pub(super) fn unpack(archive: &[u8], folder: &Temporary, destination: &Path) -> io::Result<()> {
    let files = read_whole(archive)?;
    if !files.iter().any(|file| file.name == "Chart.yaml") {
        return Err(io::Error::other("it has no `Chart.yaml`"));
    }
    for ChartFile { name, bytes } in files {
        // On Windows, a colon names a drive or a hidden stream.
        if cfg!(windows) && name.contains(':') {
            return Err(outside(&name));
        }
        folder.write(&destination.join(name), &bytes)?;
    }
    Ok(())
}

fn name_in_chart(written: &str) -> Option<String> {
    let (top, rest) = written.split_once('/')?;
    let name = go::path::clean(rest);
    let leads_out = matches!(top, "" | "..") || name == "." || name.starts_with('/') || name.starts_with("..");
    if leads_out { None } else { Some(name) }
}

fn outside(name: &str) -> io::Error {
    io::Error::other(format!("its file `{name}` lies outside the chart's folder"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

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
        assert!(
            try_unpack(&vec![("c/", EntryType::Directory, 0); limits::CHART_FILES + 1]).unwrap_err().contains("files")
        );
    }
}
