//! Finding a chart and its values files.
//!
//! kustomize pulls a chart into `chartHome`, and paths may point there. Ours is in the cache, so they are redirected.

use std::path::{Path, PathBuf};

use super::{nulls, values};
use crate::diagnostic::source::{SourceName, Sources, decode, display_path};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::fetch::charts::{Logins, Pull};
use crate::fetch::{Fetcher, Pin, Ref, is_http};
use crate::helm::{Chart, Values, Written};
use crate::kube::secrets;
use crate::kustomize::context::Context;
use crate::kustomize::file::helm::{self, Release};
use crate::kustomize::load::unreadable;
use crate::system::files::View;
use crate::util::paths::clean;
use crate::yaml::de::Text;
use crate::yaml::typed::refused;
use crate::yaml::{parse_fragment, retype};

pub(super) struct ChartFiles<'a, 'c> {
    pub(super) release: &'a Release,
    pub(super) earlier: &'a [Release],
    pub(super) logins: &'a Logins,
    pub(super) cx: &'a mut Context<'c>,
}

pub(super) fn pull(chart: &helm::Chart, logins: &Logins, fetcher: &Fetcher) -> Result<Pin> {
    let version = if chart.version.is_empty() && chart.devel { ">0.0.0-0" } else { &chart.version };
    let pull = Pull { repo: &chart.repo, name: &chart.name, version, logins, registry: Default::default() };
    Ok(fetcher.resolve(Ref::Chart(pull))?)
}

