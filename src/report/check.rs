//! The formats of `check`.

pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod json;
pub(crate) mod sarif;
pub(crate) mod text;

use foldhash::HashMap;

use crate::diagnostic::Report;
use crate::review::causes::{self, Cause};
use crate::review::check::Checked;
use crate::session::config;
use crate::system::cache::sha256_hex;
use crate::system::files::View;
use crate::system::git::Repository;
use crate::util::paths::with_slashes;

/// What stands for the code of an error that has none.
const NO_CODE: &str = "build-error";

/// One line for each finding, as editors read it.
pub(crate) fn lines(checked: &Checked) -> String {
    causes_and_remarks(checked).iter().map(|cause| cause.report.one_line() + "\n").collect()
}

fn causes_and_remarks(checked: &Checked) -> Vec<Cause> {
    let remarks = checked.remarks.iter().map(|it| Cause { report: it.clone(), roots: Vec::new(), stops: false });
    remarks.chain(causes::merged(&checked.findings)).collect()
}

/// A finding as a forge shows it, beside its line.
pub(crate) struct Annotation {
    report: Report,
    /// The same, with a note that names its roots.
    report_with_roots: Report,
    place: RepositoryPlace,
    /// It stays the same while lines move. It is made of masked text, so it tells no secret.
    fingerprint: String,
}

/// A forge shows a finding only in a file of the repository.
struct RepositoryPlace {
    /// From its top.
    path: String,
    line: usize,
    column: usize,
}

/// The first of a finding's places that is in the repository, or else the top of its root or of the settings.
fn place_of(cause: &Cause, view: &View) -> RepositoryPlace {
    let own_top = Repository::around(&view.here).map(|repository| repository.top);
    let from_top = |file: &str| {
        let path = Some(view.destination(file.as_ref())).filter(|path| view.is_file(path))?;
        let top =
            own_top.clone().filter(|top| path.starts_with(top)).or_else(|| Some(Repository::around(&path)?.top))?;
        Some(with_slashes(path.strip_prefix(top).ok()?))
    };
    for place in cause.report.places() {
        if let Some(path) = from_top(&place.file) {
            return RepositoryPlace { path, line: place.line, column: place.column() };
        }
    }
    // Outside any repository, a file goes by the name that messages give it.
    if let Some(place) = cause.report.place().filter(|_| own_top.is_none()) {
        return RepositoryPlace { path: place.file.clone(), line: place.line, column: place.column() };
    }
    let of_root = cause.roots.iter().find_map(|root| from_top(&format!("{root}/kustomization.yaml")));
    RepositoryPlace { path: of_root.unwrap_or_else(|| config::FILE_NAME.to_owned()), line: 1, column: 1 }
}

pub(crate) fn annotations(checked: &Checked, view: &View) -> Vec<Annotation> {
    let mut repeats: HashMap<String, usize> = HashMap::default();
    let mut annotations = Vec::new();
    for cause in causes_and_remarks(checked) {
        let report = &cause.report;
        let place = place_of(&cause, view);
        let identity = [report.code().unwrap_or_default(), &place.path, report.message()].join("\n");
        let repeat = repeats.entry(identity.clone()).or_default();
        *repeat += 1;
        annotations.push(Annotation {
            report_with_roots: cause.naming_roots(),
            place,
            fingerprint: sha256_hex(format!("{identity}\n{repeat}").as_bytes()),
            report: cause.report,
        });
    }
    annotations
}

impl Annotation {
    /// The message with its notes and hints.
    fn full_text(&self) -> String {
        let report = &self.report_with_roots;
        let mut text = report.message().to_owned();
        if let Some(place) = report.place_of_rule() {
            text.push_str(&format!("\nnote: the rule is at {place}"));
        }
        for note in report.notes() {
            text.push_str(&format!("\nnote: {note}"));
        }
        for hint in report.hints() {
            text.push_str(&format!("\nhelp: {hint}"));
        }
        text
    }
}
