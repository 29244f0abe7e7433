//! The findings of `check` for programs: JSON, GitHub's annotations, GitLab's Code Quality report, and SARIF 2.1.0.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::diagnostic::code::without_links;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Level, Report, printable};
use crate::review::causes::{Cause, cause_of};
use crate::review::check::Checked;
use crate::system::cache::sha256_hex;
use crate::system::files::View;
use crate::system::git::Repository;
use crate::util::paths::with_slashes;

/// What stands for the code of an error that has none.
const NO_CODE: &str = "build-error";

pub(super) fn json(checked: &Checked) -> Value {
    let at = |level| checked.findings.iter().filter(|finding| finding.report.level() == level).count();
    let mut causes = IndexSet::new();
    let findings = checked.findings.iter().map(|Cause { report, roots, .. }| {
        let mut finding = report.json();
        finding["roots"] = roots.clone().into();
        finding["cause"] = causes.insert_full(cause_of(report)).0.into();
        finding
    });
    json!({
        "roots": Value::from_iter(checked.targets.iter().map(|target| target.name.clone())),
        "apps": Value::from_iter(checked.targets.iter().filter(|target| target.id.cluster().is_some()).map(|app| json!({ "name": app.name, "status": app.status.word() }))),
        "base": checked.base.as_ref().map(|base| &base.commit),
        "remarks": Value::from_iter(checked.remarks.iter().map(Report::json)),
        "unread": Value::from_iter(checked.unread.iter().map(|path| display_path(path))),
        "errors": at(Level::Error),
        "warnings": at(Level::Warning),
        "findings": Value::from_iter(findings),
        "known": checked.known.len(),
        "unchecked": checked.unchecked,
    })
}

/// The message with its notes and hints.
fn in_full(report: &Report) -> String {
    let notes = report.notes().iter().map(|note| format!("\nnote: {note}"));
    notes
        .chain(report.hints().iter().map(|hint| format!("\nhelp: {hint}")))
        .fold(report.message().to_owned(), |all, more| all + &more)
}

/// For each cause, a name that stays the same while lines move. It is made of masked text, so it tells no secret.
fn fingerprints(causes: &[Cause], view: &View) -> Vec<String> {
    let mut seen: HashMap<String, usize> = HashMap::default();
    let fingerprint = |Cause { report, .. }: &Cause| {
        let file = report.file().and_then(|file| from_repository_top(file, view)).unwrap_or_default();
        let text = format!("{}\n{file}\n{}", report.code().unwrap_or_default(), report.message());
        let earlier = seen.entry(text.clone()).or_default();
        *earlier += 1;
        sha256_hex(format!("{text}\n{earlier}").as_bytes())
    };
    causes.iter().map(fingerprint).collect()
}

/// A finding in no file of the repository stands at the top of its root.
pub(super) fn code_quality(causes: &[Cause], view: &View) -> Value {
    let issue = |(cause, fingerprint): (&Cause, String)| {
        let report = &cause.report;
        let own = report.file().and_then(|file| from_repository_top(file, view)).zip(report.line());
        let of_root =
            || cause.roots.iter().find_map(|root| from_repository_top(&format!("{root}/kustomization.yaml"), view));
        let (path, line) = own.unwrap_or_else(|| {
            (of_root().or(report.file().map(str::to_owned)).unwrap_or("krender.toml".to_owned()), 1)
        });
        json!({
            "description": report.message(),
            "check_name": report.code().unwrap_or(NO_CODE),
            "fingerprint": fingerprint,
            "severity": (["info", "minor", "critical"][report.level() as usize]),
            "location": { "path": path, "lines": { "begin": line } },
        })
    };
    causes.iter().zip(fingerprints(causes, view)).map(issue).collect()
}

pub(super) fn sarif(causes: &[Cause], view: &View) -> Value {
    const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    // Brackets would make a link.
    let message = |text: &str| json!({ "text": text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") });
    let mut rules = IndexMap::new();
    let result = |(cause, fingerprint): (&Cause, String)| {
        let (report, id) = (cause.naming_roots(), cause.report.code().unwrap_or(NO_CODE));
        let (finds, fix) = match report.diagnostic().code {
            Some(code) => (without_links(code.finds), without_links(code.fix)),
            None => ("Input that does not build.".to_owned(), "Do as the message says.".to_owned()),
        };
        let rule = json!({ "id": id, "shortDescription": { "text": finds }, "help": { "text": fix } });
        let place = report.place().map(|place| {
            let file = from_repository_top(&place.file, view).unwrap_or_else(|| place.file.clone());
            json!({ "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(&file, NOT_IN_PATHS).to_string() },
                "region": { "startLine": place.line, "startColumn": place.column() },
            }})
        });
        json!({
            "ruleId": id,
            "ruleIndex": rules.insert_full(id.to_owned(), rule).0,
            "level": report.level().word(),
            "message": message(&in_full(&report)),
            "locations": Value::from_iter(place),
            "partialFingerprints": { "krender/v1": fingerprint },
        })
    };
    let results = Value::from_iter(causes.iter().zip(fingerprints(causes, view)).map(result));
    let driver = json!({ "name": "krender", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules.into_values()) });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results }],
    })
}

/// A workflow command. GitHub places it by a path from the top of the repository.
pub(super) fn annotation(cause: &Cause, view: &View) -> String {
    let report = cause.naming_roots();
    let text = |text: &str| printable::without_tags(&printable::lines(text)).replace('%', "%25").replace('\n', "%0A");
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let mut properties = vec![format!("title={}", report.code().unwrap_or("krender"))];
    if let (Some(file), Some(line), Some(column)) = (report.file(), report.line(), report.column()) {
        let file = from_repository_top(file, view).unwrap_or_else(|| file.to_owned());
        properties.push(format!("file={},line={line},col={column}", property(&file)));
    }
    let level = match report.level() {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    format!("::{level} {}::{}\n", properties.join(","), text(&in_full(&report)))
}

fn from_repository_top(file: &str, view: &View) -> Option<String> {
    let path = Some(view.destination(file.as_ref())).filter(|path| view.exists(path))?;
    Some(with_slashes(path.strip_prefix(Repository::around(&path)?.top).ok()?))
}
