//! `krender edit remove`.

use super::add::Paths;
use super::{MetadataOptions, PatchFlags, or_empty};
use crate::diagnostic::Result;
use crate::edit::generators::Generator;
use crate::edit::{Draft, metadata};
use crate::kustomize::steps::generate::data::Kind;

#[derive(clap::Subcommand)]
#[command(rename_all = "lower")]
pub(super) enum Remove {
    /// Remove entries of `resources`
    Resource(Paths),
    /// Remove entries of `transformers`
    Transformer(Paths),
    /// Remove the entry of `patches` that has exactly these fields
    Patch(PatchFlags),
    /// Remove keys of `commonLabels`
    Label(Keys),
    /// Remove keys of `commonAnnotations`
    Annotation(Keys),
    /// Remove options of `buildMetadata`
    BuildMetadata(MetadataOptions),
    /// Remove entries of `configMapGenerator`
    ConfigMap(Names),
    /// Remove entries of `secretGenerator`
    Secret(Names),
}

#[derive(clap::Args)]
pub(super) struct Keys {
    /// Keys, with commas between them
    #[arg(value_name = "KEY", required = true, value_delimiter = ',')]
    keys: Vec<String>,
    /// Pass over a key that is not there
    #[arg(long, short)]
    ignore_non_existence: bool,
}

#[derive(clap::Args)]
pub(super) struct Names {
    /// Names, with commas between them
    #[arg(value_name = "NAME", required = true, value_delimiter = ',')]
    names: Vec<String>,
    /// The entries' namespace
    #[arg(long)]
    namespace: Option<String>,
}

impl Names {
    fn of(&self, kind: Kind) -> Vec<Generator<'_>> {
        self.names.iter().map(|name| Generator { kind, name, namespace: or_empty(&self.namespace) }).collect()
    }
}

impl Remove {
    pub(super) fn apply(self, draft: &mut Draft) -> Result<()> {
        let mut remove_keys =
            |field, keys: Keys| metadata::remove(&mut draft.root, field, &keys.keys, keys.ignore_non_existence);
        match self {
            Remove::Label(keys) => remove_keys(metadata::LABELS, keys),
            Remove::Annotation(keys) => remove_keys(metadata::ANNOTATIONS, keys),
            Remove::Resource(paths) => draft.remove_matching("resources", &paths.patterns),
            Remove::Transformer(paths) => draft.remove_matching("transformers", &paths.patterns),
            Remove::Patch(flags) => flags.entry().map(|patch| draft.remove_patch(&patch)),
            Remove::BuildMetadata(MetadataOptions { options }) => draft.remove_matching("buildMetadata", &options),
            Remove::ConfigMap(names) => draft.remove_generators(&names.of(Kind::ConfigMap)),
            Remove::Secret(names) => draft.remove_generators(&names.of(Kind::Secret)),
        }
    }
}
