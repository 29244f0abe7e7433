//! `krender explain`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::clusters::{ClusterFlags, configured_clusters};
use crate::cli::flags::BuildFlags;
use crate::cli::paint::{BOLD, CYAN, DIM, PLAIN, Page, RED};
use crate::cli::settings::{Given, in_session};
use crate::cli::terminal;
use crate::diagnostic::source::{Location, Sources};
use crate::diagnostic::{Diagnostic, Policy, Result};
use crate::fetch::GitUrl;
use crate::kustomize::Snapshot;
use crate::kustomize::resource::Step;
use crate::review::explain::{Author, Question, Traced, render_apps};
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

pub(super) fn run(mut args: Args) -> ! {
    if let Some(folder) = take_folder(&mut args) {
        let options = args.flags.options();
        terminal::run(options.jobs, 1, |sources| {
            let mut snapshot = Snapshot::of_disk(options, sources.clone())?;
            snapshot.policy = snapshot.policy.warning_of_slips();
            explain(&args, sources, &snapshot.policy, &|name| render_one(&snapshot.traced(name), &folder))
        })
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
        Some(field) => history(&traced, field)?,
        None => every_line(&traced.lines()?),
    };
    page.print().map(|()| 0)
}

fn history(traced: &Traced, field: &str) -> Result<Page> {
    let (mut page, id) = (Page::for_stdout(), traced.resource().id());
    page.line(BOLD, &format!("{}/{} {field}", id.kind, id.name));
    for (author, value) in traced.history(field)? {
        page.line(PLAIN, "");
        let place = author.place.as_ref().map_or_else(|| "(no file)".to_owned(), ToString::to_string);
        page.put(CYAN, &place).line(DIM, &format!("  {}", describe(&author.step)));
        if let Some(value) = author.value {
            page.line(DIM, &format!("  value from {value}"));
        }
        if let Some(entry) = author.through {
            page.line(DIM, &format!("  through {entry}"));
        }
        match value {
            Some(value) => value.lines().for_each(|line| page.line(PLAIN, &format!("  {line}"))),
            None => page.line(RED, "  (removed)"),
        }
    }
    Ok(page)
}

fn every_line(lines: &[(Option<Author>, String)]) -> Page {
    let places = lines.iter().flat_map(|(author, _)| author).flat_map(|author| [&author.place, &author.value]);
    let folder = common_folder(places.flatten().map(|place| Path::new(&place.file)));
    let short = |place: &Location| place.to_string()[folder.len()..].to_owned();
    let label = |(author, _): &(Option<Author>, String)| match author {
        Some(Author { place: Some(place), value: Some(value), .. }) => format!("{} < {}", short(place), short(value)),
        Some(Author { place: Some(place), .. }) => short(place),
        Some(author) => describe(&author.step).to_owned(),
        None => String::new(),
    };
    let labels: Vec<String> = lines.iter().map(label).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let mut page = Page::for_stdout();
    if !folder.is_empty() {
        page.line(DIM, &format!("Files are in {folder}"));
    }
    for (label, (author, line)) in labels.iter().zip(lines) {
        let is_original = author.as_ref().is_none_or(|author| author.is_original);
        page.put(if is_original { DIM } else { CYAN }, &format!("{label:width$}")).line(PLAIN, &format!(" | {line}"));
    }
    page
}

/// The text, up to a separator, that all files start with.
fn common_folder<'a>(files: impl Iterator<Item = &'a Path>) -> String {
    let mut files = files.map(Path::to_string_lossy);
    let mut common = files.next().unwrap_or_default().into_owned();
    for file in files {
        while !file.starts_with(&common) {
            common.pop();
        }
    }
    common.truncate(common.rfind(std::path::is_separator).map_or(0, |separator| separator + 1));
    common
}

/// A step, by the kustomization's word for it.
fn describe(step: &Step) -> &str {
    match step {
        Step::Read => "resource",
        Step::Generator => "generator",
        Step::Hash => "name hash",
        Step::Reference => "name reference",
        Step::Var => "vars",
        Step::Controller(field) => field,
        Step::Output => "output",
        Step::Transformer(kind) => match kind.as_str() {
            "PatchTransformer" | "PatchStrategicMergeTransformer" | "PatchJson6902Transformer" => "patch",
            "NamespaceTransformer" => "namespace",
            "PrefixTransformer" => "namePrefix",
            "SuffixTransformer" => "nameSuffix",
            "LabelTransformer" => "labels",
            "AnnotationsTransformer" => "annotations",
            "ReplicaCountTransformer" => "replicas",
            "ImageTagTransformer" => "images",
            "ReplacementTransformer" => "replacements",
            other => other,
        },
    }
}
