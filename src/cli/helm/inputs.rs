//! The files that flags name: a path, a URL, or `-` for standard input.

use std::path::Path;
use std::sync::Mutex;

use crate::diagnostic::secrets::mask_urls;
use crate::diagnostic::source::SourceName;
use crate::fetch::{Fetcher, is_http};
use crate::kustomize::load::unreadable;
use crate::system::files::View;
use crate::system::process::read_at_most;
use crate::template::{Error, Result};
use crate::util::lock;

const MOST_STDIN_MIB: u64 = 256;

#[derive(Default)]
pub(super) struct Inputs {
    /// Kept, since helm may yet have to be given the same.
    stdin: Mutex<Option<Vec<u8>>>,
}

impl Inputs {
    pub(super) fn read(&self, name: &str, fetcher: &Fetcher) -> Result<(SourceName, Vec<u8>)> {
        if name.trim() == "-" {
            return Ok((SourceName::Label("standard input".to_owned()), self.read_stdin()?));
        }
        if is_http(name) {
            let content = fetcher.file(name).map_err(|error| error.diagnostic)?;
            return Ok((SourceName::Answer(mask_urls(name).into_owned()), content));
        }
        let (disk, path) = (View::disk(), Path::new(name));
        match name.split_once("://") {
            Some((scheme, _)) if !disk.exists(path) => Err(Error::unsupported(format_args!("a `{scheme}:` file"))),
            _ => {
                let content = disk.read_given(path).map_err(|error| unreadable(&disk, path, name, &error))?;
                Ok((SourceName::File(disk.absolute(path)), content))
            }
        }
    }

    /// A second reader finds it at its end.
    fn read_stdin(&self) -> Result<Vec<u8>> {
        let mut kept = lock(&self.stdin);
        if kept.is_some() {
            return Ok(Vec::new());
        }
        let content = read_at_most(std::io::stdin(), MOST_STDIN_MIB);
        let content = content.map_err(|error| Error::failed(format_args!("cannot read standard input: {error}")))?;
        Ok(kept.insert(content).clone())
    }

    pub(super) fn taken_stdin(&self) -> Option<Vec<u8>> {
        lock(&self.stdin).take()
    }
}
