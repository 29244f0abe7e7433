//! The annotation in which client-side apply remembers a manifest, and the limit on its size.

use crate::diagnostic::{Code, Diagnostic, Result, code};
use crate::kube::printed::{self, title};
use crate::yaml::{Key, Node, Tag, json, scalar};

const ANNOTATION: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The server's limit on the keys and values of all annotations of one object.
const LIMIT: usize = 262_144;
/// What kubectl may add to the annotation of an object without a namespace.
const NAMESPACE_ROOM: usize = r#","namespace":"""#.len() + 63;

/// The annotation's value for one resource.
pub(crate) struct LastApplied {
    text: String,
    /// What the annotations of the object would come to, with this one.
    size: usize,
}

impl LastApplied {
    pub(crate) fn of(resource: &Node, namespaced: bool) -> Result<Self> {
        let mut copy = resource.clone();
        round_huge_integers(&mut copy);
        let mut size = ANNOTATION.len();
        if let Some(metadata) = copy.get_mut("metadata") {
            if let Some(annotations) = metadata.ensure_map("annotations") {
                annotations.remove(ANNOTATION);
                size += annotations
                    .entries()
                    .iter()
                    .map(|entry| entry.key.text.len() + entry.value.text().len())
                    .sum::<usize>();
            }
            match (namespaced, metadata.text_at(&["namespace"])) {
                (true, "") => size += NAMESPACE_ROOM,
                (true, _) => {}
                (false, _) => drop(metadata.as_map_mut().map(|metadata| metadata.remove("namespace"))),
            }
        }
        let text = json::compact(&copy)? + "\n";
        Ok(Self { size: size + text.len(), text })
    }

    /// Writes the annotation, or gives the reason why not.
    pub(crate) fn write(self, resource: &mut Node) -> Option<Diagnostic> {
        let refusal = self.refusal(resource, code::CONFIG_NOT_SAVED);
        let span = resource.span;
        if refusal.is_none() {
            let annotations = resource.get_mut("metadata")?.ensure_map("annotations")?;
            annotations.insert(Key::quoted(ANNOTATION, span), printed::string(self.text, span));
        }
        refusal.map(|refusal| {
            refusal.note("`--save-config` leaves it without the annotation, so that `kubectl create` works")
        })
    }

    pub(crate) fn too_big(resource: &Node, namespaced: bool) -> Result<Option<Diagnostic>> {
        // JSON spells a byte as six at most, and an annotation counts once more. So most objects need not be printed.
        const SURELY_FITS: usize = LIMIT / 8;
        if resource.measure(SURELY_FITS).0 <= SURELY_FITS {
            return Ok(None);
        }
        Ok(Self::of(resource, namespaced)?.refusal(resource, code::TOO_BIG_TO_APPLY))
    }

    fn refusal(&self, resource: &Node, code: &'static Code) -> Option<Diagnostic> {
        (self.size > LIMIT).then(|| {
            Diagnostic::finding(code, format_args!("{} is too big for client-side apply", title(resource)))
                .at(resource.at(&["metadata", "name"]).map_or(resource.span, |name| name.span))
                .note(format_args!(
                    "kubectl's copy of it brings its annotations to {} bytes, of {LIMIT} allowed",
                    self.size
                ))
                .hint("use `kubectl apply --server-side`")
        })
    }
}

/// kubectl holds an integer that does not fit 64 signed bits as a float.
fn round_huge_integers(node: &mut Node) {
    fn has_any(node: &Node) -> bool {
        (node.tag == Tag::Int && node.text().parse::<i64>().is_err())
            || node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)).any(has_any)
    }
    fn round(node: &mut Node) {
        if let Some(items) = node.as_list_mut() {
            items.iter_mut().for_each(round);
        } else if let Some(map) = node.as_map_mut() {
            (0..map.len()).for_each(|position| round(map.value_mut(position)));
        } else if has_any(node)
            && let Ok(float) = node.text().parse()
        {
            *node = Node::plain(scalar::yaml_float(float), node.span);
        }
    }
    if has_any(node) {
        round(node);
    }
}
