//! The one table of finding codes. Their names are stable, and `docs/findings.md` explains each.

use super::{Diagnostic, Level, Result};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Code {
    pub(crate) name: &'static str,
    pub(crate) level: Level,
    pub(crate) stage: Stage,
    pub(crate) tool: Concern,
}

/// Which runs look for a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Every build, since that costs nothing.
    Build,
    /// `check`, and a build under `--strict`.
    Check,
    /// Only a run that has two revisions.
    Comparison,
}

/// The program without which a code does not arise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Concern {
    Any,
    /// kustomize reads the text, and not a controller by itself.
    Kustomize,
    BuiltinEngine,
    /// A person or a script applies the object. A controller applies only what differs by its own comparison.
    Kubectl,
    ClientSideApply,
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

    const fn new(name: &'static str, level: Level, stage: Stage, tool: Concern) -> Self {
        Self { name, level, stage, tool }
    }
}

pub(crate) fn named(name: &str) -> Result<&'static Code> {
    ALL.iter().copied().find(|code| code.name == name).ok_or_else(|| {
        Diagnostic::error(format_args!("there is no finding code `{name}`")).suggest(name, ALL.iter().map(|it| it.name))
    })
}

macro_rules! codes {
    ($($constant:ident = $name:literal: $level:ident, $stage:ident, $tool:ident;)*) => {
        $(pub(crate) const $constant: &Code = &Code::new($name, Level::$level, Stage::$stage, Concern::$tool);)*
        pub(crate) const ALL: &[&Code] = &[$($constant),*];
    };
}

