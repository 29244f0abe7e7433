//! Plugins with `apiVersion: builtin`: the kustomization's own generators and transformers, configured in files.

use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::Specs;
use crate::kustomize::file::{
    DataGenerator, FieldSpecEntry, GeneratorOptions, Image, Patch, Replacement, Replica, settings,
};
use crate::kustomize::resource::Resource;
use crate::kustomize::set::Set;
use crate::kustomize::steps::generate::{data, iam};
use crate::kustomize::steps::transform::affix::{self, Side};
use crate::kustomize::steps::transform::namespace::{Namespace, Subjects};
use crate::kustomize::steps::transform::{hash, images, labels, patches, replacement, replicas, value_add};
use crate::yaml::de::{Pairs, Spanned, Text};
use crate::yaml::{Node, retype};

pub(crate) const GENERATORS: [&str; 4] =
    ["ConfigMapGenerator", "SecretGenerator", "HelmChartInflationGenerator", "IAMPolicyGenerator"];
pub(crate) const TRANSFORMERS: [&str; 14] = [
    "AnnotationsTransformer",
    "HashTransformer",
    "ImageTagTransformer",
    "LabelTransformer",
    "NamespaceTransformer",
    "PatchJson6902Transformer",
    "PatchStrategicMergeTransformer",
    "PatchTransformer",
    "PrefixSuffixTransformer",
    "PrefixTransformer",
    "ReplacementTransformer",
    "ReplicaCountTransformer",
    "SuffixTransformer",
    "ValueAddTransformer",
];

settings! {
    /// The fields of the transformers that work by field specs. Each reads only its own.
    struct BySpecs {
        field_specs: Option<Vec<FieldSpecEntry>>,
        annotations: Pairs,
        labels: Pairs,
        prefix: Text,
        suffix: Text,
        image_tag: Spanned<Image>,
        replica: Replica,
        unset_only: bool,
        set_role_binding_subjects: Subjects,
    }

    struct OtherFields {
        json_op: Text,
        paths: Vec<Text>,
        patches: Text,
        replacements: Vec<Spanned<Replacement>>,
    }
}

/// A configuration is typed as a resource first, and read as settings after that.
pub(super) fn settings_of(config: &Resource, cx: &mut Context) -> Result<Node> {
    retype::through_list(&config.node, cx.findings)
}

fn metadata_text(node: &Node, field: &str) -> Text {
    node.at(&["metadata", field]).map_or_else(Text::default, |value| Text::new(value.text_unless_null(), value.span))
}

pub(super) fn generate(config: &Resource, cx: &mut Context) -> Result<Vec<Resource>> {
    let (node, span) = (settings_of(config, cx)?, config.span());
    let kind = match config.id().kind.as_str() {
        "ConfigMapGenerator" => data::Kind::ConfigMap,
        "SecretGenerator" => data::Kind::Secret,
        "IAMPolicyGenerator" => return Ok(vec![iam::generate(&cx.lenient(&node)?, span)?]),
        _ => return Err(unknown(config, "generator", &GENERATORS)),
    };
    let mut entry: DataGenerator = cx.lenient(&node)?;
    for (own, field) in [(&mut entry.name, "name"), (&mut entry.namespace, "namespace")] {
        if own.is_empty() {
            *own = metadata_text(&node, field);
        }
    }
    Ok(vec![data::generate(kind, &entry, span, &GeneratorOptions::default(), cx)?])
}

pub(super) fn transform(config: &Resource, set: &mut Set, cx: &mut Context) -> Result<()> {
    let (node, span) = (settings_of(config, cx)?, config.span());
    match config.id().kind.as_str() {
        "HashTransformer" => hash::apply(set, cx.findings),
        "ValueAddTransformer" => value_add::apply(set, cx.lenient(&node)?, span, cx),
        "PatchTransformer" => patches::apply(set, &cx.lenient(&node)?, span, cx),
        "PatchJson6902Transformer" => {
            let patch = Patch { patch: cx.lenient::<OtherFields>(&node)?.json_op, ..cx.lenient(&node)? };
            patches::apply_json(set, &patch, span, cx)
        }
        "PatchStrategicMergeTransformer" => {
            let OtherFields { mut paths, patches, .. } = cx.lenient(&node)?;
            paths.push(patches);
            patches::apply_strategic(set, &paths, span, cx)
        }
        "ReplacementTransformer" => replacement::apply(set, &cx.lenient::<OtherFields>(&node)?.replacements, cx),
        kind if TRANSFORMERS.contains(&kind) => by_specs(kind, &node, set, cx),
        _ => Err(unknown(config, "transformer", &TRANSFORMERS)),
    }
}

fn by_specs(kind: &str, node: &Node, set: &mut Set, cx: &mut Context) -> Result<()> {
    let fields: BySpecs = cx.lenient(node)?;
    let specs = Specs::from_entries(fields.field_specs.as_deref().unwrap_or_default());
    match kind {
        "AnnotationsTransformer" => labels::apply(set, &fields.annotations, &specs, cx),
        "LabelTransformer" => labels::apply(set, &fields.labels, &specs, cx),
        "ImageTagTransformer" => images::apply(set, &[fields.image_tag], &specs, cx),
        "ReplicaCountTransformer" => replicas::apply(set, &fields.replica, node.span, &specs, cx),
        "NamespaceTransformer" => {
            let name = &metadata_text(node, "namespace");
            Namespace { name, specs: &specs, subjects: fields.set_role_binding_subjects, unset_only: fields.unset_only }
                .apply(set, cx)
        }
        _ if fields.field_specs.is_none() => Err(Diagnostic::error(format_args!("a {kind} needs `fieldSpecs`"))
            .at(node.span)
            .hint("add `fieldSpecs: [{path: metadata/name}]`")),
        _ => {
            let sides = [("Prefix", Side::Prefix, &fields.prefix), ("Suffix", Side::Suffix, &fields.suffix)];
            sides
                .into_iter()
                .filter(|(word, ..)| kind.contains(word))
                .try_for_each(|(_, side, affix)| affix::apply(set, side, affix, &specs, cx))
        }
    }
}

fn unknown(config: &Resource, role: &str, known: &[&str]) -> Diagnostic {
    let kind = config.id().kind.as_str();
    let error = Diagnostic::error(format_args!("`{kind}` is not a built-in {role}"))
        .at(config.node.get("kind").map_or(config.span(), |kind| kind.span));
    match suggest::closest(kind, known.iter().copied()) {
        _ if GENERATORS.contains(&kind) => error.hint("list it under `generators`"),
        _ if TRANSFORMERS.contains(&kind) => error.hint("list it under `transformers`"),
        Some(closest) => error.did_you_mean(kind, closest),
        None => error.hint(format_args!("there are {}", suggest::list(known, known.len()))),
    }
}
