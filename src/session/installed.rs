//! A cluster's apps as its destinations get them: checked, rewritten and printed.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::clusters::name_of;
use super::render::{Setting, check_all};
use super::{Output, Verdict};
use crate::checks::cluster::{Applied, Destination, identity, settle_namespace};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Report, Result, code};
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::{as_printed, subject};
use crate::kustomize::engine::Built;
use crate::kustomize::schema::Schema;
use crate::targets::{App, AppId, Expansion, Status};
use crate::util::parallel;
use crate::yaml::{Node, emit};

/// Of the apps that have been rendered.
pub(crate) struct Installed<'a> {
    expansion: &'a Expansion,
    /// By destination.
    crds: HashMap<&'a str, Crds>,
    /// The objects of the entry that an app renders too, as Flux's bootstrap app does with all of them.
    covered: HashSet<[&'a str; 4]>,
    /// The patches and images that several apps are given, and that need not match in each.
    blanket_rules: HashSet<Span>,
}

fn is_unmatched(finding: &Diagnostic) -> bool {
    [code::UNMATCHED_PATCH, code::UNMATCHED_IMAGE].map(Some).contains(&finding.code)
}

/// The places of the rules that match nothing in one app, and that the definition of another has too, without that.
fn blanket_rules(expansion: &Expansion) -> HashSet<Span> {
    fn add_spans(node: &Node, wanted: &HashSet<Span>, found: &mut HashSet<Span>) {
        found.extend(wanted.get(&node.span));
        node.items()
            .iter()
            .chain(node.entries().iter().map(|it| &it.value))
            .for_each(|it| add_spans(it, wanted, found));
    }
    let unmatched = |app: &App| -> HashSet<Span> {
        let findings = app.outcome.iter().flatten().flat_map(|built| &built.findings);
        findings.filter(|finding| is_unmatched(finding)).map(|finding| finding.span).collect()
    };
    let (all, mut blanket) = (HashSet::from_iter(expansion.apps.values().flat_map(unmatched)), HashSet::default());
    for app in expansion.apps.values().filter(|app| !all.is_empty() && app.id.kind != "ApplicationSet") {
        let mut own = HashSet::default();
        add_spans(&app.definition, &all, &mut own);
        blanket.extend(own.difference(&unmatched(app)));
    }
    blanket
}

impl<'a> Installed<'a> {
    pub(crate) fn new(expansion: &'a Expansion) -> Result<Self> {
        let (snapshot, apps) = (expansion.snapshot(), || expansion.apps.values());
        let needs_schemas = snapshot.policy.is_thorough || snapshot.options.normalize || snapshot.options.save_config;
        let mut crds: HashMap<&str, Crds> = HashMap::default();
        let (given, all) = (snapshot.given_crds()?, Vec::from_iter(apps()));
        let printed = parallel::map(&all, needs_schemas, |app| {
            let own = app.resources().iter().map(|resource| &resource.node).filter(|node| is_crd(node));
            own.map(|crd| if needs_schemas { as_printed(crd) } else { Ok(crd.clone()) }).collect::<Result<Vec<_>>>()
        });
        for (app, printed) in apps().zip(printed) {
            let of_destination = crds.entry(&app.conduct.destination).or_insert_with(|| {
                let mut crds = given.clone();
                crds.extend(&expansion.given);
                crds
            });
            of_destination.extend(&printed.unwrap_or_default());
        }
        let of_entry: HashSet<_> = apps().take(1).flat_map(App::resources).map(|it| identity(&it.node)).collect();
        let rendered = apps().skip(1).flat_map(App::resources).map(|resource| identity(&resource.node));
        let covered = rendered.filter(|id| of_entry.contains(id)).collect();
        Ok(Installed { expansion, crds, covered, blanket_rules: blanket_rules(expansion) })
    }

    fn is_own(&self, app: &App, object: &Node) -> bool {
        !app.id.is_entry() || !self.covered.contains(&identity(object))
    }

    fn built(&self, app: &App) -> Result<Built> {
        let mut built =
            app.outcome.clone().unwrap_or_else(|| Err(Diagnostic::error("this app has not been rendered")))?;
        built.resources.retain(|resource| self.is_own(app, &resource.node));
        built.findings.retain(|finding| !is_unmatched(finding) || !self.blanket_rules.contains(&finding.span));
        Ok(built)
    }

