//! The admission rules of a destination or of a root, and what they find there.

use super::installation::Installation;
use crate::admission::{self, Holdings, Rulebook, Sight};
use crate::checks;
use crate::checks::admission::{Admission, Destination};
use crate::checks::cluster::{ClosedWorld, settle_namespace};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::crds::Crds;
use crate::kube::printed::as_printed;
use crate::kube::{Object, secrets};
use crate::kustomize::Snapshot;
use crate::kustomize::resource::Resource;
use crate::targets::{App, ApplyMethod, Sequence, Wanted};
use crate::yaml::Node;

/// `--policies` has been read without a fault when the installation was made.
pub(crate) fn of_destination(installation: &Installation, destination: &str, snapshot: &Snapshot) -> Rulebook {
    let expansion = &installation.expansion;
    let apps = Vec::from_iter(expansion.apps.values().filter(|app| app.apply.destination == destination));
    let Some(first) = apps.first() else { return Rulebook::default() };
    let select = |is_wanted: &dyn Fn(Object) -> bool| {
        let mut objects =
            Vec::from_iter(installation.given_in(destination).iter().filter(|it| is_wanted(Object(it))).cloned());
        for app in &apps {
            for node in app.resources().iter().map(|resource| &resource.node).filter(|node| is_wanted(Object(node))) {
                if installation.is_own(app, node) && expansion.applier(app, snapshot).sends(Object(node)) {
                    objects.push(installation.applied(app, node));
                }
            }
        }
        objects
    };
    let lacks = |wanted| expansion.gaps.supplier(destination, wanted).is_some();
    let sight = match (lacks(Wanted::Namespace), lacks(Wanted::ClusterScoped)) {
        (true, _) => Sight::LacksApps,
        (false, true) => Sight::LacksCharts,
        (false, false) => Sight::Whole,
    };
    let rulebook = Rulebook::read(&Holdings {
        select: &select,
        given: snapshot.given_policies().unwrap_or_default(),
        created_namespaces: apps.iter().filter_map(|app| admission::created_by(app)).collect(),
        crds: installation.crds(first),
        minor: minor_of(snapshot),
        sight,
    });
    learn_secrets(&rulebook, apps.iter().flat_map(|app| app.resources()), snapshot);
    rulebook
}

pub(crate) fn of_root(resources: &[Resource], crds: &Crds, snapshot: &Snapshot) -> Result<Rulebook> {
    let select = |is_wanted: &dyn Fn(Object) -> bool| {
        let wanted = resources.iter().map(|resource| &resource.node).filter(|node| is_wanted(Object(node)));
        wanted.filter_map(|node| as_printed(node).ok()).collect()
    };
    let rulebook = Rulebook::read(&Holdings {
        select: &select,
        given: snapshot.given_policies()?,
        created_namespaces: Vec::new(),
        crds,
        minor: minor_of(snapshot),
        sight: Sight::Root,
    });
    learn_secrets(&rulebook, resources.iter(), snapshot);
    Ok(rulebook)
}

/// A policy may quote any object, even one of a target that is not otherwise looked at.
fn learn_secrets<'a>(rulebook: &Rulebook, resources: impl Iterator<Item = &'a Resource>, snapshot: &Snapshot) {
    if !rulebook.is_empty() {
        for resource in resources {
            secrets::learn(&resource.node, &snapshot.sources().secrets);
        }
    }
}

fn minor_of(snapshot: &Snapshot) -> Option<u32> {
    snapshot.services.release.as_ref().map(|release| release.minor)
}

pub(super) fn findings_in_destination<'a>(
    installation: &Installation,
    world: &ClosedWorld<'a>,
    sequence: &Sequence<'a>,
    snapshot: &Snapshot,
) -> Vec<(&'a App, Diagnostic)> {
    let rulebook = of_destination(installation, world.name, snapshot);
    let mut findings = Vec::new();
    if rulebook.is_empty() {
        return findings;
    }
    let mut apps = Vec::new();
    let mut objects = Vec::new();
    for of_app in world.objects.chunk_by(|one, other| std::ptr::eq(one.app, other.app)) {
        let applier = sequence.applier(of_app[0].app);
        for object in of_app.iter().map(|applied| Object(applied.node)).filter(|object| applier.sends(*object)) {
            objects.push((apps.len(), object.0, applier.method(object)));
        }
        apps.push(of_app[0].app);
    }
    for (owner, finding) in rulebook.findings(&objects, &snapshot.sources().secrets) {
        findings.push((apps[owner], finding));
    }
    findings
}

/// `printed` has each of `resources` as kubectl reads it.
pub(super) fn findings_in_root(
    resources: &[Resource],
    printed: &[Node],
    crds: &Crds,
    snapshot: &Snapshot,
) -> Result<Vec<Diagnostic>> {
    let rulebook = of_root(resources, crds, snapshot)?;
    if rulebook.is_empty() {
        return Ok(Vec::new());
    }
    let mut settled = printed.to_vec();
    for object in &mut settled {
        settle_namespace(object, "", crds);
    }
    let objects = Vec::from_iter(settled.iter().map(|object| (0, object, ApplyMethod::Kubectl)));
    Ok(rulebook.findings(&objects, &snapshot.sources().secrets).into_iter().map(|(_, finding)| finding).collect())
}

/// What the server would refuse in the files of `--policies`. A misspelt field there would switch a rule off unseen.
pub(crate) fn faults_of_given(snapshot: &Snapshot) -> Result<Vec<Diagnostic>> {
    let destination = Destination {
        crds: &Crds::default(),
        release: None,
        feature_gates: &snapshot.options.feature_gates,
        storage_classes: &[],
        controller: None,
    };
    let mut faults = Vec::new();
    for object in snapshot.given_policies()? {
        faults.extend(checks::refusals_of_creation(&Admission::of_creation(
            object,
            ApplyMethod::Kubectl,
            &destination,
        )));
    }
    Ok(faults)
}
