//! Running the `helm` command.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Helm;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::helm::Chart;
use crate::system::process::{self, Output, with_message};

impl Helm {
    /// A helm that sees the user's own configuration.
    pub(super) fn command(&self) -> Command {
        Command::new(&self.options.command)
    }

    /// A helm that keeps its configuration, plugins and cache in `home`.
    pub(super) fn command_in(&self, home: &Path) -> Command {
        let mut command = self.command();
        command.env("HELM_CONFIG_HOME", home);
        command.env("HELM_CACHE_HOME", home.join(".cache")).env("HELM_DATA_HOME", home.join(".data"));
        command
    }

    pub(super) fn run(&self, command: &mut Command) -> Result<Output> {
        process::run(command, Vec::new(), None).map_err(|error| self.cannot_run(&error))
    }

    pub(super) fn cannot_run(&self, error: &std::io::Error) -> Diagnostic {
        Diagnostic::error(format!("cannot run `{}`: {error}", self.options.command.display()))
            .hint("install helm 3 or 4, or name it with `--helm-command`")
    }

    /// Asks helm for its version, once in a run.
    pub(super) fn check_version(&self, home: &Path) -> Result<()> {
        let check = || {
            let output = self.processes.with_permit(|| self.run(self.command_in(home).args(["version", "--short"])))?;
            let text = String::from_utf8_lossy(&output.success("`helm version`")?.stdout).into_owned();
            let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
            match numbers.find_map(|number| number.split_once('.').filter(|(major, _)| !major.is_empty())) {
                Some(("3" | "4", _)) => Ok(()),
                _ => Err(with_message(
                    Diagnostic::error(format!("`{}` is not helm 3 or 4", self.options.command.display())),
                    &text,
                )),
            }
        };
        self.version_check.get_or_init(check).clone()
    }

    /// The manifests that helm prints for the chart in `dir`.
    pub(super) fn template(&self, chart: &Chart, dir: &Path, values: &[PathBuf], home: &Path) -> Result<Vec<u8>> {
        let options = &self.options;
        let mut command = self.command_in(home);
        let release = if chart.release_name.is_empty() { "--generate-name" } else { &chart.release_name };
        command.args(["template", release]).arg(dir);
        for file in values {
            command.arg("-f").arg(file);
        }
        // A chart's own setting wins over the flag's, as in kustomize.
        let kube_version =
            [Some(&*chart.kube_version), options.kube_version.as_deref(), options.cluster.version.as_deref()];
        let kube_version = kube_version.into_iter().flatten().find(|version| !version.is_empty());
        let api_versions = chart.api_versions.as_ref().unwrap_or(&options.api_versions);
        let api_versions: Vec<&str> =
            api_versions.iter().chain(&options.cluster.api_versions).map(String::as_str).collect();
        for (option, value) in [
            ("--namespace", &*chart.namespace),
            ("--name-template", &chart.name_template),
            ("--api-versions", &api_versions.join(",")),
            ("--kube-version", kube_version.unwrap_or_default()),
        ] {
            if !value.is_empty() {
                command.arg(format!("{option}={value}"));
            }
        }
        let debug = chart.debug || options.debug;
        let switches = [
            ("--include-crds", chart.include_crds),
            ("--skip-tests", chart.skip_tests),
            ("--no-hooks", chart.skip_hooks),
            ("--debug", debug),
            ("--devel", chart.devel),
        ];
        command.args(switches.into_iter().filter_map(|(switch, is_on)| is_on.then_some(switch)));

        let mut output = self.processes.with_permit(|| self.run(&mut command))?;
        if debug && !output.status.success() {
            // With `--debug`, helm prints the text that it could not parse.
            output.stderr = format!("{}\n{}", String::from_utf8_lossy(&output.stdout), output.stderr);
        }
        Ok(output.success(&format!("`helm template` of chart `{}`", chart.name))?.stdout)
    }
}
