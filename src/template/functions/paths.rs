//! Paths with slashes. These only work on text, and never touch a file.

use crate::template::Parameter::Str;
use crate::template::{Function, converts, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    converts("base", &[Str], |_, a| Ok(base(a[0].text()).into())),
    converts("dir", &[Str], |_, a| Ok(clean(a[0].text().trim_end_matches(|c| c != '/')).into())),
    converts("clean", &[Str], |_, a| Ok(clean(a[0].text()).into())),
    converts("ext", &[Str], |_, a| {
        let name = a[0].text().rsplit('/').next().unwrap_or_default();
        Ok(name.rfind('.').map_or("", |dot| &name[dot..]).into())
    }),
    reads("isAbs", &[Str], |_, a| Ok(a[0].text().starts_with('/').into())),
];

pub(crate) fn base(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" })
}

pub(crate) fn clean(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if is_absolute => {}
            "" | "." => {}
            _ => parts.push(part),
        }
    }
    match parts.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}