    fn setting<'s>(&'s self, app: &'s App, name: &'s str) -> Setting<'s> {
        Setting {
            snapshot: self.expansion.snapshot(),
            name,
            app: Some((&app.conduct, &self.crds[&*app.conduct.destination])),
        }
    }

    pub(crate) fn output(&self, app: &App) -> Result<Output> {
        self.setting(app, &name_of(self.expansion, &app.id)).output(self.built(app)?)
    }

    /// The finding that an app is skipped, unless that is allowed.
    pub(crate) fn skip(&self, app: &App) -> Option<Report> {
        let mut finding = app.error().filter(|_| app.status() == Status::Skipped)?.clone();
        finding.message = format!("this app is skipped: {}", finding.message);
        (finding.code, finding.level) = (Some(code::SKIPPED_APP), code::SKIPPED_APP.level);
        let finding = finding.related(app.span(), "the app").about(subject(&app.definition, ""));
        self.expansion.snapshot().reports(vec![finding], &name_of(self.expansion, &app.id)).pop()
    }

    /// The findings of each app by itself. A CRD in any file of `trees` serves them too.
    pub(crate) fn check(&self, apps: &[&App], trees: &[PathBuf]) -> Vec<Verdict> {
        let names = Vec::from_iter(apps.iter().map(|app| name_of(self.expansion, &app.id)));
        let settings = Vec::from_iter(apps.iter().zip(&names).map(|(app, name)| self.setting(app, name)));
        let mut verdicts = check_all(&settings, |index| self.built(apps[index]), trees);
        for (app, verdict) in apps.iter().zip(&mut verdicts).filter(|(app, _)| app.status() == Status::Skipped) {
            verdict.reports = Vec::from_iter(self.skip(app));
        }
        verdicts
    }

    /// An object as its destination gets it.
    pub(crate) fn applied(&self, app: &App, object: &Node) -> Node {
        let crds = &self.crds[&*app.conduct.destination];
        // A CRD is large, names no other object, and has been converted already.
        let mut node =
            if is_crd(object) { object.clone() } else { as_printed(object).unwrap_or_else(|_| object.clone()) };
        settle_namespace(&mut node, &app.conduct.namespace, crds);
        node
    }

    /// Writes into each object of an output the namespace that its destination files it under.
    pub(crate) fn settle(&self, app: &App, output: &mut Output) -> Result<()> {
        for (resource, document) in output.resources.iter_mut().zip(&mut output.documents) {
            resource.node = self.applied(app, &resource.node);
            resource.refresh_id(&Schema::default());
            *document = emit::document(&resource.node, &mut Vec::new())?;
        }
        Ok(())
    }

    pub(crate) fn destinations(&self) -> IndexMap<&'a str, Destination<'a>> {
        let (expansion, mut destinations) = (self.expansion, IndexMap::new());
        let apps = Vec::from_iter(expansion.apps.values());
        let objects = parallel::map(&apps, true, |&app| {
            let applied = app.resources().iter().filter(|it| self.is_own(app, &it.node)).map(|resource| Applied {
                app,
                node: self.applied(app, &resource.node),
                written_name: resource.original().name,
                is_shared: expansion.is_shared(app, &resource.node),
            });
            Vec::from_iter(applied)
        });
        let has_unknown_apps =
            apps.iter().any(|app| app.error().is_some() && (app.id.kind == "ApplicationSet" || app.id.is_entry()));
        for (app, objects) in apps.into_iter().zip(objects) {
            let name = app.conduct.destination.as_str();
            let destination = destinations.entry(name).or_insert_with(|| Destination {
                cluster: expansion.cluster(),
                apps: Vec::new(),
                objects: Vec::new(),
                given: &expansion.given,
                crds: self.crds[name].clone(),
                has_unknown_apps,
            });
            destination.apps.push(app);
            destination.objects.extend(objects);
        }
        destinations
    }

    /// The findings that take the whole cluster to see. All of its apps have to be rendered.
    pub(crate) fn findings(&self) -> IndexMap<&'a AppId, Vec<Report>> {
        let expansion = self.expansion;
        let mut by_app: IndexMap<&AppId, Vec<Diagnostic>> = expansion.apps.keys().map(|id| (id, Vec::new())).collect();
        let destinations = Vec::from_iter(self.destinations().into_values());
        let related = expansion.relations().into_iter().map(|(index, finding)| (&expansion.apps[index], finding));
        for (app, finding) in
            parallel::map(&destinations, true, Destination::findings).into_iter().flatten().chain(related)
        {
            // The build has seen why it did not follow such a name.
            let mut own = app.outcome.iter().flatten().flat_map(|built| &built.findings);
            if !own.any(|it| it.code == Some(code::DANGLING_REFERENCE) && it.span == finding.span) {
                by_app.entry(&app.id).or_default().push(finding);
            }
        }
        by_app
            .into_iter()
            .map(|(id, found)| (id, expansion.snapshot().reports(found, &name_of(expansion, id))))
            .collect()
    }
}
