//! `postBuild`: variables go into each finished object's text, which is then read again.

mod room;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use room::VariableRoom;

use super::envsubst;
use super::envsubst::{Fallback, Scope};
use super::spec::Reference;
use super::version::is_from_2_9;
use crate::diagnostic::secrets::{Secrets, Sensitivity, has_placeholder, placeholder};
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::diagnostic::{Diagnostic, Result, code, suggest};
use crate::kube::ObjectKey;
use crate::kube::printed::{subject, title};
use crate::kube::secrets;
use crate::kustomize::engine::Built;
use crate::kustomize::file::settings;
use crate::kustomize::resource::{Resource, Step, check_identity};
use crate::kustomize::schema::Schema;
use crate::targets::planning::Planning;
use crate::targets::recipe::trace;
use crate::targets::sources::ClusterSources;
use crate::targets::tree::{self, has_text};
use crate::targets::world::{self, Query};
use crate::util::limits;
use crate::yaml::de::{Pairs, Spanned, Text};
use crate::yaml::{Key, Node, Value, emit};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";
/// Each suggestion compares a name with all variables, so only an app's first unset names get one.
const MOST_SUGGESTIONS: usize = 20;
/// Reading a value costs less than keeping it.
const READ_BYTES_PER_BYTE: usize = 16;

settings! {
    struct PostBuild {
        substitute: Pairs,
        substitute_from: Vec<Spanned<Reference>>,
        substitute_strategy: Text,
    }
}

struct Variable {
    value: String,
    span: Span,
    is_secret: bool,
}

pub(super) struct Variables {
    known: HashMap<String, Variable>,
    /// An object whose content only the cluster knows may set any other.
    has_unknown: bool,
    is_always: bool,
    /// The cluster's Flux fails on an unset variable.
    is_strict: bool,
    entry: Span,
}

