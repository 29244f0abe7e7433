//! `krender cache`.

use super::terminal;
use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::system::cache;
use crate::system::write;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Print the cache's directory
    Dir,
    /// Remove everything from the cache
    Clean,
}

pub(super) fn run(action: Action) -> ! {
    terminal::on_disk(Options::default(), |_| {
        let dir = cache::default_dir()
            .ok_or_else(|| Diagnostic::error("this user has no cache directory").hint("set `KRENDER_CACHE_DIR`"))?;
        match action {
            Action::Dir => write::to_stdout([format!("{}\n", dir.display()).as_str()])?,
            Action::Clean => cache::clean(&dir)
                .map_err(|error| Diagnostic::error(format_args!("cannot clean `{}`: {error}", dir.display())))?,
        }
        Ok(0)
    })
}
