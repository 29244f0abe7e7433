//! What may be typed at the cursor.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::cursor::{Field, MARK, Typing};
use super::links::{self, Named};
use super::readers::Readers;
use super::route::{self, Turn};
use super::shapes::Shape;
use super::{charts, kustomizations};
use crate::diagnostic::Result;
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::source::{Span, has_manifest_extension};
use crate::kube::crds::{Crd, defined_kind, is_crd};
use crate::kube::{apis, operators, types};
use crate::kustomize::file::references::Role;
use crate::session::{Workspace, schema_of};
use crate::system::files::Kind;
use crate::targets::root::is_kustomization;
use crate::yaml::{Key, Node, emit};

pub(crate) struct Choice {
    pub(crate) label: String,
    /// What takes the place of the word.
    pub(crate) text: String,
    pub(crate) kind: ChoiceKind,
    pub(crate) detail: String,
    pub(crate) description: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChoiceKind {
    Key,
    Word,
    File,
    Folder,
    Object,
    Variable,
}

/// Renders the draft. The fields of built-in kinds are known without that.
type Draft<'a> = &'a mut dyn FnMut() -> Result<Arc<Workspace>>;

struct Completion<'a> {
    typing: &'a Typing,
    draft: Draft<'a>,
    rendered: Option<Arc<Workspace>>,
    choices: Vec<Choice>,
}

/// Masked, and each once.
pub(crate) fn complete(typing: &Typing, draft: &mut dyn FnMut() -> Result<Arc<Workspace>>) -> Result<Vec<Choice>> {
    let mut completion = Completion { typing, draft, rendered: None, choices: Vec::new() };
    match &typing.cursor.field {
        _ if typing.lead().ends_with("${") => completion.add_variables()?,
        Some(field) => completion.add_for(field)?,
        None => {}
    }
    let Completion { mut choices, rendered, .. } = completion;
    let mut seen = HashSet::default();
    choices.retain(|choice| !choice.label.is_empty() && seen.insert(choice.label.clone()));
    if let Some(finder) = rendered.map(|workspace| workspace.snapshot.sources().secrets.finder()) {
        choices.retain(|choice| finder.mask_text(&choice.label, MASK) == choice.label);
        for choice in &mut choices {
            choice.detail = finder.mask_text(&choice.detail, MASK).into_owned();
        }
    }
    Ok(choices)
}

