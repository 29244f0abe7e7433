//! What `semver` returns.

use semver::BuildMetadata;

pub(crate) struct Version {
    pub(crate) number: semver::Version,
    pub(crate) build: BuildMetadata,
    pub(crate) original: String,
    /// A method made it. Go then has the struct itself, and not a pointer to it.
    pub(crate) is_derived: bool,
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        semver::Version { build: self.build.clone(), ..self.number.clone() }.fmt(f)
    }
}
