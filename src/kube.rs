//! Facts about Kubernetes releases. Its tables are read on first use, and `scripts/kube-tables` generates most.

pub(crate) mod apis;
pub(crate) mod base64;
pub(crate) mod catalog;
pub(crate) mod cel;
pub(crate) mod cluster;
pub(crate) mod constraints;
pub(crate) mod crd_files;
pub(crate) mod crds;
pub(crate) mod fields;
pub(crate) mod formats;
pub(crate) mod gates;
pub(crate) mod images;
pub(crate) mod links;
pub(crate) mod lists;
pub(crate) mod names;
pub(crate) mod net;
mod object;
pub(crate) mod operators;
pub(crate) mod policy_files;
pub(crate) mod printed;
pub(crate) mod quantity;
mod release;
pub(crate) mod resources;
mod route;
pub(crate) mod schedule;
pub(crate) mod schema_formats;
pub(crate) mod secrets;
mod sections;
pub(crate) mod stored;
pub(crate) mod strings;
pub(crate) mod time;
pub(crate) mod types;

pub(crate) use object::{Object, ObjectKey};
pub(crate) use release::Release;
