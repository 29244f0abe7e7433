//! `.helmignore`. It looks like `.gitignore`, but the first rule that fits decides, and `!` drops all that does not fit.

use crate::go::glob::Glob;
use crate::go::path::base;
use crate::template::{Error, Result};

const ALWAYS: &str = "templates/.?*";

pub(crate) struct HelmIgnore(Vec<IgnoreRule>);

struct IgnoreRule {
    glob: Glob,
    is_negated: bool,
    is_for_folders: bool,
    is_for_whole_path: bool,
}

impl HelmIgnore {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).chain([ALWAYS]);
        let rules = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
            if line.contains("**") {
                return Err(Error::failed(format_args!("helm takes no `**` in `.helmignore`, as in `{line}`")));
            }
            let pattern = line.strip_prefix('!').unwrap_or(line);
            let pattern = pattern.strip_suffix('/').unwrap_or(pattern);
            let glob = Glob::plain(pattern.strip_prefix('/').unwrap_or(pattern));
            Ok(IgnoreRule {
                glob: glob.ok_or_else(|| Error::unsupported(format_args!("the pattern `{line}` in `.helmignore`")))?,
                is_negated: line.starts_with('!'),
                is_for_folders: line.ends_with('/'),
                is_for_whole_path: pattern.contains('/'),
            })
        });
        rules.collect::<Result<_>>().map(Self)
    }

    /// `path` leads from the top chart's folder. The rules of a subchart do not count.
    pub(crate) fn covers(&self, path: &str, is_folder: bool) -> bool {
        let name = base(path);
        self.0.iter().any(|rule| {
            let fits = (is_folder || !rule.is_for_folders)
                && rule.glob.matches(if rule.is_for_whole_path { path } else { name });
            fits != rule.is_negated
        })
    }
}
