//! The entries of `configMapGenerator` and `secretGenerator`.

use super::{Draft, tree};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::file::GeneratorOptions;
use crate::kustomize::steps::generate::data::{self, Kind};
use crate::yaml::Node;

/// Which entry is meant.
pub(crate) struct Generator<'a> {
    pub(crate) kind: Kind,
    pub(crate) name: &'a str,
    pub(crate) namespace: &'a str,
}

/// What to add to an entry. An empty text adds nothing.
pub(crate) struct Additions<'a> {
    pub(crate) literals: &'a [String],
    /// Patterns, each after an optional `key=`.
    pub(crate) files: &'a [String],
    pub(crate) env_file: &'a str,
    pub(crate) behavior: &'a str,
    /// Only for a new entry.
    pub(crate) secret_type: &'a str,
    pub(crate) without_hash: bool,
}

impl Generator<'_> {
    fn field(&self) -> &'static str {
        if self.kind == Kind::Secret { "secretGenerator" } else { "configMapGenerator" }
    }

    fn is(&self, entry: &Node) -> bool {
        let effective = |namespace| if namespace == "default" { "" } else { namespace };
        tree::text(entry, "name") == self.name && effective(tree::text(entry, "namespace")) == effective(self.namespace)
    }

    fn missing(&self, root: &Node) -> Diagnostic {
        let namespace = if self.namespace.is_empty() { "default" } else { self.namespace };
        let entries = tree::items(root, self.field());
        let names = || entries.iter().map(|entry| tree::text(entry, "name"));
        let error = Diagnostic::error(format_args!("`{}` has no `{}` in `{namespace}`", self.field(), self.name));
        match names().any(|name| name == self.name) {
            true => error.hint("pass its `--namespace`"),
            false => error.suggest(self.name, names()),
        }
    }
}

impl Draft<'_> {
    pub(crate) fn add_generator(&mut self, generator: &Generator, additions: &Additions) -> Result<()> {
        let files = self.file_sources(additions.files)?;
        let envs = Vec::from_iter((!additions.env_file.is_empty()).then(|| additions.env_file.to_owned()));
        if files.is_empty() && envs.is_empty() && additions.literals.is_empty() {
            return Err(Diagnostic::error("there is nothing to add")
                .hint("pass `--from-literal`, `--from-file` or `--from-env-file`"));
        }
        if !tree::items(&self.root, generator.field()).iter().any(|entry| generator.is(entry)) {
            let fields =
                [("name", generator.name), ("namespace", generator.namespace), ("type", additions.secret_type)];
            tree::with_list(&mut self.root, generator.field(), |entries| entries.push(tree::texts(fields)));
        }
        self.change_generator(generator, |entry| {
            if !additions.behavior.is_empty() {
                tree::set_text(entry, "behavior", additions.behavior);
            }
            for (field, values) in [("literals", additions.literals), ("files", &files), ("envs", &envs)] {
                tree::with_list(entry, field, |list| list.extend(values.iter().map(|value| tree::string(value))));
            }
            if additions.without_hash {
                // kustomize drops the entry's other options here.
                tree::with_field(entry, "options", |options| {
                    ["labels", "annotations", "immutable"].into_iter().for_each(|field| tree::remove(options, field));
                    tree::set(options, "disableNameSuffixHash", tree::yes());
                });
            }
            Ok(())
        })
    }

    fn file_sources(&mut self, sources: &[String]) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for source in sources {
            let (key, pattern) = source.split_once('=').unwrap_or(("", source));
            match &self.matching(&[pattern.to_owned()])?[..] {
                matches if key.is_empty() => files.extend_from_slice(matches),
                [only] => files.push(format!("{key}={only}")),
                matches => {
                    let message = format!("`{key}` needs one file, and `{pattern}` matches {}", matches.len());
                    return Err(Diagnostic::error(message));
                }
            }
        }
        Ok(files)
    }

    /// Changes the values of keys that exist, and the namespace unless the new one is empty.
    pub(crate) fn set_generator(&mut self, generator: &Generator, literals: &[String], namespace: &str) -> Result<()> {
        self.change_generator(generator, |entry| {
            if !namespace.is_empty() {
                tree::set_text(entry, "namespace", namespace);
            }
            tree::with_list(entry, "literals", |old| literals.iter().try_for_each(|new| set_literal(old, new)))
        })
    }

    /// Generates the changed entry too, so that a repeated key or a missing file fails now.
    fn change_generator(&mut self, generator: &Generator, change: impl FnOnce(&mut Node) -> Result<()>) -> Result<()> {
        let changed = tree::with_list(&mut self.root, generator.field(), |entries| {
            let entry = entries.iter_mut().find(|entry| generator.is(entry))?;
            Some(change(entry).map(|()| entry.clone()))
        });
        let entry = changed.ok_or_else(|| generator.missing(&self.root))??;
        let findings = &mut Vec::new();
        let mut cx = Context::new(self.snapshot, self.folder, findings);
        data::generate(generator.kind, &cx.lenient(&entry)?, entry.span, &GeneratorOptions::default(), &mut cx)
            .map(drop)
    }

    /// It is an error only if none of them is there.
    pub(crate) fn remove_generators(&mut self, generators: &[Generator]) -> Result<()> {
        let is_missing = |generator: &&Generator| {
            !tree::items(&self.root, generator.field()).iter().any(|entry| generator.is(entry))
        };
        let missing: Vec<_> =
            generators.iter().filter(is_missing).map(|generator| generator.missing(&self.root)).collect();
        if let Some(first) = missing.first().filter(|_| missing.len() == generators.len()) {
            return Err(first.clone());
        }
        missing.iter().for_each(|error| self.warn(error));
        for generator in generators {
            tree::with_list(&mut self.root, generator.field(), |entries| entries.retain(|entry| !generator.is(entry)));
        }
        Ok(())
    }
}

fn set_literal(literals: &mut [Node], new: &str) -> Result<()> {
    let Some((key, _)) = new.split_once('=').filter(|(_, value)| !value.contains('=')) else {
        return Err(Diagnostic::error("`--from-literal` takes `key=value`, with one `=`"));
    };
    let keys: Vec<&str> = literals.iter().map(|old| old.text().split('=').next().unwrap_or_default()).collect();
    let Some(at) = keys.iter().position(|&old| old == key) else {
        let error = Diagnostic::error(format_args!("this generator has no literal `{key}`"));
        return Err(error.suggest(key, keys).hint("`edit add` adds a key"));
    };
    tree::replace_text(&mut literals[at], new);
    Ok(())
}
