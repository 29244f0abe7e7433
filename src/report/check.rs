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
    /// From the top of the repository. `None` if the finding is in no file of one.
    path: Option<String>,
    /// The first kustomization that has the finding, in the same way.
    path_of_root: Option<String>,
    /// It stays the same while lines move. It is made of masked text, so it tells no secret.
    fingerprint: String,
}

pub(crate) fn annotations(checked: &Checked, view: &View) -> Vec<Annotation> {
    let from_top = |file: &str| {
        let path = Some(view.destination(file.as_ref())).filter(|path| view.exists(path))?;
        Some(with_slashes(path.strip_prefix(Repository::around(&path)?.top).ok()?))
    };
    let mut repeats: HashMap<String, usize> = HashMap::default();
    let mut annotations = Vec::new();
    for cause in causes_and_remarks(checked) {
        let report = &cause.report;
        let path = report.file().and_then(from_top);
        let identity =
            [report.code().unwrap_or_default(), path.as_deref().unwrap_or_default(), report.message()].join("\n");
        let repeat = repeats.entry(identity.clone()).or_default();
        *repeat += 1;
        annotations.push(Annotation {
            report_with_roots: cause.naming_roots(),
            path_of_root: cause.roots.iter().find_map(|root| from_top(&format!("{root}/kustomization.yaml"))),
            path,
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

    /// `path`, or else the file as messages name it.
    fn file(&self) -> Option<&str> {
        self.path.as_deref().or(self.report.file())
    }
}