impl<'c> ChartFiles<'_, 'c> {
    fn view(&self) -> &'c View {
        self.cx.loader.view_of(self.cx.folder)
    }

    fn place_of(&self, release: &Release) -> PathBuf {
        clean(&release.place(&self.cx.folder.path))
    }

    /// The release whose pull would have put something at `path`, and the rest of the path within that chart.
    fn puller_of<'p>(&self, path: &'p Path) -> Option<(&Release, &'p Path)> {
        let releases = self.earlier.iter().chain([self.release]);
        releases.filter(|release| !release.chart.repo.is_empty() && release.check().is_ok()).find_map(|release| {
            let place = self.place_of(release);
            Some((release, path.strip_prefix(&place).ok().filter(|_| !self.view().is_folder(&place))?))
        })
    }

    /// The pulled chart that `path` lies in, and its counterpart there.
    fn in_pulled_chart(&self, path: &Path) -> Result<Option<(Pin, PathBuf)>> {
        let Some((release, rest)) = self.puller_of(path) else { return Ok(None) };
        let pin = pull(&release.chart, self.logins, &self.cx.services.fetcher)?;
        let cached = pin.top().components().chain(rest.components()).collect();
        Ok(Some((pin, cached)))
    }

    pub(super) fn chart(&mut self) -> Result<Chart> {
        let chart = &self.release.chart;
        let place = self.place_of(self.release);
        let puller = self.puller_of(&place).map(|(puller, _)| puller);
        if let Some(other) = puller.filter(|other| !chart.repo.is_empty() && *other.chart.repo != *chart.repo) {
            let finding = Diagnostic::finding(
                code::IGNORED_SETTING,
                "`repo` is ignored: an earlier chart has the same directory",
            );
            let finding = finding.at(chart.repo.span).related(other.span, "this chart is used instead");
            self.cx.findings.push(finding.hint("put each in a kustomization of its own"));
        }
        if let Some((_, dir)) = self.in_pulled_chart(&place)? {
            return self.cx.loader.chart(&View::disk(), &dir);
        }
        let view = self.view();
        if let Some(error) = view.find(&place).err().filter(|error| error.get_ref().is_some()) {
            return Err(unreadable(view, &place, &display_path(&place), &error).at(chart.name.span));
        }
        if !view.is_folder(&place) {
            let message = format!("there is no chart at `{}`, and no `repo` to pull it from", display_path(&place));
            let siblings = place.parent().map(|home| view.names_in(home)).unwrap_or_default();
            return Err(Diagnostic::error(message)
                .at(chart.name.span)
                .suggest(&chart.name, siblings.iter().map(String::as_str)));
        }
        self.cx.loader.chart(view, &place)
    }

    /// The files to pass to helm, in order.
    pub(super) fn values(&mut self) -> Result<Vec<(Values, Written)>> {
        let (chart, sources) = (&self.release.chart, self.cx.sources());
        let has_inline = !chart.values_inline.is_null_or_empty();
        let file = if has_inline && &*chart.values_merge == "replace" { None } else { self.values_file()? };
        let printed = |tree| Ok::<_, Diagnostic>((values::print(&tree)?.into_bytes(), Written::Tree(tree)));
        let first = match file {
            Some((name, bytes)) if !has_inline => Some((bytes, Written::Text(name))),
            Some((name, bytes)) => {
                let source = sources.add(name, decode(bytes).0)?;
                Some(printed(values::merged(chart, &source, chart.values_file.is_empty(), sources, self.cx.findings)?)?)
            }
            None if has_inline => Some(printed(retype::from_v11(&chart.values_inline)?)?),
            None => None,
        };
        let first = first.map(|(content, written)| (Values { content, file: None, is_on_disk: false }, written));
        let mut all = Vec::from_iter(first);
        for file in &chart.additional_values_files {
            let (name, content) = self.read_users(file)?;
            let file = if let SourceName::File(path) = &name { Some(path.clone()) } else { None };
            let view = self.view();
            let is_on_disk =
                file.iter().flat_map(|file| view.route(file, Path::new(""))).all(|it| view.is_on_disk(&it));
            all.push((Values { content, file, is_on_disk }, Written::Text(name)));
        }
        if self.cx.policy.wants(code::LOST_NULL_VALUE) {
            let place = self.place_of(self.release);
            let read =
                |name: &str| Some(self.read(&Text::new(place.join(name).to_string_lossy(), chart.name.span)).ok()?.1);
            let lost = nulls::lost(&chart.values_inline, &all, read);
            self.cx.findings.extend(lost);
        }
        Ok(all)
    }

    fn values_file(&mut self) -> Result<Option<(SourceName, Vec<u8>)>> {
        let chart = &self.release.chart;
        if !chart.values_file.is_empty() {
            return self.read_users(&chart.values_file).map(Some);
        }
        let path = self.place_of(self.release).join("values.yaml");
        let exists = match self.in_pulled_chart(&path)? {
            Some((pin, cached)) => pin.open().exists(&cached),
            None => self.view().exists(&path),
        };
        if !exists {
            self.cx.findings.push(refused("a chart that has no `values.yaml`").at(chart.name.span));
            return Ok(None);
        }
        self.read(&Text::new(path.to_string_lossy(), chart.name.span)).map(Some)
    }

    /// Unlike a chart's own values, the user's may hold credentials.
    fn read_users(&mut self, file: &Text) -> Result<(SourceName, Vec<u8>)> {
        let (name, bytes) = self.read(file)?;
        let source = Sources::default().add(name.clone(), decode(bytes.clone()).0)?;
        if let Ok((values, _)) = parse_fragment(&source) {
            secrets::learn_chart_values(&values, &self.cx.sources().secrets);
        }
        Ok((name, bytes))
    }

    fn read(&mut self, file: &Text) -> Result<(SourceName, Vec<u8>)> {
        if is_http(file) {
            return Ok((SourceName::Answer(file.to_string()), self.cx.loader.bytes(self.cx.folder, file)?.1));
        }
        let path = clean(&self.cx.folder.path.join(&**file));
        let Some((pin, cached)) = self.in_pulled_chart(&path)? else {
            return Ok((SourceName::File(path), self.cx.loader.bytes(self.cx.folder, file)?.1));
        };
        self.cx.loader.check_within(self.cx.folder, file, &path)?;
        match pin.open().read(&cached) {
            Ok(bytes) => Ok((SourceName::File(cached), bytes)),
            Err(error) => {
                Err(Diagnostic::error(format!("cannot read `{file}` in the pulled chart: {error}")).at(file.span))
            }
        }
    }
}
