//! Reading a packed subchart into memory.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::chart::ChartFile;
use crate::template::functions::clean;
use crate::util::limits;

/// What a chart may still take. Its archives share it, since one may hold more of them.
pub(crate) struct Room {
    bytes: u64,
    files: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self { bytes: limits::CHART_BYTES, files: limits::CHART_FILES }
    }
}

impl Room {
    pub(crate) fn take(&mut self, name: &str, size: u64) -> io::Result<()> {
        let complaint = if size > limits::CHART_FILE_BYTES {
            format!("`{name}` is larger than helm's limit of {} MiB", limits::CHART_FILE_BYTES >> 20)
        } else if size > self.bytes {
            format!("the chart is larger than the limit of {} MiB", limits::CHART_BYTES >> 20)
        } else if self.files == 0 {
            format!("the chart has more than the limit of {} files", limits::CHART_FILES)
        } else {
            (self.bytes, self.files) = (self.bytes - size, self.files - 1);
            return Ok(());
        };
        Err(io::Error::other(complaint))
    }
}

/// The files, without the archive's top folder.
pub(super) fn unpack(archive: &[u8], room: &mut Room) -> io::Result<Vec<ChartFile>> {
    // Bounding the stream as well covers long names and other headers, which the tar reader holds in memory.
    let mut archive = tar::Archive::new(MultiGzDecoder::new(archive).take(room.bytes + (16 << 20)));
    let mut files = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        let written = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        room.take(&written, entry.size() + written.len() as u64 / 256 * 256)?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() || written.ends_with('/') {
            continue;
        }
        let name = clean(written.split_once('/').map_or("", |(_, name)| name));
        if name == "." || name.starts_with('/') || name.starts_with("..") {
            return Err(io::Error::other(format!("its file `{written}` lies outside the chart's folder")));
        }
        let mut bytes = Vec::with_capacity(entry.size() as usize);
        entry.read_to_end(&mut bytes)?;
        files.push(ChartFile { name, bytes });
    }
    Ok(files)
}
