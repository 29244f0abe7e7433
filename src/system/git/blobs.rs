//! Reading files from git as a checkout would write them: with their line ends, encodings and filters.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::listing::{Entry, names};
use super::{Repository, answer, path_of};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::process::Command;
use crate::system::temporary::Temporary;
use crate::util::limits::FILE_BYTES;
use crate::util::lock;

const LINK: &str = "120000";
const EXECUTABLE: &str = "100755";

#[derive(Clone)]
pub(crate) struct Blob {
    store: Arc<Store>,
    /// Into the store's entries.
    position: usize,
}

/// Some files of one version of one repository.
pub(super) struct Store {
    repository: Repository,
    entries: Vec<Entry>,
    attributes: Attributes,
    conversions: OnceLock<Result<Conversions>>,
    batch: Mutex<Option<Batch>>,
}

/// By a file's name, the attributes that make a checkout convert it. Other files are left out.
pub(super) type Conversions = HashMap<Vec<u8>, String>;

/// A work tree with nothing but the `.gitattributes` of a version, or `None` if those on the disk are the same.
pub(super) struct Attributes(Option<Temporary>);

impl Attributes {
    pub(super) const ON_DISK: Attributes = Attributes(None);

    pub(super) fn of(repository: &Repository, files: &[&Entry]) -> Result<Self> {
        let folder = Temporary::folder()?;
        for file in files {
            let (name, content) = (path_of(&file.name), repository.ask(&["cat-file", "blob", &file.id])?);
            folder.write(&name, &content).map_err(|error| Diagnostic::cannot_write(&name, &error))?;
        }
        Ok(Attributes(Some(folder)))
    }

    fn git(&self, repository: &Repository) -> Command {
        let mut git = repository.git();
        if let Some(folder) = self.0.as_ref().map(Temporary::path) {
            git.current_dir(folder).env("GIT_DIR", &repository.git_dir).env("GIT_WORK_TREE", folder);
            // For a folder with no `.gitattributes`, git would look in the index.
            git.env("GIT_INDEX_FILE", folder.join(".no-index"));
        }
        git
    }

    pub(super) fn conversions<'a>(
        &self,
        repository: &Repository,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Result<Conversions> {
        const ASKED: [&str; 5] = ["text", "eol", "filter", "ident", "working-tree-encoding"];
        let settings = repository.ask(&["config", "--get-regexp", r"^core\.(autocrlf|eol)$"]).unwrap_or_default();
        let is_plain = |setting: &str| [" false", " input", " lf"].iter().any(|value| setting.ends_with(value));
        let converts_text = cfg!(windows) || !String::from_utf8_lossy(&settings).lines().all(is_plain);

        let listed = answer(self.git(repository).args(["check-attr", "-z", "--stdin"]).args(ASKED), names(entries))?;
        let fields: Vec<&[u8]> = listed.split(|&byte| byte == 0).collect();
        let mut conversions = Conversions::default();
        for file in fields.chunks_exact(3 * ASKED.len()) {
            let values = Vec::from_iter(file.chunks(3).map(|row| String::from_utf8_lossy(row[2])));
            if converts_text || values[1..].iter().any(|value| !matches!(&**value, "unspecified" | "unset" | "lf")) {
                conversions.insert(file[0].to_vec(), values.join(" "));
            }
        }
        Ok(conversions)
    }
}

impl Store {
    pub(super) fn blobs(repository: &Repository, entries: Vec<Entry>, attributes: Attributes) -> Vec<Blob> {
        let (repository, conversions, batch) = (repository.clone(), OnceLock::new(), Mutex::default());
        let store = Arc::new(Store { repository, entries, attributes, conversions, batch });
        (0..store.entries.len()).map(|position| Blob { store: store.clone(), position }).collect()
    }

    fn read_converted(&self, entry: &Entry) -> Result<Option<Vec<u8>>> {
        let ask = || self.attributes.conversions(&self.repository, self.entries.iter());
        if entry.mode == LINK
            || !self.conversions.get_or_init(ask).as_ref().map_err(Clone::clone)?.contains_key(&entry.name)
        {
            return Ok(None);
        }
        // In a batch, git would state the size from before the conversion.
        let mut git = self.attributes.git(&self.repository);
        git.args(["cat-file", "--filters", "--path"]).arg(path_of(&entry.name)).arg(&entry.id);
        answer(&mut git, Vec::new()).map(Some)
    }

    fn read_as_stored(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let mut guard = lock(&self.batch);
        let mut batch = guard.take().map_or_else(|| Batch::start(&self.repository), Ok)?;
        // After a fault, the rest of the answer would be taken for the next.
        let content = batch.read(&entry.id)?;
        *guard = Some(batch);
        Ok(content)
    }
}

impl Blob {
    fn entry(&self) -> &Entry {
        &self.store.entries[self.position]
    }

    pub(super) fn path(&self) -> std::path::PathBuf {
        self.store.repository.place(&self.entry().name)
    }

    pub(crate) fn is_link(&self) -> bool {
        self.entry().mode == LINK
    }

    pub(crate) fn is_executable(&self) -> bool {
        self.entry().mode == EXECUTABLE
    }

    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        match self.store.read_converted(self.entry()) {
            Ok(Some(content)) if content.len() as u64 > FILE_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            Ok(Some(content)) => Ok(content),
            Ok(None) => self.store.read_as_stored(self.entry()),
            Err(error) => Err(io::Error::other(format!("{error}: {}", error.notes.join(" ")))),
        }
    }
}

pub(super) fn is_attributes_file(entry: &Entry) -> bool {
    entry.name.ends_with(b".gitattributes") && path_of(&entry.name).ends_with(Path::new(".gitattributes"))
}

/// A running `git cat-file --batch`.
struct Batch {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn start(repository: &Repository) -> io::Result<Self> {
        log::info!("started `git cat-file`");
        let mut child = repository.git().args(["cat-file", "--batch"]).start(Stdio::null())?;
        let (questions, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Batch { child, questions, answers: BufReader::new(answers) })
    }

    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.questions.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("this clone lacks its content, as a partial clone may"))?;
        if size > FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // A line end follows the content.
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
