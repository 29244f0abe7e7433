//! `verify --charts`: each chart with each of its files of values, by the builtin engine and by the user's helm.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::verify::{Verdict, Verified};
use crate::diagnostic::source::{SourceName, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::helm::{Caller, Capabilities, Chart, Request, Switches, Values, Written};
use crate::kustomize::Snapshot;
use crate::options::HelmVersion;
use crate::system::files::{Kind, View};
use crate::system::helm::{HelmProgram, NextHelm};
use crate::template::Error;
use crate::util::parallel;
use crate::util::paths::with_slashes;

const RELEASE: &str = "release-name";
const NAMESPACE: &str = "default";

pub(crate) struct ChartCase {
    chart: PathBuf,
    values: Option<PathBuf>,
}

impl std::fmt::Display for ChartCase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.values {
            Some(values) => write!(f, "{} with {}", with_slashes(&self.chart), with_slashes(values)),
            None => with_slashes(&self.chart).fmt(f),
        }
    }
}

/// Each chart that is in no other: with its defaults, each `values-*.yaml` beside them, and each file of `ci`.
pub(crate) fn add_cases(view: &View, folder: &Path, cases: &mut Vec<ChartCase>) {
    if !view.is_file(&folder.join("Chart.yaml")) {
        for (name, kind) in view.list(folder).unwrap_or_default() {
            if kind == Kind::Folder && !name.to_string_lossy().starts_with('.') {
                add_cases(view, &folder.join(name), cases);
            }
        }
        return;
    }
    cases.push(ChartCase { chart: folder.to_owned(), values: None });
    for (home, start) in [(folder.to_owned(), "values-"), (folder.join("ci"), "")] {
        for name in view.names_in(&home) {
            if name.starts_with(start) && (name.ends_with(".yaml") || name.ends_with(".yml")) {
                cases.push(ChartCase { chart: folder.to_owned(), values: Some(home.join(name)) });
            }
        }
    }
}

/// Without `--helm-version`, the engine follows the helm that it is compared with.
pub(crate) fn verify_charts(snapshot: &Snapshot, cases: &[ChartCase]) -> Result<Verified> {
    let (helm, found) = real_helm(&snapshot.options.helm.command)?;
    let version = snapshot.options.helm.version.unwrap_or(found);
    let started = Instant::now();
    let ours = parallel::map(cases, true, |case| render(snapshot, case, version));
    let (our_time, started) = (started.elapsed(), Instant::now());
    let theirs = parallel::map(cases, true, |case| ask(snapshot, &helm, case));
    let their_time = started.elapsed();
    let mut verdicts = Vec::new();
    for ((case, ours), theirs) in cases.iter().zip(ours).zip(theirs) {
        verdicts.push(match (ours, theirs?) {
            (Err(Error::Unsupported(lack)), _) => Verdict::Undecided(format!("goes to helm for {}", lack.message)),
            (Err(_), None) => Verdict::BothFail,
            (Err(Error::Failed(error)), Some(_)) => {
                Verdict::Differs(format!("only helm renders it\n{}", snapshot.report(error)))
            }
            (Ok(_), None) => Verdict::Differs("only krender renders it".to_owned()),
            (Ok(ours), Some(theirs)) if ours == theirs => Verdict::Identical,
            (Ok(ours), Some(theirs)) => compare(&ours, &theirs, &ask(snapshot, &helm, case)?.unwrap_or_default()),
        });
    }
    Ok(Verified { verdicts, our_time, their_time })
}

fn real_helm(named: &Path) -> Result<(HelmProgram, HelmVersion)> {
    let next = NextHelm::find().filter(|_| named == Path::new("helm"));
    let helm = HelmProgram(next.map_or_else(|| named.to_owned(), |next| next.path));
    let said = helm.run(helm.command().args(["version", "--short"]))?.success("`helm version`")?.stdout;
    let said = String::from_utf8_lossy(&said);
    if said.contains("krender") {
        return Err(Diagnostic::error("this helm is krender itself").hint("name the real one with `--helm-command`"));
    }
    let version = if said.trim_start_matches('v').starts_with("3.") { HelmVersion::V3 } else { HelmVersion::V4 };
    Ok((helm, version))
}

fn render(snapshot: &Snapshot, case: &ChartCase, version: HelmVersion) -> Result<String, Error> {
    let (view, options) = (snapshot.view(), &snapshot.options.helm);
    let mut values = Vec::new();
    let mut written = Vec::new();
    if let Some(file) = &case.values {
        values.push(Values { content: view.read(file).map_err(Error::failed)?, file: None, is_on_disk: false });
        written.push(Written::Text(SourceName::File(view.absolute(file))));
    }
    let request = Request {
        chart: Chart::Folder(view.absolute(&case.chart)),
        name: with_slashes(&case.chart),
        release: RELEASE.to_owned(),
        name_template: String::new(),
        namespace: NAMESPACE.to_owned(),
        values,
        settings: Vec::new(),
        capabilities: Capabilities {
            kube_version: options.kube_version.clone(),
            api_versions: options.api_versions.clone(),
            are_discovered: false,
        },
        switches: Switches { include_crds: true, ..Switches::default() },
        version,
        home: None,
    };
    let caller = Caller {
        entry: Span::NONE,
        written: &written,
        is_gate: false,
        policy: &snapshot.policy,
        sources: snapshot.sources(),
    };
    Ok(snapshot.services.helm.list(&request, &caller)?.text())
}

/// `None` if helm fails.
fn ask(snapshot: &Snapshot, helm: &HelmProgram, case: &ChartCase) -> Result<Option<String>> {
    let (view, options) = (snapshot.view(), &snapshot.options.helm);
    let mut command = helm.command();
    command.args(["template", RELEASE, "--include-crds", "--namespace", NAMESPACE]).arg(view.absolute(&case.chart));
    if let Some(file) = &case.values {
        // helm reads the flag's value as CSV.
        command.arg(format!("--values=\"{}\"", view.absolute(file).to_string_lossy().replace('"', "\"\"")));
    }
    command.args(options.kube_version.iter().map(|version| format!("--kube-version={version}")));
    command.args(options.api_versions.iter().map(|api| format!("--api-versions={api}")));
    let output = snapshot.services.processes.with_permit(|| helm.run(&mut command))?;
    Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned()).filter(|_| output.status.success()))
}

/// Only the templates on which two runs of helm agree count. No line is shown, since it may be a Secret's.
fn compare(ours: &str, theirs: &str, again: &str) -> Verdict {
    let [ours, theirs, again] = [ours, theirs, again].map(|text| Vec::from_iter(text.split("---\n# Source: ")));
    for index in 0..ours.len().max(theirs.len()) {
        if theirs.get(index) == again.get(index) && ours.get(index) != theirs.get(index) {
            let section = theirs.get(index).or(ours.get(index)).and_then(|section| section.lines().next());
            return Verdict::Differs(format!("the outputs differ, first in `{}`", section.unwrap_or_default()));
        }
    }
    Verdict::Undecided("is the same but for what helm itself prints differently each time".to_owned())
}