codes! {
    DESTRUCTIVE_REMOVAL = "destructive-removal": Warning, Comparison, Any;
    IMMUTABLE_FIELD = "immutable-field": Warning, Comparison, Any;
    BROKEN_REFERENCE = "broken-reference": Warning, Comparison, Any;
    BROKEN_ROOT = "broken-root": Warning, Comparison, Any;
    NOT_COMPARED = "not-compared": Warning, Comparison, Any;
    KUSTOMIZE_REFUSES = "kustomize-refuses": Error, Build, Kustomize;
    KUSTOMIZE_TRUNCATES = "kustomize-truncates": Error, Build, Kustomize;
    IGNORED_CONTENT = "ignored-content": Error, Build, Any;
    DEPRECATED_FIELD = "deprecated-field": Warning, Build, Any;
    LOST_LIST_ITEM = "lost-list-item": Error, Build, Any;
    IGNORED_PATCH_ITEM = "ignored-patch-item": Error, Build, Any;
    LEAKED_DIRECTIVE = "leaked-directive": Error, Build, Any;
    NULL_BECAME_TEXT = "null-became-text": Error, Build, Any;
    TEXT_CHANGED_TYPE = "text-changed-type": Error, Build, Any;
    SUFFIX_APPLIED_TWICE = "suffix-applied-twice": Error, Build, Any;
    OPENAPI_LEAK = "openapi-leak": Error, Build, Any;
    API_VERSIONS_LEAK = "api-versions-leak": Error, Build, Any;
    LINKED_LABEL = "linked-label": Error, Build, Any;
    IGNORED_SETTING = "ignored-setting": Warning, Build, Any;
    PLUGIN_MESSAGE = "plugin-message": Warning, Build, Any;
    ENV_LINE_ENDS = "env-line-ends": Error, Build, Any;
    ENV_VALUE_AS_WRITTEN = "env-value-as-written": Warning, Check, Any;
    UNMATCHED_PATCH = "unmatched-patch": Warning, Check, Any;
    UNMATCHED_IMAGE = "unmatched-image": Warning, Check, Any;
    UNMATCHED_REPLACEMENT = "unmatched-replacement": Warning, Check, Any;
    NEEDS_HELM = "needs-helm": Note, Build, BuiltinEngine;
    UNUSED_VALUE = "unused-value": Warning, Check, BuiltinEngine;
    UNUSED_VAR = "unused-var": Note, Check, Any;
    DANGLING_REFERENCE = "dangling-reference": Warning, Check, Any;
    REORDERED_INIT_CONTAINERS = "reordered-init-containers": Warning, Check, Any;
    REORDERED_ENV = "reordered-env": Warning, Check, Any;
    CLUSTER_SCOPED_NAMESPACE = "cluster-scoped-namespace": Warning, Check, Any;
    UNKNOWN_BEHAVIOR = "unknown-behavior": Warning, Check, Any;
    STRAY_MANIFEST = "stray-manifest": Warning, Check, Any;
    REPLACED_LIST = "replaced-list": Warning, Build, Any;
    DEPRECATED_API = "deprecated-api": Warning, Build, Any;
    DISABLED_API = "disabled-api": Warning, Build, Any;
    CONFIG_NOT_SAVED = "config-not-saved": Warning, Build, Any;
    NEWER_KUBE_VERSION = "newer-kube-version": Note, Build, Any;
    REMOVED_API = "removed-api": Error, Check, Any;
    UNKNOWN_API = "unknown-api": Error, Check, Any;
    APPLY_WIPES_FIELD = "apply-wipes-field": Warning, Check, Any;
    APPLY_ALWAYS_WRITES = "apply-always-writes": Warning, Check, Kubectl;
    AMBIGUOUS_PORT = "ambiguous-port": Warning, Check, ClientSideApply;
    LIVE_OBJECT_FIELD = "live-object-field": Warning, Check, Any;
    TOO_BIG_TO_APPLY = "too-big-to-apply": Warning, Check, ClientSideApply;
    UNKNOWN_FIELD = "unknown-field": Error, Check, Any;
    WRONG_TYPE = "wrong-type": Error, Check, Any;
    MISSING_FIELD = "missing-field": Error, Check, Any;
    INVALID_NAME = "invalid-name": Error, Check, Any;
    INVALID_VALUE = "invalid-value": Error, Check, Any;
    UNEVALUATED_RULE = "unevaluated-rule": Note, Check, Any;
    UNUSUAL_NODE_PORT = "unusual-node-port": Note, Check, Any;
    MISSING_REFERENCE = "missing-reference": Warning, Check, Any;
    SELECTS_NOTHING = "selects-nothing": Warning, Check, Any;
    DUPLICATE_KEY = "duplicate-key": Warning, Check, Any;
    CHART_WITHOUT_NAMESPACE = "chart-without-namespace": Warning, Check, Any;
    LOST_NULL_VALUE = "lost-null-value": Error, Check, Any;
    UNUSABLE_SCHEMA = "unusable-schema": Note, Check, Any;
    DUPLICATE_ENV = "duplicate-env": Warning, Check, Any;
    SKIPPED_APP = "skipped-app": Error, Build, Any;
    UNKNOWN_INPUT = "unknown-input": Note, Build, Any;
    UNSET_VARIABLE = "unset-variable": Warning, Build, Any;
    PINNED_SOURCE = "pinned-source": Note, Comparison, Any;
    MISSING_NAMESPACE = "missing-namespace": Warning, Check, Any;
    MISSING_CRD = "missing-crd": Warning, Check, Any;
    OWNED_TWICE = "owned-twice": Warning, Check, Any;
    MISSING_DEPENDENCY = "missing-dependency": Warning, Check, Any;
    DEPENDENCY_CYCLE = "dependency-cycle": Error, Check, Any;
    PROJECT_DENIES = "project-denies": Error, Check, Any;
    UNUSED_IGNORE = "unused-ignore": Note, Check, Any;
    ALWAYS_CONFIGURED = "always-configured": Note, Check, Kubectl;
    NOT_VALIDATED = "not-validated": Note, Check, Any;
    NOT_JUDGED = "not-judged": Note, Check, Any;
    UNMATCHED_ROOT = "unmatched-root": Warning, Check, Any;
    NEW_ACCEPTANCE = "new-acceptance": Note, Comparison, Any;
    DEFERRED_SETTING = "deferred-setting": Note, Comparison, Any;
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
