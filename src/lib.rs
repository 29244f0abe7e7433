//! A fast drop-in for `kustomize build`, byte for byte.
#![allow(dead_code, unused_imports)]

mod diagnostic;
mod limits;
mod parallel;
mod source;
mod yaml;

pub use diagnostic::{Level, Report};
