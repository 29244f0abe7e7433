//! `helm template`.

use std::path::Path;

use super::charts::Charts;
use super::flags::Template;
use super::{dependency, namespace};
use crate::diagnostic::Policy;
use crate::diagnostic::source::Span;
use crate::helm::setting::Setting;
use crate::helm::{Caller, Capabilities, Chart, Listing, Request, Switches, Values, Written};
use crate::system::files::View;
use crate::system::write::{self, Folders};
use crate::template::{Error, Result};

pub(super) fn run(args: &Template, charts: &Charts) -> Result<()> {
    let name_template = args.name_template.clone().unwrap_or_default();
    let (release, name) = match &args.operands[..] {
        [chart] => ("", chart),
        [_, _] if args.generate_name || !name_template.is_empty() => {
            return Err(Error::failed("a release with a name takes neither `--generate-name` nor `--name-template`"));
        }
        [release, _] if release.is_empty() => return Err(Error::failed("the release's name is empty")),
        [release, chart] => (release.as_str(), chart),
        _ => return Err(Error::failed("`template` takes a name and a chart, and nothing more")),
    };
    let chart = charts.locate(name, &args.source)?;
    if let Chart::Folder(folder) = &chart
        && args.dependency_update
    {
        dependency::update_if_missing(folder, charts)?;
    }
    let mut values = Vec::new();
    let mut written = Vec::new();
    for file in args.values.iter().filter(|file| !file.is_empty()) {
        let (name, content) = charts.inputs.read(file, &charts.fetcher)?;
        values.push(Values { content, file: None, is_on_disk: false });
        written.push(Written::Text(name));
    }
    let request = Request {
        chart,
        name: name.clone(),
        release: release.to_owned(),
        name_template,
        namespace: namespace::of(charts.global),
        values,
        settings: settings(args, charts)?,
        capabilities: Capabilities {
            kube_version: args.kube_version.clone().filter(|version| !version.is_empty()),
            api_versions: args.api_versions.iter().filter(|api| !api.is_empty()).cloned().collect(),
            are_discovered: false,
        },
        switches: Switches {
            include_crds: args.include_crds,
            skip_tests: args.skip_tests,
            skip_hooks: args.no_hooks,
            skip_schema: args.skip_schema_validation,
            is_upgrade: args.is_upgrade,
            ..Switches::default()
        },
        version: charts.version,
        home: None,
    };
    let policy = &Policy::without_findings(false);
    let caller = Caller { entry: Span::NONE, written: &written, is_gate: false, policy, sources: charts.sources };
    let listing = charts.helm.list(&request, &caller)?;
    let text = match (args.output_dir.as_deref().filter(|folder| !folder.is_empty()), &args.show_only[..]) {
        (None, []) => listing.text(),
        (None, patterns) => listing.only(patterns)?,
        (Some(folder), []) => write_files(&listing, folder, args.release_name)?,
        (Some(_), _) => return Err(Error::failed("`--show-only` finds nothing once `--output-dir` has taken it all")),
    };
    Ok(write::to_stdout([text.as_str()])?)
}

/// In the order in which helm applies them.
fn settings(args: &Template, charts: &Charts) -> Result<Vec<Setting>> {
    let mut settings = Vec::from_iter(args.set_json.iter().cloned().map(Setting::Json));
    settings.extend(args.set.iter().cloned().map(Setting::Typed));
    settings.extend(args.set_string.iter().cloned().map(Setting::Text));
    for files in &args.set_file {
        for assignment in Setting::Text(files.clone()).assignments()? {
            if assignment.value.as_list().is_some() {
                return Err(Error::unsupported("a list of files in `--set-file`"));
            }
            let (_, content) = charts.inputs.read(assignment.value.text(), &charts.fetcher)?;
            let content =
                String::from_utf8(content).map_err(|_| Error::unsupported("a `--set-file` that is not UTF-8"))?;
            settings.push(Setting::File { path: assignment.spelled_path(), content });
        }
    }
    for literal in args.set_literal.iter().filter(|literal| !literal.is_empty()) {
        let (path, content) = literal.split_once('=').ok_or_else(|| Error::failed("`--set-literal` needs a `=`"))?;
        settings
            .push(Setting::File { path: path.replace('\\', r"\\").replace(',', r"\,"), content: content.to_owned() });
    }
    Ok(settings)
}

/// Returns what helm prints about it.
fn write_files(listing: &Listing, folder: &str, is_by_release: bool) -> Result<String> {
    let files = listing.files();
    let home = |name: &str| match files.get(name) {
        Some(file) if is_by_release && !file.is_crd => {
            crate::util::paths::clean(&Path::new(folder).join(&listing.release)).to_string_lossy().into_owned()
        }
        _ => folder.to_owned(),
    };
    for (name, file) in &files {
        let home = home(name);
        let path = Folders::create(Path::new(&home))?.make_for(name)?;
        let earlier = if file.has_only_hooks { View::disk().read(&path).unwrap_or_default() } else { Vec::new() };
        write::to_new_file(&path, &[&earlier, file.text.as_bytes()].concat())?;
    }
    let mut said = String::new();
    for name in listing.names() {
        said += &format!("wrote {}{}{name}\n", home(name), std::path::MAIN_SEPARATOR);
    }
    Ok(said + "\n")
}
