//! `krender images`.

use std::path::PathBuf;

use serde_json::json;

use super::clusters::ClusterFlags;
use super::flags::{BuildFlags, GateFlags, SearchFlags};
use super::paint::{BOLD, PLAIN, Page};
use super::settings::{Given, in_project};
use super::terminal;
use crate::diagnostic::{Diagnostic, Policy, fold};
use crate::review::causes;
use crate::review::images::images;
use crate::session::checkout::Opening;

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
    let trees = if args.paths.is_empty() { vec![PathBuf::from(".")] } else { args.paths.clone() };
    let opening = Opening { paths: &trees, anchor: args.paths.first().map(AsRef::as_ref), ..args.gate.opening() };
    let policy = Policy::without_findings;
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, policy, is_gate: true };
    in_project(given, 1, |snapshot, project| {
        let found = images(snapshot, project, &trees)?;
        if found.targets + found.skips.len() == 0 {
            return Err(Diagnostic::error("there is no root or app to look at").hint("check the folder and the globs"));
        }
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
        terminal::print_reports(&fold::fold(skips.iter().map(causes::Cause::naming_roots).collect()));
        terminal::print_reports(&causes::of_failures(
            found.failures.iter().map(|(name, it)| (name.as_str(), it.clone())),
        ));
        Ok(u8::from(!found.failures.is_empty() || skips.iter().any(|skip| snapshot.policy.fails_on(&skip.report))))
    })
}
