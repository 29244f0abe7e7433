//! How a plugin's configuration says which KRM function to run.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::container::Container;
use crate::diagnostic::Result;
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::system::process::Command;
use crate::yaml::de::{self, Rules};
use crate::yaml::{Node, parse_config};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Function {
    pub(super) container: Container,
    pub(super) exec: Exec,
    /// With one function to a step, a deferred failure is still a failure.
    #[serde(rename = "deferFailure")]
    _defer_failure: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Exec {
    pub(super) path: String,
    args: Vec<String>,
    envs: Vec<String>,
}

impl Function {
    /// The function and where it is written, or `None` if `config` is that of a legacy plugin.
    pub(super) fn of(config: &Node, sources: &Sources) -> Result<Option<(Self, Span)>> {
        let annotation = |name| config.at(&["metadata", "annotations", name]).filter(|node| !node.text().is_empty());
        let (node, span) =
            if let Some(text) = annotation("config.kubernetes.io/function").or(annotation("config.k8s.io/function")) {
                let source = sources.add(SourceName::Embedded(text.span), text.text().to_owned())?;
                (parse_config(&source, &mut Vec::new())?, text.span)
            } else if let Some(node) = config.at(&["metadata", "configFn"]).filter(|node| !node.is_null()) {
                (node.clone(), node.span)
            } else {
                return Ok(annotation("config.kubernetes.io/container").map(|image| {
                    let mut function = Self::default();
                    function.container.image = image.text().to_owned();
                    (function, image.span)
                }));
            };
        Ok(Some((de::from_node(&node, Rules::Strict, &mut Vec::new())?, span)))
    }
}

impl Exec {
    /// The program's file, unless it is a bare name to look up on `PATH`.
    fn file(&self, root: &Path) -> Option<PathBuf> {
        self.path.contains(std::path::is_separator).then(|| root.join(&self.path))
    }

    /// The paths that the program and its arguments would be, if they are files of the kustomization.
    pub(super) fn files(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.file(root).into_iter().chain(self.args.iter().map(move |argument| root.join(argument)))
    }

    pub(super) fn command(&self, root: &Path, flag_envs: &[String]) -> Command {
        let mut command = Command::new(self.file(root).unwrap_or_else(|| self.path.clone().into()));
        command.args(&self.args);
        // kustomize passes on only entries with exactly one `=`.
        let pairs = self.envs.iter().chain(flag_envs).filter_map(|entry| entry.split_once('='));
        command.envs(pairs.filter(|(_, value)| !value.contains('=')));
        command
    }

    /// The names of the variables that [`Self::command`] leaves out for their values.
    pub(super) fn dropped_envs<'a>(&'a self, flag_envs: &'a [String]) -> impl Iterator<Item = &'a str> {
        let pairs = self.envs.iter().chain(flag_envs).filter_map(|entry| entry.split_once('='));
        pairs.filter(|(_, value)| value.contains('=')).map(|(name, _)| name)
    }
}
