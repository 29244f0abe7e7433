//! `vars`: bound to a resource where they are declared, and expanded at the root.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use foldhash::HashMap;
use indexmap::IndexMap;
use smol_str::{SmolStr, ToSmolStr};

use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::fieldspec::{Blank, Specs};
use crate::kustomize::file::Var;
use crate::kustomize::resource::{Gvk, Resource, split_api_version};
use crate::kustomize::set::{IndexQuery, Set, Wanted};
use crate::util::limits;
use crate::yaml::de::Spanned;
use crate::yaml::path;
use crate::yaml::{Node, Style, Tag, emit, too_much_expansion};

#[derive(Clone, Default)]
pub(crate) struct Vars(IndexMap<SmolStr, Arc<Spanned<Var>>, foldhash::fast::RandomState>);

/// A var's value, which is `None` for a map or a list, and whether anything has used it.
type VarValues<'a> = HashMap<&'a str, (Option<Node>, AtomicBool)>;

fn gvk(var: &Var) -> Gvk<'_> {
    let object = &var.objref;
    let (group, version) = split_api_version(&object.api_version);
    let or = |first, second| if str::is_empty(first) { second } else { first };
    Gvk { group: or(group, &*object.group), version: or(version, &*object.version), kind: &object.kind }
}

impl Vars {
    /// Binds a var to the resource that it names, if that is there.
    pub(crate) fn declare(&mut self, var: &Spanned<Var>, set: &mut Set) -> Result<()> {
        let (gvk, name, namespace) =
            (gvk(var), &*var.objref.name, Some(&*var.objref.namespace).filter(|namespace| !namespace.is_empty()));
        let found = set.find(
            &IndexQuery { name: Some(name), namespace, kind: Some(gvk.kind), ..IndexQuery::default() },
            |resource| {
                let mut ids = resource.identities();
                ids.any(|id| {
                    id.name == name
                        && namespace.is_none_or(|wanted| wanted == id.namespace)
                        && gvk == Gvk { kind: id.kind, ..resource.gvk() }
                })
            },
        );
        if let [first, second, ..] = found[..] {
            let error =
                Diagnostic::error(format_args!("the var `{}` could mean {} or {}", var.name, set[first], set[second]));
            return Err(error
                .at(var.span)
                .hint("add a `namespace` to `objref`, or use the name that only one has now"));
        }
        set.edit(&found, &mut Vec::new(), |resource, _| {
            resource.vars.push(var.name.value.clone());
            Ok(())
        })?;
        self.add(Arc::new(var.clone()))
    }

    pub(crate) fn append(&mut self, other: Vars) -> Result<()> {
        if self.0.is_empty() {
            *self = other;
            return Ok(());
        }
        other.0.into_values().try_for_each(|var| self.add(var))
    }

    fn add(&mut self, var: Arc<Spanned<Var>>) -> Result<()> {
        let Some(first) = self.0.insert(var.name.value.clone(), var.clone()) else { return Ok(()) };
        let error = Diagnostic::error(format_args!("the var `{}` is declared twice", var.name))
            .at(var.span)
            .related(first.span, "first here");
        Err(error.hint(
            "vars are global to a build, even in a base that is included twice: rename one, or use `replacements`",
        ))
    }

    pub(super) fn expand(&self, set: &mut Set, specs: &Specs, cx: &mut Context) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut bound: HashMap<&str, &Resource> = HashMap::default();
        for (name, resource) in set.iter().flat_map(|resource| resource.vars.iter().map(move |name| (name, resource))) {
            bound.entry(name).or_insert(resource);
        }
        let mut values = VarValues::default();
        for (name, var) in &self.0 {
            let Some(resource) = bound.get(name.as_str()) else {
                let error =
                    Diagnostic::error(format_args!("the var `{name}` names no resource of this build")).at(var.span);
                let error = set.with_near_misses(
                    error,
                    Wanted::filter(gvk(var), &var.objref.name, &var.objref.namespace),
                    cx.sources(),
                );
                return Err(error
                    .hint("give `objref` the `apiVersion`, `kind` and name of a resource that its kustomization has"));
            };
            let value = value(var, resource)?;
            value.iter().for_each(|value| cx.note_copy(resource, &var.fieldref.field_path, value));
            values.insert(name, (value, AtomicBool::new(false)));
        }
        let expanded = AtomicUsize::new(0);
        set.edit_all(&mut Vec::new(), |resource, editor| {
            for spec in specs.iter().filter(|spec| spec.applies_to(resource.id().gvk())).collect::<Vec<_>>() {
                let walk = spec.walk(Blank::Nothing, resource.span());
                walk.each_where(&mut resource.node, &is_affected, &mut |field| {
                    expand_field(field, &values, &expanded, editor)
                })?;
            }
            // Expanding a label is meant to reach its selectors, so that is no slip.
            editor.settle(&mut resource.node);
            editor.slips.clear();
            Ok(())
        })?;
        for (name, var) in self.0.iter().filter(|(name, _)| !values[name.as_str()].1.load(Ordering::Relaxed)) {
            let finding =
                Diagnostic::finding(code::UNUSED_VAR, format_args!("the var `{name}` is never expanded")).at(var.span);
            cx.findings.push(
                finding.hint("remove it, or name the field that uses it under `varReference` in `configurations`"),
            );
        }
        Ok(())
    }
}

