//! The flags for helm, plugins and fetching.

use std::path::PathBuf;

use crate::fetch::mirrors::{host_of, names_server};
use crate::options::{HelmEngine, HelmOptions, HelmVersion, Mirror, MirrorTarget, PluginOptions};

#[derive(Debug, clap::Args)]
pub(super) struct ExternalArgs {
    /// Use only the cache for remote bases, files and charts
    #[arg(long)]
    pub(super) offline: bool,
    /// In a comparison, fetch from this host though its address is private and the base revision does not use it
    #[arg(long, value_name = "HOST[:PORT]", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// Read a URL, and all below it, from another URL or from a checkout on this machine
    #[arg(long, value_name = "URL=URL|FOLDER", value_parser = mirror)]
    pub(super) mirror: Vec<Mirror>,

    /// Render charts with helm
    #[arg(long, help_heading = "Helm")]
    enable_helm: bool,
    /// Turn off `enable-helm` from krender.toml
    #[arg(long, overrides_with = "enable_helm", help_heading = "Helm")]
    no_enable_helm: bool,
    /// What renders charts [default: helm for a build of folders, and otherwise builtin]
    #[arg(long, value_name = "ENGINE", help_heading = "Helm")]
    helm_engine: Option<Engine>,
    /// Whose rules the builtin engine follows [default: 3, and in a cluster those of its controller]
    #[arg(long, value_name = "MAJOR", help_heading = "Helm")]
    helm_version: Option<Major>,
    /// The helm to run, which makes helm the default engine [default: helm]
    #[arg(long, value_name = "PATH", help_heading = "Helm")]
    helm_command: Option<PathBuf>,
    /// `.Capabilities.KubeVersion`, for charts without a `kubeVersion`
    #[arg(long, value_name = "VERSION", help_heading = "Helm")]
    helm_kube_version: Option<String>,
    /// An entry of `.Capabilities.APIVersions`, for charts without `apiVersions`
    #[arg(long, value_name = "API", help_heading = "Helm")]
    helm_api_versions: Vec<String>,
    /// Show helm's debug output when a template fails; it may hold secrets
    #[arg(long, help_heading = "Helm")]
    helm_debug: bool,

    /// Run container functions, legacy exec plugins and helm
    #[arg(long, help_heading = "Plugins")]
    enable_alpha_plugins: bool,
    /// With --enable-alpha-plugins, run exec functions; only for kustomizations that you trust
    #[arg(long, help_heading = "Plugins")]
    enable_exec: bool,
    /// A variable for functions
    #[arg(long, short, value_name = "NAME[=VALUE]", help_heading = "Plugins")]
    env: Vec<String>,
    /// A mount for containers, as `type=bind,src=DIR,dst=DIR`
    #[arg(long, value_name = "MOUNT", help_heading = "Plugins")]
    mount: Vec<String>,
    /// Give the host's network to containers that ask for it
    #[arg(long, help_heading = "Plugins")]
    network: bool,
    /// Accepted and ignored, as in kustomize
    #[arg(long, value_name = "NAME", help_heading = "Plugins")]
    network_name: Option<String>,
    /// Run containers with your user and group ids
    #[arg(long, help_heading = "Plugins")]
    as_current_user: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Engine {
    Helm,
    Builtin,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Major {
    #[value(name = "3")]
    Three,
    #[value(name = "4")]
    Four,
}

impl From<Major> for HelmVersion {
    fn from(major: Major) -> Self {
        match major {
            Major::Three => HelmVersion::V3,
            Major::Four => HelmVersion::V4,
        }
    }
}

fn mirror(text: &str) -> Result<Mirror, &'static str> {
    let (from, to) = text.split_once('=').filter(|(_, to)| !to.is_empty()).ok_or("it needs a `=` and a mirror")?;
    if !names_server(from) {
        return Err("it has to start with a URL");
    }
    let is_url = to.contains("://") || names_server(to);
    let to = if is_url { MirrorTarget::Url(to.to_owned()) } else { MirrorTarget::Checkout(to.into()) };
    Ok(Mirror { from: from.to_owned(), to })
}

impl ExternalArgs {
    /// Whoever names a mirror by a flag trusts its host.
    pub(super) fn allowed_hosts(&self) -> Vec<String> {
        let mut hosts = self.allow_host.clone();
        for mirror in &self.mirror {
            if let MirrorTarget::Url(url) = &mirror.to {
                hosts.extend(host_of(url));
            }
        }
        hosts
    }

    /// `None` leaves it to krender.toml.
    pub(super) fn enables_helm(&self) -> Option<bool> {
        let is_enabled = self.enable_helm || self.enable_alpha_plugins;
        (is_enabled || self.no_enable_helm).then_some(is_enabled)
    }

    pub(super) fn engine(&self) -> Option<HelmEngine> {
        self.helm_engine.map(|engine| match engine {
            Engine::Builtin => HelmEngine::Builtin,
            Engine::Helm => HelmEngine::Helm,
        })
    }

    pub(super) fn names_helm(&self) -> bool {
        self.helm_command.is_some()
    }

    pub(super) fn helm(&self) -> HelmOptions {
        HelmOptions {
            enabled: self.enables_helm().unwrap_or(false),
            engine: self.engine().unwrap_or_default(),
            version: self.helm_version.map(Into::into),
            command: self.helm_command.clone().unwrap_or_else(|| "helm".into()),
            kube_version: self.helm_kube_version.clone(),
            api_versions: self.helm_api_versions.clone(),
            debug: self.helm_debug,
            cluster_apis: None,
        }
    }

    pub(super) fn plugins(&self) -> PluginOptions {
        PluginOptions {
            enabled: self.enable_alpha_plugins,
            exec: self.enable_exec,
            network: self.network,
            mounts: self.mount.clone(),
            env: self.env.clone(),
            as_current_user: self.as_current_user,
            network_name: self.network_name.clone(),
        }
    }
}
