//! `krender build --flux` and `--argocd`.

use std::path::Path;

use super::{Args, Format, print_pruned};
use crate::cli::settings::Given;
use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Policy, Result, fold};
use crate::kustomize::Snapshot;
use crate::report;
use crate::review::build::provenance::Provenance;
use crate::review::build::{self, BuiltCluster, out_dir};
use crate::review::causes::{self, Cause};
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;
use crate::system::files::{ReadFiles, View};
use crate::system::readers::Readers;
use crate::system::write;
use crate::targets::Status;
use crate::util::{count, parallel};

pub(super) fn run(args: Args) -> u8 {
    terminal::run(args.flags.options().jobs, 1, |sources| {
        let given = Given {
            opening: Opening::default(),
            build: &args.flags,
            search: &args.search,
            clusters: &args.clusters,
            purpose: Purpose::BuildCluster,
        };
        let read = ReadFiles::default();
        let mut session = given.open(View::disk().recording(&read), sources)?;
        if args.all || args.search.is_given() || args.dirs != [Path::new(".")] || !args.clusters.choice().names_any() {
            let error = Diagnostic::error("a build is either of folders or of a cluster");
            return Err(error.hint("name a cluster with `--flux`, `--argocd` or `--cluster`, and no folder"));
        }
        let revisions = session.revisions()?;
        let built = build::cluster(&revisions)?;
        let snapshot = &revisions.new.snapshot;
        match &args.out_dir {
            Some(out) => write_folder(snapshot, &built, out, &args, &read)?,
            None => write_stream(snapshot, &built, &args, &read)?,
        }
        let status = print_summary(&built, &snapshot.policy);
        terminal::leave_to_exit(built);
        terminal::leave_to_exit((revisions, session));
        status
    })
}

fn write_folder(snapshot: &Snapshot, built: &BuiltCluster, out: &Path, args: &Args, read: &ReadFiles) -> Result<()> {
    let outputs = Vec::from_iter(built.apps.iter().filter_map(|app| Some((&app.id, app.outcome.rendered()?))));
    let prunes = args.prune && args.clusters.app.is_empty() && built.is_whole();
    let provenance = Provenance::of_cluster(snapshot, read.paths(), out);
    print_pruned(&out_dir::write_apps(snapshot, built.expansion, &outputs, (out, prunes), &provenance)?, out);
    if args.prune && !prunes {
        terminal::print_line("Nothing is pruned, since not every app of the cluster was rendered");
    }
    Ok(())
}

fn write_stream(snapshot: &Snapshot, built: &BuiltCluster, args: &Args, read: &ReadFiles) -> Result<()> {
    let texts = parallel::map(&built.apps, true, |app| match args.output_format {
        Format::Json => report::apps::json_line(app),
        Format::Yaml => Ok(report::apps::yaml(app)),
    });
    let texts: Vec<String> = texts.into_iter().collect::<Result<_>>()?;
    let pieces = texts.iter().map(String::as_str);
    let Some(file) = &args.output else { return write::to_stdout(pieces) };
    let provenance = Provenance::of_cluster(snapshot, read.paths(), file);
    provenance.spare(file)?;
    let mut readers = Readers::Anyone;
    for output in built.apps.iter().filter_map(|app| app.outcome.rendered()) {
        readers = readers.and(provenance.readers(0, output));
    }
    write::to_file(file, pieces, readers)
}

fn print_summary(built: &BuiltCluster, policy: &Policy) -> Result<u8> {
    let with_status = |status| built.apps.iter().filter(move |app| app.outcome.status() == status);
    let failures =
        Vec::from_iter(with_status(Status::Failed).filter_map(|app| Some((app.id.to_string(), app.reason.clone()?))));
    let errors = causes::of_failures(failures.iter().map(|(name, error)| (name.as_str(), error.clone())));
    let findings = fold::fold(causes::merged(&built.findings).iter().map(Cause::naming_roots).collect());
    terminal::print_reports(&[findings, errors].concat());
    let [rendered, failed, skipped] =
        [Status::Rendered, Status::Failed, Status::Skipped].map(|it| with_status(it).count());
    terminal::print_line(&format!(
        "{}: {rendered} rendered, {failed} failed, {skipped} skipped",
        count(built.apps.len(), "app")
    ));
    if built.findings.iter().any(|finding| policy.fails_on(&finding.report)) {
        return Err(Policy::strict_failure("the findings above"));
    }
    Ok(u8::from(failed > 0))
}
