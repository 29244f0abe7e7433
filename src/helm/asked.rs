//! Which APIs of custom resources a chart asks about, and which of those its own `crds` folders define.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use crate::diagnostic::source::{SourceName, Sources, decode, has_manifest_extension};
use crate::fetch::archive::{self, Room};
use crate::kube::apis::{self, group_of};
use crate::kube::crds::{is_crd, served_apis};
use crate::util::limits;
use crate::yaml::parse_stream_in_order;

/// Each is a `group/version` or a `group/version/Kind`. A chart depends only on the CRDs that it asks about, so no
/// other CRD makes it render again.
#[derive(Default)]
pub(crate) struct AskedApis {
    pub(crate) all: BTreeSet<String>,
    /// Those that a `crds` folder of the chart or of a subchart defines.
    pub(crate) own: BTreeSet<String>,
}

impl AskedApis {
    pub(crate) fn of(files: &BTreeMap<PathBuf, Vec<u8>>) -> Self {
        let mut packed = Vec::new();
        let mut room = Room::default();
        for (path, content) in files {
            unpack_subchart(path, content, &mut packed, &mut room, 0);
        }
        let loose = files.iter().map(|(path, content)| (path.as_path(), content.as_slice()));
        let files =
            Vec::from_iter(loose.chain(packed.iter().map(|(path, content)| (path.as_path(), content.as_slice()))));
        let all = asked(&files);
        AskedApis { own: defined(&files, &all), all }
    }
}

/// An archive that cannot be read is reported when the chart is rendered.
fn unpack_subchart(path: &Path, content: &[u8], files: &mut Vec<(PathBuf, Vec<u8>)>, room: &mut Room, depth: usize) {
    let is_subchart = path.extension().is_some_and(|end| end == "tgz") && path.starts_with("charts");
    if !is_subchart || depth > limits::SUBCHART_DEPTH {
        return;
    }
    for file in archive::read(content, room).unwrap_or_default() {
        unpack_subchart(Path::new(&file.name), &file.bytes, files, room, depth + 1);
        files.push((file.name.into(), file.bytes));
    }
}

fn asked(files: &[(&Path, &[u8])]) -> BTreeSet<String> {
    static API: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)[a-z0-9-]+(?:\.[a-z0-9-]+)+/v[0-9][0-9a-z]*(?:/[A-Z][A-Za-z0-9]*)?").expect("it is valid")
    });
    let asks =
        |content: &[u8]| [&b"APIVersions"[..], b"apiVersions.has"].iter().any(|it| memmem::find(content, it).is_some());
    let mut asked = BTreeSet::new();
    if !files.iter().any(|(_, content)| asks(content)) {
        return asked;
    }
    for (path, content) in files {
        // A template may take the API's name from the chart's values.
        if asks(content) || path.ends_with("values.yaml") {
            asked.extend(API.find_iter(content).map(|found| String::from_utf8_lossy(found.as_bytes()).into_owned()));
        }
    }
    asked.retain(|api| !apis::all().iter().any(|built_in| group_of(built_in.api_version) == group_of(api)));
    asked
}

fn defined(files: &[(&Path, &[u8])], asked: &BTreeSet<String>) -> BTreeSet<String> {
    let mut defined = BTreeSet::new();
    for (path, content) in files.iter().filter(|(path, _)| is_in_crds_folder(path)) {
        // CRDs are large, so only a file that may add something is parsed.
        let mut open = asked.difference(&defined);
        if !open.any(|api| may_define(content, api)) {
            continue;
        }
        let Ok(source) = Sources::default().add(SourceName::File(path.into()), decode(content.to_vec()).0) else {
            continue;
        };
        for crd in parse_stream_in_order(&source).unwrap_or_default().documents.iter().filter(|it| is_crd(it)) {
            defined.extend(served_apis(crd).into_iter().filter(|api| asked.contains(api)));
        }
    }
    defined
}

fn may_define(content: &[u8], api: &str) -> bool {
    api.split('/').all(|part| memmem::find(content, part.as_bytes()).is_some())
}

fn is_in_crds_folder(path: &Path) -> bool {
    let mut parts = path.iter();
    loop {
        match parts.next() {
            Some(part) if part == "charts" => drop(parts.next()),
            Some(part) => return part == "crds" && has_manifest_extension(path),
            None => return false,
        }
    }
}
