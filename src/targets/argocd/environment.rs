//! The build environment: `$ARGOCD_APP_NAME` and its kin, which some of a source's options may use.

use crate::diagnostic::secrets::placeholder;
use crate::diagnostic::{Diagnostic, Result};
use crate::targets::id::AppId;
use crate::targets::sources::{ClusterSources, Origin};
use crate::targets::tree::items_at;
use crate::yaml::Node;
use crate::yaml::de::Text;

/// Where a source that stands for a plugin keeps the plugin's `env`.
pub(super) const PLUGIN_VARIABLES: &str = "env";

#[derive(Clone, Copy)]
pub(super) struct Environment<'a> {
    pub(super) cluster: &'a ClusterSources,
    pub(super) id: &'a AppId,
    pub(super) instance_name: &'a str,
    pub(super) definition: &'a Node,
    pub(super) source: &'a Node,
    pub(super) origin: &'a Origin,
}

impl Environment<'_> {
    fn value(&self, name: &str) -> String {
        if let Some(own) = name.strip_prefix("ARGOCD_ENV_") {
            let mut variables = items_at(self.source, &[PLUGIN_VARIABLES]).iter();
            return variables
                .rfind(|it| it.text_at(&["name"]) == own)
                .map_or("", |it| it.text_at(&["value"]))
                .to_owned();
        }
        let text = match name.strip_prefix("ARGOCD_APP_").unwrap_or_default() {
            "NAME" => self.instance_name,
            "NAMESPACE" => self.definition.text_at(&["spec", "destination", "namespace"]),
            "PROJECT_NAME" => self.definition.text_at(&["spec", "project"]),
            "SOURCE_REPO_URL" => self.source.text_at(&["repoURL"]),
            "SOURCE_PATH" => self.source.text_at(&["path"]),
            "SOURCE_TARGET_REVISION" => self.source.text_at(&["targetRevision"]),
            "REVISION" => return self.revision(usize::MAX),
            "REVISION_SHORT" => return self.revision(7),
            "REVISION_SHORT_8" => return self.revision(8),
            _ => "",
        };
        text.to_owned()
    }

    /// Both sides of a diff get the commit that is checked out, since the next one is not known.
    fn revision(&self, length: usize) -> String {
        let wanted = self.source.text_at(&["targetRevision"]);
        let is_exact = !self.source.text_at(&["chart"]).is_empty() || wanted.len() == 40;
        let known = match self.origin {
            Origin::Checkout => self.cluster.commit("HEAD"),
            Origin::Pinned { commit, .. } => Some(commit.clone()),
            Origin::Cached(_) => is_exact.then(|| wanted.to_owned()),
        };
        known.map_or_else(|| placeholder(wanted), |revision| revision.chars().take(length).collect())
    }

    /// `$name` and `${name}` give the value, or nothing if there is none. `$$` is one `$`.
    pub(super) fn expand(&self, text: &str) -> String {
        let (mut out, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            out.push_str(before);
            let word = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let name;
            (name, rest) = match after.strip_prefix('{') {
                Some(inner) => inner.split_once('}').unwrap_or(("", inner)),
                None if after.starts_with(|c: char| c.is_ascii_digit() || "*#$@!?-".contains(c)) => after.split_at(1),
                None if word == 0 => ("$", after),
                None => after.split_at(word),
            };
            out.push_str(&if name == "$" { name.to_owned() } else { self.value(name) });
        }
        out + rest
    }
}

/// The numbers at the start of a source's `kubeVersion`, which are all that Argo CD passes on.
pub(super) fn kube_version(written: &Text) -> Result<Option<String>> {
    if written.is_empty() {
        return Ok(None);
    }
    let bare = written.trim_start().trim_start_matches('v');
    let start = bare.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    match Vec::from_iter(start.split('.').take_while(|number| !number.is_empty())) {
        numbers if numbers.len() >= 2 => Ok(Some(numbers.join("."))),
        _ => {
            Err(Diagnostic::error(format_args!("`{written}` is no Kubernetes version, such as `1.33`"))
                .at(written.span))
        }
    }
}
