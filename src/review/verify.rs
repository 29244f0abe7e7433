//! `verify`: every root, built by krender and by the user's kustomize.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use similar::TextDiff;

use crate::diagnostic::secrets::{Finder, MASK};
use crate::diagnostic::source_line::mask_manifests;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::secrets;
use crate::kustomize::Snapshot;
use crate::kustomize::steps::plugin;
use crate::options::{LoadRestrictor, Options, Reorder};
use crate::session::RootRenderer;
use crate::system::files::View;
use crate::system::process::{self, Command};
use crate::targets::root::Root;
use crate::util::parallel;

pub(crate) enum Verdict {
    Identical,
    BothFail,
    Differs(String),
    /// Nothing differs, and not all could be compared.
    Undecided(String),
}

pub(crate) struct Verified {
    /// One for each target.
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) our_time: Duration,
    pub(crate) their_time: Duration,
}

pub(crate) fn verify(snapshot: &Snapshot, targets: &[Root], kustomize: &Kustomize) -> Result<Verified> {
    let started = Instant::now();
    let ours: Vec<Result<String>> = RootRenderer::new(snapshot, targets)?.each(|_, output| {
        let output = output?;
        output.resources.iter().for_each(|resource| secrets::learn(&resource.node, &snapshot.sources().secrets));
        Ok(output.stream().collect())
    });
    let (our_time, started) = (started.elapsed(), Instant::now());
    let verdicts = parallel::map(&Vec::from_iter(targets.iter().zip(&ours)), true, |(target, ours)| {
        Ok(compare(snapshot, ours, &kustomize.build(Path::new(&target.name))?))
    });
    Ok(Verified { verdicts: verdicts.into_iter().collect::<Result<_>>()?, our_time, their_time: started.elapsed() })
}

fn compare(snapshot: &Snapshot, ours: &Result<String>, theirs: &process::Output) -> Verdict {
    match (ours, theirs.status.success()) {
        (Ok(ours), true) if ours.as_bytes() == theirs.stdout => Verdict::Identical,
        (Ok(ours), true) => {
            let diff = diff(&String::from_utf8_lossy(&theirs.stdout), ours, &snapshot.sources().secrets.finder());
            Verdict::Differs(format!("the outputs differ\n{diff}"))
        }
        (Ok(_), false) => {
            Verdict::Differs(format!("only krender builds it\n{}", snapshot.report(theirs.failure("kustomize"))))
        }
        (Err(error), true) => Verdict::Differs(format!("only kustomize builds it\n{}", snapshot.report(error.clone()))),
        (Err(_), false) => Verdict::BothFail,
    }
}

/// A unified diff without secrets.
fn diff(theirs: &str, ours: &str, finder: &Finder) -> String {
    let masked = [theirs, ours].map(|stream| mask_manifests(stream, false, MASK));
    let shown = masked.each_ref().map(|stream| Vec::from_iter(stream.lines()));
    let mut text = "--- kustomize\n+++ krender\n".to_owned();
    for hunk in TextDiff::from_lines(theirs, ours).unified_diff().iter_hunks() {
        let _ = writeln!(text, "{}", hunk.header());
        for change in hunk.iter_changes() {
            let line = change.old_index().map_or_else(|| shown[1].get(change.new_index()?), |old| shown[0].get(old));
            let _ = writeln!(text, "{}{}", change.tag(), finder.mask_text(line.unwrap_or(&""), MASK));
        }
    }
    text
}

pub(crate) struct Kustomize {
    program: String,
    arguments: Vec<String>,
}

impl Kustomize {
    pub(crate) fn new(command: &str, options: &Options) -> Result<Self> {
        // A path may hold spaces, or backslashes.
        let words = if View::disk().is_file(Path::new(command)) {
            Some(vec![command.to_owned()])
        } else {
            plugin::words::split(command)
        };
        let Some((program, rest)) = words.as_deref().and_then(<[_]>::split_first) else {
            return Err(Diagnostic::error("`--kustomize` is empty, or has an open quote"));
        };
        let mut kustomize = Kustomize { program: program.clone(), arguments: rest.to_vec() };
        let is_kubectl =
            |word: &String| Path::new(word).file_stem().is_some_and(|name| name == "kubectl" || name == "oc");
        if !words.iter().flatten().any(is_kubectl) {
            if String::from_utf8_lossy(&kustomize.run("version".as_ref())?.stdout).contains("krender") {
                return Err(Diagnostic::error(format_args!(
                    "`{command}` is krender, so comparing would prove nothing"
                ))
                .hint("name the real one with `--kustomize PATH`"));
            }
            kustomize.arguments.push("build".into());
        }
        kustomize.arguments.extend(flags(options));
        Ok(kustomize)
    }

    fn build(&self, root: &Path) -> Result<process::Output> {
        // The dot keeps a folder's name from reading as a flag or a URL.
        self.run(&Path::new(".").join(root))
    }

    fn run(&self, last: &Path) -> Result<process::Output> {
        process::run(Command::new(&self.program).args(&self.arguments).arg(last), Vec::new(), None).map_err(|error| {
            Diagnostic::error(format_args!("cannot run `{}`: {error}", self.program))
                .hint("install kustomize, or pass `--kustomize 'kubectl kustomize'`")
        })
    }
}

/// The options, as kustomize spells them.
fn flags(options: &Options) -> Vec<String> {
    let Options { helm, plugins, .. } = options;
    let switches = [
        (options.load_restrictor == LoadRestrictor::None, "--load-restrictor=LoadRestrictionsNone"),
        (options.reorder == Reorder::None, "--reorder=none"),
        (options.managed_by_label, "--enable-managedby-label"),
        (helm.enabled, "--enable-helm"),
        (plugins.enabled, "--enable-alpha-plugins"),
        (plugins.exec, "--enable-exec"),
        (plugins.network, "--network"),
        (plugins.as_current_user, "--as-current-user"),
    ];
    let mut flags: Vec<String> = switches.iter().filter(|(is_on, _)| *is_on).map(|&(_, flag)| flag.into()).collect();
    flags.extend(helm.enabled.then(|| format!("--helm-command={}", helm.command.display())));
    for (flag, values) in [
        ("helm-kube-version", helm.kube_version.as_slice()),
        ("helm-api-versions", &helm.api_versions),
        ("mount", &plugins.mounts),
        ("env", &plugins.env),
    ] {
        flags.extend(values.iter().map(|value| format!("--{flag}={value}")));
    }
    flags
}
