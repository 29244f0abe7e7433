//! `krender deps`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use indexmap::{IndexMap, IndexSet};

use crate::cli::flags::BuildFlags;
use crate::cli::{terminal, write};
use crate::diagnostic::source::relative_path;
use crate::diagnostic::{Result, credentials};
use crate::fetch::GitUrl;
use crate::kustomize::engine::Session;
use crate::kustomize::engine::plan::{Link, Plan, Target, Unit, UnitId};
use crate::project::{inputs, reach};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folders that hold the kustomizations
    #[arg(value_name = "DIR", default_value = ".")]
    dirs: Vec<PathBuf>,
    /// One file a line, or a graph of the kustomizations
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Mermaid,
    Dot,
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::FAILURE, |session| {
        let outline = Plan::outline(&session.loader, &args.dirs);
        let units = inputs::included(&outline, outline.roots.iter().cloned().collect::<Result<Vec<_>>>()?);
        // What a kustomization that cannot be read would name is unknown, and half a list is worse than none.
        units.iter().try_for_each(|&id| outline.units[id].content.as_ref().map(drop).map_err(Clone::clone))?;
        let here = session.loader.root(Path::new("."))?;
        let text = match args.format {
            Format::Text => files(session, &outline, &units, &here)?,
            Format::Mermaid => Graph::new(&outline, &units, &here).mermaid(),
            Format::Dot => Graph::new(&outline, &units, &here).dot(),
        };
        write::to_stdout([text.as_str()]).map(|()| ExitCode::SUCCESS)
    })
}

fn files(session: &Session, outline: &Plan, units: &[UnitId], here: &Path) -> Result<String> {
    let all = inputs::of_units(&session.loader, outline);
    let local = units.iter().filter(|&&id| outline.units[id].folder.checkout().is_none());
    let mut paths: BTreeSet<PathBuf> =
        local.flat_map(|&id| &all[id]).filter(|input| input.is_certain).map(|input| input.path.clone()).collect();
    for crds in &session.options.crds {
        paths.extend(reach::meanings(session, crds)?);
    }
    let files = paths.iter().flat_map(|path| inputs::files_under(path)).filter(|file| file.path().is_file());
    let lines: BTreeSet<String> =
        files.map(|file| format!("{}\n", relative_path(file.path(), here).display())).collect();
    Ok(lines.into_iter().collect())
}

#[derive(Clone, Copy)]
enum Shape {
    Kustomization,
    Component,
    Remote,
}

#[derive(Default)]
struct Graph {
    nodes: IndexMap<String, Shape>,
    /// With the field that makes the edge, unless that is `resources`.
    edges: IndexSet<(usize, usize, Option<&'static str>)>,
}

impl Graph {
    fn new(outline: &Plan, units: &[UnitId], here: &Path) -> Self {
        let local = |unit: &Unit| {
            let is_component = unit.content.as_ref().is_ok_and(|content| content.file.is_component());
            let name = relative_path(&unit.folder.path, here).display().to_string();
            (name, if is_component { Shape::Component } else { Shape::Kustomization })
        };
        let target = |link: &Link| match link.target {
            Ok(Target::Unit(id)) => Some(local(&outline.units[id])),
            Ok(Target::Unread) if crate::fetch::is_http(&link.entry) || GitUrl::parse(&link.entry).is_some() => {
                Some((credentials::mask(&link.entry).into_owned(), Shape::Remote))
            }
            _ => None,
        };
        let mut graph = Graph::default();
        for unit in units.iter().map(|&id| &outline.units[id]) {
            let Ok(content) = &unit.content else { continue };
            let from = graph.node(local(unit));
            let fields = [
                (None, &content.resources),
                (Some("component"), &content.components),
                (Some("generator"), &content.generators),
                (Some("transformer"), &content.transformers),
                (Some("validator"), &content.validators),
            ];
            for (field, links) in fields {
                for node in links.iter().filter_map(target) {
                    let to = graph.node(node);
                    graph.edges.insert((from, to, field));
                }
            }
        }
        graph
    }

    fn node(&mut self, (name, shape): (String, Shape)) -> usize {
        self.nodes.insert_full(name, shape).0
    }

    fn mermaid(&self) -> String {
        let escape = |c: char| match c.is_alphanumeric() || " /.-_:?=@".contains(c) {
            true => c.to_string(),
            false => format!("#{};", u32::from(c)),
        };
        let nodes = self.nodes.iter().enumerate().map(|(index, (name, shape))| {
            let (open, close) = match shape {
                Shape::Kustomization => ("[", "]"),
                Shape::Component => ("([", "])"),
                Shape::Remote => ("[(", ")]"),
            };
            format!("  n{index}{open}\"{}\"{close}\n", name.chars().map(escape).collect::<String>())
        });
        let edges = self.edges.iter().map(|(from, to, field)| match field {
            Some(field) => format!("  n{from} -. {field} .-> n{to}\n"),
            None => format!("  n{from} --> n{to}\n"),
        });
        format!("flowchart LR\n{}", nodes.chain(edges).collect::<String>())
    }

    fn dot(&self) -> String {
        let nodes = self.nodes.iter().enumerate().map(|(index, (name, shape))| {
            let shape = match shape {
                Shape::Kustomization => "box",
                Shape::Component => "component",
                Shape::Remote => "cylinder",
            };
            let label = name.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', r"\n");
            format!("  n{index} [label=\"{label}\", shape={shape}];\n")
        });
        let edges = self.edges.iter().map(|(from, to, field)| match field {
            Some(field) => format!("  n{from} -> n{to} [label=\"{field}\", style=dashed];\n"),
            None => format!("  n{from} -> n{to};\n"),
        });
        format!("digraph kustomizations {{\n  rankdir=LR;\n{}}}\n", nodes.chain(edges).collect::<String>())
    }
}
