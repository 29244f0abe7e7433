//! The hazard of a change that leaves a reference or a selector with nothing to find.

use crate::checks::links::{self, Object};
use crate::diagnostic::{Result, code};
use crate::kube::printed::as_printed;
use crate::kustomize::resource::Resource;
use crate::review::compare::{Action, Change, Hazard};
use crate::yaml::Node;

/// What is kept of a root until all are rendered, since an object that leaves one root may turn up in another.
#[derive(Default)]
pub(super) struct Suspect {
    /// Before and after. Both are empty unless a link breaks within the root.
    sides: [Side; 2],
    added: Side,
}

/// Objects as kubectl reads them, each with its written name.
#[derive(Default)]
struct Side(Vec<(Node, String)>);

impl Side {
    fn of<'a>(resources: impl IntoIterator<Item = &'a Resource>) -> Result<Self> {
        let read = |resource: &Resource| Ok((as_printed(&resource.node)?, resource.original().name.to_owned()));
        resources.into_iter().map(read).collect::<Result<_>>().map(Side)
    }

    fn objects(&self) -> Vec<Object<'_>> {
        self.0.iter().map(|(node, written_name)| Object { node, written_name }).collect()
    }
}

impl Suspect {
    pub(super) fn new(before: &[Resource], after: &[Resource], changes: &[Change]) -> Result<Self> {
        if changes.is_empty() {
            return Ok(Suspect::default());
        }
        let added = changes.iter().filter(|change| change.action == Action::Added);
        let added: foldhash::HashSet<_> = added.map(|change| change.id.identity()).collect();
        let added = Side::of(after.iter().filter(|resource| added.contains(&resource.id().identity())))?;
        let sides = [Side::of(before)?, Side::of(after)?];
        let is_sound = links::broken(&sides[0].objects(), &sides[1].objects(), &[]).iter().all(Vec::is_empty);
        Ok(Suspect { sides: if is_sound { Default::default() } else { sides }, added })
    }
}

/// For each root.
pub(super) fn hazards(suspects: &[Suspect]) -> Vec<Vec<Hazard>> {
    let moved: Vec<Object> = suspects.iter().flat_map(|suspect| suspect.added.objects()).collect();
    let of_root = |Suspect { sides: [before, after], .. }: &Suspect| {
        let broken =
            if after.0.is_empty() { Vec::new() } else { links::broken(&before.objects(), &after.objects(), &moved) };
        broken
            .iter()
            .flatten()
            .map(|finding| Hazard { code: code::BROKEN_REFERENCE, message: finding.message.clone() })
            .collect()
    };
    suspects.iter().map(of_root).collect()
}
