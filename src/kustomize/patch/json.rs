//! JSON Patch (RFC 6902), as leniently as kustomize applies it.

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;
use crate::yaml::path::describe_dead_end;
use crate::yaml::{Key, Node, Tag, Value, retype, too_deep, too_much_expansion};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

pub(crate) struct JsonPatch {
    /// kustomize finds a malformed operation only when it gets to apply it.
    operations: Vec<Result<Operation>>,
}

struct Operation {
    name: &'static str,
    path: Pointer,
    from: Option<Pointer>,
    value: Option<Node>,
    /// The value is a number in strict JSON that is not spelt as Go would, so that no `test` can pass.
    oddly_spelt: bool,
}

struct Pointer {
    /// `None` if there is no slash at all. Whatever stands before the first slash is ignored.
    keys: Option<Vec<String>>,
    text: String,
    span: Span,
}

impl JsonPatch {
    /// `is_json` says that the text was strict JSON, whose numbers keep their spelling.
    pub(crate) fn read(node: &Node, is_json: bool) -> Result<Self> {
        if let Some(other) = node.items().iter().find(|item| item.as_map().is_none() && !item.is_null()) {
            let error = Diagnostic::error(format_args!("an operation has to be a map, not {}", other.describe()));
            return Err(error.at(other.span).hint("give each one `op` and `path`"));
        }
        let operations = node.items().iter().map(|item| Ok(Operation::read(&retype::from_v11(item)?, item, is_json)));
        Ok(JsonPatch { operations: operations.collect::<Result<_>>()? })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    /// The keys of every path that it reads or writes.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &[String]> {
        let pointers = self
            .operations
            .iter()
            .flatten()
            .flat_map(|operation| std::iter::once(&operation.path).chain(&operation.from));
        pointers.map(|pointer| pointer.keys.as_deref().unwrap_or_default())
    }

    /// The tree has to have been through [`retype::through_json_patch`].
    pub(crate) fn apply(&self, root: &mut Node) -> Result<()> {
        let mut copied = 0;
        self.operations
            .iter()
            .try_for_each(|operation| operation.as_ref().map_err(Clone::clone)?.apply(root, &mut copied))
    }
}

impl Pointer {
    fn read(operation: &Node, field: &str) -> Result<Self> {
        let node = operation.get(field).filter(|node| node.tag == Tag::Str).ok_or_else(|| {
            let error = Diagnostic::error(format_args!("this operation needs a `{field}`, such as `/spec/replicas`"));
            error.at(operation.span).hint("check that its lines are indented alike")
        })?;
        let unescape =
            |key: &str| if key.contains('~') { key.replace("~1", "/").replace("~0", "~") } else { key.to_owned() };
        let keys = node.text().split_once('/').map(|(_, keys)| keys.split('/').map(unescape).collect());
        Ok(Pointer { keys, text: node.text().to_owned(), span: node.span })
    }
}

/// What a key adds to a pointer.
pub(crate) fn pointer_step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// A negative index counts from the end.
fn position(key: &str, length: usize) -> Option<usize> {
    let index: isize = key.parse().ok()?;
    (if index < 0 { length.checked_add_signed(index)? } else { index as usize }).into()
}

fn child<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    match &node.value {
        Value::List(items) => items.get(position(key, items.len())?),
        _ => node.get(key),
    }
}

impl Operation {
    fn read(node: &Node, written: &Node, is_json: bool) -> Result<Self> {
        let given = node.text_at(&["op"]);
        let name = OPERATIONS.into_iter().find(|name| *name == given).ok_or_else(|| {
            let error = Diagnostic::error("`op` has to be `add`, `remove`, `replace`, `move`, `copy` or `test`");
            let error = error.at(node.get("op").unwrap_or(node).span).suggest(given, OPERATIONS);
            if given == "delete" { error.did_you_mean(given, "remove") } else { error }
        })?;
        let from = matches!(name, "move" | "copy").then(|| Pointer::read(node, "from")).transpose()?;
        let oddly_spelt =
            is_json && written.get("value").is_some_and(|value| value.tag == Tag::Float && value.text().ends_with('0'));
        Ok(Operation { name, path: Pointer::read(node, "path")?, from, value: node.get("value").cloned(), oddly_spelt })
    }

