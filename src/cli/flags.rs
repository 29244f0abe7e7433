//! The flags that every command that builds has.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::options::{FetchOptions, LoadRestrictor, Options, Reorder};

#[derive(clap::Args)]
pub(super) struct BuildFlags {
    /// Whether a kustomization may read files outside its own folder
    #[arg(long, value_name = "RULE", default_value = "LoadRestrictionsRootOnly")]
    load_restrictor: Restrictor,
    /// The order of the output, unless the root has `sortOptions`
    #[arg(long, value_name = "ORDER", default_value = "legacy")]
    reorder: Order,
    /// Add kustomize's `app.kubernetes.io/managed-by` label
    #[arg(long)]
    enable_managedby_label: bool,
    /// Run every check, and fail on any warning
    #[arg(long)]
    strict: bool,
    /// Leave out the findings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Render charts for this Kubernetes and check every API against it: `1.31`, or `cluster` to ask kubectl
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
    /// Spell each field as the API server returns it, so that a second apply is `unchanged`
    #[arg(long)]
    normalize: bool,
    /// Add kubectl's last-applied annotation, for `kubectl create`
    #[arg(long)]
    save_config: bool,
    /// Let strategic patches merge a custom resource's lists by the keys that its CRD declares
    #[arg(long)]
    merge_crd_lists: bool,
    /// Read more CRDs from this file or folder
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// The most threads, and the most subprocesses and fetches, to run at once [default: a thread a core, 16 fetches]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// kustomize's flag for its own stack traces. It does nothing
    #[arg(long, hide = true)]
    stack_trace: bool,
    #[command(flatten)]
    external: super::external::ExternalArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Restrictor {
    #[value(name = "LoadRestrictionsRootOnly", alias = "")]
    RootOnly,
    #[value(name = "LoadRestrictionsNone")]
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Legacy,
    None,
}

/// The options that the environment alone gives.
pub(super) fn without_flags() -> Options {
    Options {
        managed_by_label: std::env::var_os("KUSTOMIZE_ENABLE_MANAGEDBY_LABEL").is_some_and(|value| value == "on"),
        fetch: FetchOptions { progress: std::io::stderr().is_terminal(), ..FetchOptions::default() },
        ..Options::default()
    }
}

impl BuildFlags {
    pub(super) fn options(self) -> Options {
        let usual = without_flags();
        Options {
            load_restrictor: match self.load_restrictor {
                Restrictor::RootOnly => LoadRestrictor::RootOnly,
                Restrictor::None => LoadRestrictor::None,
            },
            reorder: match self.reorder {
                Order::Legacy => Reorder::Legacy,
                Order::None => Reorder::None,
            },
            managed_by_label: self.enable_managedby_label || usual.managed_by_label,
            strict: self.strict,
            allow: self.allow,
            kube_version: self.kube_version,
            normalize: self.normalize,
            save_config: self.save_config,
            merge_crd_lists: self.merge_crd_lists,
            crds: self.crds,
            jobs: self.jobs,
            fetch: FetchOptions { offline: self.external.offline, ..usual.fetch },
            helm: self.external.helm(),
            plugins: self.external.plugins(),
            ..usual
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    #[test]
    fn the_defaults_of_the_flags_are_the_options_without_flags() {
        let matches = BuildFlags::augment_args(Command::new("build")).get_matches_from(["build"]);
        let parsed = BuildFlags::from_arg_matches(&matches).unwrap().options();
        assert_eq!(format!("{parsed:?}"), format!("{:?}", without_flags()));
    }
}
