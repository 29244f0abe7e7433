//! The kinds that Argo CD does not watch, and so never applies.

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::go::glob::Glob;
use crate::kube::Object;
use crate::kube::printed::{subject, title};
use crate::targets::app::App;
use crate::targets::applier::Reason;
use crate::targets::argocd::{clusters, settings};
use crate::targets::controller::Settled;
use crate::targets::id::AppKind;
use crate::targets::tree::items_at;
use crate::yaml::Node;

/// As they hold for one app.
pub(super) struct Exclusions {
    excluded: Filter,
    included: Filter,
}

struct Filter {
    /// Those that are about the app's cluster.
    rules: Vec<Rule>,
    span: Span,
}

struct Rule {
    /// Without any, all fit. The same goes for `kinds`.
    groups: Vec<Glob>,
    kinds: Vec<String>,
}

impl Exclusions {
    pub(super) fn of(app: &App, cluster: Settled) -> Self {
        let server = clusters::destination(app.definition(), cluster.world).server;
        Exclusions {
            excluded: Filter::read("resource.exclusions", &server, cluster),
            included: Filter::read("resource.inclusions", &server, cluster),
        }
    }

    pub(super) fn reason(&self, object: Object) -> Option<Reason> {
        let (group, kind) = object.group_and_kind();
        if matches!(
            (group, kind),
            ("events.k8s.io" | "metrics.k8s.io", _) | ("", "Event") | ("coordination.k8s.io", "Lease")
        ) {
            return Some(Reason::new(format_args!("Argo CD always excludes the kind {kind}")));
        }
        if self.excluded.lists(object) {
            return Some(
                Reason::new(format_args!("`resource.exclusions` lists the kind {kind}")).at(self.excluded.span),
            );
        }
        let is_left_out = !self.included.rules.is_empty() && !self.included.lists(object);
        is_left_out
            .then(|| Reason::new(format_args!("`resource.inclusions` lacks the kind {kind}")).at(self.included.span))
    }
}

impl Filter {
    fn read(key: &str, server: &str, cluster: Settled) -> Self {
        let Some((list, span)) = settings::document(key, cluster) else {
            return Filter { rules: Vec::new(), span: Span::NONE };
        };
        let mut rules = Vec::new();
        for rule in list.items() {
            let servers = globs(rule, "clusters");
            if servers.is_empty() || servers.iter().any(|glob| glob.matches(server)) {
                let kinds = items_at(rule, &["kinds"]).iter().map(|kind| kind.text().to_owned()).collect();
                rules.push(Rule { groups: globs(rule, "apiGroups"), kinds });
            }
        }
        Filter { rules, span }
    }

    fn lists(&self, object: Object) -> bool {
        self.rules.iter().any(|Rule { groups, kinds }| {
            (kinds.is_empty() || kinds.iter().any(|kind| kind == "*" || kind == object.kind()))
                && (groups.is_empty() || groups.iter().any(|glob| glob.matches(object.group())))
        })
    }
}

fn globs(rule: &Node, field: &str) -> Vec<Glob> {
    items_at(rule, &[field]).iter().filter_map(|item| Glob::extended(item.text()).map(Glob::across_slashes)).collect()
}

pub(in crate::targets::argocd) fn findings<'a>(cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
    let mut findings = Vec::new();
    for app in cluster.apps.values().filter(|app| app.id.kind == AppKind::Application) {
        let exclusions = Exclusions::of(app, cluster);
        for object in app.resources().iter().map(|resource| &resource.node) {
            let Some(reason) = exclusions.reason(Object(object)) else { continue };
            let message = format!("{} is never applied, since {}", title(object), reason.text);
            let finding = Diagnostic::finding(code::EXCLUDED_KIND, message)
                .at(object.get("kind").unwrap_or(object).span)
                .about(subject(object, "kind"))
                .related(reason.span, "here");
            findings.push((app, finding));
        }
    }
    findings
}
