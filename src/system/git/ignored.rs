//! The files that git ignores, and the text of a commit's files.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::listing::SUBMODULE;
use super::{Repository, path_of};
use crate::diagnostic::Result;

impl Repository {
    /// The untracked files and folders that git ignores, those of submodules too.
    pub(crate) fn ignored(&self) -> Result<Vec<PathBuf>> {
        let listed = self.ask(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        let mut ignored = Vec::from_iter(self.paths(&listed));
        if self.top.join(".gitmodules").exists() {
            for indexed in self.list_index()?.iter().filter(|indexed| indexed.entry.mode == SUBMODULE) {
                if let Some(submodule) = Repository::at(&self.place(&indexed.entry.name)) {
                    ignored.extend(submodule.ignored().unwrap_or_default());
                }
            }
        }
        Ok(ignored)
    }

    /// The other untracked files that the rules of a commit would ignore.
    pub(crate) fn ignored_at(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let mut rules = Vec::new();
        for entry in self.list_tree(commit)? {
            let file = self.place(&entry.name);
            if let Some(folder) = file.parent().filter(|_| file.ends_with(".gitignore")) {
                rules.push(read_rules(folder, &self.ask(&["cat-file", "blob", &entry.id])?));
            }
        }
        // The nearest rules decide, and the clone's and the user's come last.
        rules.sort_by_key(|rules| std::cmp::Reverse(rules.path().as_os_str().len()));
        rules.push(read_rules(&self.top, &self.own_ignore_rules()));
        let users = ignore::gitignore::gitconfig_excludes_path().and_then(|file| std::fs::read(file).ok());
        rules.push(read_rules(&self.top, &users.unwrap_or_default()));
        let is_ignored = |file: &PathBuf| {
            let above = rules.iter().filter(|rules| file.starts_with(rules.path()));
            let mut verdicts = above.map(|rules| rules.matched_path_or_any_parents(file, false));
            verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
        };
        let untracked = self.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok(self.paths(&untracked).filter(is_ignored).collect())
    }

    /// The text files of a commit that hold `word` in any case, each with its path from the top.
    pub(crate) fn files_holding(&self, commit: &str, word: &str) -> Vec<(PathBuf, String)> {
        let listed = self.ask(&["grep", "-z", "-l", "-I", "-i", "-F", "-e", word, commit, "--"]).unwrap_or_default();
        let mut files = Vec::new();
        for object in listed.split(|&byte| byte == 0) {
            let Some(name) = object.get(commit.len() + 1..) else { continue };
            if let Ok(content) = self.ask(&["cat-file", "blob", &String::from_utf8_lossy(object)]) {
                files.push((path_of(name), String::from_utf8_lossy(&content).into_owned()));
            }
        }
        files
    }
}

fn read_rules(folder: &Path, content: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in String::from_utf8_lossy(content).lines() {
        // Like git, pass over a pattern that makes no sense.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
