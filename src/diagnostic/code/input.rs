//! What is wrong with a kustomization or a file as it is written.

family! {
    title: "Input that kustomize refuses or passes over",

    const KUSTOMIZE_REFUSES = "kustomize-refuses": Error, Build, Kustomize {
        finds: "Input that krender renders and kustomize fails on. \
            [Differences](differences.md#ordinary-files-that-krender-renders) has the list.",
        why: "Flux, Argo CD and `kubectl -k` would not render it.",
        example: "`newTag: 1.10`, or `8080: web` in a ConfigMap.",
        fix: "Do as the hint says. Usually it needs quotes.",
        other_levels: "Only a warning in `build`, which renders it.",
    }

    const KUSTOMIZE_TRUNCATES = "kustomize-truncates": Error, Build, Kustomize {
        finds: "A file that kustomize reads only in part.",
        why: "Objects are missing from what kustomize renders.",
        example: "A second document in a UTF-16 file.",
        fix: "Save the file as UTF-8.",
        other_levels: "Only a warning in `build`, which reads all of it.",
    }

    const DEPRECATED_FIELD = "deprecated-field": Warning, Build, Any {
        finds: "A field that kustomize has deprecated.",
        why: "A later kustomization format may drop it.",
        example: "`bases`, `commonLabels`, `imageTags`, `patchesJson6902`, `patchesStrategicMerge` or `vars`.",
        fix: "Run `krender edit fix`.",
    }

    const IGNORED_SETTING = "ignored-setting": Warning, Build, Any {
        finds: "A setting that has no effect in this run.",
        why: "kustomize skips it without a word.",
        example: "An exec plugin without `--enable-exec`.",
        fix: "Pass the flag, or remove the setting.",
    }

    const PLUGIN_MESSAGE = "plugin-message": Warning, Build, Any {
        finds: "What a KRM function writes to standard error.",
        why: "The function succeeded, but may be reporting a problem.",
        example: "A validator that prints a warning and exits 0.",
        fix: "Do as the function says.",
    }

    const DUPLICATE_KEY = "duplicate-key": Warning, Check, Any {
        finds: "A key that is written twice in one map.",
        why: "Only one of the values is used.",
        example: "`replicas: 2`, and further down `replicas: 3`.",
        fix: "Keep one.",
        other_levels: "An error where the two values differ, except in a chart's output.",
    }

    const ENV_VALUE_AS_WRITTEN = "env-value-as-written": Warning, Check, Any {
        finds: "A value in an env file with quotes or a trailing comment.",
        why: "kustomize keeps them as part of the value, though a shell would not.",
        example: "`A=\"b\"` or `A=b # why`.",
        fix: "Write only the value.",
    }

    const UNKNOWN_BEHAVIOR = "unknown-behavior": Warning, Check, Any {
        finds: "A generator's `behavior` that kustomize does not know.",
        why: "It acts as `create`.",
        example: "`behavior: mrege`.",
        fix: "Correct the word.",
    }

    const STRAY_MANIFEST = "stray-manifest": Warning, Check, Any {
        finds: "In `check`, a manifest beside a kustomization that nothing includes. In a cluster, also an app's folder that its list lacks.",
        why: "It is never deployed.",
        example: "A new `ingress.yaml` that `resources` does not list.",
        fix: "List it, or delete it.",
    }
}
