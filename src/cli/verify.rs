//! `krender verify`.

use std::path::PathBuf;

use super::flags::{BuildFlags, SearchFlags};
use super::terminal;
use crate::diagnostic::Diagnostic;
use crate::review::verify::{Kustomize, Verdict, verify};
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
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

pub(super) fn run(args: Args) -> u8 {
    terminal::on_disk(args.flags.options(), |snapshot| {
        let kustomize = Kustomize::new(&args.kustomize, &snapshot.options)?;
        let targets = Roots::under(snapshot, &args.paths, &args.search.filter()?)?;
        if targets.is_empty() {
            return Err(Diagnostic::error("there is no top-level kustomization to verify").hint("check the folder"));
        }
        let verified = verify(snapshot, &targets, &kustomize)?;
        let (mut text, mut failing, mut different) = (String::new(), 0, 0);
        for (target, verdict) in targets.iter().zip(&verified.verdicts) {
            match verdict {
                Verdict::Identical => {}
                Verdict::BothFail => {
                    failing += 1;
                    text += &format!("{}: fails in both\n", target.name);
                }
                Verdict::Differs(how) => {
                    different += 1;
                    text += &format!("{}: {}\n\n", target.name, how.trim_end());
                }
            }
        }
        text += &format!(
            "{}: {} identical, {different} different, {failing} failing in both\nkrender took {:.2} s, and {} {:.2} s\n",
            count(targets.len(), "root"),
            targets.len() - different - failing,
            verified.our_time.as_secs_f64(),
            args.kustomize,
            verified.their_time.as_secs_f64()
        );
        terminal::print_text(&text)?;
        if failing == targets.len() {
            return Err(Diagnostic::error("no root builds, so nothing was compared")
                .hint("pass the flags that you build with, such as `--enable-helm`"));
        }
        Ok(u8::from(different > 0))
    })
}
