//! The release of Flux or Argo CD that a cluster runs.

use std::fmt;

use crate::diagnostic::{Diagnostic, Result};

/// A patch release changes no rule, so only two numbers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ControllerVersion {
    pub(crate) major: u32,
    pub(crate) minor: u32,
}

impl ControllerVersion {
    pub(crate) const fn new(major: u32, minor: u32) -> Self {
        ControllerVersion { major, minor }
    }

    /// Reads `2.8`, `v2.8.8`, `2.8.x` or `v3.1.0-rc1`. `2.x` names no release.
    pub(crate) fn read(text: &str) -> Option<Self> {
        let mut numbers = text.trim().trim_start_matches(['v', '~', '=']).split(['.', '-', '+', '@']);
        Some(ControllerVersion { major: numbers.next()?.parse().ok()?, minor: numbers.next()?.parse().ok()? })
    }

    /// The same, for a setting.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Self::read(text).ok_or_else(|| Diagnostic::error(format_args!("`{text}` is no version, such as `2.8`")))
    }
}

impl fmt::Display for ControllerVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// What one object says of the controller's version.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct VersionClue {
    pub(super) version: ControllerVersion,
    pub(super) weight: Weight,
}

/// Of two clues, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// A label, which nothing keeps true.
    Label,
    /// The image that runs.
    Image,
    /// What an operator is told to install.
    Operator,
}

impl VersionClue {
    pub(super) fn of(text: &str, weight: Weight) -> Option<Self> {
        Some(VersionClue { version: ControllerVersion::read(text)?, weight })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_release_from_a_tag_or_a_range_of_patches() {
        for text in ["2.8", "v2.8.8", "2.8.x", "~2.8.1", "v2.8.0-rc1", "v2.8@sha256:0"] {
            assert_eq!(ControllerVersion::read(text), Some(ControllerVersion::new(2, 8)), "{text}");
        }
        for text in ["", "2", "2.x", "latest", ">=2.3", "^2.3.0"] {
            assert_eq!(ControllerVersion::read(text), None, "{text}");
        }
    }
}
