//! From a chart as helm's command line names it to its files, by the user's helm settings.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use url::Url;

use super::flags::{Access, Global, Show, Source};
use super::inputs::Inputs;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{SourceName, Sources, decode};
use crate::fetch::charts::{Logins, Pull, Registry};
use crate::fetch::packed::{CredentialReach, PackedChart};
use crate::fetch::{Fetcher, is_http};
use crate::helm::{Chart, ChartPart, ChartRepositories, Helm};
use crate::kustomize::Services;
use crate::kustomize::load::unreadable;
use crate::options::{HelmEngine, HelmVersion, Options};
use crate::system::files::View;
use crate::system::helm::settings_file;
use crate::template::{Error, Result};
use crate::yaml::de::{self, Rules};
use crate::yaml::parse_config;

pub(super) struct Charts<'a> {
    pub(super) global: &'a Global,
    pub(super) inputs: &'a Inputs,
    pub(super) sources: &'a Sources,
    pub(super) version: HelmVersion,
    pub(super) fetcher: Arc<Fetcher>,
    pub(super) helm: Arc<Helm>,
}

/// What `helm repo add` has stored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredRepository {
    name: String,
    url: String,
    username: String,
    password: String,
    pass_credentials_all: bool,
    insecure_skip_tls_verify: bool,
    #[serde(rename = "caFile")]
    ca_file: String,
    #[serde(rename = "certFile")]
    cert_file: String,
}

fn given(flag: &Option<String>) -> Option<&str> {
    flag.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl<'a> Charts<'a> {
    pub(super) fn new(global: &'a Global, inputs: &'a Inputs, sources: &'a Sources) -> Result<Self, Diagnostic> {
        let version = match (global.helm_version, std::env::var("KRENDER_HELM_VERSION").unwrap_or_default().as_str()) {
            (Some(major), _) => major.into(),
            (None, "3") => HelmVersion::V3,
            (None, "4" | "") => HelmVersion::V4,
            (None, _) => return Err(Diagnostic::error("`KRENDER_HELM_VERSION` is neither 3 nor 4")),
        };
        let mut options = Options::default();
        options.helm.engine = HelmEngine::Builtin;
        let services = Services::new(&options)?;
        Ok(Charts { global, inputs, sources, version, fetcher: services.fetcher.clone(), helm: services.helm.clone() })
    }

    pub(super) fn locate(&self, name: &str, source: &Source) -> Result<Chart> {
        let (disk, name) = (View::disk(), name.trim());
        let path = Path::new(name);
        // helm 3 takes a local chart even if `--repo` is given.
        let may_be_local = self.version == HelmVersion::V3 || given(&source.repo).is_none();
        if may_be_local && disk.is_folder(path) {
            return Ok(Chart::Folder(disk.absolute(path)));
        }
        if may_be_local && (disk.exists(path) || path.is_absolute() || name.starts_with('.')) {
            let bytes = disk.read_given(path).map_err(|error| unreadable(&disk, path, name, &error))?;
            return Ok(Chart::of_archive(&disk.absolute(path), &bytes)?);
        }
        let packed = self.download(name, source)?;
        Ok(Chart::of_archive(Path::new(&packed.file_name), &packed.bytes)?)
    }

    pub(super) fn show(&self, show: &Show) -> Result<String> {
        let (part, shown) = match show {
            Show::All(shown) => (ChartPart::All, shown),
            Show::Chart(shown) => (ChartPart::Metadata, shown),
            Show::Values(shown) => (ChartPart::Values, shown),
            Show::Readme(shown) => (ChartPart::Readme, shown),
            Show::Crds(shown) => (ChartPart::Crds, shown),
        };
        self.helm.show(&self.locate(&shown.chart, &shown.source)?, part, self.version, self.sources)
    }

    pub(super) fn download(&self, name: &str, source: &Source) -> Result<PackedChart> {
        let version = given(&source.version).unwrap_or(if source.devel { ">0.0.0-0" } else { "" });
        let mut remote = Remote {
            charts: self,
            access: &source.access,
            passes_credentials: source.pass_credentials,
            uses_stored: false,
        };
        match (given(&source.repo), name.rsplit_once('/')) {
            (Some(url), _) => remote.pull(url, name, version),
            (None, Some((registry, chart))) if name.starts_with("oci://") => remote.pull(registry, chart, version),
            (None, _) if is_http(name) => {
                let stored = self
                    .stored()?
                    .into_iter()
                    .find(|stored| name.starts_with(&format!("{}/", stored.url.trim_end_matches('/'))));
                let url = remote.with_login(name, &stored.unwrap_or_default())?;
                Ok(self.fetcher.packed_at(&url).map_err(|error| error.diagnostic)?)
            }
            (None, _) if name.contains("://") => Err(Error::unsupported("a chart that a plugin downloads")),
            (None, Some((alias, chart))) => {
                remote.uses_stored = true;
                remote.pull(&remote.url_of(alias)?, chart, version)
            }
            (None, None) => {
                let error = Diagnostic::error(format_args!("there is no folder or archive `{name}`"));
                Err(error.hint("name a chart of a repository as `REPOSITORY/NAME`, or pass `--repo`").into())
            }
        }
    }

    fn stored(&self) -> Result<Vec<StoredRepository>> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct StoredFile {
            repositories: Option<Vec<StoredRepository>>,
        }
        let path = self.global.repository_config.clone();
        let path = path.or_else(|| settings_file("HELM_REPOSITORY_CONFIG", "repositories.yaml"));
        let Some(bytes) = path.and_then(|path| View::disk().read_given(&path).ok()) else { return Ok(Vec::new()) };
        // The file holds passwords, so no message points into it.
        let read = || -> Option<StoredFile> {
            let source = Sources::default().add(SourceName::Label(String::new()), decode(bytes).0).ok()?;
            let tree = parse_config(&source, &mut Vec::new()).ok()?;
            if tree.is_null() {
                Some(StoredFile::default())
            } else {
                de::from_node(&tree, Rules::Lenient, &mut Vec::new()).ok()
            }
        };
        Ok(read().ok_or_else(|| Error::unsupported("this `repositories.yaml`"))?.repositories.unwrap_or_default())
    }
}

