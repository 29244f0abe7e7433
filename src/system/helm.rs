//! The `helm` program, which pulls charts and renders them.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::files::View;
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

/// The programs that have handed a command on. A copy of krender, or a script that calls it, then ends the chain too.
const PASSED: &str = "KRENDER_PASSED_HELMS";

/// The first `helm` on `PATH` that is not krender.
pub(crate) struct NextHelm {
    pub(crate) path: PathBuf,
    passed: Vec<PathBuf>,
}

impl NextHelm {
    pub(crate) fn find() -> Option<Self> {
        let disk = View::disk();
        let mut passed = Vec::from_iter(std::env::current_exe().map(|own| disk.destination(&own)));
        passed.extend(std::env::split_paths(&std::env::var_os(PASSED).unwrap_or_default()));
        let name = format!("helm{}", std::env::consts::EXE_SUFFIX);
        let is_other = |path: &PathBuf| {
            let real = disk.destination(path);
            let runs = disk.is_file(&real) && (cfg!(windows) || disk.stat(&real).is_ok_and(|stat| stat.is_executable));
            runs && !passed.contains(&real)
        };
        let folders = std::env::var_os("PATH")?;
        let path =
            std::env::split_paths(&folders).filter(|it| it.is_absolute()).map(|it| it.join(&name)).find(is_other)?;
        Some(NextHelm { path, passed })
    }

    /// Returns helm's status, where this process does not become helm.
    pub(crate) fn take_over(mut self, arguments: &[&OsString], stdin: Option<Vec<u8>>) -> Result<u8> {
        super::temporary::remove_all();
        let mut command = Command::new(&self.path);
        let mut start = [0; 2];
        let read = std::fs::File::open(&self.path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
        // Only a script is marked: a real helm's plugins call `helm` again, and have to find it.
        if read.is_ok() && start == *b"#!" {
            self.passed.push(View::disk().destination(&self.path));
        }
        command.args(arguments).env(PASSED, std::env::join_paths(&self.passed).unwrap_or_default());
        command.take_over(stdin).map_err(|error| HelmProgram(self.path).cannot_run(&error))
    }
}

/// A file of helm's settings, unless `variable` names another.
pub(crate) fn settings_file(variable: &str, name: &str) -> Option<PathBuf> {
    let path_in = |variable| std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || path_in("XDG_CONFIG_HOME").or_else(dirs::preference_dir).map(|folder| folder.join("helm"));
    path_in(variable).or_else(|| Some(path_in("HELM_CONFIG_HOME").or_else(usual)?.join(name)))
}
