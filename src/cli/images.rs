//! `krender images`.

use std::path::PathBuf;

use serde_json::json;

use super::clusters::ClusterFlags;
use super::flags::{BuildFlags, GateFlags, SearchFlags};
use super::paint::{BOLD, PLAIN, Page};
use super::settings::{Given, in_session};
use super::terminal;
use crate::diagnostic::fold;
use crate::review::causes;
use crate::review::images::images;
use crate::session::settings::Purpose;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Each image with its roots below it, or JSON
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(super) fn run(mut args: Args) -> ! {
    args.clusters.claim(&mut args.paths);
    let opening = args.gate.opening(&args.paths);
    let given = Given {
        opening,
        build: &args.flags,
        search: &args.search,
        clusters: &args.clusters,
        purpose: Purpose::Inspect,
    };
    in_session(given, 1, |session| {
        let found = images(&session.revisions()?, &args.paths)?;
        match args.format {
            Format::Text => {
                let mut page = Page::for_stdout();
                for (image, roots) in &found.roots_of {
                    page.line(BOLD, image);
                    roots.iter().for_each(|root| page.line(PLAIN, &format!("  {root}")));
                }
                page.print()?;
            }
            Format::Json => {
                let images = found.roots_of.iter().map(|(image, roots)| json!({ "image": image, "roots": roots }));
                terminal::print_json(&images.collect(), false)?;
            }
        }
        let skips = causes::group(found.skips.iter().map(|(name, report)| (Some(name.as_str()), report.clone())));
        terminal::print_reports(&fold::fold(causes::merged(&skips).iter().map(causes::Cause::naming_roots).collect()));
        terminal::print_reports(&causes::of_failures(
            found.failures.iter().map(|(name, it)| (name.as_str(), it.clone())),
        ));
        Ok(u8::from(
            !found.failures.is_empty() || skips.iter().any(|skip| session.settings().policy.fails_on(&skip.report)),
        ))
    })
}
