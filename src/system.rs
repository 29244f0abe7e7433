//! All contact with the machine: files, git, child programs, temporary folders and the cache on disk.

pub(crate) mod cache;
pub(crate) mod git;
pub(crate) mod process;
