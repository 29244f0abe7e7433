//! The commands of `docs/reviewing.md`, run on a git repository that holds `examples/shop`.

mod check;
mod diff;
mod explain;
mod inputs;
mod repository;
