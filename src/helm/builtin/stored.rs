//! How large a release is in its Secret: JSON with the chart's files in base64, gzipped, and in base64 again.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::cache::from_memory;
use crate::fetch::archive::Room;
use crate::helm::chart::Chart;
use crate::kube::base64;

/// The most that the API server takes in one Secret.
pub(crate) const MOST_BYTES: usize = 1 << 20;

/// `None` if the release surely fits. `manifests` gives the rendered objects, of at most `most_rendered` bytes.
pub(crate) fn excessive_size(chart: &Chart, most_rendered: usize, manifests: impl FnOnce() -> String) -> Option<usize> {
    let Chart::Content(content) = chart else { return None };
    let in_base64 = |bytes: usize| bytes / 3 * 4;
    // A release holds no file of a subchart.
    let own = content.files.iter().filter(|(path, _)| !path.starts_with("charts"));
    if in_base64(in_base64(own.map(|(_, bytes)| bytes.len()).sum()) + most_rendered) <= MOST_BYTES {
        return None;
    }
    let mut text = manifests();
    for file in
        from_memory(&content.files, &mut Room::default()).ok()?.iter().filter(|file| !file.name.starts_with("charts/"))
    {
        match file.name.as_str() {
            // Its values are stored, and none of its comments.
            "values.yaml" => {
                text.extend(String::from_utf8_lossy(&file.bytes).lines().filter(|it| !it.trim_start().starts_with('#')))
            }
            _ => text.push_str(&base64::encode(&file.bytes)),
        }
    }
    // helm compresses as well as it can, which takes far longer than to see that most releases fit.
    let mut size = 0;
    for level in [Compression::fast(), Compression::best()] {
        let mut encoder = GzEncoder::new(Vec::new(), level);
        encoder.write_all(text.as_bytes()).ok()?;
        size = in_base64(encoder.finish().ok()?.len());
        if size <= MOST_BYTES {
            return None;
        }
    }
    Some(size)
}
