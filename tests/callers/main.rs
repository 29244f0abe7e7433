//! krender beside the real kustomize: the calls of other programs and of the docs, edits, `localize` and `verify`.
//!
//! Run by `scripts/test-tier2 callers`, which puts `kustomize`, `helm` and `kubectl` on `PATH`.

#![cfg(unix)]

mod docs;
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
