//! All contact with the machine: files, git, child programs, temporary folders and the cache on disk.

pub(crate) mod cache;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod helm;
pub(crate) mod process;
pub(crate) mod readers;
pub(crate) mod temporary;
pub(crate) mod watch;
pub(crate) mod write;
