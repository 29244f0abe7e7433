//! The kustomization file, typed.

mod fields;
pub(crate) mod helm;
pub(crate) mod references;

use serde::Deserialize;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::yaml::Node;
use crate::yaml::de::{self, Pairs, Rules, Spanned, Text};
pub(crate) use fields::*;

pub(crate) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Each old field, and the one that replaces it.
const DEPRECATED: [(&str, &str); 6] = [
    ("bases", "resources"),
    ("commonLabels", "labels"),
    ("imageTags", "images"),
    ("patchesJson6902", "patches"),
    ("patchesStrategicMerge", "patches"),
    ("vars", "replacements"),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Kustomization {
    api_version: Text,
    pub(crate) kind: Text,
    metadata: Metadata,
    pub(crate) openapi: Spanned<Pairs>,
    /// Includes `bases`.
    pub(crate) resources: Vec<Text>,
    bases: Vec<Text>,
    pub(crate) components: Vec<Text>,
    pub(crate) crds: Vec<Text>,
    pub(crate) configurations: Vec<Text>,
    pub(crate) config_map_generator: Vec<Spanned<DataGenerator>>,
    pub(crate) secret_generator: Vec<Spanned<DataGenerator>>,
    pub(crate) generator_options: GeneratorOptions,
    pub(crate) helm_globals: Option<helm::Globals>,
    pub(crate) helm_charts: Vec<Spanned<helm::Chart>>,
    pub(crate) helm_chart_inflation_generator: Vec<Spanned<helm::OldChart>>,
    pub(crate) generators: Vec<Text>,
    pub(crate) patches_strategic_merge: Vec<Text>,
    pub(crate) patches: Vec<Spanned<Patch>>,
    pub(crate) namespace: Text,
    pub(crate) name_prefix: Text,
    pub(crate) name_suffix: Text,
    pub(crate) labels: Vec<Spanned<Label>>,
    pub(crate) common_labels: Spanned<Pairs>,
    pub(crate) common_annotations: Spanned<Pairs>,
    pub(crate) patches_json6902: Vec<Spanned<Patch>>,
    pub(crate) replicas: Vec<Spanned<Replica>>,
    /// Includes `imageTags`.
    pub(crate) images: Vec<Spanned<Image>>,
    image_tags: Vec<Spanned<Image>>,
    pub(crate) replacements: Vec<Spanned<Replacement>>,
    pub(crate) transformers: Vec<Text>,
    pub(crate) validators: Vec<Text>,
    pub(crate) vars: Vec<Spanned<Var>>,
    pub(crate) sort_options: Option<Spanned<SortOptions>>,
    pub(crate) build_metadata: Vec<Text>,
}

impl Kustomization {
    /// `start` is the start of the file.
    pub(crate) fn read(node: &Node, start: Span, findings: &mut Vec<Diagnostic>) -> Result<Self> {
        Self::read_by(Rules::Kustomization, node, start, findings)
    }

    pub(crate) fn read_by(rules: Rules, node: &Node, start: Span, findings: &mut Vec<Diagnostic>) -> Result<Self> {
        check_header(node)?;
        let mut file: Kustomization = de::from_node(node, rules, findings)?;
        file.resources.append(&mut file.bases);
        file.images.append(&mut file.image_tags);
        if let Some(typed) = file.config_map_generator.iter().find(|generator| !generator.r#type.span.is_none()) {
            let error = Diagnostic::error("unknown field `type` in `configMapGenerator`").at(typed.r#type.span);
            return Err(error.hint("only a `secretGenerator` has a type"));
        }
        for generator in file.config_map_generator.iter_mut().chain(&mut file.secret_generator) {
            let env = std::mem::take(&mut generator.value.env);
            generator.value.envs.extend((!env.is_empty()).then_some(env));
        }
        let written = || node.entries().iter().filter(|entry| !entry.value.is_null());
        if !written().any(|entry| counts_as_content(&entry.key.text, &entry.value)) {
            let error = Diagnostic::error("this kustomization is empty").at(start);
            return Err(error.hint("list some `resources`, or write `resources: []` if it should render nothing"));
        }
        for entry in written() {
            if let Some((old, new)) = DEPRECATED.iter().find(|(old, _)| old.eq_ignore_ascii_case(&entry.key.text)) {
                let finding = Diagnostic::finding(code::DEPRECATED_FIELD, format_args!("`{old}` is deprecated"));
                findings.push(
                    finding.at(entry.key.span).hint(format_args!("use `{new}`; `krender edit fix` rewrites the file")),
                );
            }
        }
        Ok(file)
    }

    pub(crate) fn is_component(&self) -> bool {
        &*self.kind == "Component"
    }

    pub(crate) fn has_charts(&self) -> bool {
        !self.helm_charts.is_empty() || !self.helm_chart_inflation_generator.is_empty()
    }

    pub(crate) fn wants_metadata(&self, option: &str) -> bool {
        self.build_metadata.iter().any(|wanted| &**wanted == option)
    }
}

pub(crate) fn is_deprecated(field: &str) -> bool {
    DEPRECATED.iter().any(|(old, _)| *old == field) || field == "helmChartInflationGenerator"
}

fn counts_as_content(field: &str, value: &Node) -> bool {
    let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(field));
    // kustomize folds these into other fields before it looks.
    let vanishes = is(&["bases", "imageTags", "helmChartInflationGenerator"]) && value.is_null_or_empty();
    !(is(&["apiVersion", "kind"]) || vanishes || value.as_scalar().is_some_and(|text| text.is_empty()))
}

/// Checked before the fields, so that another kind of file is not reported as one unknown field.
fn check_header(node: &Node) -> Result<()> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Header {
        api_version: Text,
        kind: Text,
    }
    let Header { api_version, kind } = de::from_node(node, Rules::Lenient, &mut Vec::new())?;
    let expected = match &*kind {
        "" | "Kustomization" => "kustomize.config.k8s.io/v1beta1",
        "Component" => "kustomize.config.k8s.io/v1alpha1",
        other => {
            let error =
                Diagnostic::error(format_args!("`kind` has to be `Kustomization` or `Component`, not `{other}`"));
            return Err(error.at(kind.span).suggest(other, ["Kustomization", "Component"]));
        }
    };
    if api_version.is_empty() || &*api_version == expected {
        return Ok(());
    }
    let error = Diagnostic::error(format_args!("`apiVersion` has to be `{expected}` in this kind of file"))
        .at(api_version.span);
    Err(match api_version.starts_with("kustomize.toolkit.fluxcd.io") {
        true => error.hint("this is Flux's own Kustomization resource: give its file another name"),
        false => error.hint("change it, or leave it out"),
    })
}

/// Whether an entry that may be a path or YAML is YAML. kustomize decides by trying to parse it.
pub(crate) fn is_inline(entry: &str) -> bool {
    entry.trim_end().contains('\n')
        || matches!(entry.trim(), "" | "null" | "~" | "[]")
        || entry.trim_start().starts_with(['{', '#'])
}