    fn apply(&self, root: &mut Node, copied: &mut usize) -> Result<()> {
        let value = || self.value.clone().unwrap_or_else(|| Node::plain("null", self.path.span));
        match (self.name, &self.from) {
            ("replace", _) if self.path.text.is_empty() && value().as_map().is_some() => *root = value(),
            ("test", _) => self.test(root)?,
            ("remove", _) => drop(self.take(root, &self.path)?),
            (_, Some(from)) => {
                let moved = if self.name == "move" {
                    self.take(root, from)?
                } else {
                    self.get(root, from)?.cloned().unwrap_or_default()
                };
                let (bytes, depth) = moved.measure(limits::EXPANSION_BYTES);
                *copied += if self.name == "copy" { bytes } else { 0 };
                // Copies in successive patches compound too. Only a large one can matter, or is worth measuring for.
                let is_large_copy = self.name == "copy" && bytes > limits::EXPANSION_BYTES / 1024;
                if *copied > limits::EXPANSION_BYTES
                    || (is_large_copy && root.measure(limits::EXPANSION_BYTES).0 > limits::EXPANSION_BYTES)
                {
                    return Err(too_much_expansion("the copies in this patch").at(from.span));
                }
                self.check_depth(depth)?;
                self.put(root, moved)?;
            }
            _ => {
                self.check_depth(value().measure(usize::MAX).1)?;
                self.put(root, value())?;
            }
        }
        Ok(())
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if self.path.keys.as_ref().map_or(0, Vec::len) + depth > limits::NESTING {
            Err(too_deep().at(self.path.span))
        } else {
            Ok(())
        }
    }

    fn test(&self, root: &Node) -> Result<()> {
        let found = if self.path.text.is_empty() { Some(root) } else { self.get(root, &self.path)? };
        let null = Node::default();
        if found.unwrap_or(&null).same_content(self.value.as_ref().unwrap_or(&null)) && !self.oddly_spelt {
            return Ok(());
        }
        let error = Diagnostic::error(format_args!("the test of `{}` failed", self.path.text)).at(self.path.span);
        Err(match found {
            Some(found) => error.related(found.span, format_args!("the resource has {} here", found.describe())),
            None => error.note("the resource has no such field"),
        })
    }

