//! The steps of one kustomization, in kustomize's order.

mod external;

use std::sync::Arc;

use super::{Builder, Gathered, Inherited};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Level, Result, code};
use crate::kube::secrets;
use crate::kustomize::context::Context;
use crate::kustomize::engine::builtin;
use crate::kustomize::engine::plan::{Content, Link, UnitId};
use crate::kustomize::fieldspec::{self, Config};
use crate::kustomize::origin::Stamp;
use crate::kustomize::resource::metadata::{self, LABELS};
use crate::kustomize::resource::{Resource, Step};
use crate::kustomize::set::Set;
use crate::kustomize::steps::generate::{self, data};
use crate::kustomize::steps::transform::namespace::Namespace;
use crate::kustomize::steps::transform::{affix, images, labels, patches, replacement, replicas};
use crate::util::limits;

pub(super) struct Steps<'a> {
    pub(super) builder: &'a Builder<'a>,
    pub(super) id: UnitId,
    pub(super) content: &'a Content,
    pub(super) route: &'a Inherited<'a>,
    pub(super) foreign_schema: Span,
}

impl Steps<'_> {
    /// Everything after `resources`.
    pub(super) fn run(&self, mut state: Gathered) -> Result<Gathered> {
        self.context(&mut state.findings).trace(&mut state.set, || Step::Read, Span::NONE);
        self.configure(&mut state)?;
        self.generate(&mut state)?;
        for link in &self.content.components {
            state = self.builder.component(link, state, self.route)?;
        }
        let known = state.findings.len();
        self.transform(&mut state)?;
        for config in self.plugins(&self.content.transformers, &mut state)? {
            let stamp = Stamp::of_plugin(&config, &self.builder.snapshot.loader.sources)?;
            self.step(&mut state, &config.id().kind, stamp, config.span(), |set, cx| {
                self.run_transformer(&config, set, cx)
            })?;
        }
        if self.content.file.is_component() {
            // A component serves many parents, and is not at fault if one lacks a resource that it would change.
            let optional = [code::UNMATCHED_PATCH, code::UNMATCHED_IMAGE, code::UNMATCHED_REPLACEMENT].map(Some);
            state.findings[known..]
                .iter_mut()
                .filter(|finding| optional.contains(&finding.code))
                .for_each(|finding| finding.level = Level::Note);
        }
        self.validate(&mut state)?;
        self.content.file.vars.iter().try_for_each(|var| state.vars.declare(var, &mut state.set))?;
        Ok(state)
    }

    pub(super) fn context<'c>(&'c self, findings: &'c mut Vec<Diagnostic>) -> Context<'c> {
        Context { crds: self.route.crds, ..self.builder.context(self.id, findings, self.foreign_schema) }
    }

    /// The mark of one of this kustomization's own fields, if the root asks for such marks.
    pub(super) fn stamp(&self, kind: &str) -> Option<Stamp> {
        self.route.origin.as_ref().map(|origin| origin.join(self.content.file_name).stamp_of(["builtin", kind, "", ""]))
    }

    fn configure(&self, state: &mut Gathered) -> Result<()> {
        let file = &self.content.file;
        let mut cx = self.context(&mut state.findings);
        if file.configurations.is_empty() {
            Config::gather(&mut state.config, Config::builtin())?;
        } else {
            let mut own = Config::default();
            for path in &file.configurations {
                own = own.merge(
                    &Config::read(&cx.config(path)?, cx.findings).map_err(|error| error.included_by(path.span))?,
                )?;
            }
            Config::gather(&mut state.config, &Arc::new(Config::builtin().merge(&own)?))?;
        }
        for path in &file.crds {
            let definitions = cx.yaml(path)?.config(&mut Vec::new()).cloned();
            let config = definitions.and_then(|definitions| fieldspec::from_crd_definitions(&definitions));
            Config::gather(&mut state.config, &Arc::new(config.map_err(|error| error.included_by(path.span))?))?;
        }
        Ok(())
    }

    fn generate(&self, state: &mut Gathered) -> Result<()> {
        let file = &self.content.file;
        let kinds = [
            (data::Kind::ConfigMap, "ConfigMapGenerator", &file.config_map_generator),
            (data::Kind::Secret, "SecretGenerator", &file.secret_generator),
        ];
        for (kind, name, entries) in kinds {
            for entry in entries {
                self.add_generated(state, self.stamp(name), entry.span, |cx| {
                    Ok(vec![data::generate(kind, entry, entry.span, &file.generator_options, cx)?])
                })?;
            }
        }
        self.run_generators(state)
    }

    /// Runs the generator that is configured at `entry`.
    pub(super) fn add_generated(
        &self,
        state: &mut Gathered,
        stamp: Option<Stamp>,
        entry: Span,
        generator: impl FnOnce(&mut Context) -> Result<Vec<Resource>>,
    ) -> Result<()> {
        let mut cx = self.context(&mut state.findings);
        let mut weight = 0;
        for mut resource in generator(&mut cx).map_err(|error| error.at(entry))? {
            weight += resource.node.measure(limits::OUTPUT_BYTES).0;
            stamp.iter().try_for_each(|stamp| stamp.mark_generated(&mut resource))?;
            secrets::learn(&resource.node, &cx.sources().secrets);
            generate::absorb(&mut state.set, resource, cx.sources())?;
        }
        cx.trace(&mut state.set, || Step::Generator, entry);
        state.count_generated(weight).map_err(|error| error.at(entry))
    }

    /// Runs the transformer that is configured at `entry`.
    fn step(
        &self,
        state: &mut Gathered,
        kind: &str,
        stamp: Option<Stamp>,
        entry: Span,
        transformer: impl FnOnce(&mut Set, &mut Context) -> Result<()>,
    ) -> Result<()> {
        transformer(&mut state.set, &mut self.context(&mut state.findings))
            .map_err(|error| self.blame(error, entry))?;
        if let Some(stamp) = stamp {
            state.set.edit_all(&mut state.findings, |resource, _| stamp.mark_transformed(resource))?;
        }
        self.context(&mut state.findings).trace(&mut state.set, || Step::Transformer(kind.into()), entry);
        Ok(())
    }

    /// An error that lies in another file also names the entry that ran into it.
    fn blame(&self, error: Diagnostic, entry: Span) -> Diagnostic {
        let file_of = |span| self.builder.snapshot.loader.sources.locate(span).map(|place| place.file);
        let mentioned = std::iter::once(error.span).chain(error.related.iter().map(|(span, _)| *span));
        if mentioned.into_iter().any(|span| file_of(span) == file_of(entry)) { error } else { error.included_by(entry) }
    }

    fn transform(&self, state: &mut Gathered) -> Result<()> {
        let file = &self.content.file;
        let config = state.config.clone().unwrap_or_else(|| Config::builtin().clone());
        let mut step = |kind: &str, entry: Span, transformer: &dyn Fn(&mut Set, &mut Context) -> Result<()>| {
            self.step(state, kind, self.stamp(kind), entry, transformer)
        };
        if let Some(first) = file.patches_strategic_merge.first() {
            step("PatchStrategicMergeTransformer", first.span, &|set, cx| {
                patches::apply_strategic(set, &file.patches_strategic_merge, first.span, cx)
            })?;
        }
        for patch in &file.patches {
            step("PatchTransformer", patch.span, &|set, cx| patches::apply(set, patch, patch.span, cx))?;
        }
        if !file.namespace.is_empty() {
            step("NamespaceTransformer", file.namespace.span, &|set, cx| {
                Namespace::new(&file.namespace, &config.namespace).apply(set, cx)
            })?;
        }
        if !file.name_prefix.is_empty() {
            step("PrefixTransformer", file.name_prefix.span, &|set, cx| {
                affix::apply(set, affix::Side::Prefix, &file.name_prefix, &config.name_prefix, cx)
            })?;
        }
        if !file.name_suffix.is_empty() {
            step("SuffixTransformer", file.name_suffix.span, &|set, cx| {
                affix::apply(set, affix::Side::Suffix, &file.name_suffix, &config.name_suffix, cx)
            })?;
        }
        for label in &file.labels {
            step("LabelTransformer", label.span, &|set, cx| {
                labels::apply(set, &label.pairs, &labels::specs_for(label, &config)?, cx)
            })?;
        }
        // With `labels` alone, kustomize still records a step for the absent `commonLabels`.
        if !file.labels.is_empty() || !file.common_labels.0.is_empty() {
            step("LabelTransformer", file.common_labels.span, &|set, cx| {
                labels::apply(set, &file.common_labels, &config.common_labels, cx)
            })?;
        }
        if !file.common_annotations.0.is_empty() {
            let pairs = &file.common_annotations;
            step("AnnotationsTransformer", pairs.span, &|set, cx| {
                labels::apply(set, pairs, &config.common_annotations, cx)
            })?;
        }
        for patch in &file.patches_json6902 {
            step("PatchJson6902Transformer", patch.span, &|set, cx| patches::apply_json(set, patch, patch.span, cx))?;
        }
        for replica in &file.replicas {
            step("ReplicaCountTransformer", replica.span, &|set, cx| {
                replicas::apply(set, replica, replica.span, &config.replicas, cx)
            })?;
        }
        // All entries go in one pass, unless each has to leave its own mark.
        let leaves_marks = self.route.origin.is_some() || self.builder.snapshot.options.trace.is_some();
        for batch in file.images.chunks(if leaves_marks { 1 } else { usize::MAX }) {
            step("ImageTagTransformer", batch[0].span, &|set, cx| images::apply(set, batch, &config.images, cx))?;
        }
        if let Some(first) = file.replacements.first() {
            step("ReplacementTransformer", first.span, &|set, cx| replacement::apply(set, &file.replacements, cx))?;
        }
        Ok(())
    }

    /// A validator is a transformer that has to leave everything as it was, but for one label.
    fn validate(&self, state: &mut Gathered) -> Result<()> {
        for config in self.plugins(&self.content.validators, state)? {
            if !external::is_builtin(&config) {
                self.step(state, &config.id().kind, None, config.span(), |set, cx| {
                    self.plugin(&config, cx)?.validate(set, cx)
                })?;
                continue;
            }
            let mut before = state.set.clone();
            self.step(state, &config.id().kind, None, config.span(), |set, cx| builtin::transform(&config, set, cx))?;
            let mut is_unchanged = |after: &Resource| -> Result<bool> {
                let mut node = after.exposed();
                let mut labels = metadata::as_strings(&node, LABELS)?;
                if labels.remove("validated-by").is_some() {
                    metadata::replace(&mut node, LABELS, labels);
                }
                Ok(before.find_by_id(after.id()).into_iter().any(|slot| before[slot].exposed().same_content(&node)))
            };
            let changed = state
                .set
                .iter()
                .find(|after| !is_unchanged(after).unwrap_or(false))
                .map(|after| format!("changed {after}"));
            if let Some(change) = changed.or_else(|| {
                (before.iter().count() != state.set.iter().count()).then(|| "removed a resource".to_owned())
            }) {
                let error = Diagnostic::error(format_args!("this validator {change}")).at(config.span());
                return Err(error.hint("list it under `transformers` if it should"));
            }
        }
        Ok(())
    }

    /// The configurations of plugins. A folder among them is built as a base is.
    pub(super) fn plugins(&self, links: &[Link], state: &mut Gathered) -> Result<Vec<Resource>> {
        if links.is_empty() {
            return Ok(Vec::new());
        }
        let mut gathered = Gathered::default();
        self.builder.gather(links, &mut gathered, self.route, self.content.file_name)?;
        self.route.adopt_schema(&mut state.set);
        state.findings.append(&mut gathered.findings);
        let mut configs = gathered.set.into_resources();
        for config in &mut configs {
            state.findings.extend(config.take_standing_slips(self.builder.snapshot.sources()));
        }
        Ok(configs)
    }
}
