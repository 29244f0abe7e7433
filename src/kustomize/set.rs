//! The resources of a kustomization, in order, with indexes so that no look-up has to scan them all.

mod index;
mod near_miss;
mod select;
mod unique;

use std::sync::{Arc, LazyLock};

pub(crate) use index::IndexQuery;
pub(crate) use near_miss::Wanted;
pub(crate) use select::Selection;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::resource::{Id, Resource, Step};
use crate::kustomize::schema::Schema;
use crate::util::parallel;
use crate::yaml::Node;

/// A resource's place in a set. It stays valid until the set is reordered.
pub(crate) type Slot = usize;

#[derive(Clone)]
pub(crate) struct Set {
    /// A removed resource leaves a gap.
    slots: Vec<Option<Resource>>,
    schema: Arc<Schema>,
    unique: unique::IdRegistry,
    index: index::SetIndex,
    /// The first slot that each entry of `resources` filled, for saying how a duplicate got here.
    entries: Vec<(Slot, Span)>,
    /// The targets that have matched nothing in it.
    misses: usize,
}

impl Default for Set {
    fn default() -> Self {
        static BUILTIN: LazyLock<Arc<Schema>> = LazyLock::new(Arc::default);
        Set {
            slots: Vec::new(),
            schema: BUILTIN.clone(),
            unique: unique::IdRegistry::default(),
            index: index::SetIndex::default(),
            entries: Vec::new(),
            misses: 0,
        }
    }
}

impl std::ops::Index<Slot> for Set {
    type Output = Resource;

    fn index(&self, slot: Slot) -> &Resource {
        self.slots[slot].as_ref().expect("look-ups return only filled slots")
    }
}

impl Set {
    pub(crate) fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Changes the schema, and with it perhaps which kinds have a namespace.
    pub(crate) fn use_schema(&mut self, schema: &Arc<Schema>) {
        if !Arc::ptr_eq(&self.schema, schema) {
            self.schema = schema.clone();
            self.slots.iter_mut().flatten().for_each(|resource| resource.rescope(schema));
            self.forget_indexes();
        }
    }