fn value(var: &Spanned<Var>, resource: &Resource) -> Result<Option<Node>> {
    let text = if var.fieldref.field_path.is_empty() { "metadata.name" } else { &var.fieldref.field_path };
    let span = var.fieldref.field_path.span.or(var.span);
    // Here an index may follow its key, as in `ports[0]`.
    let split_index = |part: String| match part.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        Some((key, index)) if index.parse::<usize>().is_ok() => vec![key.to_owned(), index.to_owned()],
        _ => vec![part],
    };
    let parts: Vec<String> = path::split(text).into_iter().flat_map(split_index).collect();
    let lookup = path::follow(&resource.node, &parts).map_err(|error| error.at(span))?;
    let missing = || {
        lookup.explain(
            &parts,
            Diagnostic::error(format_args!("{resource} has no field `{text}` for the var `{}`", var.name)).at(span),
        )
    };
    let field = lookup.found().ok_or_else(missing)?;
    let Some(written) = field.as_scalar() else { return Ok(None) };
    let (tag, respelt) = match field.tag {
        Tag::Int => (Tag::Int, written.parse::<i64>().ok().map(|integer| integer.to_smolstr())),
        Tag::Float => (Tag::Float, written.parse::<f64>().ok().map(|float| float.to_smolstr())),
        Tag::Bool => (Tag::Bool, written.to_lowercase().parse::<bool>().ok().map(|boolean| boolean.to_smolstr())),
        _ => (Tag::Str, Some(written.clone())),
    };
    let unreadable = || {
        Diagnostic::error(format_args!("the var `{}` needs a decimal number here", var.name))
            .at(field.span)
            .hint("put it in quotes")
    };
    Ok(Some(Node::scalar(respelt.ok_or_else(unreadable)?, tag, Style::Plain, var.span)))
}

fn is_text(node: &Node) -> bool {
    node.as_scalar().is_some() && matches!(node.tag, Tag::Str | Tag::Untyped)
}

/// Besides expanding, kustomize pins every string that it visits as a string, and drops its style.
fn changes(node: &Node) -> bool {
    is_text(node) && (node.text().contains('$') || node.tag == Tag::Untyped || node.style == Style::Folded)
}

fn is_affected(field: &Node) -> bool {
    changes(field)
        || field.entries().iter().any(|entry| changes(&entry.value))
        || field.items().iter().any(|item| changes(item) || !is_text(item))
}

/// `expanded` counts the bytes that vars have added to the root.
fn expand_field(field: &mut Node, values: &VarValues, expanded: &AtomicUsize, editor: &mut FieldEditor) -> Result<()> {
    if let Some(other) = field.items().iter().find(|item| !is_text(item)) {
        let error =
            Diagnostic::error(format_args!("vars are expanded in this list, so it cannot hold {}", other.describe()));
        return Err(error.at(other.span).hint("put the item in quotes"));
    }
    let mut expand = |node: &mut Node| {
        if changes(node) {
            node.style = Style::Plain;
            let text = expand_text(node, values)?;
            let growth = text.text().len().saturating_sub(node.text().len());
            if expanded.fetch_add(growth, Ordering::Relaxed) + growth > limits::OUTPUT_BYTES {
                return Err(emit::too_much_output().at(node.span));
            }
            editor.overwrite(node, text);
        }
        Ok(())
    };
    if field.as_scalar().is_some() {
        return expand(field);
    }
    field.as_list_mut().into_iter().flatten().try_for_each(&mut expand)?;
    field.as_map_mut().map_or(Ok(()), |map| (0..map.len()).try_for_each(|position| expand(map.value_mut(position))))
}

/// `$$` is a dollar, and `$(NAME)` a var. One that is the whole text keeps its type.
fn expand_text(node: &Node, values: &VarValues) -> Result<Node> {
    let (mut expanded, mut span) = (String::new(), node.span);
    let mut rest = node.text();
    // Past the last bracket, searching for another at each `$(` would be quadratic.
    let unclosed = rest.len() - rest.rfind(')').unwrap_or(0);
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let inside = after.strip_prefix('(').filter(|inside| inside.len() >= unclosed);
        let Some((name, following)) = inside.and_then(|inside| inside.split_once(')')) else {
            expanded.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match values.get(name) {
            Some((Some(value), is_used)) => {
                is_used.store(true, Ordering::Relaxed);
                if node.text().len() == name.len() + 3 {
                    return Ok(value.clone());
                }
                expanded.push_str(value.text());
                span = value.span;
                if expanded.len() > limits::EXPANSION_BYTES {
                    return Err(too_much_expansion("the vars in this text").at(node.span));
                }
            }
            _ => expanded.extend(["$(", name, ")"]),
        }
        rest = following;
    }
    Ok(Node::scalar(expanded + rest, Tag::Str, Style::Plain, span))
}
