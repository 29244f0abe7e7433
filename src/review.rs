//! Answers about a change, as data: what is wrong with it, what it does to the cluster, and who set a field.

mod acceptances;
pub(crate) mod blame;
pub(crate) mod build;
pub(crate) mod causes;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod deps;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod fixed;
pub(crate) mod images;
pub(crate) mod init;
mod links;
pub(crate) mod list;
pub(crate) mod plan;
pub(crate) mod prefetch;
#[cfg(test)]
mod tests;
pub(crate) mod verify;
pub(crate) mod verify_charts;
