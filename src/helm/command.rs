//! Answering a request with `helm template`.

use std::path::{Path, PathBuf};
use std::thread;

use super::setting::Setting;
use super::{Chart, Helm, Request, Values};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::process::{Command, with_message};
use crate::system::temporary::Temporary;

impl Helm {
    /// The manifests that helm prints.
    pub(super) fn template(&self, request: &Request) -> Result<Vec<u8>> {
        let scratch = Temporary::folder()?;
        let home = request.home.clone().unwrap_or_else(|| scratch.path().join("helm"));
        thread::scope(|scope| {
            // Asking for the version takes as long as rendering a small chart, so the two overlap.
            if self.version_check.get().is_none() {
                scope.spawn(|| self.check_version(&home));
            }
            let mut command = self.program.command_in(&home);
            add_arguments(&mut command, request, &scratch)?;
            let output = self.processes.with_permit(|| self.program.run(&mut command));
            let mut output = self.check_version(&home).and(output)?;
            if request.switches.debug && !output.status.success() {
                // With `--debug`, helm prints the text that it could not parse.
                output.stderr = format!("{}\n{}", String::from_utf8_lossy(&output.stdout), output.stderr);
            }
            Ok(output.success(&format!("`helm template` of chart `{}`", request.name))?.stdout)
        })
    }

    /// Asks helm for its version, once in a run.
    fn check_version(&self, home: &Path) -> Result<()> {
        let check = || {
            let ask = || self.program.run(self.program.command_in(home).args(["version", "--short"]));
            let output = self.processes.with_permit(ask)?;
            let text = String::from_utf8_lossy(&output.success("`helm version`")?.stdout).into_owned();
            let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
            match numbers.find_map(|number| number.split_once('.').filter(|(major, _)| !major.is_empty())) {
                Some(("3" | "4", _)) => Ok(()),
                _ => Err(with_message(
                    Diagnostic::error(format!("`{}` is not helm 3 or 4", self.program.0.display())),
                    &text,
                )),
            }
        };
        self.version_check.get_or_init(check).clone()
    }
}

/// Whatever is not on the disk is written to `scratch`.
fn add_arguments(command: &mut Command, request: &Request, scratch: &Temporary) -> Result<()> {
    let write = |name: PathBuf, content: &[u8]| {
        scratch.write(&name, content).map_err(|error| Diagnostic::cannot_write(&scratch.path().join(&name), &error))
    };
    let folder = match &request.chart {
        Chart::Folder(folder) => folder.clone(),
        Chart::Content(content) if content.is_on_disk => content.folder.clone(),
        Chart::Content(content) => {
            // A release with no name is named after the folder.
            let copy = Path::new("chart").join(content.folder.file_name().unwrap_or_default());
            for (name, bytes) in &content.files {
                write(copy.join(name), bytes)?;
            }
            scratch.path().join(copy)
        }
    };
    let release = if request.release.is_empty() { "--generate-name" } else { &request.release };
    command.args(["template", release]).arg(folder);
    for (index, Values { content, file, is_on_disk }) in request.values.iter().enumerate() {
        // Wrappers such as helm-secrets go by a file's own name and place. helm splits a path at commas.
        let file = file.as_ref().filter(|file| !file.to_string_lossy().contains([',', '"']));
        let name = file.and_then(|file| file.file_name()).unwrap_or("values.yaml".as_ref());
        command.arg("-f").arg(match file {
            Some(file) if *is_on_disk => file.clone(),
            _ => write(Path::new(&format!("values-{index}")).join(name), content)?,
        });
    }
    for (index, setting) in request.settings.iter().enumerate() {
        command.arg(match setting {
            Setting::Json(text) => format!("--set-json={text}"),
            Setting::Typed(text) => format!("--set={text}"),
            Setting::Text(text) => format!("--set-string={text}"),
            Setting::File { path, content } => {
                // It fails on more than a path, which could name another file for helm to read.
                setting.assignments()?;
                let file = write(format!("setting-{index}").into(), content.as_bytes())?;
                format!("--set-file={path}={}", file.to_string_lossy().replace('\\', r"\\").replace(',', r"\,"))
            }
        });
    }
    for (option, value) in [
        ("--namespace", &*request.namespace),
        ("--name-template", &request.name_template),
        ("--api-versions", &request.capabilities.api_versions.join(",")),
        ("--kube-version", request.capabilities.kube_version.as_deref().unwrap_or_default()),
    ] {
        if !value.is_empty() {
            command.arg(format!("{option}={value}"));
        }
    }
    let switches = [
        ("--include-crds", request.switches.include_crds),
        ("--skip-tests", request.switches.skip_tests),
        ("--no-hooks", request.switches.skip_hooks),
        ("--is-upgrade", request.switches.is_upgrade),
        ("--debug", request.switches.debug),
        ("--devel", request.switches.devel),
        ("--skip-schema-validation", request.switches.skip_schema),
    ];
    command.args(switches.into_iter().filter_map(|(switch, is_on)| is_on.then_some(switch)));
    Ok(())
}
