//! Finding a chart and its values files.
//!
//! kustomize pulls a chart into `chartHome`, and paths may point there. Ours is in the cache, so they are redirected.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Helm, values};
use crate::diagnostic::source::{SourceName, decode, display_path};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::fetch::is_http;
use crate::kustomize::file::helm::Release;
use crate::kustomize::load::{Folder, Loader, clean};
use crate::yaml::de::Text;
use crate::yaml::typed::refused;

pub(super) struct ChartFiles<'a> {
    pub(super) helm: &'a Helm,
    pub(super) release: &'a Release,
    pub(super) earlier: &'a [Release],
    pub(super) config_home: Option<&'a Path>,
    pub(super) loader: &'a Loader,
    pub(super) folder: &'a Folder,
    pub(super) findings: &'a mut Vec<Diagnostic>,
}

impl ChartFiles<'_> {
    fn place_of(&self, release: &Release) -> PathBuf {
        clean(&release.place(&self.folder.path))
    }

    /// The release whose pull would have put something at `path`, and the rest of the path within that chart.
    fn puller_of<'p>(&self, path: &'p Path) -> Option<(&Release, &'p Path)> {
        let releases = self.earlier.iter().chain([self.release]);
        releases.filter(|release| !release.chart.repo.is_empty() && release.check().is_ok()).find_map(|release| {
            let place = self.place_of(release);
            Some((release, path.strip_prefix(&place).ok().filter(|_| !place.is_dir())?))
        })
    }

    /// The cached counterpart of `path`, if it lies in a pulled chart.
    fn in_pulled_chart(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Some((release, rest)) = self.puller_of(path) else { return Ok(None) };
        Ok(Some(self.helm.pull(&release.chart, self.config_home)?.components().chain(rest.components()).collect()))
    }

    pub(super) fn chart_dir(&mut self) -> Result<PathBuf> {
        let chart = &self.release.chart;
        let place = self.place_of(self.release);
        let puller = self.puller_of(&place).map(|(puller, _)| puller);
        if let Some(other) = puller.filter(|other| !chart.repo.is_empty() && *other.chart.repo != *chart.repo) {
            let finding = Diagnostic::finding(
                code::IGNORED_SETTING,
                "`repo` is ignored: an earlier chart has the same directory",
            );
            let finding = finding.at(chart.repo.span).related(other.span, "this chart is used instead");
            self.findings.push(finding.hint("put each in a kustomization of its own"));
        }
        if let Some(dir) = self.in_pulled_chart(&place)? {
            return Ok(dir);
        }
        if !place.is_dir() {
            let message = format!("there is no chart at `{}`, and no `repo` to pull it from", display_path(&place));
            let siblings = place.parent().and_then(|home| fs::read_dir(home).ok()).into_iter().flatten().flatten();
            let mut siblings: Vec<String> =
                siblings.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
            siblings.sort();
            return Err(Diagnostic::error(message)
                .at(chart.name.span)
                .suggest(&chart.name, siblings.iter().map(String::as_str)));
        }
        // helm follows links, and a template can print any file of its chart. What cannot be read is helm's to report.
        let Some(clone) = self.folder.checkout() else { return Ok(place) };
        for entry in WalkDir::new(&place).follow_links(true).sort_by_file_name().into_iter().flatten() {
            let Ok(real) = dunce::canonicalize(entry.path()) else { continue };
            if !real.starts_with(clone) {
                let message =
                    format!("`{}` leads outside the repository of this remote base", display_path(entry.path()));
                return Err(Diagnostic::error(message));
            }
        }
        Ok(place)
    }

    /// The files to pass to helm, in order. Any that has to be made goes to `scratch`.
    pub(super) fn values(&mut self, scratch: &Path) -> Result<Vec<PathBuf>> {
        let sources = &self.loader.sources;
        let chart = &self.release.chart;
        let has_inline = !chart.values_inline.is_null_or_empty();
        let file = if has_inline && &*chart.values_merge == "replace" { None } else { self.values_file()? };
        let first = match file {
            Some((_, bytes)) if !has_inline => Some(bytes),
            Some((name, bytes)) => {
                let source = sources.add(name, decode(bytes).0)?;
                Some(values::merged(chart, &source, chart.values_file.is_empty(), sources, self.findings)?.into_bytes())
            }
            None => has_inline.then(|| values::inline(chart).map(String::into_bytes)).transpose()?,
        };
        let write = |name: String, bytes: Vec<u8>| {
            let path = scratch.join(name);
            fs::write(&path, bytes).map_err(|error| Diagnostic::cannot_write(&path, &error)).map(|()| path)
        };
        let mut paths: Vec<PathBuf> =
            first.map(|bytes| write("values.yaml".into(), bytes)).into_iter().collect::<Result<_>>()?;
        for file in &chart.additional_values_files {
            paths.push(match self.read(file)? {
                // Wrappers such as helm-secrets go by a file's own name and place. helm splits a path at commas.
                (SourceName::File(path), _) if !path.to_string_lossy().contains([',', '"']) => path,
                (_, bytes) => write(format!("values-{}.yaml", paths.len()), bytes)?,
            });
        }
        Ok(paths)
    }

    fn values_file(&mut self) -> Result<Option<(SourceName, Vec<u8>)>> {
        let chart = &self.release.chart;
        if !chart.values_file.is_empty() {
            return self.read(&chart.values_file).map(Some);
        }
        let path = self.place_of(self.release).join("values.yaml");
        if !self.in_pulled_chart(&path)?.as_ref().unwrap_or(&path).exists() {
            self.findings.push(refused("a chart that has no `values.yaml`").at(chart.name.span));
            return Ok(None);
        }
        self.read(&Text::new(path.to_string_lossy(), chart.name.span)).map(Some)
    }

    fn read(&mut self, file: &Text) -> Result<(SourceName, Vec<u8>)> {
        if is_http(file) {
            return Ok((SourceName::Label(file.to_string()), self.loader.bytes(self.folder, file)?.1));
        }
        let path = clean(&self.folder.path.join(&**file));
        let Some(cached) = self.in_pulled_chart(&path)? else {
            return Ok((SourceName::File(path), self.loader.bytes(self.folder, file)?.1));
        };
        self.loader.check_within(self.folder, file, &path)?;
        match fs::read(&cached) {
            Ok(bytes) => Ok((SourceName::File(cached), bytes)),
            Err(error) => {
                Err(Diagnostic::error(format!("cannot read `{file}` in the pulled chart: {error}")).at(file.span))
            }
        }
    }
}
