//! `krender edit set`.

use super::{MetadataOptions, or_empty};
use crate::diagnostic::Result;
use crate::edit::generators::Generator;
use crate::edit::{Draft, metadata, overrides, tree};
use crate::kustomize::steps::generate::data::Kind;

#[derive(clap::Subcommand)]
#[command(rename_all = "lower")]
pub(super) enum Set {
    /// Set the new name, tag or digest of images
    Image {
        /// `IMAGE:TAG`, `IMAGE@DIGEST` or `IMAGE=NEW-NAME[:TAG][@DIGEST]`. A `*` keeps that part as it is
        #[arg(value_name = "IMAGE", required = true)]
        images: Vec<String>,
    },
    /// Set the number of replicas of workloads
    Replicas {
        /// A workload's name and its number of replicas
        #[arg(value_name = "NAME=COUNT", required = true)]
        counts: Vec<String>,
    },
    /// Set `namespace`
    Namespace {
        /// An empty one removes the field
        namespace: String,
    },
    /// Set `namePrefix`
    NamePrefix {
        /// An empty one removes the field
        prefix: String,
    },
    /// Set `nameSuffix`
    NameSuffix {
        /// Put `--` before one that starts with a dash
        suffix: String,
    },
    /// Set keys of `commonLabels`
    Label(Pairs),
    /// Set keys of `commonAnnotations`
    Annotation(Pairs),
    /// Replace `buildMetadata`
    BuildMetadata(MetadataOptions),
    /// Change the literals or the namespace of an entry of `configMapGenerator`
    ConfigMap(GeneratorChange),
    /// Change the literals or the namespace of an entry of `secretGenerator`
    Secret(GeneratorChange),
}

#[derive(clap::Args)]
pub(super) struct Pairs {
    /// A key and its value
    #[arg(value_name = "KEY:VALUE", required = true)]
    pub(super) pairs: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct GeneratorChange {
    /// The entry's name
    name: String,
    /// A new value for a key that the entry has
    #[arg(long, value_name = "KEY=VALUE", allow_hyphen_values = true, required_unless_present = "new_namespace")]
    from_literal: Vec<String>,
    /// The entry's namespace
    #[arg(long)]
    namespace: Option<String>,
    /// The namespace to move it to
    #[arg(long, value_name = "NAMESPACE")]
    new_namespace: Option<String>,
}

impl GeneratorChange {
    fn apply(&self, kind: Kind, draft: &mut Draft) -> Result<()> {
        let generator = Generator { kind, name: &self.name, namespace: or_empty(&self.namespace) };
        draft.set_generator(&generator, &self.from_literal, or_empty(&self.new_namespace))
    }
}

impl Set {
    pub(super) fn apply(self, draft: &mut Draft) -> Result<()> {
        let root = &mut draft.root;
        match self {
            Set::Image { images } => overrides::set_images(root, &images)?,
            Set::Replicas { counts } => overrides::set_replicas(root, &counts)?,
            Set::Namespace { namespace } => tree::set_text(root, "namespace", &namespace),
            Set::NamePrefix { prefix } => tree::set_text(root, "namePrefix", &prefix),
            Set::NameSuffix { suffix } => tree::set_text(root, "nameSuffix", &suffix),
            Set::Label(Pairs { pairs }) => metadata::add(root, metadata::LABELS, &metadata::parse(&pairs)?, true)?,
            Set::Annotation(Pairs { pairs }) => {
                let pairs = metadata::parse(&pairs)?;
                metadata::check_keys(&pairs)?;
                metadata::add(root, metadata::ANNOTATIONS, &pairs, true)?;
            }
            Set::BuildMetadata(MetadataOptions { options }) => tree::with_list(root, "buildMetadata", |list| {
                let kept = |option: &String| list.iter().find(|old| old.text() == option).cloned();
                *list = options.iter().map(|option| kept(option).unwrap_or_else(|| tree::string(option))).collect();
            }),
            Set::ConfigMap(change) => change.apply(Kind::ConfigMap, draft)?,
            Set::Secret(change) => change.apply(Kind::Secret, draft)?,
        }
        Ok(())
    }
}
