//! The two dialects of an ApplicationSet's templates: `{{name}}`, and Go's. Each string is rendered alone.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::diagnostic::source::Span;
use crate::kube::printed::string;
use crate::template::Parameter::{Any, Many, Str};
use crate::template::encode::yaml::{self, Layout};
use crate::template::{
    Budget, Data, Entropy, Error, File, Function, Library, Map, MissingKey, Result, Runner, Script, Templates, Value,
    converts, format, reads,
};
use crate::yaml::{self as tree, Key, Node, Tag};

/// One set of parameters, from which one Application is made.
pub(super) type Parameters = Rc<Map>;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(FUNCTIONS, &[]).without("getHostByName"));

static FUNCTIONS: &[Function] = &[
    reads("normalize", &[Str], |_, a| Ok(normalized(a[0].text()).into())),
    reads("slugify", &[Many(&Any)], slugify),
    converts("toYaml", &[Any], |run, a| yaml::write(&a[0], Layout::Folded, run.budget)),
    reads("fromYaml", &[Str], |run, a| from_yaml(run, &a[0], Map::nil(&crate::template::go::MAP).into())),
    reads("fromYamlArray", &[Str], |run, a| from_yaml(run, &a[0], Vec::new().into())),
];

fn from_yaml(run: &Runner, text: &Value, empty: Value) -> Result<Value> {
    match yaml::read(text.text(), run.budget)? {
        Some(read) if read.is_nil() => Ok(empty),
        Some(read) if std::mem::discriminant(&read.data) == std::mem::discriminant(&empty.data) => Ok(read),
        _ => Err(Error::failed("this text is not YAML of the shape that the function reads")),
    }
}

/// A name that DNS takes.
pub(super) fn normalized(name: &str) -> String {
    let fit = |c: char| if c.is_ascii_lowercase() || c.is_ascii_digit() || c == '.' { c } else { '-' };
    String::from_iter(name.to_lowercase().chars().map(fit).take(253)).trim_matches(['-', '.']).to_owned()
}

/// Takes a greatest length and whether to cut between words, both optional, and then the text.
fn slugify(_: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let (text, options) = arguments.split_last().map_or((Some(""), &[][..]), |(text, rest)| (text.as_str(), rest));
    let (text, most, cuts_between_words) =
        match (text, options.first().map(|it| &it.data), options.get(1).map(|it| &it.data)) {
            (Some(text), None, None) => (text, 50, true),
            (Some(text), Some(&Data::Int(most, _)), None) => (text, most, true),
            (Some(text), Some(&Data::Int(most, _)), Some(&Data::Bool(between))) => (text, most, between),
            _ => return Err(Error::failed("`slugify` takes an optional length, an optional boolean, and a string")),
        };
    let most = usize::try_from(most).ok().filter(|&most| most > 0).unwrap_or(usize::MAX);
    let mut name = normalized(text);
    // A cut at any place comes before the dashes are tidied.
    if !cuts_between_words {
        name.truncate(most);
    }
    Ok(slug(&name, most).into())
}

/// The words of a text with dashes between, as many as fit.
pub(super) fn slug(text: &str, most: usize) -> String {
    let mut slug = Vec::from_iter(normalized(text).split(['-', '.']).filter(|word| !word.is_empty())).join("-");
    if slug.len() > most {
        slug.truncate(slug[..=most].rfind('-').unwrap_or(most));
    }
    slug
}

pub(super) struct Dialect {
    pub(super) is_go: bool,
    missing_key: MissingKey,
    pub(super) budget: Budget,
    entropy: Entropy,
    parsed: RefCell<HashMap<SmolStr, Rc<Templates>>>,
}

impl Dialect {
    pub(super) fn of(spec: &Node, entropy: Entropy) -> Result<Self> {
        let mut missing_key = MissingKey::NoValue;
        for option in spec.get("goTemplateOptions").map_or(&[][..], Node::items) {
            missing_key = match option.text() {
                "missingkey=default" | "missingkey=invalid" => MissingKey::NoValue,
                "missingkey=zero" => MissingKey::Zero,
                "missingkey=error" => MissingKey::Error,
                other => {
                    return Err(Error::failed(format_args!("`{other}` is no option of Go's templates")).at(option.span));
                }
            };
        }
        let is_go = spec.text_at(&["goTemplate"]) == "true";
        Ok(Dialect { is_go, missing_key, budget: Budget::default(), entropy, parsed: RefCell::default() })
    }

