//! Running a git command that connects to a server. In a comparison, each host that it would connect to is judged first.

use std::net::IpAddr;
use std::path::{Component, Path};

use super::Git;
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::address::Endpoint;
use crate::fetch::hosts::{Connection, Outage, unclear_host};
use crate::fetch::is_http;
use crate::system::files::View;

const DISCOVERY: &str = "/info/refs?service=git-upload-pack";
const MOST_NESTED_SUBMODULES: usize = 16;

/// Where git goes for a repository, by the user's configuration.
struct Remote {
    url: String,
    /// `None` for a folder of this machine.
    endpoint: Option<Endpoint>,
    route: Connection,
}

impl Git<'_> {
    /// Runs a command in `folder` that connects to `repository`.
    pub(super) fn reach(&self, repository: &str, folder: &Path, arguments: &[&str]) -> Result<String> {
        let hosts = &self.fetcher.hosts;
        if !hosts.are_restricted() && !hosts.have_outages() {
            return self.run_in(folder, &[], arguments).map_err(|error| self.as_outage(error, repository));
        }
        let remote = self.remote(repository);
        let outcome = self.run_in(folder, &self.admit(repository, &remote)?, arguments);
        let outcome = match outcome {
            Err(error) if hosts.are_restricted() && said(&error).contains("returned error: 30") => {
                // git cannot be told to ask before it follows a redirect, so it is told where this one ends.
                let end = self.fetcher.end_of_redirects(&format!("{}{DISCOVERY}", remote.url.trim_end_matches('/')))?;
                let moved = end.strip_suffix(DISCOVERY).filter(|moved| !moved.contains('=')).ok_or(error)?;
                let mut settings = self.admit(moved, &self.remote(moved))?;
                settings.push(format!("url.{moved}.insteadOf={repository}"));
                self.run_in(folder, &settings, arguments)
            }
            outcome => outcome,
        };
        outcome.map_err(|error| without_answer(self.as_outage(error, repository), hosts.are_restricted()))
    }

    fn remote(&self, repository: &str) -> Remote {
        let url = self.run(&["ls-remote", "--get-url", "--", repository]);
        let url = url.map_or_else(|_| repository.to_owned(), |url| url.trim_end().to_owned());
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_proxy = || {
            ["http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"].into_iter().any(is_set)
                || self.run(&["config", "--get-urlmatch", "http.proxy", &url]).is_ok()
        };
        let route = if is_http(&url) && !has_proxy() { Connection::Direct } else { Connection::Indirect };
        Remote { endpoint: Endpoint::of(&url), url, route }
    }

    /// Returns the settings that keep git to the addresses that were judged.
    fn admit(&self, repository: &str, remote: &Remote) -> Result<Vec<String>> {
        let (hosts, what) = (&self.fetcher.hosts, self.url.describe());
        let is_local = remote.url.starts_with("file://") || remote.url.starts_with('/');
        let is_users_choice = remote.url != repository && remote.endpoint != Endpoint::of(repository);
        if !hosts.are_restricted() || is_local || is_users_choice {
            // That krender cannot reach a host says nothing of git's own proxy.
            let has_own_proxy = remote.route == Connection::Indirect && is_http(&remote.url);
            if let Some(endpoint) = remote.endpoint.as_ref().filter(|_| !has_own_proxy) {
                hosts.check_outage(endpoint, &what)?;
            }
            return Ok(Vec::new());
        }
        let endpoint = remote.endpoint.as_ref().ok_or_else(|| unclear_host(repository))?;
        hosts.admit(endpoint, remote.route, &what)?;
        let mut settings = vec!["http.followRedirects=false".to_owned()];
        if remote.route == Connection::Direct && endpoint.literal().is_none() {
            let addresses = hosts.addresses_of(&endpoint.host.to_string());
            let spell = |address: &IpAddr| if address.is_ipv6() { format!("[{address}]") } else { address.to_string() };
            let addresses = Vec::from_iter(addresses.iter().map(spell)).join(",");
            settings.push(format!("http.curloptResolve={}:{}:{addresses}", endpoint.host, endpoint.port));
        }
        Ok(settings)
    }

    fn as_outage(&self, error: Diagnostic, repository: &str) -> Diagnostic {
        let Some(endpoint) = self.remote(repository).endpoint else { return error };
        match Outage::in_message(&said(&error), &endpoint) {
            Some(outage) => self.fetcher.hosts.note_outage(&endpoint, outage, &self.url.describe()),
            None => error,
        }
    }

    /// Checks out the submodules in `folder` level by level, since each level names the hosts of the next.
    pub(super) fn check_out_judged_submodules(&self, folder: &Path, depth: usize) -> Result<()> {
        if !View::disk().exists(&folder.join(".gitmodules")) {
            return Ok(());
        }
        if depth == MOST_NESTED_SUBMODULES {
            return Err(Diagnostic::error(format_args!("the submodules of {} nest too deeply", self.url.describe())));
        }
        self.run_in(folder, &[], &["submodule", "--quiet", "init"])?;
        let list = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
        let listed = self.run_in(folder, &[], &list).unwrap_or_default();
        let mut submodules = Vec::new();
        for (key, path) in listed.split('\0').filter_map(|entry| entry.split_once('\n')) {
            let key = format!("{}url", key.strip_suffix("path").unwrap_or(key));
            let Ok(url) = self.run_in(folder, &[], &["config", "--get", &key]) else { continue };
            let url = url.trim_end().to_owned();
            // Two entries may share a path, so none is fetched before all are judged.
            self.admit(&url, &self.remote(&url))?;
            submodules.push((url, path));
        }
        for (url, path) in submodules {
            self.reach(&url, folder, &["submodule", "--quiet", "update", "--", path])?;
            let inner = folder.join(path);
            let is_below = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
            if is_below && View::disk().destination(&inner) == View::disk().destination(folder).join(path) {
                self.check_out_judged_submodules(&inner, depth + 1)?;
            }
        }
        Ok(())
    }
}

/// What git printed when it failed.
fn said(error: &Diagnostic) -> String {
    error.notes.join("\n")
}

/// git repeats the body of a server's refusal, line by line.
fn without_answer(mut error: Diagnostic, is_restricted: bool) -> Diagnostic {
    for note in error.notes.iter_mut().filter(|_| is_restricted) {
        *note = Vec::from_iter(note.lines().filter(|line| !line.starts_with("remote:"))).join("\n");
    }
    error
}
