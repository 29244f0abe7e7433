//! A Secret that is generated from a file that git ignores. A gate still renders it, with placeholders for its values.

use std::path::{Path, PathBuf};

use super::{Folder, Loader};
use crate::diagnostic::Result;
use crate::diagnostic::secrets::placeholder;
use crate::diagnostic::source::{decode, display_path};
use crate::util::paths::join_cleanly;
use crate::yaml::de::Text;

/// How a generator reads a file.
#[derive(Clone, Copy)]
pub(crate) enum SecretForm {
    Whole,
    Env,
}

impl Loader {
    /// The same as [`Loader::bytes`], for the generator of a Secret.
    pub(crate) fn secret_bytes(&self, folder: &Folder, entry: &Text, form: SecretForm) -> Result<(PathBuf, Vec<u8>)> {
        self.bytes(folder, entry).or_else(|refusal| {
            let view = self.view_of(folder);
            let real = view.destination(&join_cleanly(&folder.path, Path::new(&**entry)));
            let content = view.read_ignored(&real).ok_or(refusal)?;
            self.check_within(folder, entry, &real)?;
            let value = placeholder(&display_path(&real));
            let stand_in = match form {
                SecretForm::Whole => value,
                SecretForm::Env => {
                    decode(content).0.lines().filter_map(name).map(|it| format!("{it}={value}\n")).collect()
                }
            };
            Ok((real, stand_in.into_bytes()))
        })
    }
}

/// The variable that a line sets, which references to the Secret's keys need. A line of base64 sets none.
fn name(line: &str) -> Option<&str> {
    let (name, value) = line.trim_start().split_once('=')?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let is_padding =
        value.trim_end().bytes().all(|byte| byte == b'=') && name.contains(|c: char| c.is_ascii_lowercase());
    (is_name && !is_padding).then_some(name)
}
