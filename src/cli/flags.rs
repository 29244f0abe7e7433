//! The flags that several commands share.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::diagnostic::Result;
use crate::options::{FetchOptions, LoadRestrictor, Options, Reorder};
use crate::session::checkout::{NamedBase, Opening};
use crate::session::settings::Flags;
use crate::targets::root::Filter;

#[derive(clap::Args)]
pub(super) struct BuildFlags {
    /// Whether a kustomization may read files outside its own folder [default: LoadRestrictionsRootOnly]
    #[arg(long, value_name = "RULE")]
    load_restrictor: Option<Restrictor>,
    /// The order of the output, unless the root has `sortOptions`
    #[arg(long, value_name = "ORDER", default_value = "legacy")]
    reorder: Order,
    /// Add kustomize's `app.kubernetes.io/managed-by` label
    #[arg(long)]
    enable_managedby_label: bool,
    /// Run every check, and fail on any warning
    #[arg(long)]
    strict: bool,
    /// Turn off `strict` from krender.toml
    #[arg(long, overrides_with = "strict")]
    no_strict: bool,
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
    /// Read more CRDs or JSON Schemas from this file, folder, URL or kubeconform template
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// Hold objects to the admission policies in this file or folder too, in `check`, `diff` and under --strict
    #[arg(long, value_name = "PATH")]
    policies: Vec<PathBuf>,
    /// Fetch the schemas that `# yaml-language-server` comments name by URL
    #[arg(long)]
    fetch_schemas: bool,
    /// The most threads, and the most subprocesses and fetches, to run at once [default: a thread a core, 16 fetches]
    #[arg(long, short, value_name = "N")]
    pub(super) jobs: Option<NonZeroUsize>,
    /// Each fetch prints a line, even where standard error is no terminal.
    #[arg(skip)]
    pub(super) shows_progress: bool,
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

impl BuildFlags {
    /// For a command that reads krender.toml.
    pub(super) fn flags(&self) -> Flags {
        Flags {
            options: self.options(),
            strict: (self.strict || self.no_strict).then_some(self.strict),
            enable_helm: self.external.enables_helm(),
            helm_engine: self.external.engine(),
            names_helm: self.external.names_helm(),
            names_restrictor: self.load_restrictor.is_some(),
            ..Flags::default()
        }
    }

    pub(super) fn options(&self) -> Options {
        let wants_label = std::env::var_os("KUSTOMIZE_ENABLE_MANAGEDBY_LABEL").is_some_and(|value| value == "on");
        Options {
            load_restrictor: match self.load_restrictor.unwrap_or(Restrictor::RootOnly) {
                Restrictor::RootOnly => LoadRestrictor::RootOnly,
                Restrictor::None => LoadRestrictor::None,
            },
            reorder: match self.reorder {
                Order::Legacy => Reorder::Legacy,
                Order::None => Reorder::None,
            },
            managed_by_label: self.enable_managedby_label || wants_label,
            strict: self.strict,
            allow: self.allow.clone(),
            kube_version: self.kube_version.clone(),
            feature_gates: Default::default(),
            normalize: self.normalize,
            save_config: self.save_config,
            merge_crd_lists: self.merge_crd_lists,
            crds: self.crds.clone(),
            policies: self.policies.clone(),
            fetch_schemas: self.fetch_schemas,
            jobs: self.jobs,
            fetch: FetchOptions {
                offline: self.external.offline,
                progress: self.shows_progress || std::io::stderr().is_terminal(),
                cache_dir: None,
                allowed_hosts: self.external.allowed_hosts(),
                mirrors: self.external.mirror.clone(),
            },
            helm: self.external.helm(),
            plugins: self.external.plugins(),
            trace: None,
            is_gate: false,
        }
    }
}

// The flags of every command that searches for roots.
#[derive(Default, clap::Args)]
pub(super) struct SearchFlags {
    /// Keep only the roots that match this glob, or lie in a folder that does
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the roots that match this glob, or lie in a folder that does
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl SearchFlags {
    pub(super) fn is_given(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    pub(super) fn filter(&self) -> Result<Filter> {
        Filter::new(&self.include, &self.exclude)
    }
}

// The flags of the commands that stay inside their repository.
#[derive(clap::Args)]
pub(super) struct GateFlags {
    /// Let kustomizations read this folder too, though it is outside the repository
    #[arg(long, value_name = "DIR")]
    allow_read: Vec<PathBuf>,
}

impl GateFlags {
    /// The first of `paths` tells which repository is meant.
    pub(super) fn opening(&self, paths: &[PathBuf]) -> Opening {
        Opening {
            paths: paths.to_vec(),
            anchor: paths.first().cloned(),
            allowed: self.allow_read.clone(),
            ..Opening::default()
        }
    }
}

// The flag of the commands that compare with a revision.
#[derive(clap::Args)]
pub(super) struct BaseFlags {
    /// Compare with the very commit that is named, and not with the one where this branch left it
    #[arg(long)]
    exact: bool,
}

impl BaseFlags {
    pub(super) fn base(&self, revision: Option<&String>, flag: &'static str) -> Option<NamedBase> {
        Some(NamedBase { revision: revision?.clone(), flag, is_exact: self.exact })
    }
}
