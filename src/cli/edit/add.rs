//! `krender edit add`.

use super::set::Pairs;
use super::{MetadataOptions, PatchFlags, or_empty};
use crate::diagnostic::Result;
use crate::edit::generators::{Additions, Generator};
use crate::edit::{Draft, metadata};
use crate::kustomize::steps::generate::data::Kind;

#[derive(clap::Subcommand)]
#[command(rename_all = "lower")]
pub(super) enum Add {
    /// Add files, folders or URLs to `resources`
    Resource {
        #[command(flatten)]
        paths: Paths,
        /// Add them as written, whether or not they exist
        #[arg(long = "no-verify")]
        no_verify: bool,
    },
    /// Add folders to `resources`
    Base {
        /// Folders, with commas between them
        #[arg(value_name = "DIR", required = true, value_delimiter = ',')]
        folders: Vec<String>,
    },
    /// Add folders or URLs to `components`
    Component(Paths),
    /// Add files to `generators`
    Generator(Paths),
    /// Add files to `transformers`
    Transformer(Paths),
    /// Add an entry to `patches`
    Patch(PatchFlags),
    /// Add keys to `commonLabels`, or to `labels`
    Label {
        #[command(flatten)]
        pairs: Pairs,
        /// Overwrite a key that is there already
        #[arg(long, short)]
        force: bool,
        /// Add to `labels`, which leaves selectors alone
        #[arg(long = "without-selector")]
        without_selector: bool,
        /// Label pod templates too
        #[arg(long = "include-templates", requires = "without_selector")]
        include_templates: bool,
    },
    /// Add keys to `commonAnnotations`
    Annotation {
        #[command(flatten)]
        pairs: Pairs,
        /// Overwrite a key that is there already
        #[arg(long, short)]
        force: bool,
    },
    /// Add options to `buildMetadata`
    BuildMetadata(MetadataOptions),
    /// Add an entry to `configMapGenerator`, or keys to one
    ConfigMap {
        #[command(flatten)]
        data: Data,
        /// What to do about a base's ConfigMap of the same name
        #[arg(long, value_parser = ["create", "merge", "replace"])]
        behavior: Option<String>,
    },
    /// Add an entry to `secretGenerator`, or keys to one
    Secret {
        #[command(flatten)]
        data: Data,
        /// The type of a new Secret
        #[arg(long = "type", value_name = "TYPE", default_value = "Opaque")]
        secret_type: String,
    },
}

#[derive(clap::Args)]
pub(super) struct Paths {
    /// A path, or a pattern such as `*.yaml`
    #[arg(value_name = "PATH", required = true)]
    pub(super) patterns: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct Data {
    /// The entry's name
    name: String,
    /// The entry's namespace
    #[arg(long)]
    namespace: Option<String>,
    /// A key and its value
    #[arg(long, value_name = "KEY=VALUE", allow_hyphen_values = true)]
    from_literal: Vec<String>,
    /// Files, or patterns. The key is the file's name unless one is given
    #[arg(long, value_name = "[KEY=]FILE", value_delimiter = ',')]
    from_file: Vec<String>,
    /// A file of `KEY=VALUE` lines
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from_literal", "from_file"])]
    from_env_file: Option<String>,
    /// Put no hash of the content after the name
    #[arg(long = "disableNameSuffixHash")]
    without_hash: bool,
}

impl Data {
    fn apply(&self, kind: Kind, behavior: &str, secret_type: &str, draft: &mut Draft) -> Result<()> {
        let additions = Additions {
            literals: &self.from_literal,
            files: &self.from_file,
            env_file: or_empty(&self.from_env_file),
            without_hash: self.without_hash,
            behavior,
            secret_type,
        };
        draft.add_generator(&Generator { kind, name: &self.name, namespace: or_empty(&self.namespace) }, &additions)
    }
}

impl Add {
    pub(super) fn apply(self, draft: &mut Draft) -> Result<()> {
        let (field, paths) = match self {
            Add::Resource { paths, no_verify: true } => ("resources", paths.patterns),
            Add::Resource { paths, .. } => ("resources", draft.existing(&paths.patterns)?),
            Add::Component(paths) => ("components", draft.existing(&paths.patterns)?),
            Add::Generator(paths) => ("generators", draft.matching(&paths.patterns)?),
            Add::Transformer(paths) => ("transformers", draft.matching(&paths.patterns)?),
            Add::Base { folders } => return draft.add_bases(&folders),
            Add::Patch(flags) => return flags.entry().map(|patch| draft.add_patch(patch)),
            Add::Label { pairs, force, without_selector, include_templates } => {
                let pairs = metadata::parse(&pairs.pairs)?;
                return match without_selector {
                    true => metadata::add_without_selector(&mut draft.root, &pairs, include_templates, force),
                    false => metadata::add(&mut draft.root, metadata::LABELS, &pairs, force),
                };
            }
            Add::Annotation { pairs, force } => {
                return metadata::add(&mut draft.root, metadata::ANNOTATIONS, &metadata::parse(&pairs.pairs)?, force);
            }
            Add::BuildMetadata(MetadataOptions { options }) => return draft.add_new("buildMetadata", &options),
            Add::ConfigMap { data, behavior } => return data.apply(Kind::ConfigMap, or_empty(&behavior), "", draft),
            Add::Secret { data, secret_type } => return data.apply(Kind::Secret, "", &secret_type, draft),
        };
        draft.add_paths(field, &paths);
        Ok(())
    }
}
