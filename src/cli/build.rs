//! `krender build`.

mod apps;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use super::clusters::ClusterFlags;
use super::flags::{BuildFlags, SearchFlags};
use super::terminal;
use crate::diagnostic::{Diagnostic, Result, fold};
use crate::kustomize::{Services, Snapshot};
use crate::review::build::out_dir::{self, Prune};
use crate::review::build::provenance::Provenance;
use crate::review::causes;
use crate::session::config::Config;
use crate::session::settings::{Flags, Purpose, Settings};
use crate::session::{self, Output, RootRenderer};
use crate::system::files::View;
use crate::system::write;
use crate::targets::root::{Root, Roots};
use crate::util::count;
use crate::util::paths::with_slashes;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that holds the kustomization. `--out-dir` takes several
    #[arg(value_name = "DIR", default_value = ".")]
    dirs: Vec<PathBuf>,
    /// Write to this file, or one file per resource if it is an existing folder
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// A YAML stream, or one JSON object a line
    #[arg(long, value_name = "FORMAT", default_value = "yaml", conflicts_with = "out_dir")]
    output_format: Format,
    /// Write each root to OUT/DIR/rendered.yaml. A root that fails does not stop the others
    #[arg(long, value_name = "OUT", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// Render every top-level root under each DIR
    #[arg(long, requires = "out_dir")]
    all: bool,
    /// Remove from OUT the files that krender wrote for roots or apps that are gone
    #[arg(long, requires = "out_dir")]
    prune: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub(super) fn run(args: Args) -> u8 {
    let clusters = args.clusters.choice();
    if clusters.names_any() || clusters.has_details() {
        return apps::run(args);
    }
    if let (true, Some(out)) = (args.all, &args.out_dir) {
        return build_all(&args, out);
    }
    terminal::on_disk(args.flags.options(), |snapshot| match (&args.dirs[..], &args.out_dir) {
        _ if args.search.is_given() => Err(Diagnostic::error("`--include` and `--exclude` need `--all`")),
        (dirs, Some(out)) => {
            let prune = if args.prune { Prune::Deleted(dirs) } else { Prune::Nothing };
            build_many(snapshot, &Vec::from_iter(dirs.iter().map(|dir| Root::typed(dir))), out, prune)
        }
        ([dir], None) => build_one(snapshot, dir, args.output.as_deref(), args.output_format),
        _ => Err(Diagnostic::error("one stream holds one root").hint("pass `--out-dir OUT` to render several")),
    })
}

fn build_all(args: &Args, out: &Path) -> u8 {
    terminal::run(args.flags.options().jobs, 1, |sources| {
        let config = Config::read(&View::disk(), &args.dirs[0], sources)?;
        let flags = Flags { filter: args.search.filter()?, ..args.flags.flags() };
        let Settings { options, policy, roots, .. } =
            Settings::resolve(&flags, Purpose::BuildRoots, &config, &View::disk())?;
        let services = Services::new(&options)?;
        let snapshot = Snapshot::new(View::disk(), sources.clone(), options, policy, services);
        let filter = roots.unwrap_or_default();
        let targets = Roots::under(&snapshot, &args.dirs, &filter)?;
        if targets.is_empty() {
            return Err(Diagnostic::error("there is no top-level kustomization to render")
                .hint("check the folder and the globs; the search passes over what `.gitignore` names"));
        }
        let prune = if args.prune { Prune::Unlisted(&args.dirs, &filter) } else { Prune::Nothing };
        let status = build_many(&snapshot, &targets, out, prune);
        terminal::leave_to_exit(snapshot);
        status
    })
}

fn print_pruned(files: &[PathBuf], out: &Path) {
    files.iter().for_each(|file| terminal::print_line(&format!("Removed {}", with_slashes(&out.join(file)))));
}

fn build_one(snapshot: &Snapshot, dir: &Path, destination: Option<&Path>, format: Format) -> Result<u8> {
    let format = if format == Format::Json { session::Format::Json } else { session::Format::Yaml };
    let targets = [Root::typed(dir)];
    let renderer = RootRenderer::new(snapshot, &targets)?;
    let mut output = renderer.output(0)?;
    let refusal = snapshot.policy.refusal(&output.reports);
    terminal::print_reports(&fold::fold(std::mem::take(&mut output.reports)));
    if let Some(refusal) = refusal {
        return Err(refusal);
    }
    let status = write_root(snapshot, &targets, &output, destination, format);
    terminal::leave_to_exit((output, renderer));
    status.map(|()| 0)
}

fn write_root(
    snapshot: &Snapshot,
    targets: &[Root],
    output: &Output,
    destination: Option<&Path>,
    format: session::Format,
) -> Result<()> {
    let lines = if format == session::Format::Json { output.json_lines()? } else { Vec::new() };
    let stream = output.stream().filter(|_| format == session::Format::Yaml).chain(lines.iter().map(String::as_str));
    let Some(destination) = destination else { return write::to_stdout(stream) };
    let provenance = Provenance::of_roots(snapshot, targets, destination);
    if snapshot.view().is_folder(destination) {
        return out_dir::write_each(output, destination, format, &provenance);
    }
    provenance.spare(destination)?;
    write::to_file(destination, stream, provenance.readers(0, output))
}

fn build_many(snapshot: &Snapshot, targets: &[Root], out: &Path, prune: Prune) -> Result<u8> {
    let (started, progress) = (Instant::now(), progress_bar(targets.len()));
    let written = out_dir::write_all(snapshot, targets, (out, prune), || progress.inc(1));
    progress.finish_and_clear();
    let (written, pruned) = written?;
    print_pruned(&pruned, out);
    let findings = fold::distinct(written.iter().flat_map(|it| it.findings.clone()));
    let failures = Vec::from_iter(written.iter().filter_map(|it| Some((it.name.as_str(), it.error.clone()?))));
    let failed = failures.len();
    terminal::print_reports(&[fold::fold(findings), causes::of_failures(failures.into_iter())].concat());
    if io::stderr().is_terminal() {
        let failures = if failed > 0 { format!(", {failed} failed") } else { String::new() };
        let (roots, seconds) = (count(written.len() - failed, "root"), started.elapsed().as_secs_f64());
        terminal::print_line(&format!("Rendered {roots} to {} in {seconds:.2} s{failures}", out.display()));
    }
    Ok(u8::from(failed > 0))
}

fn progress_bar(roots: usize) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("Rendering [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(roots as u64).with_style(style.progress_chars("=> "))
}
