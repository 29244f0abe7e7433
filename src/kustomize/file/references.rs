//! Which fields name files. A root's inputs and `localize` both go by this one list.

use super::helm::{Chart, Globals};
use super::{DataGenerator, Kustomization, Replacement, is_inline, settings};
use crate::yaml::Node;
use crate::yaml::de::{self, Rules, Spanned, Text};

/// What an entry's text names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    File,
    /// A file, after an optional `key=`.
    KeyedFile,
    /// A file of resources, or a kustomization.
    Resource,
    /// Plugins' settings: inline, in a file, or built by a kustomization.
    Plugins,
    ChartHome,
}

pub(crate) struct Reference {
    pub(crate) entry: Text,
    pub(crate) role: Role,
}

impl Reference {
    /// The path or URL, if it names a single file and nothing else.
    pub(crate) fn file(&self) -> Option<&str> {
        match self.role {
            Role::File => Some(&self.entry),
            Role::KeyedFile => Some(self.entry.split_once('=').map_or(&self.entry, |(_, path)| path)),
            Role::Resource | Role::Plugins | Role::ChartHome => None,
        }
    }
}

#[derive(Default)]
struct ReferenceList(Vec<Reference>);

impl ReferenceList {
    fn add<'a>(&mut self, role: Role, entries: impl IntoIterator<Item = &'a Text>) {
        let written = entries.into_iter().filter(|entry| !entry.is_empty());
        self.0.extend(written.map(|entry| Reference { entry: entry.clone(), role }));
    }

    fn generator(&mut self, generator: &DataGenerator) {
        self.add(Role::File, [&generator.env].into_iter().chain(&generator.envs));
        self.add(Role::KeyedFile, &generator.files);
    }

    fn chart(&mut self, chart: &Chart) {
        self.add(Role::File, [&chart.values_file].into_iter().chain(&chart.additional_values_files));
    }

    fn strategic_patches(&mut self, entries: &[Text]) {
        self.add(Role::File, entries.iter().filter(|entry| !is_inline(entry)));
    }
}

impl Kustomization {
    pub(crate) fn references(&self) -> Vec<Reference> {
        let mut list = ReferenceList::default();
        list.add(Role::Resource, self.resources.iter().chain(&self.bases).chain(&self.components));
        list.add(Role::File, self.crds.iter().chain(&self.configurations).chain(self.openapi.get("path")));
        self.config_map_generator.iter().chain(&self.secret_generator).for_each(|it| list.generator(it));
        self.helm_charts.iter().for_each(|chart| list.chart(chart));
        list.add(Role::ChartHome, self.helm_globals.iter().map(|globals| &globals.chart_home));
        list.add(Role::File, self.helm_chart_inflation_generator.iter().map(|old| &old.values));
        list.add(Role::ChartHome, self.helm_chart_inflation_generator.iter().map(|old| &old.chart_home));
        list.add(Role::File, self.patches.iter().chain(&self.patches_json6902).map(|patch| &patch.path));
        list.strategic_patches(&self.patches_strategic_merge);
        list.add(Role::File, self.replacements.iter().map(|replacement| &replacement.path));
        list.add(Role::Plugins, self.generators.iter().chain(&self.transformers).chain(&self.validators));
        list.0
    }
}

settings! {
    struct Paths {
        path: Text,
        paths: Vec<Text>,
        replacements: Vec<Spanned<Replacement>>,
        target_file_path: Text,
    }
}

/// The same for the settings of a built-in plugin. Those that cannot be read name nothing: the build fails on them.
pub(crate) fn of_builtin(config: &Node) -> Vec<Reference> {
    fn read<T: Default + serde::de::DeserializeOwned>(config: &Node) -> T {
        de::from_node(config, Rules::Lenient, &mut Vec::new()).unwrap_or_default()
    }
    let (mut list, paths) = (ReferenceList::default(), || read::<Paths>(config));
    match config.text_at(&["kind"]) {
        "ConfigMapGenerator" | "SecretGenerator" => list.generator(&read(config)),
        "HelmChartInflationGenerator" => {
            list.chart(&read(config));
            list.add(Role::ChartHome, [&read::<Globals>(config).chart_home]);
        }
        "PatchTransformer" | "PatchJson6902Transformer" => list.add(Role::File, [&paths().path]),
        "PatchStrategicMergeTransformer" => list.strategic_patches(&paths().paths),
        "ReplacementTransformer" => list.add(Role::File, paths().replacements.iter().map(|it| &it.path)),
        "ValueAddTransformer" => list.add(Role::File, [&paths().target_file_path]),
        _ => {}
    }
    list.0
}
