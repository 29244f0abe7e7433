//! `helm version`. Callers take the first number for helm's, so krender's own stands in the build metadata.

use super::flags::Version;
use crate::helm::own_version;
use crate::options::HelmVersion;
use crate::system::write;
use crate::template::{Error, Result};

pub(super) fn run(args: &Version, helm: HelmVersion) -> Result<()> {
    if args.client && helm == HelmVersion::V4 {
        return Err(Error::failed("helm 4 has no `--client`"));
    }
    let version = format!("{}+krender.{}", own_version::number(helm), env!("CARGO_PKG_VERSION"));
    let text = match args.template.as_deref().filter(|template| !template.is_empty()) {
        Some(template) => own_version::by_template(template, &version)?,
        None if args.short => format!("{version}\n"),
        None => {
            format!("version.BuildInfo{{Version:\"{version}\", GitCommit:\"\", GitTreeState:\"\", GoVersion:\"\"}}\n")
        }
    };
    Ok(write::to_stdout([text.as_str()])?)
}
