//! What is kept of a root until all are rendered, if a link breaks within it.

use crate::checks::links::{self, Linkable};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::as_printed;
use crate::kustomize::resource::Resource;
use crate::review::compare::{Action, Change};
use crate::session::Output;
use crate::util::Sides;
use crate::yaml::Node;

#[derive(Default)]
pub(super) struct Suspect {
    /// Both are empty unless a link breaks within the root.
    objects: Sides<PrintedObjects>,
    added: PrintedObjects,
}

/// Objects as kubectl reads them, each with its written name.
#[derive(Default)]
struct PrintedObjects(Vec<(Node, String)>);

impl PrintedObjects {
    fn of<'a>(resources: impl IntoIterator<Item = &'a Resource>) -> Result<Self> {
        let mut objects = Vec::new();
        for resource in resources {
            objects.push((as_printed(&resource.node)?, resource.original().name.to_owned()));
        }
        Ok(PrintedObjects(objects))
    }

    fn linked(&self) -> Vec<Linkable<'_>> {
        self.0.iter().map(|(node, written_name)| Linkable { node, written_name }).collect()
    }
}

impl Suspect {
    pub(super) fn new(outputs: &Sides<Option<Output>>, changes: &[Change]) -> Result<Self> {
        let Some(new) = outputs.new.as_ref().filter(|_| !changes.is_empty()) else { return Ok(Suspect::default()) };
        let added = changes.iter().filter(|change| change.action == Action::Added);
        let mut suspect = Suspect {
            objects: Sides {
                old: PrintedObjects::of(outputs.old.iter().flat_map(|old| &old.resources))?,
                new: PrintedObjects::of(&new.resources)?,
            },
            added: PrintedObjects::of(added.map(|change| &change.resource))?,
        };
        if suspect.broken(&[]).is_empty() {
            suspect.objects = Sides::default();
        }
        Ok(suspect)
    }

    pub(super) fn added(&self) -> Vec<Linkable<'_>> {
        self.added.linked()
    }

    /// `moved` holds the objects that the change adds to any root.
    pub(super) fn broken(&self, moved: &[Linkable]) -> Vec<Diagnostic> {
        if self.objects.new.0.is_empty() {
            return Vec::new();
        }
        links::broken(&self.objects.old.linked(), &self.objects.new.linked(), moved).concat()
    }
}
