//! `--set` and its kin: `a.b[0].c=1,d={x,y}`.

use std::iter::Peekable;
use std::str::Chars;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::string;
use crate::util::limits;
use crate::yaml::{Key, Node};

/// helm's own limit.
const MOST_STEPS: usize = 31;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Setting {
    /// `--set-json`. The value of each of its assignments is a string of JSON.
    Json(String),
    /// `--set`.
    Typed(String),
    /// `--set-string`.
    Text(String),
    /// `--set-file`, with the file's content.
    File { path: String, content: String },
}

#[derive(Clone, PartialEq)]
pub(crate) enum SettingStep {
    Key(String),
    Index(usize),
}

pub(crate) struct Assignment {
    pub(crate) path: Vec<SettingStep>,
    /// A scalar or a list of them, with no place.
    pub(crate) value: Node,
}

impl Setting {
    /// helm applies all of a lower rank first.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Setting::Json(_) => 0,
            Setting::Typed(_) => 1,
            Setting::Text(_) => 2,
            Setting::File { .. } => 3,
        }
    }

    /// No message quotes a value, which may be secret.
    pub(crate) fn assignments(&self) -> Result<Vec<Assignment>> {
        let (text, is_typed) = match self {
            Setting::Json(text) => return json_assignments(text),
            Setting::Typed(text) => (text, true),
            Setting::Text(text) => (text, false),
            Setting::File { path, content } => {
                let text = format!("{path}=");
                let mut reader = SettingReader(text.chars().peekable());
                let path = reader.path()?;
                if reader.0.peek().is_some() {
                    return Err(Diagnostic::error("the path of a value cannot have `=` in it"));
                }
                return Ok(vec![Assignment { path, value: string(content, Span::NONE) }]);
            }
        };
        let (mut reader, mut assignments) = (SettingReader(text.chars().peekable()), Vec::new());
        while reader.0.peek().is_some() {
            assignments.push(Assignment { path: reader.path()?, value: reader.value(is_typed)? });
        }
        Ok(assignments)
    }
}

fn json_assignments(mut text: &str) -> Result<Vec<Assignment>> {
    let mut assignments = Vec::new();
    while !text.is_empty() {
        let mut reader = SettingReader(text.chars().peekable());
        let path = reader.path()?;
        let rest = text[text.len() - reader.0.map(char::len_utf8).sum::<usize>()..].trim_start();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
        let is_empty = rest.is_empty() || rest.starts_with(',');
        if !is_empty && !matches!(values.next(), Some(Ok(_))) {
            return Err(Diagnostic::error("the value of a `--set-json` is not JSON"));
        }
        let (json, after) = rest.split_at(values.byte_offset());
        assignments.push(Assignment { path, value: string(if is_empty { "null" } else { json }, Span::NONE) });
        text = after.trim_start().strip_prefix(',').unwrap_or(after.trim_start());
    }
    Ok(assignments)
}

struct SettingReader<'a>(Peekable<Chars<'a>>);

impl SettingReader<'_> {
    /// The text up to one of `stops`, and which it was. A backslash takes the next character as it is.
    fn until(&mut self, stops: &[char]) -> (String, Option<char>) {
        let mut text = String::new();
        while let Some(c) = self.0.next() {
            match c {
                _ if stops.contains(&c) => return (text, Some(c)),
                '\\' => text.extend(self.0.next()),
                _ => text.push(c),
            }
        }
        (text, None)
    }

    fn path(&mut self) -> Result<Vec<SettingStep>> {
        let fault = |why: &str| Diagnostic::error(format_args!("this is not of the form `path=value`: {why}"));
        let mut path = Vec::new();
        while path.len() < MOST_STEPS {
            let (key, mut stop) = self.until(&['=', '[', ',', '.']);
            if key.is_empty() {
                return Err(fault("a key is empty"));
            }
            path.push(SettingStep::Key(key));
            while stop == Some('[') && path.len() <= MOST_STEPS {
                let index = self.until(&[']']).0.parse().ok().filter(|&index| index <= limits::SET_INDEX);
                path.push(SettingStep::Index(index.ok_or_else(|| fault("an index is no number from 0 to 65,536"))?));
                stop = self.0.next();
            }
            match stop {
                Some('=') => return Ok(path),
                Some('.') => {}
                _ => return Err(fault("a key has no value").hint("write a comma in a value as `\\,`")),
            }
        }
        Err(fault("the path is too deep"))
    }

    fn value(&mut self, is_typed: bool) -> Result<Node> {
        if self.0.next_if_eq(&'{').is_none() {
            return Ok(scalar(self.until(&[',']).0, is_typed));
        }
        let mut items = Vec::new();
        loop {
            let (item, stop) = self.until(&[',', '}']);
            items.push(scalar(item, is_typed));
            match stop {
                Some(',') => {}
                Some(_) => break,
                None => return Err(Diagnostic::error("a value that starts with `{` is a list, and needs its `}`")),
            }
        }
        self.0.next_if_eq(&',');
        Ok(Node::list(items, Span::NONE))
    }
}

/// Only booleans, null and integers without a leading zero have a type.
fn scalar(text: String, is_typed: bool) -> Node {
    let word = ["true", "false", "null", "0"].into_iter().find(|word| word.eq_ignore_ascii_case(&text));
    let integer = text.parse::<i64>().ok().filter(|_| !text.starts_with('0')).map(|integer| integer.to_string());
    match word.map(str::to_owned).or(integer).filter(|_| is_typed) {
        Some(typed) => Node::plain(typed, Span::NONE),
        None => string(text, Span::NONE),
    }
}

pub(super) fn misfit() -> Diagnostic {
    Diagnostic::error("this path leads through a value that is no map, or no list")
}

impl Assignment {
    /// The path as `--set` takes it.
    pub(crate) fn spelled_path(&self) -> String {
        let mut text = String::new();
        for step in &self.path {
            match step {
                SettingStep::Index(index) => text += &format!("[{index}]"),
                SettingStep::Key(key) => {
                    if !text.is_empty() {
                        text.push('.');
                    }
                    for c in key.chars() {
                        if "\\=[,.".contains(c) {
                            text.push('\\');
                        }
                        text.push(c);
                    }
                }
            }
        }
        text
    }

    /// What it writes gets the place `span`.
    pub(crate) fn apply(&self, values: &mut Node, span: Span) -> Result<()> {
        let mut node = values;
        for step in &self.path {
            node = match step {
                SettingStep::Key(key) => {
                    if node.is_null() {
                        *node = Node::empty_map(span);
                    }
                    let map = node.as_map_mut().ok_or_else(misfit)?;
                    map.get_or_insert_with(|| Key::quoted(key, span), key, Node::default)
                }
                &SettingStep::Index(index) => {
                    if node.is_null() {
                        *node = Node::list(Vec::new(), span);
                    }
                    let items = node.as_list_mut().ok_or_else(misfit)?;
                    items.resize_with(items.len().max(index + 1), Node::default);
                    &mut items[index]
                }
            };
        }
        *node = Node { span, ..self.value.clone() };
        Ok(())
    }
}