impl Variables {
    pub(super) fn gather(planning: &mut Planning, post_build: &Spanned<PostBuild>, namespace: &str) -> Result<Self> {
        let (mut known, mut has_unknown) = (HashMap::default(), false);
        let mut set = |name: &str, value: &str, span, is_secret| {
            known.insert(name.to_owned(), Variable { value: value.replace('\n', ""), span, is_secret });
        };
        for reference in &post_build.substitute_from {
            let id = ObjectKey::named(&reference.kind, namespace, &reference.name);
            let answer = planning.ask(Query::Object(id.clone()));
            if answer.is_empty() && !reference.optional {
                planning.misses(id, "substituteFrom", reference.name.span.or(reference.span));
            }
            has_unknown |= answer.is_unknown;
            answer.objects.iter().flat_map(world::data).for_each(|it| set(it.key, &it.text, it.span, it.is_secret));
        }
        post_build.substitute.0.iter().for_each(|(name, value)| set(name, value, value.span, false));
        let is_name = |name: &str| {
            !name.starts_with(|c: char| c.is_ascii_digit())
                && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        if let Some((name, variable)) = known.iter().filter(|(name, _)| !is_name(name)).min_by_key(|(name, _)| *name) {
            let error = Diagnostic::error(format_args!("`{name}` cannot be the name of a variable")).at(variable.span);
            return Err(error.hint("use a letter or `_`, and then letters, digits or `_`"));
        }
        let is_strict = is_from_2_9(planning) == Some(true);
        let is_always = &*post_build.substitute_strategy == "Always";
        Ok(Variables { known, has_unknown, is_always, is_strict, entry: post_build.span })
    }

    pub(super) fn substitute(&self, built: &mut Built, cluster: &ClusterSources) -> Result<()> {
        if self.known.is_empty() && !self.has_unknown && !self.is_always {
            return Ok(());
        }
        let mut pass = Pass {
            variables: self,
            cluster,
            room: VariableRoom::new(&cluster.snapshot.sources().substituted),
            unset: IndexSet::new(),
            unknown: HashSet::default(),
            suggestions: HashMap::default(),
        };
        for resource in &mut built.resources {
            let opts_out = ["labels", "annotations"]
                .iter()
                .any(|it| resource.node.text_at(&["metadata", it, OPT_OUT]) == "disabled");
            if !opts_out && has_text(&resource.node, &mut |text| text.contains("${") || text.contains("$$")) {
                self.substitute_in(resource, &mut pass, &mut built.findings)?;
            }
        }
        let mut seen = HashMap::default();
        for resource in built.resources.iter().filter(|resource| !resource.id().name.is_empty()) {
            let (id, object) = (resource.id(), &resource.node);
            if let Some(first) = seen.insert([&id.api_version, &id.kind, &id.namespace, &id.name], object.span) {
                let error = Diagnostic::error(format_args!("with its variables, {} is defined twice", title(object)));
                return Err(error.at(object.span).related(first, "first here"));
            }
        }
        Ok(())
    }

    fn substitute_in(&self, resource: &mut Resource, pass: &mut Pass, findings: &mut Vec<Diagnostic>) -> Result<()> {
        let (object, cluster) = (&resource.node, pass.cluster);
        let written = emit::document(object, findings)?;
        let first_use = || find(object, &|text| text.contains("${")).unwrap_or(object.span);
        pass.room.enter_object(&written);
        let text = envsubst::expand(&written, pass).map_err(|error| {
            let place = find(object, &envsubst::is_malformed).unwrap_or_else(first_use);
            error.at(place).note(format_args!("in {}", title(object)))
        })?;
        let mut places = HashMap::default();
        if !pass.unset.is_empty() {
            note_first_uses(object, &mut places);
        }
        for name in std::mem::take(&mut pass.unset) {
            let place = places.get(name.as_str()).copied().unwrap_or(object.span);
            let finding = pass.unset_finding(&name, object).at(place);
            if self.is_strict {
                return Err(finding);
            }
            findings.push(finding);
        }
        // The text is no file of the user's, so its places are given up for those of the object.
        let length = text.len();
        let read = tree::parse(SourceName::Label(String::new()), text, &Sources::default()).map_err(|error| {
            let message = format!("with its variables, {} is no longer YAML: {error}", title(object));
            Diagnostic::error(message).at(first_use())
        })?;
        // A value can bring aliases, which make a tree larger than its text.
        let (bytes, _) = read.measure(limits::EXPANSION_BYTES);
        pass.room.take(bytes.saturating_sub(length + written.len())).map_err(|error| error.at(first_use()))?;
        resource.node = self.with_places(&read, object, cluster);
        // One that is left without a name is passed over later.
        if resource.node.text_at(&["kind"]).is_empty() {
            check_identity(&resource.node)?;
        }
        resource.refresh_id(&Schema::default());
        trace(resource, cluster, &Step::Controller("postBuild"), self.entry);
        Ok(())
    }

    /// Notes what YAML has made of a secret variable in `written`: it has taken off quotes and undone escapes.
    fn learn_secrets(&self, read: &Node, written: &str, secrets: &Secrets) {
        let variables = names(written).filter_map(|name| self.known.get(name));
        for variable in variables.filter(|variable| variable.is_secret && !variable.value.is_empty()) {
            if read.as_scalar().is_none() {
                return secrets::learn_values(read, secrets);
            }
            if read.is_null() || read.text().contains(&variable.value) {
                continue;
            }
            // Where an operator has changed the value, the result is registered already, and is found again here.
            let before = written.split("${").next().unwrap_or_default();
            let after = written.rsplit('}').next().unwrap_or_default();
            if written.matches("${").count() == 1 {
                let rest = read.text().strip_prefix(before).unwrap_or(read.text());
                secrets.add_credential(rest.strip_suffix(after).unwrap_or(rest));
            }
        }
    }

    /// `new` with the places of `old`. A value that is one variable gets the place of that, and in a trace one that
    /// holds a variable does too.
    fn with_places(&self, new: &Node, old: &Node, cluster: &ClusterSources) -> Node {
        self.learn_secrets(new, old.text(), &cluster.snapshot.sources().secrets);
        self.placed_like(new, old, cluster)
    }

    fn placed_like(&self, new: &Node, old: &Node, cluster: &ClusterSources) -> Node {
        let blames_any = cluster.snapshot.options.trace.is_some();
        // All of a list or a map that one variable has made is learnt at once.
        let inner = |new: &Node, within: &Node| match old.as_scalar() {
            Some(_) => self.placed_like(new, within, cluster),
            None => self.with_places(new, within, cluster),
        };
        let is_whole = old.text().starts_with("${") && old.text().find('}') == Some(old.text().len() - 1);
        let variable = names(old.text()).filter(|_| is_whole || blames_any).find_map(|name| self.known.get(name));
        let span = variable.map_or(old.span, |variable| variable.span);
        match &new.value {
            Value::Scalar(_) => Node { span, ..new.clone() },
            Value::List(items) => {
                let item = |(index, item)| inner(item, old.items().get(index).unwrap_or(old));
                Node::list(items.iter().enumerate().map(item).collect(), span)
            }
            Value::Map(map) => {
                let entries = map.entries().iter().map(|entry| {
                    let same = old.as_map().and_then(|old| old.entry(&entry.key.text));
                    let before = same.or_else(|| old.entries().iter().take(100).find(|it| it.key.text.contains('$')));
                    let key = Key::quoted(entry.key.text.clone(), before.map_or(span, |it| it.key.span));
                    (key, inner(&entry.value, before.map_or(old, |it| &it.value)))
                });
                Node::map(entries.collect(), span)
            }
        }
    }
}

/// One substitution in the objects of an app.
struct Pass<'a> {
    variables: &'a Variables,
    cluster: &'a ClusterSources,
    room: VariableRoom<'a>,
    /// Of the current object.
    unset: IndexSet<String>,
    /// The variables that are being expanded, and that got a placeholder.
    unknown: HashSet<String>,
    /// The variable that each unset name resembles.
    suggestions: HashMap<String, Option<&'a str>>,
}

