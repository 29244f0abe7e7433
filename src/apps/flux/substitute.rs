//! `postBuild`: variables go into each finished object's text, which is then read again.

use foldhash::HashMap;

use super::{Reference, envsubst, is_from_2_9};
use crate::apps::recipe::{Planning, trace};
use crate::apps::sources::Site;
use crate::apps::tree::{self, has_text};
use crate::apps::world::{self, Need, ObjectId};
use crate::diagnostic::secrets::placeholder;
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::printed::{subject, title};
use crate::kustomize::engine::Built;
use crate::kustomize::file::settings;
use crate::kustomize::resource::{Resource, Step, check_identity};
use crate::kustomize::schema::Schema;
use crate::yaml::de::{Pairs, Spanned, Text};
use crate::yaml::{Key, Node, Value, emit};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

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
            let id = ObjectId::new(&reference.kind, namespace, &reference.name);
            let answer = planning.ask(Need::Object(id.clone()));
            if answer.is_empty() && !reference.optional {
                planning.lacks(id, "substituteFrom", reference.name.span.or(reference.span));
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

    pub(super) fn substitute(&self, built: &mut Built, site: &Site) -> Result<()> {
        if self.known.is_empty() && !self.has_unknown && !self.is_always {
            return Ok(());
        }
        for resource in &mut built.resources {
            let opts_out = ["labels", "annotations"]
                .iter()
                .any(|it| resource.node.text_at(&["metadata", it, OPT_OUT]) == "disabled");
            if !opts_out && has_text(&resource.node, &mut |text| text.contains("${") || text.contains("$$")) {
                self.substitute_in(resource, site, &mut built.findings)?;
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

    fn substitute_in(&self, resource: &mut Resource, site: &Site, findings: &mut Vec<Diagnostic>) -> Result<()> {
        let (object, mut unset) = (&resource.node, indexmap::IndexSet::new());
        let mut value_of = |name: &str, has_default: bool| match self.known.get(name) {
            Some(variable) => variable.value.clone(),
            None if has_default => String::new(),
            None if self.has_unknown => placeholder(name),
            None => {
                unset.insert(name.to_owned());
                String::new()
            }
        };
        let hide = |name: &str, copy: &str| {
            if self.known.get(name).is_some_and(|variable| variable.is_secret && !variable.value.is_empty()) {
                site.base.sources().secrets.add_credential(copy);
            }
        };
        let text = envsubst::expand(&emit::document(object, findings)?, &mut value_of, &hide).map_err(|error| {
            let is_at_fault = |text: &str| envsubst::expand(text, &mut |_, _| String::new(), &|_, _| ()).is_err();
            error.at(find(object, &is_at_fault).unwrap_or(object.span)).note(format_args!("in {}", title(object)))
        })?;
        for name in &unset {
            let finding = self.unset(name, object);
            if self.is_strict {
                return Err(finding);
            }
            findings.push(finding);
        }
        // The text is no file of the user's, so its places are given up for those of the object.
        let read = tree::parse(SourceName::Label(String::new()), text, &Sources::default()).map_err(|error| {
            let message = format!("with its variables, {} is no longer YAML: {error}", title(object));
            Diagnostic::error(message).at(find(object, &|text| text.contains("${")).unwrap_or(object.span))
        })?;
        resource.node = self.with_places(&read, object, site.base.options.trace.is_some());
        // One that is left without a name is passed over later.
        if resource.node.text_at(&["kind"]).is_empty() {
            check_identity(&resource.node)?;
        }
        resource.refresh_id(&Schema::default());
        trace(resource, site, &Step::Controller("postBuild"), self.entry);
        Ok(())
    }

    fn unset(&self, name: &str, object: &Node) -> Diagnostic {
        let place = find(object, &|text| names(text).any(|written| written == name));
        Diagnostic::finding(code::UNSET_VARIABLE, format_args!("`${{{name}}}` has no value and no default"))
            .at(place.unwrap_or(object.span))
            .about(subject(object, name))
            .note("Flux 2.8 leaves it empty, and from 2.9 the build fails")
            .suggest(name, self.known.keys().map(String::as_str))
            .hint(format_args!("set it under `postBuild`, or write `$${{{name}}}` if it is not meant for Flux"))
    }

    /// `new` with the places of `old`. A value that is one variable gets the place of that, and with `blames_any` one
    /// that holds a variable does too.
    fn with_places(&self, new: &Node, old: &Node, blames_any: bool) -> Node {
        let is_whole = old.text().starts_with("${") && old.text().find('}') == Some(old.text().len() - 1);
        let variable = names(old.text()).filter(|_| is_whole || blames_any).find_map(|name| self.known.get(name));
        let span = variable.map_or(old.span, |variable| variable.span);
        match &new.value {
            Value::Scalar(_) => Node { span, ..new.clone() },
            Value::List(items) => {
                let item = |(index, item)| self.with_places(item, old.items().get(index).unwrap_or(old), blames_any);
                Node::list(items.iter().enumerate().map(item).collect(), span)
            }
            Value::Map(map) => {
                let entries = map.entries().iter().map(|entry| {
                    let same = old.as_map().and_then(|old| old.entry(&entry.key.text));
                    let before = same.or_else(|| old.entries().iter().take(100).find(|it| it.key.text.contains('$')));
                    let key = Key::quoted(entry.key.text.clone(), before.map_or(span, |it| it.key.span));
                    (key, self.with_places(&entry.value, before.map_or(old, |it| &it.value), blames_any))
                });
                Node::map(entries.collect(), span)
            }
        }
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
