//! krender under the name `kustomize`, beside the real one: the calls of other programs, edits, `localize`, `verify`.
//!
//! Run by `scripts/test-tier2 callers`, which puts `kustomize`, `helm` and `kubectl` on `PATH`.

#![cfg(unix)]

mod localize;
mod random_edits;
mod replays;
#[allow(dead_code)]
#[path = "../external/sandbox.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../external/server.rs"]
mod server;
mod verify;
