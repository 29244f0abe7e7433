//! The fields that list paths: `resources`, `components`, `generators` and `transformers`.

use super::{Draft, entry, glob, tree};
use crate::diagnostic::{Diagnostic, Result, secrets};

/// A build reads `bases` as the end of `resources`.
fn parts(field: &str) -> Vec<&str> {
    if field == "resources" { vec![field, "bases"] } else { vec![field] }
}

impl Draft<'_> {
    /// The files that match. A pattern that matches none has to be a URL that can be fetched.
    pub(crate) fn existing(&self, patterns: &[String]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for pattern in patterns {
            let matches = glob::expand(&self.loader.view, pattern)?;
            if matches.is_empty() {
                match self.loader.fetch(self.folder, &entry(pattern)) {
                    Some(fetched) => drop(fetched?),
                    None => drop(self.loader.find(self.folder, &entry(pattern))?),
                }
                paths.push(pattern.clone());
            }
            paths.extend(matches);
        }
        Ok(paths)
    }

    /// The files that match. A pattern that matches none gets a warning.
    pub(crate) fn matching(&mut self, patterns: &[String]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for pattern in patterns {
            let matches = glob::expand(&self.loader.view, pattern)?;
            if matches.is_empty() {
                self.warn(format_args!("no file matches `{pattern}`"));
            }
            paths.extend(matches);
        }
        Ok(paths)
    }

    fn listed(&self, field: &str) -> foldhash::HashSet<String> {
        let items = parts(field).into_iter().flat_map(|part| tree::items(&self.root, part));
        items.map(|item| item.text().to_owned()).collect()
    }

    pub(crate) fn add_paths(&mut self, field: &str, paths: &[String]) {
        let (mut listed, mut new, own_name) = (self.listed(field), Vec::new(), self.name);
        for path in paths.iter().filter(|path| *path != own_name) {
            if listed.insert(path.clone()) {
                new.push(tree::string(path));
            } else {
                self.warn(format_args!("`{field}` has `{}` already", secrets::mask_urls(path)));
            }
        }
        let last_part = parts(field).into_iter().rfind(|part| !tree::items(&self.root, part).is_empty());
        tree::with_list(&mut self.root, last_part.unwrap_or(field), |list| list.extend(new));
    }

    /// Like [`Self::add_paths`], where a repeat is an error.
    pub(crate) fn add_new(&mut self, field: &str, values: &[String]) -> Result<()> {
        let mut listed = self.listed(field);
        if let Some(repeat) = values.iter().find(|value| !listed.insert((*value).clone())) {
            return Err(Diagnostic::error(format_args!("`{field}` has `{repeat}` already")));
        }
        self.add_paths(field, values);
        Ok(())
    }

    pub(crate) fn add_bases(&mut self, paths: &[String]) -> Result<()> {
        for path in paths {
            self.loader.find(self.folder, &entry(path))?;
        }
        self.add_new("resources", paths)
    }

    pub(crate) fn remove_matching(&mut self, field: &str, patterns: &[String]) -> Result<()> {
        for pattern in patterns {
            let glob = glob::matcher(pattern)?;
            if !self.listed(field).iter().any(|listed| glob.matches(listed)) {
                self.warn(format_args!("nothing in `{field}` matches `{}`", secrets::mask_urls(pattern)));
            }
            for part in parts(field) {
                tree::with_list(&mut self.root, part, |list| list.retain(|item| !glob.matches(item.text())));
            }
        }
        Ok(())
    }
}