impl Scope for Pass<'_> {
    fn value_of(&mut self, name: &str, default: Fallback) -> Result<String> {
        if let Some(variable) = self.variables.known.get(name) {
            self.room.take(variable.value.len() / READ_BYTES_PER_BYTE)?;
            return Ok(variable.value.clone());
        }
        match default {
            Fallback::Missing if self.variables.has_unknown => {
                self.unknown.insert(name.to_owned());
                return Ok(placeholder(name));
            }
            Fallback::Missing => drop(self.unset.insert(name.to_owned())),
            Fallback::Given => {}
        }
        Ok(String::new())
    }

    fn note(&mut self, name: &str, result: &str) -> Result<()> {
        self.room.take_text(result)?;
        let secrets = &self.cluster.snapshot.sources().secrets;
        let variable = self.variables.known.get(name);
        let is_placeholder = self.unknown.remove(name) || variable.is_some_and(|it| has_placeholder(&it.value));
        if is_placeholder && !has_placeholder(result) {
            secrets.add_derived(result, Sensitivity::Placeholder);
        }
        if variable.is_some_and(|it| it.is_secret && !it.value.is_empty()) {
            secrets.add_credential(result);
        }
        Ok(())
    }
}

impl Pass<'_> {
    fn unset_finding(&mut self, name: &str, object: &Node) -> Diagnostic {
        if self.suggestions.len() < MOST_SUGGESTIONS && !self.suggestions.contains_key(name) {
            let closest = suggest::closest(name, self.variables.known.keys().map(String::as_str));
            self.suggestions.insert(name.to_owned(), closest);
        }
        Diagnostic::finding(code::UNSET_VARIABLE, format_args!("`${{{name}}}` has no value and no default"))
            .about(subject(object, name))
            .note("Flux 2.8 leaves it empty, and from 2.9 the build fails")
            .suggest(name, self.suggestions.get(name).copied().flatten())
            .hint(format_args!("set it under `postBuild`, or write `$${{{name}}}` if it is not meant for Flux"))
    }
}

/// Notes where each variable is first named.
fn note_first_uses<'a>(node: &'a Node, places: &mut HashMap<&'a str, Span>) {
    for name in names(node.text()) {
        places.entry(name).or_insert(node.span);
    }
    for item in node.items() {
        note_first_uses(item, places);
    }
    for entry in node.entries() {
        for name in names(&entry.key.text) {
            places.entry(name).or_insert(entry.key.span);
        }
        note_first_uses(&entry.value, places);
    }
}

/// The variables that a text names.
fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split("${")
        .skip(1)
        .filter_map(|rest| rest.trim_start_matches('#').split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

/// The place of the first key or scalar that passes the test.
fn find(node: &Node, test: &dyn Fn(&str) -> bool) -> Option<Span> {
    if test(node.text()) {
        return Some(node.span);
    }
    let in_entry = |entry: &crate::yaml::Entry| {
        if test(&entry.key.text) { Some(entry.key.span) } else { find(&entry.value, test) }
    };
    node.items().iter().find_map(|item| find(item, test)).or_else(|| node.entries().iter().find_map(in_entry))
}
