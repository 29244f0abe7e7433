//! A ResourceSet's templates: Go's, between `<<` and `>>`, with the function `inputs`.

use std::sync::{Arc, LazyLock};

use crate::template::Parameter::{Any, Str};
use crate::template::encode::yaml::{self, Layout};
use crate::template::{
    Budget, Entropy, Error, File, Function, Library, MissingKey, Result, Runner, Script, Templates, Value, converts,
    reads,
};
use crate::yaml::Node;

const LONGEST_LABEL: usize = 63;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(FUNCTIONS, &[]).without("getHostByName"));

static FUNCTIONS: &[Function] = &[
    reads("inputs", &[], |run, _| Ok(run.given.clone())),
    reads("slugify", &[Str], |_, a| slugify(a[0].text())),
    converts("toYaml", &[Any], |run, a| yaml::write(&a[0], Layout::Folded, run.budget)),
    converts("mustToYaml", &[Any], |run, a| yaml::write(&a[0], Layout::Folded, run.budget)),
];

fn slugify(text: &str) -> Result<Value> {
    if text.contains(|c: char| !c.is_ascii() || "&@'\"".contains(c)) {
        return Err(Error::unsupported("`slugify` of symbols and of letters beyond ASCII"));
    }
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-").trim_matches('_').to_owned();
    if slug.len() > LONGEST_LABEL {
        slug.truncate(slug[..=LONGEST_LABEL].rfind('-').unwrap_or(LONGEST_LABEL));
    }
    Ok(slug.into())
}

pub(super) struct Template(Templates);

impl Template {
    pub(super) fn of_text(text: &str) -> Result<Self> {
        let mut templates = Templates::default();
        templates.add("", &File::parse(&Arc::new(Script::Loose(with_braces(text))), &LIBRARY)?);
        Ok(Template(templates))
    }

    /// An object is a template as the YAML that it prints as, so a value may turn out to be a number or a map.
    pub(super) fn of_object(object: &Node, budget: &Budget) -> Result<Self> {
        Self::of_text(yaml::write(&yaml::from_node(object)?, Layout::Folded, budget)?.text())
    }

    pub(super) fn render(&self, inputs: &Node, budget: &Budget, entropy: &Entropy) -> Result<String> {
        let mut runner = Runner::new(&LIBRARY, &self.0, budget, entropy);
        runner.missing_key = MissingKey::Error;
        runner.given = yaml::from_node(inputs)?;
        Ok(runner.render("", &Value::NIL)?.text)
    }
}

/// The same template with Go's usual delimiters. A brace outside an action becomes an action that prints it.
fn with_braces(mut text: &str) -> String {
    let mut out = String::new();
    loop {
        let (plain, rest) = text.split_once("<<").map_or((text, None), |(plain, rest)| (plain, Some(rest)));
        out += &plain.replace('{', "{{\"{\"}}");
        let Some(rest) = rest else { return out };
        let Some(length) = action_length(rest) else { return out + "{{" + rest };
        out.extend(["{{", &rest[..length], "}}"]);
        text = &rest[length + 2..];
    }
}

/// Up to the first `>>` that is in no string and no comment.
fn action_length(text: &str) -> Option<usize> {
    if text.trim_start_matches(['-', ' ']).starts_with("/*") {
        let end = text.find("*/")?;
        return Some(end + text[end..].find(">>")?);
    }
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None, '>') if text[at..].starts_with(">>") => return Some(at),
            (None, '"' | '`') => quote = Some(character),
            (Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    None
}
