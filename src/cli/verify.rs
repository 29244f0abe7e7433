//! `krender verify`.

use std::path::PathBuf;

use super::flags::{BuildFlags, SearchFlags};
use super::terminal;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Snapshot;
use crate::review::verify::{Kustomize, Verdict, Verified, verify};
use crate::review::verify_charts::{add_cases, verify_charts};
use crate::targets::root::Roots;
use crate::util::count;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search for top-level roots
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The kustomize to compare with, such as `kubectl kustomize`
    #[arg(long, value_name = "CMD", default_value = "kustomize")]
    kustomize: String,
    /// Compare `krender helm template` with helm instead, on each chart with each of its files of values
    #[arg(long, conflicts_with_all = ["kustomize", "include", "exclude"])]
    charts: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

pub(super) fn run(args: Args) -> u8 {
    terminal::on_disk(args.flags.options(), |snapshot| {
        if args.charts {
            return of_charts(snapshot, &args.paths);
        }
        let kustomize = Kustomize::new(&args.kustomize, &snapshot.options)?;
        let targets = Roots::under(snapshot, &args.paths, &args.search.filter()?)?;
        if targets.is_empty() {
            return Err(Diagnostic::error("there is no top-level kustomization to verify").hint("check the folder"));
        }
        let verified = verify(snapshot, &targets, &kustomize)?;
        let names = Vec::from_iter(targets.iter().map(|target| target.name.clone()));
        let failing = print(&verified, &names, "root", &args.kustomize)?;
        if failing == targets.len() {
            return Err(Diagnostic::error("no root builds, so nothing was compared")
                .hint("pass the flags that you build with, such as `--enable-helm`"));
        }
        Ok(status(&verified))
    })
}

fn of_charts(snapshot: &Snapshot, paths: &[PathBuf]) -> Result<u8> {
    let mut cases = Vec::new();
    for path in paths {
        add_cases(snapshot.view(), path, &mut cases);
    }
    if cases.is_empty() {
        return Err(Diagnostic::error("there is no chart to verify").hint("check the folder"));
    }
    let verified = verify_charts(snapshot, &cases)?;
    if print(&verified, &Vec::from_iter(cases.iter().map(ToString::to_string)), "case", "helm")? == cases.len() {
        let error = Diagnostic::error("no chart renders, so nothing was compared");
        return Err(error.hint("run `helm dependency build` in each chart first"));
    }
    Ok(status(&verified))
}

fn status(verified: &Verified) -> u8 {
    u8::from(verified.verdicts.iter().any(|verdict| matches!(verdict, Verdict::Differs(_))))
}

/// Returns how many fail in both.
fn print(verified: &Verified, names: &[String], noun: &str, other: &str) -> Result<usize> {
    let mut text = String::new();
    let (mut identical, mut different, mut failing, mut undecided) = (0, 0, 0, 0);
    for (name, verdict) in names.iter().zip(&verified.verdicts) {
        match verdict {
            Verdict::Identical => identical += 1,
            Verdict::BothFail => {
                failing += 1;
                text += &format!("{name}: fails in both\n");
            }
            Verdict::Differs(how) => {
                different += 1;
                text += &format!("{name}: {}\n\n", how.trim_end());
            }
            Verdict::Undecided(why) => {
                undecided += 1;
                text += &format!("{name}: {why}\n");
            }
        }
    }
    text += &format!(
        "{}: {identical} identical, {different} different, {failing} failing in both",
        count(names.len(), noun)
    );
    if undecided > 0 {
        text += &format!(", {undecided} not compared in full");
    }
    let [ours, theirs] = [verified.our_time, verified.their_time].map(|time| time.as_secs_f64());
    text += &format!("\nkrender took {ours:.2} s, and {other} {theirs:.2} s\n");
    terminal::print_text(&text).map(|()| failing)
}
