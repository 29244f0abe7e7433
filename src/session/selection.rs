//! Choosing targets: those in some folders, those that read some files, or those that a change reaches.

mod apps;
mod request;
mod roots;

pub(crate) use apps::AppPattern;
pub(crate) use request::{Reach, Request, Selected, Selection};

use super::revisions::Revisions;
use crate::diagnostic::Result;

pub(crate) fn select(revisions: &Revisions, request: Request) -> Result<Selection> {
    let apps = apps::select(revisions, request)?;
    let mut selection = roots::select(revisions, request, !apps.is_empty())?;
    selection.targets.extend(apps);
    selection.unread = apps::unread(revisions, selection.unread);
    Ok(selection)
}