impl Completion<'_> {
    fn workspace(&mut self) -> Result<Arc<Workspace>> {
        let workspace = self.rendered.take().map_or_else(&mut *self.draft, Ok)?;
        Ok(self.rendered.insert(workspace).clone())
    }

    fn add(&mut self, kind: ChoiceKind, label: &str, detail: &str) {
        let is_in_quotes = self.typing.lead().ends_with(['"', '\'']);
        let stays_bare = is_in_quotes || matches!(kind, ChoiceKind::Word | ChoiceKind::Variable);
        let mut text = if stays_bare { label.to_owned() } else { as_scalar(label) };
        if kind == ChoiceKind::Key && !self.typing.has_colon() {
            text.push_str(": ");
        }
        self.choices.push(Choice {
            label: label.into(),
            text,
            kind,
            detail: detail.into(),
            description: String::new(),
        });
    }

    fn add_for(&mut self, outer: &Field) -> Result<()> {
        let cursor = &self.typing.cursor;
        let field = outer.innermost();
        if let Some(route) = charts::route_in_values(cursor).filter(|route| !route.is_empty()) {
            let workspace = self.workspace()?;
            let guides = charts::guides(&Readers::of(&workspace, &cursor.file)?, cursor);
            if !guides.is_empty() {
                self.add_by_shapes(guides.iter().flat_map(charts::shapes_of).collect(), &route, field);
                return Ok(());
            }
        }
        if is_kustomization(&cursor.file) && outer.inner.is_none() {
            return self.add_in_kustomization(field);
        }
        match (&field.route[..], field.is_key) {
            ([Turn::Key(key)], false) if key == "kind" || key == "apiVersion" => return self.add_types(field),
            ([_], true) => {
                let keys = ["apiVersion", "kind", "metadata"].into_iter();
                for key in keys.filter(|key| field.document.get(key).is_none()) {
                    self.add(ChoiceKind::Key, key, "");
                }
            }
            (_, false) => self.add_names(field)?,
            _ => {}
        }
        let shapes = self.shapes_of_object(outer)?;
        self.add_by_shapes(shapes, &field.route, field);
        Ok(())
    }

    /// `route` ends in the cursor's key or scalar.
    fn add_by_shapes(&mut self, top: Vec<Shape>, route: &[Turn], field: &Field) {
        let shapes = Shape::along(top, if field.is_key { &route[..route.len() - 1] } else { route });
        for shape in &shapes {
            for key in shape.keys().into_iter().filter(|key| field.is_key && !has_key(field, &key.name)) {
                self.add(ChoiceKind::Key, &key.name, &key.detail);
                if let Some(choice) = self.choices.last_mut() {
                    choice.description = key.description;
                }
            }
            for word in shape.words().iter().filter(|_| may_be_scalar(field)) {
                self.add(ChoiceKind::Word, word, "");
            }
        }
    }

    /// An inline patch may leave its type to its entry's `target`.
    fn shapes_of_object(&mut self, outer: &Field) -> Result<Vec<Shape>> {
        let document = &outer.innermost().document;
        let target = outer.parent().and_then(|entry| entry.get("target")).filter(|_| outer.inner.is_some());
        let of_target = target.map_or("", |target| target.text_at(&["kind"]));
        let kind = if of_target.is_empty() { document.text_at(&["kind"]) } else { of_target };
        let mut api_version = document.text_at(&["apiVersion"]).to_owned();
        if api_version.is_empty() || kind != document.text_at(&["kind"]) {
            api_version = known_types().into_iter().rfind(|(_, own)| own == kind).unwrap_or_default().0;
        }
        if let Some(built_in) = types::kind(&api_version, kind) {
            return Ok(vec![Shape::Struct(built_in.root())]);
        }
        let mut shapes = vec![Shape::Under("metadata".into(), vec![Shape::Struct(types::object_meta())])];
        if !kind.is_empty() {
            let field = |key, text: &str| (Key::new(key, Span::NONE), Node::string(text, Span::NONE));
            let object = [field("apiVersion", &api_version), field("kind", kind)];
            let object = Node::map(object.into_iter().collect(), Span::NONE);
            let workspace = self.workspace()?;
            let top = kustomizations::top(workspace.view());
            shapes.extend(schema_of(&workspace, &object, &top).iter().map(Shape::of_schema));
        }
        Ok(shapes)
    }

    /// Each of `apiVersion` and `kind` narrows the other.
    fn add_types(&mut self, field: &Field) -> Result<()> {
        let workspace = self.workspace()?;
        let readers = Readers::of(&workspace, &self.typing.cursor.file)?;
        let mut all = known_types();
        for object in readers.targets.iter().take(1).flat_map(|reader| readers.neighbours(reader)) {
            let crd = &object.resource.node;
            let (group, kind) = defined_kind(crd);
            let versions = Crd(crd).served_versions().filter(|_| is_crd(crd));
            all.extend(versions.map(|version| (format!("{group}/{version}"), kind.to_owned())));
        }
        let wants_kind = field.route[0].key() == "kind";
        let other = field.document.text_at(&[if wants_kind { "apiVersion" } else { "kind" }]);
        for (api_version, kind) in all.iter().rev() {
            let (label, beside) = if wants_kind { (kind, api_version) } else { (api_version, kind) };
            if other.is_empty() || other == beside {
                self.add(ChoiceKind::Word, label, if wants_kind { beside } else { "" });
            }
        }
        Ok(())
    }

    /// A kustomization follows the name that an object had at first. From one app to another only the final one counts.
    fn add_names(&mut self, field: &Field) -> Result<()> {
        let links = links::of(&field.marked, "");
        let Some(wanted) = links.into_iter().map(|link| link.target).find(|it| it.name.contains(MARK)) else {
            return Ok(());
        };
        let workspace = self.workspace()?;
        let readers = Readers::of(&workspace, &self.typing.cursor.file)?;
        let mut seen = HashSet::default();
        for reader in readers.targets.iter().filter(|reader| seen.insert(readers.neighbourhood(reader))) {
            let own = HashSet::from_iter(reader.output.resources.iter().map(|resource| resource.span()));
            for object in readers.neighbours(reader) {
                let mut names = Named::all_of(object);
                if own.contains(&object.resource.span()) {
                    object.resource.original().name.clone_into(&mut names[0].name);
                }
                for named in names.iter().filter(|named| named.kind == wanted.kind) {
                    self.add(ChoiceKind::Object, &named.name, format!("{} {}", named.kind, named.namespace).trim_end());
                }
            }
        }
        Ok(())
    }

    fn add_variables(&mut self) -> Result<()> {
        let workspace = self.workspace()?;
        for app in Readers::of(&workspace, &self.typing.cursor.file)?.apps() {
            for (name, _) in app.variables() {
                self.add(ChoiceKind::Variable, &name, "");
            }
        }
        Ok(())
    }

    fn add_in_kustomization(&mut self, field: &Field) -> Result<()> {
        let route = if field.is_key { field.route_to_parent() } else { &field.route };
        if field.is_key {
            for key in kustomizations::keys_at(route).into_iter().filter(|key| !has_key(field, key)) {
                self.add(ChoiceKind::Key, key, "");
            }
        }
        if !may_be_scalar(field) {
            return Ok(());
        }
        if let Some(role) = kustomizations::role_at(route) {
            return self.add_paths(role);
        }
        match route::keys(route)[..] {
            [.., "target" | "select" | "reject" | "source", key @ ("name" | "kind")] | ["replicas", key @ "name"] => {
                self.add_own_objects(key == "kind", field.parent().map_or("", |selector| selector.text_at(&["kind"])))
            }
            _ => Ok(()),
        }
    }

    fn add_own_objects(&mut self, wants_kind: bool, kind: &str) -> Result<()> {
        let workspace = self.workspace()?;
        let readers = Readers::of(&workspace, &self.typing.cursor.file)?;
        for original in readers.targets.iter().flat_map(|reader| &reader.output.resources).map(|it| it.original()) {
            if wants_kind {
                self.add(ChoiceKind::Word, original.kind, "");
            } else if kind.is_empty() || kind == original.kind {
                self.add(ChoiceKind::Object, original.name, original.kind);
            }
        }
        Ok(())
    }

    fn add_paths(&mut self, role: Role) -> Result<()> {
        let cursor = &self.typing.cursor;
        let typed = self.typing.typed();
        let lead = &typed[..typed.rfind(['/', '=']).map_or(0, |end| end + 1)];
        let folder = cursor.folder().join(lead.rsplit('=').next().unwrap_or_default());
        for (name, kind) in self.workspace()?.view().list(&folder).unwrap_or_default() {
            let path = Path::new(&name);
            let Some(name) = name.to_str().filter(|name| !name.starts_with('.') || role != Role::Resource) else {
                continue;
            };
            let fits = role != Role::Resource || has_manifest_extension(path);
            if kind == Kind::Folder {
                self.add(ChoiceKind::Folder, &format!("{lead}{name}"), "");
            } else if fits && !is_kustomization(path) {
                self.add(ChoiceKind::File, &format!("{lead}{name}"), "");
            }
        }
        Ok(())
    }
}

