//! Finding a root's CRDs for `--merge-crd-lists`. A patch needs them before the build has come to them.

use foldhash::HashSet;

use super::eval::{Builder, Built};
use super::plan::{Target, UnitId};
use crate::diagnostic::Result;
use crate::kube::crds::Crds;

impl Builder<'_> {
    /// Builds with the CRDs that the root's files hold. Only if a chart, a plugin or a patch turns out to have added
    /// or changed one that has resources here does it build again, with the CRDs of the output.
    pub(super) fn build_with_crds(&self, root: UnitId) -> Result<Built> {
        let written = self.written_crds(root)?;
        let built = self.build_root(root, Some(&written))?;
        let mut rendered = written.clone();
        rendered.extend(built.resources.iter().map(|resource| &resource.node));
        if built.resources.iter().all(|resource| written.agree_on(&rendered, &resource.node)) {
            return Ok(built);
        }
        self.build_root(root, Some(&rendered))
    }

    /// A file that cannot be read is passed over: the build reports it in its turn.
    fn written_crds(&self, root: UnitId) -> Result<Crds> {
        let mut crds = self.snapshot.given_crds()?;
        let (mut pending, mut seen) = (vec![root], HashSet::default());
        while let Some(id) = pending.pop() {
            for link in self.plan.units[id].links() {
                match &link.target {
                    Ok(Target::Unit(child)) if seen.insert(*child) => pending.push(*child),
                    Ok(Target::File(file) | Target::Inline(file)) => {
                        crds.extend(
                            file.resources(&mut Vec::new()).into_iter().flatten().map(|resource| &resource.node),
                        );
                    }
                    _ => {}
                }
            }
        }
        Ok(crds)
    }
}
