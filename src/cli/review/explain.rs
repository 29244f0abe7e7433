//! `krender explain`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::clusters::{ClusterFlags, configured_clusters};
use crate::cli::flags::BuildFlags;
use crate::cli::settings::{Given, in_session};
use crate::cli::terminal;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Policy, Result};
use crate::fetch::GitUrl;
use crate::kustomize::Snapshot;
use crate::report::explain::{every_line, history};
use crate::review::explain::{Question, Traced, render_apps};
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;
use crate::session::{Output, render_one};
use crate::system::files::View;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folder that holds the kustomization, which a cluster's flags take the place of. Then the resource, by its
    /// original or its final name. Then a path such as `spec.template.spec.containers.[name=main].image`, or none for
    /// every line
    #[arg(value_name = "DIR KIND/NAME [FIELD]", required = true)]
    operands: Vec<PathBuf>,
    /// The resource's namespace, if its name is not enough
    #[arg(long, short, value_name = "NAME")]
    namespace: Option<String>,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

pub(super) fn run(mut args: Args) -> u8 {
    if let Some(folder) = take_folder(&mut args) {
        let options = args.flags.options();
        return terminal::run(options.jobs, 1, |sources| {
            let mut snapshot = Snapshot::of_disk(options, sources.clone())?;
            snapshot.policy = snapshot.policy.warning_of_slips();
            explain(&args, sources, &snapshot.policy, &|name| render_one(&snapshot.traced(name), &folder))
        });
    }
    let (opening, search) = (Opening::default(), &Default::default());
    let given = Given { opening, build: &args.flags, search, clusters: &args.clusters, purpose: Purpose::Inspect };
    in_session(given, 1, |session| {
        explain(&args, session.sources(), &session.settings().policy, &|name| render_apps(&session.traced(name)?))
    })
}

/// Takes the first operand, if it says where to look. A cluster or an app may stand where the folder would.
fn take_folder(args: &mut Args) -> Option<PathBuf> {
    if args.clusters.choice().names_any() {
        if args.operands.len() == 3 || (args.operands.len() == 2 && args.operands[0].iter().count() != 2) {
            let app = args.operands.remove(0).to_string_lossy().into_owned();
            args.clusters.app.push(app.rsplit(':').next().unwrap_or_default().to_owned());
        }
        return None;
    }
    let mut first = vec![args.operands.remove(0)];
    args.clusters.claim(&mut first);
    let first = first.pop()?;
    let word = first.to_string_lossy();
    if View::disk().exists(&first) || GitUrl::parse(&word).is_some() || configured_clusters().is_empty() {
        return Some(first);
    }
    args.clusters.app.push(word.into_owned());
    None
}

fn explain(
    args: &Args,
    sources: &Arc<Sources>,
    policy: &Policy,
    render: &dyn Fn(&str) -> Result<Output>,
) -> Result<u8> {
    let words = Vec::from_iter(args.operands.iter().map(|word| word.to_string_lossy()));
    let usage = || Diagnostic::error("`explain` takes a folder, a resource as `KIND/NAME`, and at most one field");
    let resource = words.first().filter(|_| words.len() <= 2).ok_or_else(usage)?;
    let question = Question { resource, namespace: args.namespace.as_deref(), shows_secrets: args.show_secrets };
    let traced = Traced::new(sources.clone(), render, question)?;
    terminal::print_findings(traced.findings().to_vec(), policy)?;
    let page = match words.get(1) {
        Some(field) => history(&traced, field, terminal::stdout_look())?,
        None => every_line(&traced.lines()?, terminal::stdout_look()),
    };
    terminal::print(&page).map(|()| 0)
}
