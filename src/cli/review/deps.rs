//! `krender deps`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::flags::{BuildFlags, GateFlags};
use crate::cli::terminal;
use crate::diagnostic::{Policy, printable};
use crate::project::checkout::Opening;
use crate::project::deps::{self, Graph, Shape};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folders that hold the kustomizations
    #[arg(value_name = "DIR", default_value = ".")]
    dirs: Vec<PathBuf>,
    /// One file a line, or a graph of the kustomizations
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Mermaid,
    Dot,
}

pub(super) fn run(args: Args) -> ! {
    let opening = Opening { paths: &args.dirs, anchor: args.dirs.first().map(AsRef::as_ref), ..args.gate.opening() };
    terminal::in_checkout(opening, args.flags.options(), Policy::of_build, 1, |snapshot, _| {
        match args.format {
            Format::Text => terminal::print_paths(deps::files(snapshot, &args.dirs)?.iter().map(String::as_str))?,
            Format::Mermaid => terminal::print_text(&mermaid(&deps::graph(snapshot, &args.dirs)?))?,
            Format::Dot => terminal::print_text(&dot(&deps::graph(snapshot, &args.dirs)?))?,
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