    /// Go's, with no options.
    pub(super) fn go(entropy: Entropy) -> Self {
        let missing_key = MissingKey::NoValue;
        Dialect { is_go: true, missing_key, budget: Budget::default(), entropy, parsed: RefCell::default() }
    }

    pub(super) fn text(&self, text: &str, span: Span, parameters: &Parameters) -> Result<String> {
        self.text_with(self.missing_key, text, parameters).map_err(|error| error.at(span))
    }

    /// `None` if the text needs a parameter that is not among these.
    pub(super) fn text_if_known(&self, text: &str, parameters: &Parameters) -> Option<String> {
        self.text_with(MissingKey::Error, text, parameters).ok()
    }

    fn text_with(&self, missing_key: MissingKey, text: &str, parameters: &Parameters) -> Result<String> {
        self.budget.text(text.len())?;
        if !text.contains("{{") {
            return Ok(text.to_owned());
        }
        if !self.is_go {
            return self.plain(text, parameters);
        }
        let known = self.parsed.borrow().get(text).cloned();
        let templates = match known {
            Some(templates) => templates,
            None => {
                let mut templates = Templates::default();
                templates.add("", &File::parse(&Arc::new(Script::Loose(text.to_owned())), &LIBRARY)?);
                self.parsed.borrow_mut().entry(text.into()).or_insert(Rc::new(templates)).clone()
            }
        };
        let mut runner = Runner::new(&LIBRARY, &templates, &self.budget, &self.entropy);
        runner.missing_key = missing_key;
        // A runner empties the maps that its template has changed, so it gets a copy.
        Ok(runner.render("", &parameters.deep_copy(&self.budget)?.into())?.text)
    }

    /// A name that is no string among the parameters stays as written.
    fn plain(&self, text: &str, parameters: &Parameters) -> Result<String> {
        let (mut out, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("{{") {
            let name;
            (name, rest) = match after.split_once("}}") {
                Some(parts) => parts,
                None if out.is_empty() && rest.len() == text.len() => break,
                None => return Err(Error::failed("a `{{` has no `}}`")),
            };
            let value = parameters.get(name.trim());
            let value = value.as_ref().and_then(Value::as_str).map_or_else(|| format!("{{{{{name}}}}}"), str::to_owned);
            self.budget.text(value.len())?;
            out.extend([before, &value]);
        }
        Ok(out + rest)
    }

    /// Renders each key and string of a tree. As in Argo CD, an entry whose value is null is lost.
    pub(super) fn tree(&self, node: &Node, parameters: &Parameters) -> Result<Node> {
        self.budget.spend(1)?;
        Ok(match &node.value {
            tree::Value::Scalar(text) if node.tag == Tag::Str && text.contains("{{") => {
                string(self.text(text, node.span, parameters)?, node.span)
            }
            tree::Value::Scalar(_) => node.clone(),
            tree::Value::List(items) => {
                Node::list(items.iter().map(|item| self.tree(item, parameters)).collect::<Result<_>>()?, node.span)
            }
            tree::Value::Map(map) => {
                let mut rendered = tree::Map::with_capacity(map.len());
                for entry in map.entries().iter().filter(|entry| !entry.value.is_null()) {
                    let key = Key::quoted(self.text(&entry.key.text, entry.key.span, parameters)?, entry.key.span);
                    rendered.insert(key, self.tree(&entry.value, parameters)?);
                }
                Node::map(rendered, node.span)
            }
        })
    }

    /// Nested parameters by their keys and indexes with dots between, each as text.
    pub(super) fn flattened(&self, parameters: &Parameters) -> Result<BTreeMap<String, String>> {
        let mut pending = Vec::from_iter(parameters.entries().into_iter().map(|(key, value)| (key.to_string(), value)));
        let mut flat = BTreeMap::new();
        while let Some((path, value)) = pending.pop() {
            self.budget.text(path.len())?;
            match (value.as_map(), value.as_list()) {
                (Some(map), _) => {
                    pending.extend(map.entries().into_iter().map(|(key, it)| (format!("{path}.{key}"), it)))
                }
                (_, Some(items)) => {
                    pending.extend(items.iter().enumerate().map(|(at, it)| (format!("{path}.{at}"), it.clone())))
                }
                _ => drop(flat.insert(path, format::plain(&value, &self.budget)?.into_owned())),
            }
        }
        Ok(flat)
    }
}
