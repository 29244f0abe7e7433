//! A fast drop-in for `kustomize build`, byte for byte. Start at [`build()`].

mod api;
mod apply;
mod build;
mod check;
mod cli;
mod context;
mod diagnostic;
mod discover;
mod edit;
mod effects;
mod fieldspec;
mod finish;
#[cfg(fuzzing)]
pub mod fuzz;
mod generate;
mod helm;
mod kube;
mod kustomization;
mod limits;
mod load;
mod localize;
mod options;
mod origin;
mod parallel;
mod patch;
mod path;
mod pattern;
mod plugin;
mod process;
mod remote;
mod resource;
mod review;
mod schema;
mod set;
mod source;
mod transform;
mod yaml;

pub use api::{Rendered, RenderedResource, build};
#[doc(hidden)]
pub use cli::run_command_line;
pub use diagnostic::{Level, Report};
pub use options::{FetchOptions, HelmOptions, LoadRestrictor, Options, PluginOptions, Reorder};
