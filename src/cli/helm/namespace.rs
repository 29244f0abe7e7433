//! The namespace of a release that names none. Even `helm template` takes it from the kubeconfig.

use std::path::{Path, PathBuf};

use super::flags::Global;
use crate::diagnostic::source::{SourceName, Sources, decode};
use crate::system::files::View;
use crate::yaml::{Node, parse_config};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Empty for `default`.
pub(super) fn of(global: &Global) -> String {
    let named = global.namespace.clone().or_else(|| variable("HELM_NAMESPACE")).filter(|name| !name.is_empty());
    named.or_else(|| of_context(global)).or_else(of_pod).unwrap_or_default()
}

/// Of several files, the first that has a thing decides.
fn of_context(global: &Global) -> Option<String> {
    let paths: Vec<PathBuf> =
        match (global.kubeconfig.as_deref().filter(|path| !path.is_empty()), variable("KUBECONFIG")) {
            (Some(path), _) => vec![path.into()],
            (None, Some(list)) => std::env::split_paths(&list).collect(),
            (None, None) => vec![dirs::home_dir()?.join(".kube/config")],
        };
    let files = Vec::from_iter(paths.iter().filter_map(|path| read(path)));
    let current =
        || files.iter().map(|file| text(file, &["current-context"])).find(|name| !name.is_empty()).map(str::to_owned);
    let wanted = global
        .kube_context
        .clone()
        .filter(|name| !name.is_empty())
        .or_else(|| variable("HELM_KUBECONTEXT"))
        .or_else(current)?;
    let mut contexts = files.iter().filter_map(|file| file.get("contexts")).flat_map(Node::items);
    let context = contexts.find(|context| text(context, &["name"]) == wanted)?;
    Some(text(context, &["context", "namespace"]).to_owned()).filter(|namespace| !namespace.is_empty())
}

fn text<'a>(node: &'a Node, path: &[&str]) -> &'a str {
    node.at(path).map_or("", Node::text_unless_null)
}

/// The file holds credentials, so it gets a table of its own, which no message can quote.
fn read(path: &Path) -> Option<Node> {
    let text = decode(View::disk().read_given(path).ok()?).0;
    parse_config(&*Sources::default().add(SourceName::Label(String::new()), text).ok()?, &mut Vec::new()).ok()
}

/// In a pod, Kubernetes' client falls back on the pod's own namespace.
fn of_pod() -> Option<String> {
    let (disk, account) = (View::disk(), Path::new(SERVICE_ACCOUNT));
    variable("KUBERNETES_SERVICE_HOST").and(variable("KUBERNETES_SERVICE_PORT"))?;
    if !disk.is_file(&account.join("token")) {
        return None;
    }
    variable("POD_NAMESPACE").or_else(|| Some(decode(disk.read(&account.join("namespace")).ok()?).0.trim().to_owned()))
}
