//! Legacy exec plugins, which are found by `apiVersion` and `kind` in the user's plugin home.

use std::env;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::words;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::files::View;
use crate::system::process::Command;
use crate::system::temporary::Temporary;
use crate::yaml::Node;
use crate::yaml::de::{self, Rules, Text};

/// The longest `NAME=value` that Linux lets a program inherit.
const MAX_VARIABLE_BYTES: usize = 131_071;
const CONFIG_VARIABLE: &str = "KUSTOMIZE_PLUGIN_CONFIG_STRING";

pub(super) struct Legacy {
    pub(super) program: PathBuf,
    arguments: Vec<String>,
}

impl Legacy {
    /// `read` gives the text of a file that the configuration names.
    pub(super) fn find(config: &Node, read: impl FnOnce(&Text) -> Result<String>) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Arguments {
            args_one_liner: Text,
            args_from_file: Text,
        }
        let program = program(config.text_at(&["apiVersion"]), config.text_at(&["kind"]))?;
        let Arguments { args_one_liner, args_from_file } = de::from_node(config, Rules::Lenient, &mut Vec::new())?;
        let mut arguments = words::split(&args_one_liner)
            .ok_or_else(|| Diagnostic::error("a quote in `argsOneLiner` is never closed").at(args_one_liner.span))?;
        if !args_from_file.is_empty() {
            let text = read(&args_from_file)?;
            let lines = text.lines().map(|line| line.trim_start_matches(' '));
            arguments.extend(lines.filter(|line| !line.is_empty()).map(str::to_owned));
        }
        Ok(Self { program, arguments })
    }

    /// Writes `config` to a file in `scratch`, which must outlive the command.
    pub(super) fn command(&self, config: &str, root: &Path, scratch: &Temporary) -> Result<Command> {
        let name = Path::new("config.yaml");
        let file = scratch.write(name, config.as_bytes()).map_err(|error| Diagnostic::cannot_write(name, &error))?;
        let mut command = Command::new(&self.program);
        command.arg(file).args(&self.arguments).env("KUSTOMIZE_PLUGIN_CONFIG_ROOT", root);
        if CONFIG_VARIABLE.len() + 1 + config.len() <= MAX_VARIABLE_BYTES {
            command.env(CONFIG_VARIABLE, config);
        } else {
            command.env_remove(CONFIG_VARIABLE);
        }
        Ok(command)
    }
}

pub(crate) fn plugin_home() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let parents = [variable("XDG_CONFIG_HOME"), dirs::home_dir().map(|home| home.join(".config")), dirs::home_dir()];
    let defaults = parents.into_iter().flatten().map(|parent| parent.join("kustomize").join("plugin"));
    std::path::absolute(
        variable("KUSTOMIZE_PLUGIN_HOME").into_iter().chain(defaults).find(|dir| View::disk().exists(dir))?,
    )
    .ok()
}

const NOT_A_FUNCTION: &str = "to run a KRM function instead, add the annotation `config.kubernetes.io/function`";

/// Where the program would be.
pub(super) fn place(api_version: &str, kind: &str) -> Result<PathBuf> {
    let relative = Path::new(api_version).join(kind.to_lowercase()).join(kind);
    if !relative.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Diagnostic::error(format!("`{api_version}` and `{kind}` name a program outside the plugin home")));
    }
    let Some(home) = plugin_home() else {
        return Err(Diagnostic::error(format!("cannot find the plugin `{kind}`: there is no plugin home"))
            .hint(format!("set `KUSTOMIZE_PLUGIN_HOME` to the directory that holds `{}`", relative.display()))
            .hint(NOT_A_FUNCTION));
    };
    Ok(home.join(relative))
}

fn program(api_version: &str, kind: &str) -> Result<PathBuf> {
    let program = place(api_version, kind)?;
    let shown = display_path(&program);
    let disk = View::disk();
    match disk.stat(&program) {
        Ok(stat) if !stat.is_executable => {
            Err(Diagnostic::error(format!("the plugin `{shown}` is not executable")).hint("run `chmod +x` on it"))
        }
        Ok(_) => Ok(program),
        Err(_) if disk.exists(&program.with_file_name(format!("{kind}.so"))) => Err(Diagnostic::error(format!(
            "`{shown}.so` is a Go plugin, which only the kustomize it was built with can load"
        ))
        .hint("build it as a program, and run it as a KRM function or an exec plugin")),
        Err(error) => Err(Diagnostic::error(format!("cannot find the plugin `{shown}`: {error}")).hint(NOT_A_FUNCTION)),
    }
}
