//! Asking kubectl's current context what it serves, and for its CRDs.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::names::NameRule;
use super::printed;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::process::{self, Command};
use crate::yaml::emit;

/// Long enough to sign in, when a credential plugin opens a browser.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ServerVersion {
    git_version: String,
}

#[derive(Deserialize)]
struct Resources {
    resources: Vec<DiscoveredResource>,
}

#[derive(Deserialize)]
struct DiscoveredResource {
    kind: String,
}

/// The server's version, and its `group/version` and `group/version/Kind` entries.
///
/// `kubectl api-resources` would be one call, but it lists only each group's preferred version.
pub(super) fn discover(at_once: usize) -> Result<(String, BTreeSet<String>)> {
    let version: ServerVersion = get("/version")?;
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

fn kinds(api_version: &str) -> Result<Vec<DiscoveredResource>> {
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

/// The name and the YAML of each CRD, without what only says where and when it was installed.
pub(crate) fn crds(context: Option<&str>) -> Result<Vec<(String, String)>> {
    let context = context.map(|name| format!("--context={name}"));
    let arguments = ["get", "customresourcedefinitions.v1.apiextensions.k8s.io", "--output=json"];
    let answer = kubectl(&Vec::from_iter(arguments.into_iter().chain(context.as_deref())))?;
    let list: Value = serde_json::from_slice(&answer)
        .map_err(|error| Diagnostic::error(format_args!("cannot read the cluster's list of CRDs: {error}")))?;
    let saved = |crd: &Value| {
        // The name becomes that of a file.
        let name = crd["metadata"]["name"].as_str().filter(|name| NameRule::Subdomain(253).accepts(name));
        let name = name.ok_or_else(|| Diagnostic::error("the cluster lists a CRD with no valid name"))?;
        let mut kept = json!({ "apiVersion": crd["apiVersion"], "kind": crd["kind"], "metadata": { "name": name }, "spec": crd["spec"] });
        kept["spec"].as_object_mut().map(|spec| spec.remove("conversion"));
        Ok((name.to_owned(), emit::document(&printed::of_json(&kept, Span::NONE), &mut Vec::new())?))
    };
    list["items"].as_array().into_iter().flatten().map(saved).collect()
}

fn kubectl(arguments: &[&str]) -> Result<Vec<u8>> {
    let output = process::run(Command::new("kubectl").args(arguments), Vec::new(), Some(TIMEOUT))
        .map_err(|error| Diagnostic::error(format_args!("cannot run `kubectl`: {error}")))?;
    Ok(output.success("`kubectl`")?.stdout)
}
