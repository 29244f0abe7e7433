//! `ValueAddTransformer`: one value, by default the folder's name, into many fields.

use super::namespace::Namespace;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::go;
use crate::kustomize::context::Context;
use crate::kustomize::file::{Selector, settings};
use crate::kustomize::set::{Selection, Set};
use crate::yaml::de::{Spanned, Text};
use crate::yaml::path::{self, Step, targets::container_for};
use crate::yaml::{Key, Node};

settings! {
    struct ValueAdd {
        value: Text,
        targets: Vec<Spanned<Target>>,
        target_file_path: Text,
    }

    struct Target {
        selector: Selector,
        field_path: Text,
        /// From 1, where in a file path the value goes. 0 replaces the whole field.
        file_path_position: u32,
    }
}

pub(crate) fn apply(set: &mut Set, mut config: ValueAdd, span: Span, cx: &mut Context) -> Result<()> {
    let folder_name = cx.folder.path.file_name().unwrap_or_default().to_string_lossy();
    let value = Text::new(
        Some(config.value.trim()).filter(|value| !value.is_empty()).unwrap_or(&folder_name),
        config.value.span.or(span),
    );
    if !config.target_file_path.is_empty() {
        let file = cx.config(&config.target_file_path)?;
        config.targets.extend(cx.lenient::<ValueAdd>(&file)?.targets);
    }
    if config.targets.is_empty() {
        return Err(Diagnostic::error("this transformer has no `targets`")
            .at(span)
            .hint("add some, or a `targetFilePath`"));
    }
    for target in &config.targets {
        if target.field_path.is_empty() {
            return Err(Diagnostic::error("this target has no `fieldPath`")
                .at(target.span)
                .hint("add one, such as `metadata/namespace`"));
        }
        let slots = set.select(&Selection::new(&target.selector)?)?;
        let parts: Vec<String> =
            path::split_escaped(&target.field_path, '/').into_iter().filter(|part| !part.trim().is_empty()).collect();
        let edited = set.edit(&slots, cx.findings, |resource, editor| {
            if &*target.field_path == "metadata/namespace" {
                return Namespace::new(&value, &[]).apply_to(resource, editor);
            }
            let Some(field) = find_or_create(&mut resource.node, &parts, value.span)? else { return Ok(()) };
            let text = match target.file_path_position.checked_sub(1) {
                Some(position) => insert_path_part(field.text(), position as usize, &value),
                None => value.to_string(),
            };
            editor.set_scalar(field, Node::untyped(text, value.span))
        });
        edited.map_err(|error| error.during(target.field_path.span, "for this target"))?;
    }
    Ok(())
}

fn find_or_create<'a>(root: &'a mut Node, parts: &[String], span: Span) -> Result<Option<&'a mut Node>> {
    loop {
        let lookup = path::follow(root, parts)?;
        let (positions, found) = (lookup.positions, lookup.node.describe());
        let Some((part, rest)) = lookup.rest.split_first() else { return Ok(path::descend(root, &positions)) };
        let blank = rest.first().map_or_else(|| Node::untyped("", span), |next| container_for(next, span));
        let (part, step) = (part.trim().to_owned(), parts.len() - rest.len() - 1);
        let Some(parent) = path::descend(root, &positions).filter(|parent| !parent.is_null()) else { return Ok(None) };
        match (Step::parse(&part)?, parent.as_list().is_some(), parent.as_map().is_some()) {
            (Step::Index(_) | Step::Field("-"), true, _) => return Ok(None),
            (Step::Where(key, value), true, _) => {
                let value = Node::untyped(value, span);
                let item = if key.is_empty() {
                    value
                } else {
                    Node::map([(Key::new(key, span), value)].into_iter().collect(), span)
                };
                if let Some(items) = parent.as_list_mut() {
                    items.push(item);
                }
            }
            (Step::Field(key), _, true) if key != "-" => {
                if let Some(map) = parent.as_map_mut() {
                    map.push(Key::new(key, span), blank);
                }
            }
            _ => {
                return Err(
                    Diagnostic::error(format_args!("`{}` cannot be looked up in {found}", parts[step])).at(parent.span)
                );
            }
        }
    }
}

fn insert_path_part(path: &str, position: usize, part: &str) -> String {
    let (root, relative) = path.strip_prefix('/').map_or(("", path), |relative| ("/", relative));
    let mut parts: Vec<&str> = relative.split('/').filter(|_| !relative.is_empty()).collect();
    parts.insert(position.min(parts.len()), part);
    go::path::clean(&format!("{root}{}", parts.join("/")))
}
