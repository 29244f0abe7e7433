//! The commands and flags of helm that krender serves. A command line with any other goes to helm whole.

use std::path::PathBuf;

use crate::cli::external::Major;

#[derive(clap::Parser)]
#[command(
    name = "helm",
    about = "Render charts as helm does",
    args_override_self = true,
    disable_help_subcommand = true,
    after_help = "Any other command or flag goes to the next helm on PATH.",
    max_term_width = 100
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) global: Global,
}

#[derive(clap::Args)]
pub(super) struct Global {
    /// Whose rules and bytes to follow [default: KRENDER_HELM_VERSION, or 4]
    #[arg(long, global = true, value_name = "MAJOR")]
    pub(super) helm_version: Option<Major>,
    /// The release's namespace [default: HELM_NAMESPACE, or that of the kubeconfig's context]
    #[arg(long, short, global = true)]
    pub(super) namespace: Option<String>,
    /// The context whose namespace is the default
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) kube_context: Option<String>,
    /// The file that has that context
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) kubeconfig: Option<String>,
    /// The repositories that `helm repo add` has stored
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) repository_config: Option<PathBuf>,
    /// The logins that `helm registry login` has stored
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) registry_config: Option<PathBuf>,
    /// If the command fails, have helm run it, which shows more
    #[arg(long, global = true)]
    pub(super) debug: bool,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Render a chart
    Template(Box<Template>),
    /// Print the version of helm that krender matches
    Version(Version),
    /// Download a chart
    #[command(alias = "fetch")]
    Pull(Pull),
    /// Print a part of a chart
    #[command(subcommand, alias = "inspect")]
    Show(Show),
    /// Fill a chart's `charts` folder
    #[command(subcommand, aliases = ["dep", "dependencies"])]
    Dependency(Dependency),
}

#[derive(clap::Args)]
pub(super) struct Template {
    /// The release's name if there are two words, and the chart: a folder, an archive, a URL or REPOSITORY/NAME
    #[arg(value_name = "[NAME] CHART", required = true, num_args = 1.., action = clap::ArgAction::Append)]
    pub(super) operands: Vec<String>,
    /// A file or a URL of values, or `-` for standard input
    #[arg(long, short = 'f', value_name = "FILE", value_delimiter = ',')]
    pub(super) values: Vec<String>,
    /// Values, as in `a.b=1,c[0]=d`
    #[arg(long, value_name = "PATH=VALUE")]
    pub(super) set: Vec<String>,
    /// Values that stay strings
    #[arg(long, value_name = "PATH=VALUE")]
    pub(super) set_string: Vec<String>,
    /// Values that are the content of files
    #[arg(long, value_name = "PATH=FILE")]
    pub(super) set_file: Vec<String>,
    /// Values in JSON
    #[arg(long, value_name = "PATH=JSON")]
    pub(super) set_json: Vec<String>,
    /// One string, with no escapes
    #[arg(long, value_name = "PATH=TEXT")]
    pub(super) set_literal: Vec<String>,
    /// Print only the templates that match
    #[arg(long, short, value_name = "GLOB")]
    pub(super) show_only: Vec<String>,
    /// Write a file for each template
    #[arg(long, value_name = "DIR")]
    pub(super) output_dir: Option<String>,
    /// With --output-dir, write below a folder of the release's name
    #[arg(long)]
    pub(super) release_name: bool,
    /// A template that gives the release's name
    #[arg(long, value_name = "TEMPLATE")]
    pub(super) name_template: Option<String>,
    /// Call the release `release-name`
    #[arg(long, short)]
    pub(super) generate_name: bool,
    /// `.Capabilities.KubeVersion`
    #[arg(long, value_name = "VERSION")]
    pub(super) kube_version: Option<String>,
    /// More entries of `.Capabilities.APIVersions`
    #[arg(long, short, value_name = "API", value_delimiter = ',')]
    pub(super) api_versions: Vec<String>,
    /// Print the `crds` folders too
    #[arg(long)]
    pub(super) include_crds: bool,
    /// Leave out hooks
    #[arg(long)]
    pub(super) no_hooks: bool,
    /// Leave out test hooks
    #[arg(long)]
    pub(super) skip_tests: bool,
    /// Do not hold the values to `values.schema.json`
    #[arg(long)]
    pub(super) skip_schema_validation: bool,
    /// Set `.Release.IsUpgrade`, and not `.Release.IsInstall`
    #[arg(long)]
    pub(super) is_upgrade: bool,
    /// If a dependency is missing, run `dependency update` first
    #[arg(long)]
    pub(super) dependency_update: bool,
    /// Changes nothing, as in `helm template`
    #[arg(long = "create-namespace")]
    _create_namespace: bool,
    /// Changes nothing, as in `helm template`
    #[arg(long = "skip-crds")]
    _skip_crds: bool,
    /// Changes nothing, as in `helm template`
    #[arg(long = "disable-openapi-validation")]
    _disable_openapi_validation: bool,
    #[command(flatten)]
    pub(super) source: Source,
}

