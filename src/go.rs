//! What has to behave as Go's libraries do, where a crate would behave otherwise.

pub(crate) mod duration;
pub(crate) mod glob;
pub(crate) mod path;
pub(crate) mod pattern;
pub(crate) mod url;
pub(crate) mod version;
