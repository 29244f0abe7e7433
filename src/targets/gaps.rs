//! What the apps that were skipped, or failed, could have supplied. A finding about anything else still stands.

use foldhash::HashMap;

use super::id::AppId;
use crate::diagnostic::{Diagnostic, code};

/// Where one app's unknown objects would go.
pub(super) struct Gap {
    /// `None` for any cluster.
    pub(super) destination: Option<String>,
    /// `None` for any namespace.
    pub(super) namespace: Option<String>,
    /// A published chart brings what its own programs need, and no apps, sources or namespaces.
    pub(super) is_chart: bool,
}

impl Gap {
    pub(super) const ANYTHING: Gap = Gap { destination: None, namespace: None, is_chart: false };
}

/// Something that no rendered app supplies.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// What a workload uses, such as a ConfigMap, in this namespace.
    Object(&'a str),
    /// An app, a source or a setting of the controller, in this namespace.
    Definition(&'a str),
    Namespace,
    /// A CRD or a ClusterRole.
    ClusterScoped,
}

/// The first app with each kind of gap.
#[derive(Default)]
struct Suppliers {
    any: Option<AppId>,
    in_any_namespace: Option<AppId>,
    by_namespace: HashMap<String, AppId>,
}

impl Suppliers {
    fn add(&mut self, app: &AppId, namespace: Option<String>) {
        self.any.get_or_insert_with(|| app.clone());
        match namespace {
            Some(namespace) => self.by_namespace.entry(namespace).or_insert_with(|| app.clone()),
            None => self.in_any_namespace.get_or_insert_with(|| app.clone()),
        };
    }

    fn in_namespace(&self, namespace: &str) -> Option<&AppId> {
        self.in_any_namespace.as_ref().or_else(|| self.by_namespace.get(namespace))
    }
}

#[derive(Default)]
struct InDestination {
    charts: Suppliers,
    others: Suppliers,
}

impl InDestination {
    fn supplier(&self, wanted: Wanted) -> Option<&AppId> {
        match wanted {
            Wanted::Object(namespace) => self.others.in_namespace(namespace).or(self.charts.in_namespace(namespace)),
            Wanted::Definition(namespace) => self.others.in_namespace(namespace),
            Wanted::Namespace => self.others.any.as_ref(),
            Wanted::ClusterScoped => self.others.any.as_ref().or(self.charts.any.as_ref()),
        }
    }
}

#[derive(Default)]
pub(crate) struct Gaps {
    anywhere: InDestination,
    by_destination: HashMap<String, InDestination>,
}

impl Gaps {
    pub(super) fn add(&mut self, app: &AppId, gap: Gap) {
        let known = match gap.destination {
            Some(destination) => self.by_destination.entry(destination).or_default(),
            None => &mut self.anywhere,
        };
        let suppliers = if gap.is_chart { &mut known.charts } else { &mut known.others };
        suppliers.add(app, gap.namespace);
    }

    /// An app that may supply something to a destination.
    pub(crate) fn supplier(&self, destination: &str, wanted: Wanted) -> Option<&AppId> {
        self.anywhere.supplier(wanted).or_else(|| self.by_destination.get(destination)?.supplier(wanted))
    }

    /// The finding, or only a note if an app that could not be rendered may supply what it misses.
    pub(crate) fn weigh(&self, finding: Diagnostic, destination: &str, wanted: Wanted) -> Diagnostic {
        match self.supplier(destination, wanted) {
            Some(supplier) => not_judged(finding, supplier),
            None => finding,
        }
    }
}

pub(super) fn not_judged(mut finding: Diagnostic, supplier: &AppId) -> Diagnostic {
    finding.code = Some(code::NOT_JUDGED);
    finding.level = code::NOT_JUDGED.level;
    finding.hints.clear();
    match supplier.is_entry() {
        true => finding.note("the entry could not be rendered, and may supply it"),
        false => finding.note(format_args!("`{supplier}` could not be rendered, and may supply it")),
    }
}
