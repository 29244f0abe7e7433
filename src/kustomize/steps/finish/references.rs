//! Name references: fields that name another resource follow it to its final name.

mod directory;

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::fieldspec::{Blank, FieldSpec, NameReference};
use crate::kustomize::resource::{Gvk, Resource};
use crate::kustomize::set::Set;
use crate::util::parallel;
use crate::yaml::{Node, Value};
use directory::{Directory, NameQuery};

/// A field that may hold a name, and the kind of resource that it would name.
type ReferenceRule<'a> = (&'a FieldSpec, Gvk<'a>);

pub(super) fn follow(set: &mut Set, references: &[NameReference], cx: &mut Context) -> Result<()> {
    let reports_misses = cx.policy.wants(code::DANGLING_REFERENCE);
    set.edit_trees(cx.findings, |resources, trees| {
        let mut rules: HashMap<Gvk, Vec<ReferenceRule>> = HashMap::default();
        for gvk in resources.iter().map(Resource::original_gvk) {
            rules.entry(gvk).or_insert_with(|| {
                let all = references
                    .iter()
                    .flat_map(|reference| reference.referrers.iter().map(|spec| (spec, reference.target.gvk())));
                all.filter(|(spec, _)| spec.applies_to(gvk)).collect()
            });
        }
        let directory = Directory::new(resources, references);
        let mut work: Vec<_> = resources.iter().zip(trees).collect();
        parallel::map_mut(&mut work, resources.len() >= parallel::MANY_RESOURCES, |(resource, tree)| {
            let mut editor = FieldEditor::default();
            let rules = &rules[&resource.original_gvk()];
            if !rules.is_empty() {
                Referrer::new(resource, tree, &directory, reports_misses)?.follow(tree, rules, &mut editor)?;
            }
            Ok(editor)
        })
    })
}

struct Referrer<'a, 'd> {
    resource: &'a Resource,
    directory: &'a Directory<'d>,
    /// A RoleBinding reaches into the namespaces of its ServiceAccounts.
    subject_namespaces: Vec<smol_str::SmolStr>,
    role: Option<Node>,
    reports_misses: bool,
}

impl<'a, 'd> Referrer<'a, 'd> {
    fn new(resource: &'a Resource, tree: &Node, directory: &'a Directory<'d>, reports_misses: bool) -> Result<Self> {
        let subjects =
            tree.get("subjects").filter(|_| resource.id().kind == "RoleBinding").map_or(&[][..], Node::items);
        let accounts = subjects.iter().filter(|subject| subject.text_at(&["kind"]) == "ServiceAccount");
        let namespaces =
            accounts.filter_map(|account| account.get("namespace")).map(|namespace| match namespace.as_scalar() {
                Some(text) if !namespace.is_null() => Ok(text.clone()),
                _ => Err(Diagnostic::error("this subject's `namespace` is blank")
                    .at(namespace.span)
                    .hint("fill it in, or remove the line")),
            });
        let role =
            tree.get("roleRef").filter(|role| role.get("apiGroup").is_some() && role.get("kind").is_some()).cloned();
        Ok(Referrer {
            resource,
            directory,
            subject_namespaces: namespaces.collect::<Result<_>>()?,
            role,
            reports_misses,
        })
    }

    fn follow(&self, tree: &mut Node, rules: &[ReferenceRule], editor: &mut FieldEditor) -> Result<()> {
        for &(spec, target) in rules {
            let may_change = |field: &Node| self.may_change(field, target);
            let mut update = |field: &mut Node| match field.as_list_mut() {
                Some(items) => items
                    .iter_mut()
                    .filter(|item| may_change(item))
                    .try_for_each(|item| self.update(item, (spec, target), editor)),
                None => self.update(field, (spec, target), editor),
            };
            spec.walk(Blank::Nothing, tree.span).each_where(tree, &may_change, &mut update)?;
        }
        Ok(())
    }

    fn may_change(&self, field: &Node, target: Gvk) -> bool {
        match &field.value {
            Value::Scalar(name) => !field.is_null() && self.directory.was_name(target.kind, name),
            Value::Map(map) => map.get("name").is_none_or(|name| self.directory.was_name(target.kind, name.text())),
            Value::List(items) => items.iter().any(|item| item.as_list().is_some() || self.may_change(item, target)),
        }
    }

    /// A field is a name, or a map with a name and perhaps a namespace.
    fn update(&self, field: &mut Node, (spec, target): ReferenceRule, editor: &mut FieldEditor) -> Result<()> {
        let is_map = field.as_scalar().is_none();
        let name = if is_map { field.get("name") } else { Some(&*field) };
        let name = name.ok_or_else(|| {
            Diagnostic::error("this should name a resource, and has no `name`").at(field.span).hint("add one")
        })?;
        let role = self.role.as_ref().filter(|_| spec.path.ends_with("roleRef/name"));
        let query = NameQuery {
            referrer: self.resource,
            subject_namespaces: &self.subject_namespaces,
            target,
            role: role.map(|role| Gvk {
                group: role.text_at(&["apiGroup"]),
                version: "",
                kind: role.text_at(&["kind"]),
            }),
            name: name.text(),
            namespace: field.get("namespace").map(Node::text),
            sets_namespace: is_map,
        };
        let span = name.span;
        let Some(found) = self.directory.resolve(&query).map_err(|error| error.at(span))? else {
            if self.reports_misses && !spec.path.ends_with("resourceNames") {
                editor.findings.extend(
                    self.directory.missed_generator(&query).map(|generated| dangling(&query, generated).at(span)),
                );
            }
            return Ok(());
        };
        let id = found.id();
        let (name, is_renamed) = (Node::untyped(id.name.clone(), span), id.name != query.name);
        if is_map && (is_renamed || !id.namespace.is_empty()) {
            editor.set_field(field, "name", name);
            if !id.namespace.is_empty() {
                editor.set_field(field, "namespace", Node::untyped(id.namespace.clone(), span));
            }
        } else if is_renamed {
            editor.overwrite(field, name);
        }
        Ok(())
    }
}

fn dangling(query: &NameQuery, generated: &Resource) -> Diagnostic {
    let (ours, theirs) = (query.referrer.id().effective_namespace(), generated.id().effective_namespace());
    let message =
        format!("this does not follow the generated {} `{}` to its final name", generated.id().kind, query.name);
    let finding = Diagnostic::finding(code::DANGLING_REFERENCE, message);
    match ours == theirs {
        true => finding
            .note(format_args!("{} and {generated} have different prefixes or suffixes", query.referrer))
            .hint("generate it beside what uses it"),
        false => finding
            .note(format_args!("{} is not in the namespace of {generated}", query.referrer))
            .hint("give both the same namespace, written out in each"),
    }
}
