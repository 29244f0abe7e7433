//! `krender crds`.

use std::path::PathBuf;

use super::terminal;
use crate::kube::cluster;
use crate::options::Options;
use crate::system::write::{Folders, Staged};
use crate::util::count;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Save a cluster's CRDs through kubectl, one file each, where `check` finds them
    Pull {
        /// The folder to write to
        #[arg(value_name = "DIR", default_value = ".krender/crds")]
        folder: PathBuf,
        /// kubectl's context [default: its current one]
        #[arg(long, value_name = "NAME")]
        context: Option<String>,
    },
}

pub(super) fn run(Action::Pull { folder, context }: Action) -> u8 {
    terminal::on_disk(Options::default(), |_| {
        let crds = cluster::crds(context.as_deref())?;
        Folders::create(&folder)?;
        for (name, text) in &crds {
            Staged::new(folder.join(format!("{name}.yaml")), [text.as_str()])?.commit()?;
        }
        terminal::print_line(&format!("Saved {} in `{}`", count(crds.len(), "CRD"), folder.display()));
        Ok(0)
    })
}
