//! `helm pull`.

use super::charts::Charts;
use super::flags::Pull;
use crate::fetch::archive;
use crate::helm::name_in_archive;
use crate::system::files::View;
use crate::system::write::{self, Folders};
use crate::template::{Error, Result};

pub(super) fn run(args: &Pull, charts: &Charts) -> Result<()> {
    for name in &args.charts {
        let packed = charts.download(name, &args.source)?;
        if !args.untar {
            write::to_new_file(&Folders::create(&args.destination)?.make_for(&packed.file_name)?, &packed.bytes)?;
            continue;
        }
        let unreadable =
            |why: &dyn std::fmt::Display| Error::failed(format_args!("cannot unpack `{}`: {why}", packed.file_name));
        let files = archive::read_whole(&packed.bytes).map_err(|error| unreadable(&error))?;
        let chart = name_in_archive(&files).ok_or_else(|| unreadable(&"it has no valid `Chart.yaml`"))?;
        let home = args.destination.join(&args.untardir);
        if View::disk().exists(&home.join(&chart)) {
            let place = home.join(&chart);
            return Err(Error::failed(format_args!(
                "failed to untar: a file or directory with the name {} already exists",
                place.display()
            )));
        }
        let folders = Folders::create(&home)?;
        for file in files {
            write::to_new_file(&folders.make_for(&format!("{chart}/{}", file.name))?, &file.bytes)?;
        }
    }
    Ok(())
}