#[derive(clap::Args)]
pub(super) struct Source {
    /// The URL of the repository that has the chart
    #[arg(long, value_name = "URL")]
    pub(super) repo: Option<String>,
    /// A version or a range [default: the newest release]
    #[arg(long)]
    pub(super) version: Option<String>,
    /// Without --version, let prereleases count
    #[arg(long)]
    pub(super) devel: bool,
    /// Send the login to any host that the repository's index names
    #[arg(long)]
    pub(super) pass_credentials: bool,
    #[command(flatten)]
    pub(super) access: Access,
}

#[derive(Default, clap::Args)]
pub(super) struct Access {
    /// The user of the repository or the registry
    #[arg(long)]
    pub(super) username: Option<String>,
    /// That user's password
    #[arg(long, allow_hyphen_values = true)]
    pub(super) password: Option<String>,
    /// Reach a registry without TLS
    #[arg(long)]
    pub(super) plain_http: bool,
}

#[derive(clap::Args)]
pub(super) struct Version {
    /// Print only the version
    #[arg(long)]
    pub(super) short: bool,
    /// A Go template, which gets `.Version`
    #[arg(long)]
    pub(super) template: Option<String>,
    /// Changes nothing. Only helm 3 has it
    #[arg(long, short)]
    pub(super) client: bool,
}

#[derive(clap::Args)]
pub(super) struct Pull {
    /// A URL, REPOSITORY/NAME, or a name with --repo
    #[arg(value_name = "CHART", required = true)]
    pub(super) charts: Vec<String>,
    /// The folder to write to
    #[arg(long, short, value_name = "DIR", default_value = ".")]
    pub(super) destination: PathBuf,
    /// Unpack the chart
    #[arg(long)]
    pub(super) untar: bool,
    /// With --untar, the folder to unpack in, from the destination
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(super) untardir: PathBuf,
    #[command(flatten)]
    pub(super) source: Source,
}

#[derive(clap::Subcommand)]
pub(super) enum Show {
    /// All of the others
    All(Shown),
    /// `Chart.yaml`
    Chart(Shown),
    /// `values.yaml`
    Values(Shown),
    /// The README
    Readme(Shown),
    /// The `crds` folders
    Crds(Shown),
}

#[derive(clap::Args)]
pub(super) struct Shown {
    /// A folder, an archive, a URL or REPOSITORY/NAME
    pub(super) chart: String,
    #[command(flatten)]
    pub(super) source: Source,
}

#[derive(clap::Subcommand)]
pub(super) enum Dependency {
    /// With the versions of `Chart.lock`, which is written if there is none
    Build(Vendoring),
    /// With the newest versions that `Chart.yaml` admits
    #[command(alias = "up")]
    Update(Vendoring),
}

#[derive(clap::Args)]
pub(super) struct Vendoring {
    /// The chart's folder
    #[arg(default_value = ".")]
    pub(super) chart: PathBuf,
    /// Changes nothing: krender reads only the indexes that it needs, and always asks whether they are current
    #[arg(long = "skip-refresh")]
    _skip_refresh: bool,
    #[command(flatten)]
    pub(super) access: Access,
}