/// Repositories, with the flags of one command.
pub(super) struct Remote<'a> {
    pub(super) charts: &'a Charts<'a>,
    pub(super) access: &'a Access,
    pub(super) passes_credentials: bool,
    /// What is stored for a repository's URL counts. With `--repo` it does not.
    pub(super) uses_stored: bool,
}

impl Remote<'_> {
    fn login<'s>(&'s self, stored: &'s StoredRepository) -> Option<(&'s str, &'s str)> {
        match (&self.access.username, &self.access.password) {
            (Some(user), Some(password)) if !user.is_empty() => Some((user, password)),
            _ if stored.username.is_empty() => None,
            _ => Some((&stored.username, &stored.password)),
        }
    }

    fn with_login(&self, url: &str, stored: &StoredRepository) -> Result<String> {
        if stored.insecure_skip_tls_verify || !stored.ca_file.is_empty() || !stored.cert_file.is_empty() {
            return Err(Error::unsupported(format_args!("the TLS settings of the repository `{}`", stored.name)));
        }
        let (Some((user, password)), Ok(mut parsed)) = (self.login(stored), Url::parse(url)) else {
            return Ok(url.to_owned());
        };
        // A URL leaves a `%` as it is, and the request would undo it.
        let _ = parsed
            .set_username(&user.replace('%', "%25"))
            .and(parsed.set_password(Some(&password.replace('%', "%25"))));
        Ok(parsed.into())
    }

    fn registry_logins(&self, url: &str) -> Logins {
        if let Some((user, password)) = self.login(&StoredRepository::default()) {
            return Logins::of_password(url, user, password);
        }
        self.charts.global.registry_config.clone().map_or(Logins::OfUser, Logins::File)
    }
}

impl ChartRepositories for Remote<'_> {
    fn url_of(&self, name: &str) -> Result<String> {
        let stored = self.charts.stored()?;
        if let Some(found) = stored.iter().find(|stored| stored.name == name) {
            return Ok(found.url.clone());
        }
        let error = Diagnostic::error(format_args!("repo {name} not found"));
        Err(error.suggest(name, stored.iter().map(|it| it.name.as_str())).hint("add it with `helm repo add`").into())
    }

    fn pull(&self, url: &str, chart: &str, version: &str) -> Result<PackedChart> {
        if !is_http(url) && !url.starts_with("oci://") {
            return Err(Error::unsupported("a repository that a plugin reads"));
        }
        let all = if self.uses_stored && is_http(url) { self.charts.stored()? } else { Vec::new() };
        let stored = all
            .into_iter()
            .find(|stored| stored.url.trim_end_matches('/') == url.trim_end_matches('/'))
            .unwrap_or_default();
        let repo = if is_http(url) { self.with_login(url, &stored)? } else { url.to_owned() };
        let registry = Registry { is_plain_http: self.access.plain_http, ..Registry::default() };
        let pull = Pull { repo: &repo, name: chart, version, logins: &self.registry_logins(url), registry };
        let reaches_all = self.passes_credentials || stored.pass_credentials_all;
        let reach = if reaches_all { CredentialReach::AnyHost } else { CredentialReach::OwnHost };
        Ok(self.charts.fetcher.packed_chart(pull, reach).map_err(|error| error.diagnostic)?)
    }
}