fn has_key(field: &Field, key: &str) -> bool {
    field.parent().is_some_and(|map| map.get(key).is_some())
}

/// A word at the start of a list's item may become a key, or stay a scalar.
fn may_be_scalar(field: &Field) -> bool {
    let is_alone = field.parent().is_some_and(|map| map.entries().len() == 1);
    !field.is_key || (is_alone && matches!(field.route_to_parent().last(), Some(Turn::Item(_))))
}

/// Text as YAML, in quotes if it needs them.
fn as_scalar(text: &str) -> String {
    let printed = emit::document(&Node::string(text, Span::NONE), &mut Vec::new());
    if printed.is_ok_and(|printed| printed.trim_end() == text) {
        return text.to_owned();
    }
    serde_json::Value::from(text).to_string()
}

/// Each `apiVersion` and kind that the tables have. Of one kind, the version to prefer is the last.
fn known_types() -> Vec<(String, String)> {
    let newest = *apis::known_releases().end();
    let mut all = Vec::new();
    for row in operators::all_rows() {
        all.push((format!("{}/{}", row.group, row.version), row.kind.to_owned()));
    }
    for api in apis::all().iter().filter(|api| api.first.is_some() && api.is_served_in(newest)) {
        all.push((api.api_version.to_owned(), api.kind.to_owned()));
    }
    all.sort_by_key(|(api_version, _)| (!api_version.contains("alpha"), !api_version.contains("beta")));
    all
}
