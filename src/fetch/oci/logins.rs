//! The logins that `helm registry login` and `docker login` have stored.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::name::{canonical_host, login_name};
use crate::system::files::View;
use crate::system::helm::settings_file;
use crate::system::process::{self, Command};

const IN_HELM_HOME: &str = "registry/config.json";
/// A helper may ask the user to unlock a keychain.
const HELPER_TIMEOUT: Duration = Duration::from_secs(60);
/// The user name by which a helper says that its secret is a token.
const TOKEN_USER: &str = "<token>";

/// Where credentials are found.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Logins {
    /// In the user's own configuration, once a pull without any has failed.
    OfUser,
    /// In a helm home that is trusted, plugins and all.
    Home(PathBuf),
    /// In a file like Docker's, which a flag names.
    File(PathBuf),
    /// In these files of a helm home, which name no program.
    Files(Vec<(&'static str, Vec<u8>)>),
}

#[derive(Clone, PartialEq)]
pub(super) enum Login {
    Password {
        user: String,
        password: String,
    },
    /// It buys a short-lived token from the registry's token service.
    IdentityToken(String),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DockerConfig {
    auths: Option<BTreeMap<String, StoredLogin>>,
    creds_store: Option<String>,
    cred_helpers: Option<BTreeMap<String, String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredLogin {
    auth: String,
    username: String,
    password: String,
    identitytoken: String,
}

impl Logins {
    /// One login, for the registry at a URL.
    pub(crate) fn of_password(url: &str, user: &str, password: &str) -> Self {
        let config =
            serde_json::json!({ "auths": { canonical_host(url): { "username": user, "password": password } } });
        Logins::Files(vec![(IN_HELM_HOME, config.to_string().into_bytes())])
    }

    /// helm's comes first, and then Docker's, as in helm.
    pub(super) fn for_host(&self, host: &str) -> Vec<Login> {
        let read = |path: Option<PathBuf>| View::disk().read(&path?).ok();
        let of_helm = match self {
            Logins::OfUser => read(settings_file("HELM_REGISTRY_CONFIG", IN_HELM_HOME)),
            Logins::File(file) => read(Some(file.clone())),
            Logins::Home(home) => read(Some(home.join(IN_HELM_HOME))),
            Logins::Files(files) => files.iter().find(|(name, _)| *name == IN_HELM_HOME).map(|(_, it)| it.clone()),
        };
        let mut logins = Vec::new();
        for content in [of_helm, read(docker_file())].into_iter().flatten() {
            let config: DockerConfig = serde_json::from_slice(&content).unwrap_or_default();
            logins.extend(config.login(host));
        }
        logins.dedup();
        logins
    }
}

fn docker_file() -> Option<PathBuf> {
    let named = std::env::var_os("DOCKER_CONFIG").filter(|value| !value.is_empty()).map(PathBuf::from);
    Some(named.or_else(|| Some(dirs::home_dir()?.join(".docker")))?.join("config.json"))
}

fn entry_for<'a, T>(entries: &'a Option<BTreeMap<String, T>>, host: &str) -> Option<&'a T> {
    entries.iter().flatten().find(|(name, _)| canonical_host(name) == host).map(|(_, entry)| entry)
}

impl DockerConfig {
    fn login(&self, host: &str) -> Option<Login> {
        let helper = entry_for(&self.cred_helpers, host).or(self.creds_store.as_ref());
        helper.and_then(|helper| ask_helper(helper, host)).or_else(|| entry_for(&self.auths, host)?.login())
    }
}

impl StoredLogin {
    fn login(&self) -> Option<Login> {
        if !self.identitytoken.is_empty() {
            return Some(Login::IdentityToken(self.identitytoken.clone()));
        }
        if !self.password.is_empty() {
            return Some(Login::Password { user: self.username.clone(), password: self.password.clone() });
        }
        let pair = String::from_utf8(STANDARD.decode(self.auth.trim()).ok()?).ok()?;
        let (user, password) = pair.split_once(':')?;
        Some(Login::Password { user: user.to_owned(), password: password.to_owned() })
    }
}

/// A helper that is missing, or that has no login for the host, is no error.
fn ask_helper(helper: &str, host: &str) -> Option<Login> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct HelperAnswer {
        username: String,
        secret: String,
    }
    if helper.is_empty() || helper.contains(['/', '\\']) {
        return None;
    }
    let mut command = Command::new(format!("docker-credential-{helper}"));
    let output = process::run(command.arg("get"), login_name(host).into(), Some(HELPER_TIMEOUT)).ok()?;
    let HelperAnswer { username, secret } = serde_json::from_slice(&output.stdout).ok()?;
    match username.as_str() {
        _ if secret.is_empty() => None,
        TOKEN_USER => Some(Login::IdentityToken(secret)),
        _ => Some(Login::Password { user: username, password: secret }),
    }
}
