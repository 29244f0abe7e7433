//! Which fields a file may read, on any branch. It follows `with` and variables, and does not follow includes.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::Flow;
use super::syntax::{Block, Command, File, Node, Operand, Pipeline, Term, Variable};
use crate::diagnostic::source::Span;

/// Fields in a row. They start from something that is not known, such as the argument of a definition.
pub(crate) type Path = Vec<SmolStr>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    /// The field is looked up.
    Named,
    /// It goes to another template, or into a map or a list.
    HandedOn,
    /// All that is in it is printed, converted or gone through.
    Whole,
}

/// Past these, a value is taken to be handed on, so that the work stays in step with the text.
const MOST_ALTERNATIVES: usize = 8;
const LONGEST_PATH: usize = 32;

impl File {
    pub(crate) fn uses(&self, found: &mut dyn FnMut(&[SmolStr], Use, Span)) {
        for template in self.definitions.iter().map(|(_, template)| template).chain([&self.body]) {
            let start = vec![Path::new()];
            let variables = HashMap::from_iter([(0, start.clone())]);
            Walker { found, variables, place: Span::NONE }.block(&template.nodes, &start);
        }
    }
}

struct Walker<'a> {
    found: &'a mut dyn FnMut(&[SmolStr], Use, Span),
    variables: HashMap<Variable, Vec<Path>>,
    /// Of the last operand.
    place: Span,
}

impl Walker<'_> {
    fn note(&mut self, paths: &[Path], how: Use) {
        paths.iter().for_each(|path| (self.found)(path, how, self.place));
    }

    fn block(&mut self, nodes: &Block, dot: &[Path]) {
        for node in nodes {
            match node {
                Node::Action(pipeline) => {
                    let paths = self.pipeline(pipeline, dot);
                    self.note(&paths, if pipeline.variables.is_empty() { Use::Whole } else { Use::Named });
                }
                Node::Choice { sets_dot, branches, otherwise } => {
                    for (condition, body) in branches {
                        let paths = self.pipeline(condition, dot);
                        self.block(body, if *sets_dot { &paths } else { dot });
                    }
                    self.block(otherwise, dot);
                }
                Node::Range { over, body, otherwise } => {
                    let paths = self.pipeline(over, dot);
                    self.note(&paths, Use::Whole);
                    self.variables.extend(over.variables.iter().map(|&variable| (variable, vec![Path::new()])));
                    self.block(body, &[Path::new()]);
                    self.block(otherwise, dot);
                }
                Node::Include { dot: Some(given), .. } => {
                    let paths = self.pipeline(given, dot);
                    self.note(&paths, Use::HandedOn);
                }
                _ => {}
            }
        }
    }

    /// The fields that the result may be.
    fn pipeline(&mut self, pipeline: &Pipeline, dot: &[Path]) -> Vec<Path> {
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(self.command(command, piped, dot));
        }
        let mut paths = piped.unwrap_or_default();
        for &variable in &pipeline.variables {
            if pipeline.assigns {
                paths.extend(self.variables.remove(&variable).unwrap_or_default());
            }
            paths = self.bounded(paths);
            self.variables.insert(variable, paths.clone());
        }
        paths
    }

    fn bounded(&mut self, mut paths: Vec<Path>) -> Vec<Path> {
        paths.dedup();
        if (1..=MOST_ALTERNATIVES).contains(&paths.len()) && paths.iter().all(|path| path.len() <= LONGEST_PATH) {
            return paths;
        }
        self.note(&paths, Use::HandedOn);
        vec![Path::new()]
    }

    fn command(&mut self, command: &Command, piped: Option<Vec<Path>>, dot: &[Path]) -> Vec<Path> {
        let mut given: Vec<_> = command.arguments.iter().map(|argument| self.operand(argument, dot)).collect();
        given.extend(piped);
        let (Term::Function(function), []) = (&command.head.term, &*command.head.fields) else {
            self.note(&given.concat(), Use::Whole);
            return self.operand(&command.head, dot);
        };
        let (written, count) = (&command.arguments, given.len());
        let (subject, keys) = match function.name {
            "index" | "get" | "hasKey" if count > 0 && count == written.len() => (0, &written[1..]),
            "dig" if count > 2 => (count - 1, &written[..count - 2]),
            "dict" | "list" | "set" | "include" | "tpl" => {
                self.note(&given.concat(), Use::HandedOn);
                return vec![Path::new()];
            }
            "not" | "empty" | "kindIs" | "kindOf" | "typeIs" | "typeOf" => return vec![Path::new()],
            _ if function.flow == Flow::Passes && function.name != "pluck" => return self.bounded(given.concat()),
            _ => {
                self.note(&given.concat(), Use::Whole);
                return vec![Path::new()];
            }
        };
        let names =
            keys.iter().map_while(|key| if let Term::Text(name) = &key.term { Some(name.clone()) } else { None });
        let names: Path = names.collect();
        let reached = self.follow(given.swap_remove(subject), &names);
        if names.len() < keys.len() {
            self.note(&reached, Use::Whole);
        }
        reached
    }

    fn operand(&mut self, operand: &Operand, dot: &[Path]) -> Vec<Path> {
        let start = match &operand.term {
            Term::Dot => dot.to_vec(),
            Term::Variable(variable) => self.variables.get(variable).cloned().unwrap_or_default(),
            Term::Group(pipeline) => self.pipeline(pipeline, dot),
            _ => return Vec::new(),
        };
        self.place = operand.span;
        self.follow(start, &operand.fields)
    }

    fn follow(&mut self, start: Vec<Path>, fields: &[SmolStr]) -> Vec<Path> {
        let mut paths = self.bounded(start);
        paths.iter_mut().for_each(|path| path.extend_from_slice(fields));
        self.note(&paths, Use::Named);
        paths
    }
}
