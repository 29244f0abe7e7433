//! The commands of `docs/reviewing.md`, run on a git repository that holds `examples/shop`.

mod check;
mod contained;
mod diff;
mod explain;
mod inputs;
#[cfg(unix)]
mod random_changes;
mod repository;
mod seen;
