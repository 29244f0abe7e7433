//! The charts and templates of `testdata/charts`, and rendering them with either engine.

use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine as _;

pub type Files = Vec<(String, String)>;

#[derive(Clone, Copy)]
pub enum Engine {
    /// With no helm to fall back on.
    Builtin(Major),
    #[allow(dead_code, reason = "only the second tier has helm")]
    Helm(Major),
}

#[derive(Clone, Copy, Debug)]
pub enum Major {
    Three,
    Four,
}

pub const MAJORS: [Major; 2] = [Major::Three, Major::Four];
pub const RESULT: &str = "-- result --\n";
/// A case has this section only if helm 4 gives something else.
pub const RESULT_OF_4: &str = "-- result of helm 4 --\n";

/// A case's files, and what helm gives.
pub fn split_case(case: &str, major: Major) -> (&str, &str) {
    let (inputs, results) = case.split_once(RESULT).unwrap_or((case, ""));
    let (of_3, of_4) = results.split_once(RESULT_OF_4).unwrap_or((results, results));
    (inputs, if matches!(major, Major::Three) { of_3 } else { of_4 }.trim_end())
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Printed(String),
    Refused,
    /// The engine says that it needs helm.
    Declined,
}

impl Outcome {
    /// As the files of cases hold it.
    pub fn spelled(&self) -> &str {
        match self {
            Outcome::Printed(text) => text,
            Outcome::Refused => "REFUSED",
            Outcome::Declined => "DECLINED",
        }
    }
}

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/charts").join(name)
}

/// Cuts a text at lines that are `OPEN name CLOSE`.
pub fn sections(text: &str, open: &str, close: &str) -> Files {
    let mut sections = Files::new();
    for line in text.split_inclusive('\n') {
        match (line.strip_prefix(open).and_then(|rest| rest.trim_end().strip_suffix(close)), sections.last_mut()) {
            (Some(name), _) => sections.push((name.to_owned(), String::new())),
            (None, Some((_, body))) => body.push_str(line),
            (None, None) => {}
        }
    }
    sections
}

/// Builds the chart `c` of these files. Those that start with `/` lie beside the kustomization.
pub fn build(files: &[(String, String)], engine: Engine) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let given = |name: &str| files.iter().rfind(|(path, _)| path == name).map_or("", |(_, text)| text);
    let more_values = if given("/given.yaml").is_empty() { "" } else { "  additionalValuesFiles: [given.yaml]\n" };
    let entry: String = given("/entry").lines().map(|line| format!("  {line}\n")).collect();
    let kustomization =
        format!("sortOptions: {{order: fifo}}\nhelmCharts:\n- name: c\n  namespace: apps\n{more_values}{entry}");
    let usual =
        [("/kustomization.yaml", &*kustomization), ("Chart.yaml", "name: c\nversion: 1.0.0\n"), ("values.yaml", "")];
    for (name, text) in usual.into_iter().chain(files.iter().map(|(name, text)| (&**name, &**text))) {
        let path =
            name.strip_prefix('/').map_or(folder.path().join("charts/c").join(name), |name| folder.path().join(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let flags: &[&str] = match engine {
        Engine::Builtin(Major::Three) => &["--helm-engine=builtin", "--helm-command=false"],
        Engine::Builtin(Major::Four) => &["--helm-engine=builtin", "--helm-command=false", "--helm-version=4"],
        Engine::Helm(Major::Three) => &["--helm-engine=helm", "--helm-command=helm3"],
        Engine::Helm(Major::Four) => &["--helm-engine=helm", "--helm-command=helm"],
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_krender"));
    command.args(["build", "--enable-helm"]).args(flags).current_dir(&folder).env("TZ", "UTC");
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!said.contains("cannot run `helm"), "helm and helm3 are on PATH");
    match output.status.code() {
        Some(0) => Outcome::Printed(String::from_utf8(output.stdout).unwrap()),
        Some(1) if said.contains("needs helm for") => Outcome::Declined,
        Some(1) => Outcome::Refused,
        _ => panic!("{files:?} ends in a crash: {said}"),
    }
}

/// What each template prints with `values.yaml` of the cases. If one of them fails, all do.
pub fn evaluate(templates: &[&str], engine: Engine) -> Vec<Outcome> {
    let mut page = "apiVersion: v1\nkind: Results\nmetadata: {name: all}\nresults:\n".to_owned();
    let mut files = vec![("values.yaml".to_owned(), std::fs::read_to_string(path("values.yaml")).unwrap())];
    for (index, template) in templates.iter().enumerate() {
        let encoded = base64::engine::general_purpose::STANDARD.encode(template);
        page += &format!("- x{{{{ tpl (b64dec \"{encoded}\") (deepCopy .) | b64enc }}}}x # {index}\n");
    }
    files.push(("templates/all.yaml".to_owned(), page));
    let printed = match build(&files, engine) {
        Outcome::Printed(printed) => printed,
        other => return vec![other; templates.len()],
    };
    let results = printed.lines().filter_map(|line| line.strip_prefix("- x")?.strip_suffix('x'));
    let decoded = results.map(|result| base64::engine::general_purpose::STANDARD.decode(result).unwrap());
    decoded.map(|bytes| Outcome::Printed(String::from_utf8_lossy(&bytes).into_owned())).collect()
}

/// The templates of a line of `templates.txt`, and what is recorded after ` => `. `¶` stands for a line end.
pub fn expression(line: &str) -> Option<(String, String)> {
    let (template, recorded) = line.split_once(" => ").unwrap_or((line, ""));
    (!line.is_empty() && !line.starts_with('#')).then(|| (template.replace('¶', "\n"), recorded.replace('¶', "\n")))
}
