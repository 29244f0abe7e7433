//! `krender cache`.

use std::time::Duration;

use bytesize::ByteSize;

use super::terminal;
use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::system::cache;
use crate::system::cache::prune::{Bounds, Tally, prune};
use crate::system::write;

const USUAL_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Print the cache's directory
    Dir,
    /// Remove everything from the cache
    Clean,
    /// Remove what was used longest ago; with no flag, what was not used for 30 days
    Prune {
        /// Remove what was not used for this long, such as `7d` or `12h`
        #[arg(long, value_name = "AGE", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Remove until the rest is no larger than this, such as `500MB` or `2GiB`
        #[arg(long, value_name = "SIZE")]
        max_size: Option<ByteSize>,
    },
}

pub(super) fn run(action: Action) -> u8 {
    terminal::on_disk(Options::default(), |_| {
        let dir = cache::default_dir()
            .ok_or_else(|| Diagnostic::error("this user has no cache directory").hint("set `KRENDER_CACHE_DIR`"))?;
        match action {
            Action::Dir => write::to_stdout([format!("{}\n", dir.display()).as_str()])?,
            Action::Clean => cache::clean(&dir)
                .map_err(|error| Diagnostic::error(format_args!("cannot clean `{}`: {error}", dir.display())))?,
            Action::Prune { older_than, max_size } => {
                let unused_for = if max_size.is_none() { older_than.or(Some(USUAL_AGE)) } else { older_than };
                let tallies = prune(&dir, Bounds { unused_for, bytes: max_size.map(|size| size.as_u64()) })
                    .map_err(|error| Diagnostic::error(format_args!("cannot prune `{}`: {error}", dir.display())))?;
                let total = tallies[0].entries + tallies[1].entries;
                let [Tally { entries, bytes: freed }, Tally { bytes: left, .. }] = tallies;
                let [freed, left] = [freed, left].map(ByteSize);
                terminal::print_line(&format!("Removed {entries} of {total} entries: {freed} freed, {left} left"));
            }
        }
        Ok(0)
    })
}
