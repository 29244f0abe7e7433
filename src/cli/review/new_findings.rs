//! What `check --since --new-only` finds, for the page of a diff.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::settings::Given;
use crate::diagnostic::Report;
use crate::diagnostic::source::Sources;
use crate::report::diff::html::NewFindings;
use crate::review::check::{Novelty, check};
use crate::session::settings::Purpose;
use crate::system::files::View;

/// The check has a session of its own, since its policy would change the diff's hazards and its status.
pub(super) fn of_change(given: &Given, within: &[PathBuf]) -> NewFindings {
    if given.opening.base.is_none() {
        return NewFindings::NoRevision;
    }
    let sources = Arc::new(Sources::default());
    let session = Given { purpose: Purpose::Check, ..given.clone() }.open(View::disk(), &sources);
    match session.and_then(|mut session| check(&session.revisions()?, within, Novelty::NewOnly)) {
        Ok(checked) => NewFindings::Checked(Box::new(checked)),
        Err(error) => NewFindings::Failed(Report::new(error, &sources)),
    }
}
