//! The gates, run on git repositories that hold the examples.

mod admission;
mod app_cases;
mod argocd;
mod argocd_sources;
mod charts;
mod check;
mod contained;
mod controllers;
mod custom_resources;
mod diff;
mod discreet;
mod explain;
mod flux;
mod flux_operator;
mod inputs;
mod language_answers;
mod language_client;
mod language_server;
mod mirrors;
mod page;
mod plan;
mod plan_cases;
mod quiet;
#[cfg(unix)]
mod random_changes;
mod random_cluster;
#[cfg(unix)]
mod random_cluster_changes;
mod repository;
mod seen;
mod session;
mod settings;
mod verdict;
mod watch;

const HELM_ENGINE: &str = "--helm-engine=builtin --helm-command=no-such-helm";
