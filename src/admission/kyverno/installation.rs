//! What Kyverno's own ConfigMap keeps from all policies.

use super::filters::of_kind;
use crate::admission::cel_rule::CelRule;
use crate::admission::coverage::{Coverage, EVERYTHING};
use crate::admission::holdings::{Holdings, Sight};
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::kube::printed::of_json;
use crate::yaml::Node;

/// Those that Kyverno's chart leaves alone unless it is told otherwise.
const SPARED_BY_DEFAULT: [&str; 4] = ["kube-system", "kube-public", "kube-node-lease", "kyverno"];

pub(super) struct KyvernoSetup {
    /// `None` if the ConfigMap is not rendered.
    config: Option<KyvernoConfig>,
    may_lack_exceptions: bool,
}

struct KyvernoConfig {
    /// What its webhooks are called for.
    watched: Coverage,
    filtered: Coverage,
}

pub(in crate::admission) fn configs(holdings: &Holdings) -> Vec<Node> {
    holdings.objects(&|object: Object| {
        object.kind() == "ConfigMap"
            && object.name().contains("kyverno")
            && object.0.at(&["data", "resourceFilters"]).is_some()
    })
}

impl KyvernoSetup {
    pub(super) fn read(holdings: &Holdings) -> Self {
        let config = configs(holdings).first().map(|config| KyvernoConfig {
            watched: watched(config.text_at(&["data", "webhooks"])),
            filtered: filtered(config.text_at(&["data", "resourceFilters"])),
        });
        KyvernoSetup { config, may_lack_exceptions: holdings.sight == Sight::LacksApps }
    }

    pub(super) fn narrow(&self, rule: &mut CelRule, is_of_cel_kind: bool) {
        let mut parts = vec![std::mem::replace(&mut rule.coverage, EVERYTHING)];
        if let Some(KyvernoConfig { watched, filtered }) = &self.config {
            parts.push(Coverage::Unless(Box::new(watched.clone().negated())));
            if is_of_cel_kind {
                rule.doubts
                    .push((filtered.clone(), "Kyverno's `resourceFilters` name it, which may hold for this policy"));
            } else {
                parts.push(Coverage::Unless(Box::new(filtered.clone())));
            }
        } else {
            let spared = Coverage::Namespaces(SPARED_BY_DEFAULT.map(str::to_owned).to_vec());
            rule.doubts.push((spared, "Kyverno leaves this namespace alone by default"));
        }
        if self.may_lack_exceptions {
            rule.doubts.push((EVERYTHING, "an app that could not be rendered may have a PolicyException for it"));
        }
        rule.coverage = Coverage::All(parts);
    }
}

/// JSON with selectors. Older releases have it in a list.
fn watched(webhooks: &str) -> Coverage {
    let Ok(json) = serde_json::from_str(webhooks) else { return EVERYTHING };
    let written: Node = of_json(&json, Span::NONE);
    Coverage::of_selectors(written.items().first().unwrap_or(&written))
}

/// Entries such as `[Pod,kube-system,*]`.
fn filtered(filters: &str) -> Coverage {
    let mut entries = Vec::new();
    for entry in filters.split('[').filter_map(|rest| Some(rest.split_once(']')?.0)) {
        let mut parts = entry.split(',').map(str::trim);
        let mut all = vec![of_kind(parts.next().unwrap_or_default())];
        for narrow in [Coverage::Namespaces, Coverage::Names] {
            all.extend(
                parts.next().filter(|part| !matches!(*part, "" | "*")).map(|part| narrow(vec![part.to_owned()])),
            );
        }
        entries.push(Coverage::All(all));
    }
    Coverage::Any(entries)
}
