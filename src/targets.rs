//! What is deployed as a whole: a root, a cluster's entry, an app of Flux or Argo CD, or a chart's release.
//!
//! A [`controller::Controller`] turns an app's definition into a [`recipe::Recipe`], and asks the [`world::World`] for
//! what other apps supply. [`Expansion`] does that for all apps, again and again, until no answer changes.

mod app;
mod applier;
mod argocd;
mod chart;
mod chart_use;
mod charts;
mod cluster;
mod controller;
mod excuses;
mod expansion;
mod flux;
mod gaps;
mod helm_hooks;
mod helm_upgrade;
mod id;
mod inputs;
mod kubectl;
mod label_selector;
mod outcome;
mod patterns;
mod planning;
mod recipe;
mod revision;
mod room;
pub(crate) mod root;
mod sequence;
mod sources;
mod stand_in;
mod tools;
mod tree;
mod version;
mod world;

pub(crate) use app::{App, ApplyMethod, ApplySettings};
pub(crate) use applier::{Applier, Course, Doubt, Phase, Reason, Removal, Run, Step, Write};
pub(crate) use charts::values_file;
pub(crate) use cluster::{Branch, ChartSettings, Cluster, Tool, Wrapper};
pub(crate) use expansion::{Earlier, Expansion, Likeness};
pub(crate) use gaps::{Gaps, Wanted};
pub(crate) use id::{AppId, AppKind, ClusterId, TargetId};
pub(crate) use kubectl::Kubectl;
pub(crate) use outcome::{Outcome, Status};
pub(crate) use sequence::{Sequence, Stall};
pub(crate) use sources::SourceTrees;
pub(crate) use version::ControllerVersion;

pub(crate) use crate::fetch::same_repository;
