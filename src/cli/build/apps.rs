//! `krender build --flux` and `--argocd`.

use std::path::Path;

use super::{Args, Format, print_pruned};
use crate::cli::settings::{Given, in_project};
use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Policy, Report, Result, fold, printable};
use crate::review::causes::{self, Cause};
use crate::session::checkout::Opening;
use crate::session::clusters::{self, AppQuery, Reached};
use crate::session::installed::Installed;
use crate::session::provenance::Provenance;
use crate::session::{Output, out_dir};
use crate::system::files::ReadFiles;
use crate::system::readers::Readers;
use crate::system::write;
use crate::targets::{App, Status};
use crate::util::{count, parallel};

/// What became of one app.
struct Outcome<'a> {
    app: &'a App,
    output: Result<Output, (Status, Report)>,
}

impl Outcome<'_> {
    fn status(&self) -> Status {
        self.output.as_ref().map_or_else(|(status, _)| *status, |_| Status::Rendered)
    }
}

pub(super) fn run(args: Args) -> ! {
    let opening = Opening::default();
    // An app renders as its controller will, and `check` has the error.
    let policy = |is_strict| Policy::of_build(is_strict).warning_of_slips();
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, policy, is_gate: false };
    in_project(given, 1, |snapshot, project| {
        if args.all || args.search.is_given() || args.dirs != [Path::new(".")] || !args.clusters.name_any() {
            let error = Diagnostic::error("a build is either of folders or of a cluster");
            return Err(error.hint("name a cluster with `--flux`, `--argocd` or `--cluster`, and no folder"));
        }
        if project.clusters.len() > 1 {
            return Err(Diagnostic::error("one build holds one cluster").hint("choose it with `--cluster NAME`"));
        }
        let read = ReadFiles::default();
        let snapshot =
            &snapshot.part(snapshot.view().recording(&read), snapshot.options.clone(), snapshot.services.clone());
        let mut all = clusters::reach(snapshot, project, AppQuery::default(), true)?;
        all.iter_mut().try_fold(0, |_, reached| build(reached, &args, &read))
    })
}

fn build(reached: &mut Reached, args: &Args, read: &ReadFiles) -> Result<u8> {
    let is_thorough = reached.now.snapshot().policy.is_thorough;
    reached.now.render(|app| is_thorough || reached.ids.contains(&app.id));
    let (expansion, snapshot) = (&reached.now, reached.now.snapshot());
    if let Some(error) = expansion.apps[0].error() {
        return Err(error.clone());
    }
    if expansion.apps.len() == 1 {
        let [one, other] = expansion.cluster().tool.app_kinds();
        return Err(Diagnostic::error(format_args!(
            "`{}` yields no {one} and no {other}",
            expansion.cluster().entry.display()
        )));
    }
    let installed = Installed::new(expansion)?;
    let apps = Vec::from_iter(reached.apps().filter(|app| !app.id.is_entry()));
    let outcomes = parallel::map(&apps, true, |&app| Outcome {
        app,
        output: installed
            .output(app)
            .and_then(|it| it.with_placeholders_barred(app, &snapshot.sources().secrets))
            .map_err(|error| (Status::of(&error), snapshot.report(error))),
    });
    match (&args.out_dir, &args.output) {
        (Some(out), _) => {
            let outputs = Vec::from_iter(outcomes.iter().filter_map(|it| Some((&it.app.id, it.output.as_ref().ok()?))));
            // Any app that gave no output, a chart too, may define the apps that seem to be gone.
            let is_whole = args.clusters.app.is_empty() && outputs.len() + 1 == expansion.apps.len();
            let provenance = Provenance::of_cluster(snapshot, read.paths(), out);
            print_pruned(&out_dir::write_apps(expansion, &outputs, (out, args.prune && is_whole), &provenance)?, out);
            if args.prune && !is_whole {
                terminal::print_line("Nothing is pruned, since not every app of the cluster was rendered");
            }
        }
        (None, file) => {
            let texts = parallel::map(&outcomes, true, |it| {
                if args.output_format == Format::Json { json_line(it) } else { Ok(stream(it)) }
            });
            let texts: Vec<String> = texts.into_iter().collect::<Result<_>>()?;
            let pieces = texts.iter().map(String::as_str);
            if let Some(file) = file {
                let provenance = Provenance::of_cluster(snapshot, read.paths(), file);
                provenance.spare(file)?;
                let outputs = outcomes.iter().flat_map(|it| &it.output);
                let readers = outputs.map(|output| provenance.readers(0, output)).fold(Readers::Anyone, Readers::and);
                write::to_file(file, pieces, readers)?;
            } else {
                write::to_stdout(pieces)?;
            }
        }
    }

    let names = Vec::from_iter(apps.iter().map(|app| app.id.to_string()));
    let mut across = if is_thorough { installed.findings() } else { Default::default() };
    let mut findings = Vec::new();
    for (Outcome { app, output }, name) in outcomes.iter().zip(&names) {
        let own = output.iter().flat_map(|output| output.reports.clone()).chain(installed.skip(app));
        findings.extend(
            own.chain(across.swap_remove(&app.id).unwrap_or_default()).map(|report| (Some(name.as_str()), report)),
        );
    }
    let findings = Vec::from_iter(causes::group(findings).iter().map(Cause::naming_roots));
    let is_refused = findings.iter().any(|finding| snapshot.policy.fails_on(finding));
    let failures = outcomes.iter().zip(&names).filter(|(it, _)| it.status() == Status::Failed);
    let errors = causes::of_failures(
        failures.filter_map(|(it, name)| Some((name.as_str(), it.output.as_ref().err()?.1.clone()))),
    );
    terminal::print_reports(&[fold::fold(findings), errors].concat());
    let [rendered, failed, skipped] = [Status::Rendered, Status::Failed, Status::Skipped]
        .map(|status| outcomes.iter().filter(|it| it.status() == status).count());
    terminal::print_line(&format!(
        "{}: {rendered} rendered, {failed} failed, {skipped} skipped",
        count(outcomes.len(), "app")
    ));
    if is_refused {
        return Err(Policy::strict_failure("the warnings above"));
    }
    crate::system::temporary::exit(u8::from(failed > 0))
}

/// A comment that names the app, and its objects.
fn stream(outcome @ Outcome { app, output }: &Outcome) -> String {
    let name = printable::inline(&app.id.to_string()).into_owned();
    match output {
        Ok(output) => output.stream().fold(format!("---\n# {name}\n"), |all, piece| all + piece),
        Err(_) => format!("---\n# {name}: {}\n", outcome.status().word()),
    }
}

fn json_line(outcome @ Outcome { app, output }: &Outcome) -> Result<String> {
    let lines = output.as_ref().map_or(Ok(Vec::new()), Output::json_lines)?;
    let resources = Vec::from_iter(lines.iter().map(|line| line.trim_end())).join(",");
    let reason = serde_json::Value::from(output.as_ref().err().map(|(_, report)| report.message()));
    let (id, status) = (serde_json::Value::from(app.id.to_string()), outcome.status().word());
    Ok(format!(r#"{{"id":{id},"status":"{status}","reason":{reason},"resources":[{resources}]}}"#) + "\n")
}
