//! Helm charts, remote resources and plugins, beside the real kustomize.
//!
//! Run by `scripts/test-tier2 external`, which puts `kustomize`, `helm` and `helm3` on `PATH`. Every server is one
//! that a test starts on loopback.

#![cfg(unix)]

mod action;
mod cache;
mod chart_repository;
mod contained;
mod drop_in;
mod flux;
mod git;
mod helm;
mod http;
mod plugins;
#[path = "../random_tree/mod.rs"]
mod random_tree;
mod registry;
mod sandbox;
mod server;
