//! `helm dependency build` and `update`.

use std::path::Path;

use super::charts::{Charts, Remote};
use super::flags::{Access, Vendoring};
use crate::diagnostic::secrets::mask_urls;
use crate::fetch::archive;
use crate::helm::{Chart, Vendored, Versions, lacks_dependency, name_in_archive, vendor};
use crate::system::files::View;
use crate::system::write::{self, Folders};
use crate::template::Result;
use crate::util::parallel;

pub(super) fn build(args: &Vendoring, charts: &Charts) -> Result<()> {
    fill(&args.chart, Versions::Locked, &args.access, charts)
}

pub(super) fn update(args: &Vendoring, charts: &Charts) -> Result<()> {
    fill(&args.chart, Versions::Newest, &args.access, charts)
}

/// `template --dependency-update`.
pub(super) fn update_if_missing(folder: &Path, charts: &Charts) -> Result<()> {
    if lacks_dependency(&Chart::Folder(folder.to_owned()), charts.version, charts.sources)? {
        fill(folder, Versions::Newest, &Access::default(), charts)?;
    }
    Ok(())
}

/// Nothing is written before every dependency is at hand.
fn fill(chart: &Path, versions: Versions, access: &Access, charts: &Charts) -> Result<()> {
    parallel::start_all();
    let chart = View::disk().absolute(chart);
    let remote = Remote { charts, access, passes_credentials: false, uses_stored: true };
    let Some(vendored) = vendor(&chart, versions, &remote, charts.sources)? else { return Ok(()) };
    let mut said = format!("Saving {} charts\n", vendored.archives.len() + vendored.local_names.len());
    let folders = Folders::create(&chart)?;
    for (packed, repository) in &vendored.archives {
        write::to_new_file(&folders.make_for(&format!("charts/{}", packed.file_name))?, &packed.bytes)?;
        if !repository.starts_with("file://") {
            said += &format!("Downloading {} from repo {}\n", packed.file_name, mask_urls(repository));
        }
    }
    for name in outdated(&chart.join("charts"), &vendored) {
        write::remove_below(&chart, &Path::new("charts").join(name))?;
    }
    if let Some((name, text)) = &vendored.lock {
        write::to_new_file(&chart.join(name), text.as_bytes())?;
    }
    said += "Deleting outdated charts\n";
    Ok(crate::cli::terminal::print_text(&said)?)
}

/// The archives of charts that no dependency asks for any more. As in helm, folders and other files stay.
fn outdated(folder: &Path, vendored: &Vendored) -> Vec<String> {
    let disk = View::disk();
    let chart_in = |name: &str| name_in_archive(&archive::read_whole(&disk.read(&folder.join(name)).ok()?).ok()?);
    let mut names = disk.names_in(folder);
    names.retain(|name| vendored.archives.iter().all(|(packed, _)| packed.file_name != *name));
    names.retain(|name| chart_in(name).is_some_and(|chart| !vendored.local_names.contains(&chart)));
    names
}
