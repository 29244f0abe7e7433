//! `krender deps`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BuildFlags, GateFlags};
use crate::cli::settings::{Given, in_project};
use crate::cli::terminal;
use crate::diagnostic::{Policy, printable};
use crate::session::Target;
use crate::session::checkout::Opening;
use crate::session::clusters::{self, AppQuery};
use crate::session::deps::{self, Graph, Shape};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folders that hold the kustomizations, or clusters and apps as `list` prints them [default: .]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// One file a line, or a graph of the kustomizations
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Mermaid,
    Dot,
}

pub(super) fn run(mut args: Args) -> ! {
    args.clusters.claim(&mut args.dirs);
    let dirs = if args.dirs.is_empty() { vec![PathBuf::from(".")] } else { args.dirs.clone() };
    let opening = Opening { paths: &dirs, anchor: args.dirs.first().map(AsRef::as_ref), ..args.gate.opening() };
    let given = Given {
        opening,
        build: &args.flags,
        search: &Default::default(),
        clusters: &args.clusters,
        policy: Policy::without_findings,
        is_gate: true,
    };
    in_project(given, 1, |snapshot, project| {
        let is_rootless = args.dirs.is_empty() && !Target::typed(&dirs[0]).exists(snapshot.view());
        let is_of_apps = project.filter.is_closed || (is_rootless && !project.clusters.is_empty());
        let query = AppQuery { within: &args.dirs, ..AppQuery::default() };
        let apps = is_of_apps.then(|| clusters::reach(snapshot, project, query, false)).transpose()?;
        let graph = || apps.as_ref().map_or_else(|| deps::graph(snapshot, &dirs), |apps| Ok(deps::graph_of_apps(apps)));
        match args.format {
            Format::Text => {
                let files =
                    apps.as_ref().map_or_else(|| deps::files(snapshot, &dirs), |apps| deps::files_of_apps(apps))?;
                terminal::print_paths(files.iter().map(String::as_str))?;
            }
            Format::Mermaid => terminal::print_text(&mermaid(&graph()?))?,
            Format::Dot => terminal::print_text(&dot(&graph()?))?,
        }
        Ok(0)
    })
}

fn mermaid(graph: &Graph) -> String {
    let escape = |c: char| match c.is_alphanumeric() || " /.-_:?=@".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    let nodes = graph.nodes.iter().enumerate().map(|(index, (name, shape))| {
        let (open, close) = match shape {
            Shape::Kustomization => ("[", "]"),
            Shape::Component => ("([", "])"),
            Shape::Remote => ("[(", ")]"),
        };
        format!("  n{index}{open}\"{}\"{close}\n", name.chars().map(escape).collect::<String>())
    });
    let edges = graph.edges.iter().map(|(from, to, field)| match field {
        Some(field) => format!("  n{from} -. {field} .-> n{to}\n"),
        None => format!("  n{from} --> n{to}\n"),
    });
    format!("flowchart LR\n{}", nodes.chain(edges).collect::<String>())
}

fn dot(graph: &Graph) -> String {
    let nodes = graph.nodes.iter().enumerate().map(|(index, (name, shape))| {
        let shape = match shape {
            Shape::Kustomization => "box",
            Shape::Component => "component",
            Shape::Remote => "cylinder",
        };
        let label =
            printable::lines(name).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', r"\n");
        format!("  n{index} [label=\"{label}\", shape={shape}];\n")
    });
    let edges = graph.edges.iter().map(|(from, to, field)| match field {
        Some(field) => format!("  n{from} -> n{to} [label=\"{field}\", style=dashed];\n"),
        None => format!("  n{from} -> n{to};\n"),
    });
    format!("digraph kustomizations {{\n  rankdir=LR;\n{}}}\n", nodes.chain(edges).collect::<String>())
}
