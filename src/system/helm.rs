//! The `helm` program, which pulls charts and renders them.

use std::io;
use std::path::{Path, PathBuf};

use super::git::REPOSITORY_VARIABLES;
use super::process::{self, Command, Output};
use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone)]
pub(crate) struct HelmProgram(pub(crate) PathBuf);

impl HelmProgram {
    /// A helm that sees the user's own configuration.
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        // A downloader plugin may run git.
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command
    }

    /// A helm that keeps its configuration, plugins and cache in `home`.
    pub(crate) fn command_in(&self, home: &Path) -> Command {
        let mut command = self.command();
        command.env("HELM_CONFIG_HOME", home);
        command.env("HELM_CACHE_HOME", home.join(".cache")).env("HELM_DATA_HOME", home.join(".data"));
        command
    }

    pub(crate) fn run(&self, command: &mut Command) -> Result<Output> {
        process::run(command, Vec::new(), None).map_err(|error| self.cannot_run(&error))
    }

    pub(crate) fn cannot_run(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::error(format!("cannot run `{}`: {error}", self.0.display()))
            .hint("install helm 3 or 4, or name it with `--helm-command`")
    }
}
