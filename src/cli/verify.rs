//! `krender verify`: every root, built by krender and by the user's kustomize.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use similar::TextDiff;

use super::flags::BuildFlags;
use super::list::SearchFlags;
use super::terminal::{self, count};
use super::write;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::engine::{Builder, Output, Session};
use crate::kustomize::steps::plugin;
use crate::options::{LoadRestrictor, Options, Reorder};
use crate::system::process;
use crate::util::parallel;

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

enum Verdict {
    Identical,
    BothFail,
    Differs(String),
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::FAILURE, |session| {
        let kustomize = Kustomize::new(&args.kustomize, &session.options)?;
        let started = Instant::now();
        let roots = args.search.top_level_roots(session, &args.paths)?;
        if roots.is_empty() {
            return Err(Diagnostic::error("there is no top-level kustomization to verify").hint("check the folder"));
        }
        let indices = Vec::from_iter(0..roots.len());
        let builder = Builder::new(session, &roots);
        let render = |&index: &usize| Ok(Output::new(builder.build(index)?, session)?.stream().collect());
        let ours: Vec<Result<String>> = parallel::map(&indices, true, render);
        let (our_time, started) = (started.elapsed(), Instant::now());
        let verdicts = parallel::map(&indices, true, |&index| -> Result<Verdict> {
            Ok(compare(session, &ours[index], &kustomize.build(&roots[index])?))
        });
        let their_time = started.elapsed();

        let (mut text, mut identical, mut failing) = (String::new(), 0, 0);
        for (root, verdict) in roots.iter().zip(verdicts) {
            let _ = match verdict? {
                Verdict::Identical => {
                    identical += 1;
                    continue;
                }
                Verdict::BothFail => {
                    failing += 1;
                    writeln!(text, "{}: fails in both", root.display())
                }
                Verdict::Differs(how) => writeln!(text, "{}: {}\n", root.display(), how.trim_end()),
            };
        }
        let different = roots.len() - identical - failing;
        let _ = writeln!(
            text,
            "{}: {identical} identical, {different} different, {failing} failing in both\n\
             krender took {:.2} s, and {} {:.2} s",
            count(roots.len(), "root"),
            our_time.as_secs_f64(),
            args.kustomize,
            their_time.as_secs_f64()
        );
        write::to_stdout([text.as_str()])?;
        if identical + different == 0 {
            return Err(Diagnostic::error("no root builds, so nothing was compared")
                .hint("pass the flags that you build with, such as `--enable-helm`"));
        }
        Ok(ExitCode::from(u8::from(different > 0)))
    })
}

fn compare(session: &Session, ours: &Result<String>, theirs: &process::Output) -> Verdict {
    match (ours, theirs.status.success()) {
        (Ok(ours), true) if ours.as_bytes() == theirs.stdout => Verdict::Identical,
        (Ok(ours), true) => {
            Verdict::Differs(format!("the outputs differ\n{}", diff(&String::from_utf8_lossy(&theirs.stdout), ours)))
        }
        (Ok(_), false) => {
            Verdict::Differs(format!("only krender builds it\n{}", session.report(theirs.failure("kustomize"))))
        }
        (Err(error), true) => Verdict::Differs(format!("only kustomize builds it\n{}", session.report(error.clone()))),
        (Err(_), false) => Verdict::BothFail,
    }
}

/// A unified diff in which each line of a Secret is only its key.
fn diff(theirs: &str, ours: &str) -> String {
    let shown = [theirs, ours].map(|stream| {
        let documents = stream.split_inclusive("\n---\n");
        let lines = documents.flat_map(|document| {
            let is_secret = document.lines().any(|line| line.trim_start_matches([' ', '-']) == "kind: Secret");
            document.lines().map(move |line| if is_secret { without_value(line) } else { line.to_owned() })
        });
        lines.collect::<Vec<_>>()
    });
    let mut text = "--- kustomize\n+++ krender\n".to_owned();
    for hunk in TextDiff::from_lines(theirs, ours).unified_diff().iter_hunks() {
        let _ = writeln!(text, "{}", hunk.header());
        for change in hunk.iter_changes() {
            let line = change.old_index().map_or_else(|| shown[1].get(change.new_index()?), |old| shown[0].get(old));
            let _ = writeln!(text, "{}{}", change.tag(), line.map_or("", String::as_str));
        }
    }
    text
}

fn without_value(line: &str) -> String {
    let indent = line.len() - line.trim_start().len();
    // Keys of `data` stand two columns in. Anything deeper may be the inside of a value.
    match line.split_once(": ") {
        _ if indent == 0 => line.to_owned(),
        Some((key, _)) if indent == 2 => format!("{key}: ***"),
        _ => format!("{:indent$}***", ""),
    }
}

struct Kustomize {
    program: String,
    arguments: Vec<String>,
}

impl Kustomize {
    fn new(command: &str, options: &Options) -> Result<Self> {
        // A path may hold spaces, or backslashes.
        let words =
            if Path::new(command).is_file() { Some(vec![command.to_owned()]) } else { plugin::words::split(command) };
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
