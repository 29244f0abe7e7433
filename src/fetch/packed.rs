//! A chart's archive as it was published, for callers that stand in for helm. As in helm, each call downloads it.

use url::Url;

use super::Fetcher;
use super::charts::{Pull, check_digest, in_registry};
use super::{FetchError, is_http};
use crate::diagnostic::Diagnostic;

pub(crate) struct PackedChart {
    pub(crate) file_name: String,
    /// Empty for an archive that was named by its URL.
    pub(crate) version: String,
    pub(crate) bytes: Vec<u8>,
}

/// Which hosts get the user and the password of a repository's URL.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CredentialReach {
    OwnHost,
    AnyHost,
}

impl Fetcher {
    pub(crate) fn packed_chart(&self, pull: Pull, reach: CredentialReach) -> Result<PackedChart, FetchError> {
        if !is_http(pull.repo) {
            return self.packed_in_registry(&format!("{}/{}", pull.repo.trim_end_matches('/'), pull.name), pull);
        }
        let (url, release) = self.find_release(pull)?;
        if url.starts_with("oci://") {
            return self.packed_in_registry(&url, Pull { version: &release.version, ..pull });
        }
        let packed = self.packed_at(&with_credentials_of(pull.repo, &url, reach).unwrap_or(url.clone()))?;
        check_digest(&url, &release, &packed.bytes)?;
        Ok(PackedChart { version: release.version, ..packed })
    }

    pub(crate) fn packed_at(&self, url: &str) -> Result<PackedChart, FetchError> {
        let parsed = Url::parse(url).ok();
        let name = parsed.as_ref().and_then(|url| url.path_segments()?.next_back()).unwrap_or_default();
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
            return Err(Diagnostic::error(format_args!("`{url}` does not end in the name of a file")).into());
        }
        Ok(PackedChart { file_name: name.into_owned(), version: String::new(), bytes: self.archive(url)?.to_vec() })
    }

    fn packed_in_registry(&self, address: &str, pull: Pull) -> Result<PackedChart, FetchError> {
        let artifact = in_registry(address, pull);
        let (version, bytes) = self.pull_layer(artifact)?;
        let name = artifact.url.rsplit('/').next().unwrap_or_default();
        Ok(PackedChart { file_name: format!("{name}-{}.tgz", version.replace(':', "-")), version, bytes })
    }
}

fn with_credentials_of(repository: &str, url: &str, reach: CredentialReach) -> Option<String> {
    let (repository, mut url) = (Url::parse(repository).ok()?, Url::parse(url).ok()?);
    if !url.username().is_empty() || (reach == CredentialReach::OwnHost && url.origin() != repository.origin()) {
        return None;
    }
    url.set_username(repository.username()).and(url.set_password(repository.password())).ok()?;
    Some(url.into())
}
