//! The `docker run` command for a function that lives in a container.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result};
use crate::options::PluginOptions;
use crate::system::files::View;
use crate::system::process::Command;
use crate::util::paths::clean;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Container {
    pub(super) image: String,
    pub(super) network: bool,
    mounts: Vec<Mount>,
    envs: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Mount {
    #[serde(rename = "type")]
    kind: String,
    src: String,
    dst: String,
    rw: bool,
}

impl Mount {
    /// Reads the value of `--mount`.
    fn from_flag(text: &str) -> Self {
        let mut mount = Self::default();
        for (name, value) in text.split(',').filter_map(|field| field.split_once('=')) {
            match name {
                "type" => mount.kind = value.to_owned(),
                "src" | "source" => mount.src = value.to_owned(),
                "dst" | "target" => mount.dst = value.to_owned(),
                "rw" => mount.rw = value == "true",
                _ => {}
            }
        }
        mount
    }

    fn to_argument(&self, root: &Path) -> String {
        let source =
            if Path::new(&self.src).is_absolute() { self.src.clone().into() } else { clean(&root.join(&self.src)) };
        let mode = if self.rw { "" } else { ",readonly" };
        format!("type={},source={},target={}{mode}", self.kind, source.display(), self.dst)
    }
}

impl Container {
    /// Checks that the container gets no more than it may.
    pub(super) fn check(&self, root: &Path, view: &View, options: &PluginOptions) -> Result<()> {
        if self.image.starts_with('-') {
            return Err(Diagnostic::error(format!("the image `{}` starts with `-`", self.image)));
        }
        if self.network && !options.network {
            return Err(Diagnostic::error(format!("the function `{}` needs the network", self.image))
                .hint("pass `--network` to allow it"));
        }
        let check = |mount: &Mount| {
            // A comma would start another field of `--mount`, such as a second `source`.
            if let Some(text) = [&mount.kind, &mount.src, &mount.dst].into_iter().find(|text| text.contains(',')) {
                return Err(Diagnostic::error(format!("the mount field `{text}` holds a comma")));
            }
            let path = clean(&root.join(&mount.src));
            let is_out_of_bounds = view.admit(&view.destination(&path)).is_err();
            if Path::new(&mount.src).has_root() || !path.starts_with(root) || is_out_of_bounds {
                return Err(Diagnostic::error(format!("the mount `{}` is not below the kustomization", mount.src))
                    .hint("use a relative path below it, or pass `--mount`"));
            }
            Ok(())
        };
        self.mounts.iter().try_for_each(check)
    }

    /// The paths that the kustomization mounts.
    pub(super) fn files(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.mounts.iter().filter(|mount| mount.kind == "bind").map(move |mount| root.join(&mount.src))
    }

    pub(super) fn command(&self, root: &Path, options: &PluginOptions) -> Result<Command> {
        let network = if self.network { "host" } else { "none" };
        let user = if options.as_current_user { current_user()? } else { "nobody".to_owned() };

        let mut command = Command::new("docker");
        command.args(["run", "--rm", "-i", "-a", "STDIN", "-a", "STDOUT", "-a", "STDERR"]);
        command.args(["--network", network, "--user", &user, "--security-opt=no-new-privileges"]);
        let from_flags: Vec<Mount> = options.mounts.iter().map(|text| Mount::from_flag(text)).collect();
        for mount in self.mounts.iter().chain(&from_flags) {
            command.arg("--mount").arg(mount.to_argument(root));
        }
        // The defaults override the function's own values, and the flags override both.
        let defaults = ["LOG_TO_STDERR=true", "STRUCTURED_RESULTS=true"];
        let (mut assigned, mut exported) = (BTreeMap::new(), IndexSet::new());
        for env in self.envs.iter().map(String::as_str).chain(defaults).chain(options.env.iter().map(String::as_str)) {
            match env.split_once('=') {
                Some((name, _)) => drop(assigned.insert(name, env)),
                None => drop(exported.insert(env)),
            }
        }
        for env in assigned.into_values().chain(exported) {
            command.args(["-e", env]);
        }
        command.arg(&self.image);
        Ok(command)
    }
}

#[cfg(unix)]
fn current_user() -> Result<String> {
    Ok(format!("{}:{}", rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw()))
}

#[cfg(not(unix))]
fn current_user() -> Result<String> {
    Err(Diagnostic::error("`--as-current-user` needs a system with numeric user ids"))
}
