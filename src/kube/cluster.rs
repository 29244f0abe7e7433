//! Asking kubectl's current context what it serves.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result};
use crate::system::process::{self, Command};

/// Long enough to sign in, when a credential plugin opens a browser.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: String,
}

#[derive(Deserialize)]
struct Resources {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    kind: String,
}

/// The server's version, and its `group/version` and `group/version/Kind` entries.
///
/// `kubectl api-resources` would be one call, but it lists only each group's preferred version.
pub(super) fn discover(at_once: usize) -> Result<(String, BTreeSet<String>)> {
    let version: Version = get("/version")?;
    let listing = String::from_utf8_lossy(&kubectl(&["api-versions"])?).into_owned();
    let api_versions: Vec<&str> = listing.split_whitespace().collect();
    let mut served = BTreeSet::new();
    for batch in api_versions.chunks(at_once) {
        let answers: Vec<_> = thread::scope(|scope| {
            let requests: Vec<_> = batch.iter().map(|api_version| scope.spawn(|| kinds(api_version))).collect();
            requests.into_iter().map(|request| request.join().expect("a request does not panic")).collect()
        });
        for (api_version, kinds) in batch.iter().zip(answers) {
            served.insert((*api_version).to_owned());
            served.extend(kinds?.iter().map(|resource| format!("{api_version}/{}", resource.kind)));
        }
    }
    Ok((version.git_version, served))
}

fn kinds(api_version: &str) -> Result<Vec<Resource>> {
    match get::<Resources>(&format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })) {
        // An aggregated API whose server is down, as the metrics one often is. helm carries on too.
        Err(error) if error.message.contains("(ServiceUnavailable)") => Ok(Vec::new()),
        answer => Ok(answer?.resources),
    }
}

fn get<T: serde::de::DeserializeOwned>(path: &str) -> Result<T> {
    serde_json::from_slice(&kubectl(&["get", &format!("--raw={path}")])?)
        .map_err(|error| Diagnostic::error(format_args!("cannot read the cluster's answer to `{path}`: {error}")))
}

fn kubectl(arguments: &[&str]) -> Result<Vec<u8>> {
    let output = process::run(Command::new("kubectl").args(arguments), Vec::new(), Some(TIMEOUT))
        .map_err(|error| Diagnostic::error(format_args!("cannot run `kubectl`: {error}")))
        .and_then(|output| output.success("`kubectl`"));
    output.map(|output| output.stdout).map_err(|error| {
        error
            .note("`--kube-version cluster` asks kubectl's current context")
            .hint("give a version, such as `1.31`, to work offline")
    })
}
