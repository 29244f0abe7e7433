//! The one table of finding codes. Their names are stable, and `docs/findings.md` explains each.

use super::{Diagnostic, Level, Result};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Code {
    pub(crate) name: &'static str,
    pub(crate) level: Level,
    /// Reported only by `--strict` and `check`.
    pub(crate) strict_only: bool,
}

/// What the manual says of a code.
pub(crate) struct Explanation {
    pub(crate) finds: &'static str,
    pub(crate) fix: &'static str,
}

impl Code {
    /// Its row in the manual, which is so the one place that explains it.
    pub(crate) fn explanation(&self) -> Option<Explanation> {
        let start = format!("| `{}` | ", self.name);
        let row = include_str!("../../docs/findings.md").lines().find_map(|line| line.strip_prefix(&start))?;
        row.strip_suffix(" |")?.split_once(" | ").map(|(finds, fix)| Explanation { finds, fix })
    }

    /// A warning that every build reports.
    pub(crate) const fn warning(name: &'static str) -> Self {
        Self { name, level: Level::Warning, strict_only: false }
    }

    /// kustomize loses or garbles what the user wrote. Every build reports it, and `build` refuses to print the result.
    pub(crate) const fn slip(name: &'static str) -> Self {
        Self { name, level: Level::Error, strict_only: false }
    }

    /// A warning that only a strict build reports.
    pub(crate) const fn strict(name: &'static str) -> Self {
        Self { name, level: Level::Warning, strict_only: true }
    }

    /// A remark that every build reports, and that fails none.
    pub(crate) const fn remark(name: &'static str) -> Self {
        Self { name, level: Level::Note, strict_only: false }
    }

    /// A remark that a strict build reports without failing.
    pub(crate) const fn note(name: &'static str) -> Self {
        Self { name, level: Level::Note, strict_only: true }
    }
}

pub(crate) fn named(name: &str) -> Result<&'static Code> {
    ALL.iter().copied().find(|code| code.name == name).ok_or_else(|| {
        Diagnostic::error(format_args!("there is no finding code `{name}`")).suggest(name, ALL.iter().map(|it| it.name))
    })
}

macro_rules! codes {
    ($($constant:ident = $kind:ident($name:literal);)*) => {
        $(pub(crate) const $constant: &Code = &Code::$kind($name);)*
        pub(crate) const ALL: &[&Code] = &[$($constant),*];
    };
}

codes! {
    DESTRUCTIVE_REMOVAL = warning("destructive-removal");
    IMMUTABLE_FIELD = warning("immutable-field");
    BROKEN_REFERENCE = warning("broken-reference");
    BROKEN_ROOT = warning("broken-root");
    NOT_COMPARED = warning("not-compared");
    KUSTOMIZE_REFUSES = warning("kustomize-refuses");
    KUSTOMIZE_TRUNCATES = warning("kustomize-truncates");
    IGNORED_CONTENT = slip("ignored-content");
    DEPRECATED_FIELD = warning("deprecated-field");
    LOST_LIST_ITEM = slip("lost-list-item");
    IGNORED_PATCH_ITEM = slip("ignored-patch-item");
    LEAKED_DIRECTIVE = slip("leaked-directive");
    NULL_BECAME_TEXT = slip("null-became-text");
    TEXT_CHANGED_TYPE = slip("text-changed-type");
    SUFFIX_APPLIED_TWICE = slip("suffix-applied-twice");
    OPENAPI_LEAK = slip("openapi-leak");
    API_VERSIONS_LEAK = slip("api-versions-leak");
    LINKED_LABEL = slip("linked-label");
    IGNORED_SETTING = warning("ignored-setting");
    PLUGIN_MESSAGE = warning("plugin-message");
    ENV_LINE_ENDS = slip("env-line-ends");
    ENV_VALUE_AS_WRITTEN = strict("env-value-as-written");
    UNMATCHED_PATCH = strict("unmatched-patch");
    UNMATCHED_IMAGE = strict("unmatched-image");
    UNMATCHED_REPLACEMENT = strict("unmatched-replacement");
    NEEDS_HELM = remark("needs-helm");
    UNUSED_VALUE = strict("unused-value");
    UNUSED_VAR = note("unused-var");
    DANGLING_REFERENCE = strict("dangling-reference");
    REORDERED_INIT_CONTAINERS = strict("reordered-init-containers");
    REORDERED_ENV = strict("reordered-env");
    CLUSTER_SCOPED_NAMESPACE = strict("cluster-scoped-namespace");
    UNKNOWN_BEHAVIOR = strict("unknown-behavior");
    STRAY_MANIFEST = strict("stray-manifest");
    REPLACED_LIST = warning("replaced-list");
    DEPRECATED_API = warning("deprecated-api");
    DISABLED_API = warning("disabled-api");
    CONFIG_NOT_SAVED = warning("config-not-saved");
    NEWER_KUBE_VERSION = remark("newer-kube-version");
    REMOVED_API = strict("removed-api");
    UNKNOWN_API = strict("unknown-api");
    APPLY_WIPES_FIELD = strict("apply-wipes-field");
    APPLY_ALWAYS_WRITES = strict("apply-always-writes");
    AMBIGUOUS_PORT = strict("ambiguous-port");
    LIVE_OBJECT_FIELD = strict("live-object-field");
    TOO_BIG_TO_APPLY = strict("too-big-to-apply");
    UNKNOWN_FIELD = strict("unknown-field");
    WRONG_TYPE = strict("wrong-type");
    MISSING_FIELD = strict("missing-field");
    INVALID_NAME = strict("invalid-name");
    INVALID_VALUE = strict("invalid-value");
    UNEVALUATED_RULE = note("unevaluated-rule");
    UNUSUAL_NODE_PORT = note("unusual-node-port");
    MISSING_REFERENCE = strict("missing-reference");
    SELECTS_NOTHING = strict("selects-nothing");
    DUPLICATE_KEY = strict("duplicate-key");
    CHART_WITHOUT_NAMESPACE = strict("chart-without-namespace");
    LOST_NULL_VALUE = strict("lost-null-value");
    UNUSABLE_SCHEMA = note("unusable-schema");
    DUPLICATE_ENV = strict("duplicate-env");
    SKIPPED_APP = warning("skipped-app");
    UNKNOWN_INPUT = remark("unknown-input");
    UNSET_VARIABLE = warning("unset-variable");
    PINNED_SOURCE = remark("pinned-source");
    MISSING_NAMESPACE = strict("missing-namespace");
    MISSING_CRD = strict("missing-crd");
    OWNED_TWICE = strict("owned-twice");
    MISSING_DEPENDENCY = strict("missing-dependency");
    DEPENDENCY_CYCLE = strict("dependency-cycle");
    PROJECT_DENIES = strict("project-denies");
    UNUSED_IGNORE = note("unused-ignore");
    ALWAYS_CONFIGURED = note("always-configured");
    NOT_VALIDATED = note("not-validated");
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_code_is_explained() {
        for code in super::ALL {
            assert!(code.explanation().is_some(), "docs/findings.md has no row for `{}`", code.name);
        }
    }
}
