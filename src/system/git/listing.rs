//! Git's lists of files, read into records.

use std::fs;

use super::{Repository, answer};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::temporary::Temporary;

pub(super) const SUBMODULE: &str = "160000";
pub(super) const ABSENT: &str = "000000";

/// A file, link or submodule, as a tree or the index has it.
#[derive(Clone)]
pub(super) struct Entry {
    /// From the top of the work tree.
    pub(super) name: Vec<u8>,
    pub(super) mode: String,
    pub(super) id: String,
}

pub(super) struct Indexed {
    pub(super) entry: Entry,
    /// `S` under `skip-worktree`, `M` in a conflict, and in lower case under `assume-unchanged`.
    pub(super) mark: char,
}

impl Indexed {
    pub(super) fn skips_work_tree(&self) -> bool {
        self.mark.eq_ignore_ascii_case(&'S')
    }

    /// Whether `git diff` takes it for unchanged without looking.
    pub(super) fn is_trusted(&self) -> bool {
        self.skips_work_tree() || self.mark.is_ascii_lowercase()
    }
}

pub(super) struct Differing {
    pub(super) old: Entry,
    pub(super) new_mode: String,
}

const RAW_DIFF: [&str; 5] = ["diff", "--raw", "-z", "--no-renames", "--no-abbrev"];

impl Repository {
    pub(super) fn list_index(&self) -> Result<Vec<Indexed>> {
        let read = |[mark, mode, id]: [&str; 3], name: &[u8]| Indexed {
            entry: Entry { name: name.to_vec(), mode: mode.to_owned(), id: id.to_owned() },
            mark: mark.chars().next().unwrap_or('H'),
        };
        Ok(rows(&self.ask(&["ls-files", "-z", "-v", "--stage"])?, read))
    }

    pub(super) fn list_tree(&self, commit: &str) -> Result<Vec<Entry>> {
        let read = |[mode, _, id]: [&str; 3], name: &[u8]| Entry {
            name: name.to_vec(),
            mode: mode.to_owned(),
            id: id.to_owned(),
        };
        Ok(rows(&self.ask(&["ls-tree", "-z", "-r", "--full-tree", commit])?, read))
    }

    /// Between two commits, or under `--cached` between one and the index.
    pub(super) fn list_committed(&self, sides: [&str; 2]) -> Result<Vec<Differing>> {
        let mut git = self.git();
        git.args(RAW_DIFF).arg("--ignore-submodules=none").args(sides).arg("--");
        Ok(differing(&answer(&mut git, Vec::new())?))
    }

    /// Between a commit, or else the index, and the work tree. Git is made to look at the `trusted` files too.
    pub(super) fn list_edited(&self, commit: Option<&str>, trusted: &[&Entry]) -> Result<Vec<Differing>> {
        // `git diff` refreshes the index as it goes, so it gets a copy.
        let scratch = Temporary::folder()?;
        let (index, copy) = (self.index(), scratch.path().join("index"));
        if let Ok(modified) = fs::metadata(&index).and_then(|metadata| metadata.modified()) {
            // By the index's age, git tells which files it has to read again.
            let copied = fs::copy(&index, &copy)
                .and_then(|_| fs::File::options().write(true).open(&copy))
                .and_then(|file| file.set_modified(modified));
            copied.map_err(|error| Diagnostic::error(format_args!("cannot copy git's index: {error}")))?;
        }
        let git = || {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", &copy).args(["-c", "diff.autoRefreshIndex=true"]);
            git
        };
        for flag in ["--no-assume-unchanged", "--no-skip-worktree"].iter().filter(|_| !trusted.is_empty()) {
            answer(git().args(["update-index", flag, "-z", "--stdin"]), names(trusted.iter().copied()))?;
        }
        let listed = answer(git().args(RAW_DIFF).arg("--ignore-submodules=none").args(commit).arg("--"), Vec::new())?;
        Ok(differing(&listed))
    }
}

/// The input of a command with `-z --stdin`.
pub(super) fn names<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<u8> {
    entries.flat_map(|entry| entry.name.iter().copied().chain([0])).collect()
}

/// Each row is some words, a tab and a name.
fn rows<T>(listed: &[u8], read: impl Fn([&str; 3], &[u8]) -> T) -> Vec<T> {
    let row = |row: &[u8]| {
        let (words, name) = row.split_at(memchr::memchr(b'\t', row)?);
        let mut words = std::str::from_utf8(words).ok()?.split(' ');
        Some(read([words.next()?, words.next()?, words.next()?], &name[1..]))
    };
    listed.split(|&byte| byte == 0).filter_map(row).collect()
}

fn differing(listed: &[u8]) -> Vec<Differing> {
    let (mut fields, mut all) = (listed.split(|&byte| byte == 0), Vec::new());
    while let (Some(status), Some(name)) = (fields.next(), fields.next()) {
        let status = String::from_utf8_lossy(status);
        if let [mode, new_mode, id, ..] = status.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
            let old = Entry { name: name.to_vec(), mode: mode.to_owned(), id: id.to_owned() };
            all.push(Differing { old, new_mode: new_mode.to_owned() });
        }
    }
    all
}
