//! A fast drop-in for `kustomize build`, byte for byte. Start at [`build()`].

mod admission;
mod api;
mod apply;

mod checks;
mod cli;
mod diagnostic;
mod edit;
mod editor;
mod fetch;
#[cfg(fuzzing)]
pub mod fuzz;
mod go;
mod helm;
mod kube;
mod kustomize;
mod lsp;
mod options;
mod report;
mod review;
mod session;
mod system;
mod targets;
mod template;
mod util;
mod yaml;

pub use api::{Canceller, Findings, Gate, Rendered, RenderedResource, build};
#[doc(hidden)]
pub use cli::run_command_line;
pub use diagnostic::{Level, Report};
pub use options::{
    FetchOptions, HelmEngine, HelmOptions, HelmVersion, LoadRestrictor, Options, PluginOptions, Reorder,
};
