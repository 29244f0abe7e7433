//! Paths with slashes. These only work on text, and never touch a file.

use crate::go::path::{base, clean};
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
