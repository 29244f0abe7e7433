//! Helm charts, remote resources and plugins, beside the real kustomize.
//!
//! Run by `scripts/test-tier2 external`, which puts `kustomize`, `helm` and `helm3` on `PATH`. Every server is one
//! that a test starts on loopback.

#![cfg(unix)]

mod cache;
mod chart_repository;
mod git;
mod helm;
mod http;
mod plugins;
mod sandbox;
mod server;