    pub(crate) fn get(&self, slot: Slot) -> Option<&Resource> {
        self.slots.get(slot)?.as_ref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.slots.iter().flatten()
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = (Slot, &Resource)> {
        self.slots.iter().enumerate().filter_map(|(slot, resource)| Some((slot, resource.as_ref()?)))
    }

    pub(crate) fn into_resources(self) -> Vec<Resource> {
        self.slots.into_iter().flatten().collect()
    }

    /// Says that what is added next comes from this entry.
    pub(crate) fn begin_entry(&mut self, entry: Span) {
        self.entries.push((self.slots.len(), entry));
    }

    /// Adds a resource at the end, unless its id is taken.
    pub(crate) fn push(&mut self, mut resource: Resource) -> Result<()> {
        if self.schema.is_watched() {
            resource.rescope(&self.schema);
        }
        if let Some(twin) = self.unique.admit(&self.slots, &resource) {
            let entry = self.entries.iter().rfind(|&&(first, _)| first <= twin).map_or(Span::NONE, |&(_, entry)| entry);
            return Err(unique::duplicate(&self[twin], &resource).related(entry, "the first came in here"));
        }
        self.index.add(self.slots.len(), &resource);
        self.slots.push(Some(resource));
        Ok(())
    }

    pub(crate) fn append(&mut self, other: Set) -> Result<()> {
        if self.slots.is_empty() {
            let entries = if self.entries.is_empty() { other.entries } else { std::mem::take(&mut self.entries) };
            *self = Set { entries, ..other };
            return self.check_unique();
        }
        self.slots.reserve(other.slots.len());
        other.slots.into_iter().flatten().try_for_each(|resource| self.push(resource))
    }

    /// Replaces the resources, as a sort or a plugin does. It does not look for repeated ids.
    pub(crate) fn rearrange(&mut self, arrange: impl FnOnce(Vec<Resource>) -> Result<Vec<Resource>>) -> Result<()> {
        let resources = std::mem::take(&mut self.slots).into_iter().flatten().collect();
        self.slots = arrange(resources)?.into_iter().map(Some).collect();
        self.forget_indexes();
        self.entries.clear();
        Ok(())
    }

    /// Edits may give two resources one id. kustomize objects only at certain points, and so do we.
    pub(crate) fn check_unique(&mut self) -> Result<()> {
        self.unique.check(&self.slots)
    }

    /// The slots, in order, whose resources fit the query and pass the test. The query only narrow the search.
    pub(crate) fn find(&mut self, query: &IndexQuery, test: impl Fn(&Resource) -> bool) -> Vec<Slot> {
        let passes = |&slot: &Slot| self.slots[slot].as_ref().is_some_and(&test);
        match self.index.candidates(&self.slots, query) {
            Some(candidates) => candidates.into_iter().filter(passes).collect(),
            None => (0..self.slots.len()).filter(passes).collect(),
        }
    }

    /// The resources that have, or once had, an id.
    pub(crate) fn find_by_id(&mut self, id: &Id) -> Vec<Slot> {
        let query =
            IndexQuery { name: Some(&id.name), namespace: Some(id.effective_namespace()), ..IndexQuery::default() };
        self.find(&query, |resource| resource.answers_to(id))
    }

    /// Edits the resources in `slots`, which are in order, side by side if there are many. Every change to a
    /// resource comes through here, since any may rename it. One that ends up empty is removed.
    pub(crate) fn edit(
        &mut self,
        slots: &[Slot],
        findings: &mut Vec<Diagnostic>,
        edit: impl Fn(&mut Resource, &mut FieldEditor) -> Result<()> + Sync + Send,
    ) -> Result<()> {
        let (mut remaining, mut next) = (self.slots.iter_mut(), 0);
        let mut chosen: Vec<_> =
            slots.iter().filter_map(|&slot| remaining.nth(slot - std::mem::replace(&mut next, slot + 1))).collect();
        let (schema, index) = (&*self.schema, &self.index);
        let outcomes = parallel::map_mut(&mut chosen, slots.len() >= parallel::MANY_RESOURCES, |place| {
            let mut editor = FieldEditor::default();
            let Some(resource) = place.as_mut() else { return Ok((editor.findings, false, false)) };
            let before = index.snapshot(resource);
            edit(resource, &mut editor)?;
            editor.settle(&mut resource.node);
            resource.slips.append(&mut editor.slips);
            let renamed = resource.refresh_id(schema);
            let relabelled = before.is_outdated(resource);
            if resource.node.is_null_or_empty() {
                **place = None;
            }
            Ok::<_, Diagnostic>((editor.findings, renamed, relabelled))
        });
        let is_bulk = slots.len() * 4 > self.slots.len();
        for (&slot, outcome) in slots.iter().zip(outcomes) {
            let (found, renamed, relabelled) = outcome?;
            findings.extend(found);
            if renamed {
                self.unique.renamed(slot, is_bulk);
            }
            match &self.slots[slot] {
                Some(_) if (renamed || relabelled) && is_bulk => self.index.forget(),
                Some(resource) if renamed || relabelled => self.index.add(slot, resource),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn edit_all(
        &mut self,
        findings: &mut Vec<Diagnostic>,
        edit: impl Fn(&mut Resource, &mut FieldEditor) -> Result<()> + Sync + Send,
    ) -> Result<()> {
        self.edit(&(0..self.slots.len()).collect::<Vec<_>>(), findings, edit)
    }

    /// Edits every resource's tree while all their ids stay readable, as they were before the edit.
    pub(crate) fn edit_trees(
        &mut self,
        findings: &mut Vec<Diagnostic>,
        edit: impl FnOnce(&[Resource], &mut [Node]) -> Vec<Result<FieldEditor>>,
    ) -> Result<()> {
        let schema = self.schema.clone();
        self.rearrange(|mut resources| {
            let mut trees: Vec<Node> = resources.iter_mut().map(Resource::take_tree).collect();
            let outcomes = edit(&resources, &mut trees);
            let many = trees.len() >= parallel::MANY_RESOURCES;
            let mut edited: Vec<_> = resources.iter_mut().zip(trees).zip(outcomes).collect();
            parallel::map_mut(&mut edited, many, |((resource, tree), outcome)| {
                resource.node = std::mem::take(tree);
                if let Ok(editor) = outcome {
                    editor.settle(&mut resource.node);
                    resource.slips.append(&mut editor.slips);
                }
                resource.refresh_id(&schema);
            });
            for ((resource, _), outcome) in edited {
                findings.extend(outcome.map_err(|error| error.note(format_args!("in {resource}")))?.findings);
            }
            Ok(resources)
        })
    }

    /// Adds to the trail of each resource that a step has changed.
    pub(crate) fn record(&mut self, traced: &str, step: &Step, entry: Span) {
        self.slots.iter_mut().flatten().for_each(|resource| resource.record(traced, step, entry));
    }

    fn forget_indexes(&mut self) {
        self.unique = unique::IdRegistry::default();
        self.index.forget();
    }
}
