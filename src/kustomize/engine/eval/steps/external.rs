//! The steps that run other programs: helm and plugins.

use super::Steps;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::engine::builtin;
use crate::kustomize::engine::eval::Gathered;
use crate::kustomize::file::helm::Release;
use crate::kustomize::origin::Stamp;
use crate::kustomize::resource::Resource;
use crate::kustomize::set::Set;
use crate::kustomize::steps::charts::{self, Leaks};
use crate::kustomize::steps::plugin::Plugin;
use crate::util::lock;
use crate::util::parallel;
use crate::yaml::de::Text;

const CHART_GENERATOR: &str = "HelmChartInflationGenerator";

type ChartOutcome = (Result<Vec<Resource>>, Vec<Diagnostic>);

pub(super) fn is_builtin(config: &Resource) -> bool {
    config.id().api_version == "builtin"
}

impl Steps<'_> {
    /// The kustomization's charts, and then its `generators`.
    pub(super) fn run_generators(&self, state: &mut Gathered) -> Result<()> {
        let file = &self.content.file;
        let namespace = Text::new(self.route.namespace.clone(), Span::NONE);
        let mut releases = Release::listed(
            file.helm_globals.as_ref(),
            &file.helm_charts,
            &file.helm_chart_inflation_generator,
            &namespace,
        );
        let listed = releases.len();
        let configs = self.plugins(&self.content.generators, state)?;
        let is_chart = |config: &Resource| is_builtin(config) && config.id().kind == CHART_GENERATOR;
        for config in configs.iter().filter(|config| is_chart(config)) {
            let mut cx = self.context(&mut state.findings);
            releases.push(Release::from_generator(&builtin::settings_of(config, &mut cx)?, cx.findings)?);
        }
        let leaks = self.route.api_versions.map(|shared| lock(shared).settle(&mut releases)).unwrap_or_default();

        self.add_charts(
            state,
            &releases[..listed],
            &leaks,
            (0..listed).map(|_| self.stamp(CHART_GENERATOR)).collect(),
        )?;
        let stamp = |config| Stamp::of_plugin(config, &self.builder.snapshot.loader.sources);
        let mut reached = listed;
        for batch in configs.chunk_by(|a, b| is_chart(a) && is_chart(b)) {
            let config = &batch[0];
            if is_chart(config) {
                reached += batch.len();
                self.add_charts(state, &releases[..reached], &leaks, batch.iter().map(stamp).collect::<Result<_>>()?)?;
            } else {
                self.add_generated(state, stamp(config)?, config.span(), |cx| match is_builtin(config) {
                    true => builtin::generate(config, cx),
                    false => self.plugin(config, cx)?.generate(cx),
                })?;
            }
        }
        Ok(())
    }

    /// Renders the last of `releases`, one for each stamp, side by side.
    fn add_charts(
        &self,
        state: &mut Gathered,
        releases: &[Release],
        leaks: &Leaks,
        stamps: Vec<Option<Stamp>>,
    ) -> Result<()> {
        let places: Vec<usize> = (releases.len() - stamps.len()..releases.len()).collect();
        let render = |&place: &usize| -> ChartOutcome {
            let mut findings = Vec::new();
            let earlier = &releases[..place];
            let resources = charts::render(&releases[place], earlier, &mut self.context(&mut findings));
            if let (Some(leak), Ok(got)) = (leaks.get(&place), &resources)
                && self.builder.snapshot.policy.wants(code::API_VERSIONS_LEAK)
            {
                let aside = |release| charts::render(release, earlier, &mut self.context(&mut Vec::new()));
                let shows = match (aside(&leak.meant), aside(&releases[place])) {
                    (Ok(meant), Ok(again)) => charts::leak_shows(&meant, got, &again),
                    _ => true,
                };
                if shows {
                    findings.push(leak.finding.clone());
                }
            }
            (resources, findings)
        };
        for ((place, stamp), (resources, findings)) in
            places.iter().zip(stamps).zip(parallel::map(&places, true, render))
        {
            state.findings.extend(findings);
            self.add_generated(state, stamp, releases[*place].span, |_| resources)?;
        }
        Ok(())
    }

    pub(super) fn run_transformer(&self, config: &Resource, set: &mut Set, cx: &mut Context) -> Result<()> {
        if is_builtin(config) {
            builtin::transform(config, set, cx)
        } else {
            self.plugin(config, cx)?.transform(set, cx)
        }
    }

    pub(super) fn plugin(&self, config: &Resource, cx: &mut Context) -> Result<Plugin<'_>> {
        Plugin::load(config, &self.builder.snapshot.services.processes, cx)
    }
}