    /// A key that its map lacks reads as nothing. Any other dead end is an error.
    fn get<'a>(&self, root: &'a Node, pointer: &Pointer) -> Result<Option<&'a Node>> {
        let (parent, key) = self.parent(root, pointer)?;
        match child(parent, key) {
            None if parent.as_list().is_some() => Err(self.dead_end(root, pointer)),
            found => Ok(found),
        }
    }

    fn parent<'a, 'p>(&self, root: &'a Node, pointer: &'p Pointer) -> Result<(&'a Node, &'p str)> {
        let found = pointer.keys.as_ref().and_then(|keys| {
            let (last, parents) = keys.split_last()?;
            let parent = parents.iter().try_fold(root, |node, key| child(node, key))?;
            parent.as_scalar().is_none().then_some((parent, last.as_str()))
        });
        found.ok_or_else(|| self.dead_end(root, pointer))
    }

    /// Only for a pointer that [`Operation::parent`] has followed.
    fn parent_mut<'a>(root: &'a mut Node, pointer: &Pointer) -> Option<&'a mut Node> {
        let (_, parents) = pointer.keys.as_ref()?.split_last()?;
        parents.iter().try_fold(root, |node, key| match node.as_list().map(<[Node]>::len) {
            Some(length) => node.as_list_mut()?.get_mut(position(key, length)?),
            None => node.get_mut(key),
        })
    }

    fn take(&self, root: &mut Node, pointer: &Pointer) -> Result<Node> {
        let (parent, key) = self.parent(root, pointer)?;
        child(parent, key).ok_or_else(|| self.dead_end(root, pointer))?;
        let taken = Self::parent_mut(root, pointer).and_then(|parent| match parent.as_list_mut() {
            Some(items) => Some(items.remove(position(key, items.len())?)),
            None => parent.as_map_mut()?.remove(key),
        });
        Ok(taken.unwrap_or_default())
    }

    /// `replace` adds a key that is missing, as `add` does.
    fn put(&self, root: &mut Node, value: Node) -> Result<()> {
        let (parent, key) = self.parent(root, &self.path)?;
        let inserts = self.name != "replace";
        let places = parent.items().len() + usize::from(inserts);
        let index = if key == "-" && inserts {
            Some(places - 1)
        } else {
            position(key, places).filter(|&index| index < places)
        };
        if parent.as_list().is_some() && index.is_none() {
            return Err(self.dead_end(root, &self.path));
        }
        let Some(parent) = Self::parent_mut(root, &self.path) else { return Ok(()) };
        if let Some(map) = parent.as_map_mut() {
            map.insert(Key::quoted(key, self.path.span), value);
        } else if let (Some(items), Some(index)) = (parent.as_list_mut(), index) {
            if inserts { items.insert(index, value) } else { items[index] = value }
        }
        Ok(())
    }

    #[cold]
    fn dead_end(&self, root: &Node, pointer: &Pointer) -> Diagnostic {
        let verb = if self.from.as_ref().is_some_and(|from| from.span != pointer.span) {
            format!("{} to", self.name)
        } else {
            self.name.to_owned()
        };
        let error =
            |why: &str| Diagnostic::error(format_args!("cannot {verb} `{}`: {why}", pointer.text)).at(pointer.span);
        let Some(keys) = &pointer.keys else {
            return error("a path starts with `/`").hint("separate its keys with `/`, as in `/spec/replicas`");
        };
        let (mut node, mut depth) = (root, 0);
        while let Some(next) = keys.get(depth).and_then(|key| child(node, key)) {
            (node, depth) = (next, depth + 1);
        }
        let spell = |keys: &[String]| keys.iter().map(|key| pointer_step(key)).collect::<String>();
        let missing = spell(&keys[..keys.len().min(depth + 1)]);
        let why = if missing == pointer.text {
            "it does not exist".to_owned()
        } else {
            format!("`{missing}` does not exist")
        };
        let wanted = keys.get(depth).map_or("", String::as_str);
        let error = describe_dead_end(error(&why), &spell(&keys[..depth]), node, wanted);
        if !error.hints.is_empty() {
            error
        } else if wanted.contains('.') && depth + 1 < keys.len() {
            error.hint("write a `/` within a key as `~1`")
        } else if node.as_list().is_some() {
            error.hint("count items from 0, or end the path of an `add` with `/-` to append")
        } else if self.name == "remove" {
            error.hint("drop the operation, or narrow the patch's target to the resources that have the field")
        } else {
            error.hint(format_args!("add `{missing}` first, in an operation of its own"))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::yaml::tests::{parse, seeded, to_json};

    proptest! {
        #![proptest_config(seeded())]

        /// kustomize forgives more than the RFC, so only operations that the crate accepts are compared.
        #[test]
        fn valid_operations_agree_with_the_json_patch_crate(steps in prop::collection::vec((0..6usize, 0..9usize, 0..9usize, 0..4usize), 1..30)) {
            let paths = ["/a", "/a/0", "/a/1", "/a/-", "/a/1/k", "/m", "/m/k", "/m/x~1y~0", "/new"];
            let values = [json!(1), json!("text"), json!({"k": null}), json!([1, {"k": 2}])];
            let mut expected = json!({"a": [1, {"k": 2}], "m": {"k": "text"}});
            let mut ours = retype::through_json_patch(&parse(&expected.to_string()), &mut Vec::new()).unwrap();
            for (name, path, from, value) in steps {
                let patch = json!([{"op": OPERATIONS[name], "path": paths[path], "from": paths[from], "value": values[value]}]);
                if json_patch::patch(&mut expected, &serde_json::from_value::<json_patch::Patch>(patch.clone()).unwrap()).is_ok() {
                    JsonPatch::read(&parse(&patch.to_string()), true).unwrap().apply(&mut ours).unwrap();
                    prop_assert_eq!(&to_json(&ours), &expected, "{}", patch);
                }
            }
        }
    }
}
