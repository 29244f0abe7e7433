//! The entries of a kustomization's fields. Built-in plugins' files use the same ones.

use crate::yaml::de::{Pairs, Spanned, Text};

/// Declares structs whose fields are all optional and spelt in camel case.
macro_rules! settings {
    ($($(#[$attribute:meta])* struct $name:ident { $($(#[$field_attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(crate) struct $name { $($(#[$field_attribute])* pub(crate) $field: $type,)* }
    )*};
}
pub(crate) use settings;

settings! {
    struct Metadata {
        name: Text,
        namespace: Text,
        #[serde(rename = "labels")]
        _labels: Pairs,
        #[serde(rename = "annotations")]
        _annotations: Pairs,
    }

    /// An entry of `configMapGenerator` or `secretGenerator`.
    struct DataGenerator {
        name: Text,
        namespace: Text,
        behavior: Text,
        literals: Vec<Text>,
        files: Vec<Text>,
        envs: Vec<Text>,
        env: Text,
        options: GeneratorOptions,
        r#type: Text,
    }

    struct GeneratorOptions {
        labels: Pairs,
        annotations: Pairs,
        disable_name_suffix_hash: bool,
        immutable: bool,
    }

    /// The first five fields are regular expressions.
    struct Selector {
        group: Text,
        version: Text,
        kind: Text,
        name: Text,
        namespace: Text,
        label_selector: Text,
        annotation_selector: Text,
    }

    struct Patch {
        path: Text,
        patch: Text,
        target: Option<Spanned<Selector>>,
        options: PatchOptions,
    }

    #[derive(Copy)]
    struct PatchOptions {
        allow_name_change: bool,
        allow_kind_change: bool,
    }

    struct FieldSpecEntry {
        group: Text,
        version: Text,
        kind: Text,
        path: Text,
        create: bool,
    }

    struct Label {
        pairs: Pairs,
        include_selectors: bool,
        include_templates: bool,
        fields: Vec<FieldSpecEntry>,
    }

    struct Replica {
        name: Text,
        count: Spanned<i64>,
    }

    struct Image {
        name: Text,
        new_name: Text,
        new_tag: Text,
        tag_suffix: Text,
        digest: Text,
    }

    struct Replacement {
        path: Text,
        source: Option<Spanned<ReplacementSource>>,
        source_value: Option<Text>,
        targets: Option<Vec<Spanned<ReplacementTarget>>>,
    }

    struct ReplacementSource {
        group: Text,
        version: Text,
        kind: Text,
        name: Text,
        namespace: Text,
        field_path: Text,
        options: FieldOptions,
    }

    struct ReplacementTarget {
        select: Option<Spanned<Selector>>,
        reject: Vec<Spanned<Selector>>,
        field_paths: Vec<Text>,
        options: FieldOptions,
    }

    struct FieldOptions {
        delimiter: Text,
        index: i64,
        create: bool,
        /// kustomize accepts this and does nothing with it.
        #[serde(rename = "encoding")]
        _encoding: Text,
    }

    struct Var {
        name: Text,
        objref: VarObject,
        fieldref: VarField,
    }

    struct VarObject {
        api_version: Text,
        group: Text,
        version: Text,
        kind: Text,
        name: Text,
        namespace: Text,
    }

    struct VarField {
        field_path: Text,
    }

    struct SortOptions {
        order: Text,
        legacy_sort_options: Option<Spanned<KindOrder>>,
    }

    struct KindOrder {
        order_first: Vec<Text>,
        order_last: Vec<Text>,
    }
}
