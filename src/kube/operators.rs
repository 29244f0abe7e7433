//! The schemas of well-known custom resources, in each release of their project.
//!
//! `scripts/kube-tables/generate_operators.py` writes the tables, and opens with their format. A schema is decoded when
//! an object first needs it.

use std::sync::{LazyLock, Mutex, OnceLock};

use foldhash::HashMap;
use serde_json::Value;

use super::crds::{CustomKind, OpenApiSchema};
use super::printed::of_json;
use crate::diagnostic::source::Span;
use crate::util::lock;
use crate::yaml::{Key, Node};

pub(crate) struct Project {
    /// As the tables spell it.
    pub(crate) key: &'static str,
    pub(crate) title: &'static str,
    /// What each of its API groups ends in.
    domains: &'static [&'static str],
    schemas: &'static str,
    lines: OnceLock<Vec<&'static str>>,
    decoded: LazyLock<Mutex<HashMap<usize, Node>>>,
    rows: OnceLock<Vec<KindSchema>>,
}

macro_rules! project {
    ($key:literal, $title:literal, $domains:expr) => {
        Project {
            key: $key,
            title: $title,
            domains: &$domains,
            schemas: include_str!(concat!("operators/", $key, ".txt")),
            lines: OnceLock::new(),
            decoded: LazyLock::new(Mutex::default),
            rows: OnceLock::new(),
        }
    };
}

static PROJECTS: [Project; 6] = [
    project!("flux", "Flux", ["toolkit.fluxcd.io"]),
    project!("argocd", "Argo CD", ["argoproj.io"]),
    project!("gateway-api", "Gateway API", ["gateway.networking.k8s.io", "gateway.networking.x-k8s.io"]),
    project!("cert-manager", "cert-manager", ["cert-manager.io"]),
    project!("external-secrets", "External Secrets", ["external-secrets.io"]),
    project!("prometheus-operator", "Prometheus Operator", ["monitoring.coreos.com"]),
];

/// One version of a kind, as some releases serve it.
pub(crate) struct KindSchema {
    project: &'static Project,
    pub(crate) group: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) version: &'static str,
    pub(crate) is_namespaced: bool,
    line: usize,
    releases: &'static str,
    schema: OnceLock<Node>,
}

pub(crate) fn project_of(group: &str) -> Option<&'static Project> {
    PROJECTS.iter().find(|project| project.domains.iter().any(|domain| group.ends_with(domain)))
}

pub(crate) fn all_rows() -> impl Iterator<Item = &'static KindSchema> {
    PROJECTS.iter().flat_map(Project::rows)
}

/// `None` if the kind is not in the tables.
pub(crate) fn is_namespaced(group: &str, kind: &str) -> Option<bool> {
    project_of(group)?.of_kind(group, kind).last().map(|row| row.is_namespaced)
}

/// The numbers of a release such as `1.3-experimental`, by which releases are ordered.
pub(crate) fn numbers(release: &str) -> (u32, u32) {
    let mut numbers = release.split(['.', '-']).map(|number| number.parse().unwrap_or_default());
    (numbers.next().unwrap_or_default(), numbers.next().unwrap_or_default())
}

impl Project {
    /// By group, kind and version, and then oldest first.
    pub(crate) fn rows(&'static self) -> &'static [KindSchema] {
        self.rows.get_or_init(|| {
            let mut rows = Vec::new();
            for row in include_str!("operators/kinds.tsv").lines().filter(|row| row.starts_with(self.key)) {
                let [_, group, kind, version, scope, line, releases] = Vec::from_iter(row.split('\t'))[..] else {
                    unreachable!("a test reads every row");
                };
                let line = line.parse().expect("a test reads every row");
                let is_namespaced = scope == "Namespaced";
                let schema = OnceLock::new();
                rows.push(KindSchema { project: self, group, kind, version, is_namespaced, line, releases, schema });
            }
            rows
        })
    }

    pub(crate) fn of_kind(&'static self, group: &str, kind: &str) -> &'static [KindSchema] {
        let rows = self.rows();
        let start = rows.partition_point(|row| (row.group, row.kind) < (group, kind));
        let end = rows.partition_point(|row| (row.group, row.kind) <= (group, kind));
        &rows[start..end]
    }

    /// Oldest first.
    pub(crate) fn releases(&'static self) -> Vec<(u32, u32)> {
        let mut releases = Vec::from_iter(self.rows().iter().flat_map(KindSchema::releases));
        releases.sort_unstable();
        releases.dedup();
        releases
    }

    fn decode(&self, line: usize, decoded: &mut HashMap<usize, Node>) -> Node {
        if let Some(known) = decoded.get(&line) {
            return known.clone();
        }
        let text = self.lines.get_or_init(|| self.schemas.lines().collect())[line];
        let keywords: serde_json::Map<String, Value> = serde_json::from_str(text).expect("a test reads every schema");
        let mut entries = Vec::new();
        for (keyword, argument) in &keywords {
            let argument = match keyword.as_str() {
                "properties" | "items" | "additionalProperties" | "not" | "allOf" | "anyOf" | "oneOf" => {
                    self.with_inner_schemas(argument, decoded)
                }
                _ => of_json(argument, Span::NONE),
            };
            entries.push((Key::quoted(keyword.as_str(), Span::NONE), argument));
        }
        let schema = Node::map(entries.into_iter().collect(), Span::NONE);
        decoded.insert(line, schema.clone());
        schema
    }

    fn with_inner_schemas(&self, argument: &Value, decoded: &mut HashMap<usize, Node>) -> Node {
        match argument {
            Value::Number(line) => self.decode(line.as_u64().unwrap_or_default() as usize, decoded),
            Value::Array(items) => {
                Node::list(items.iter().map(|item| self.with_inner_schemas(item, decoded)).collect(), Span::NONE)
            }
            Value::Object(fields) => {
                let mut entries = Vec::new();
                for (name, line) in fields {
                    entries.push((Key::quoted(name.as_str(), Span::NONE), self.with_inner_schemas(line, decoded)));
                }
                Node::map(entries.into_iter().collect(), Span::NONE)
            }
            other => of_json(other, Span::NONE),
        }
    }
}

impl KindSchema {
    pub(crate) fn releases(&self) -> impl Iterator<Item = (u32, u32)> {
        self.releases.split(' ').map(numbers)
    }

    /// `may_be_outdated` says that the cluster may run a release after the tables.
    pub(crate) fn custom_kind(&self, may_be_outdated: bool) -> CustomKind<'_> {
        let schema = self.schema.get_or_init(|| self.project.decode(self.line, &mut lock(&self.project.decoded)));
        CustomKind {
            schema: OpenApiSchema(schema),
            has_status_subresource: true,
            is_json_schema: false,
            may_be_outdated,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_schema_decodes_and_is_found_by_its_kind() {
        for project in &PROJECTS {
            assert!(project.releases().len() >= 7, "{}", project.title);
            for row in project.rows() {
                assert_eq!(row.custom_kind(false).schema.text("type"), "object");
                let found = project_of(row.group).unwrap().of_kind(row.group, row.kind);
                assert!(found.iter().any(|other| std::ptr::eq(other, row)));
            }
        }
        assert_eq!(is_namespaced("cert-manager.io", "ClusterIssuer"), Some(false));
        assert_eq!(is_namespaced("argoproj.io", "Rollout"), None);
    }
}
