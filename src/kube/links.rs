//! How objects hang together: which refer to which, which make others, and which run or select pods.

pub(crate) mod makers;
pub(crate) mod pods;
pub(crate) mod references;
