//! What is wrong with the apps of a cluster, or between them.

family! {
    title: "In a cluster",
    introduction: "These are about the apps of a [Flux cluster](flux.md) or an [Argo CD installation](argocd.md).",

    const SKIPPED_APP = "skipped-app": Error, Build, Any {
        finds: "An app that krender could not look at.",
        why: "Nothing is known of its objects, so a run that passed would prove nothing.",
        example: "A HelmRelease whose chart is out of reach.",
        fix: "Do as the reason says, or accept it for that app.",
        other_levels: "Only a warning in `build`.",
    }

    const UNKNOWN_INPUT = "unknown-input": Note, Build, Any {
        finds: "Variables or values that only the cluster can read.",
        why: "The app is rendered without their real values.",
        example: "`substituteFrom` names a Secret that SOPS has encrypted.",
        fix: "Supply stand-ins with `--clusters FILE`.",
    }

    const UNSET_VARIABLE = "unset-variable": Warning, Build, Any {
        finds: "A `${name}` with no value and no default.",
        why: "It is empty under Flux 2.8, and a failure from 2.9.",
        example: "`${HOME}` in a script, in an app with `postBuild`.",
        fix: "Set it, or write `$${name}` for the text itself.",
    }

    const UNIGNORED_FILE = "unignored-file": Warning, Build, Any {
        finds: "A manifest that Flux leaves out by default, in a folder with no kustomization.",
        why: "A source with ignore rules of its own loses the default ones, and Flux then tries to apply the file.",
        example: "`.sops.yaml` in an app's `path`.",
        fix: "Name the file in `.sourceignore`.",
    }

    const PINNED_SOURCE = "pinned-source": Note, Comparison, Any {
        finds: "An edit to files that an app reads at a pinned tag or commit.",
        why: "The app does not get the edit.",
        example: "A change to `apps/web`, whose Application has `targetRevision: v1.2.0`.",
        fix: "Move `targetRevision` too.",
    }

    const MISSING_NAMESPACE = "missing-namespace": Warning, Check, Any {
        finds: "An object in a namespace that no app creates, or in none.",
        why: "Applying it fails on a new cluster.",
        example: "A Deployment in `shop`, and no Namespace `shop`.",
        fix: "Add the Namespace, or list it under `external`.",
    }

    const MISSING_CRD = "missing-crd": Warning, Check, Any {
        finds: "An object of a kind that no app defines.",
        why: "Applying it fails on a new cluster.",
        example: "A ServiceMonitor, and no app that installs its CRD.",
        fix: "Add the CRD, or list it under `external`.",
    }

    const OWNED_TWICE = "owned-twice": Warning, Check, Any {
        finds: "An object that two apps apply.",
        why: "They overwrite each other, and either may prune it.",
        example: "Two Kustomizations that include the same base.",
        fix: "Keep it in one.",
    }

    const MISSING_DEPENDENCY = "missing-dependency": Warning, Check, Any {
        finds: "A `dependsOn`, `sourceRef`, `valuesFrom`, `substituteFrom` or `project` that names nothing.",
        why: "The app waits or fails until the object exists.",
        example: "`dependsOn: [{name: infar}]` beside the app `infra`.",
        fix: "Correct the name, or list the object under `external`.",
        other_levels: "An error for a near miss, and for a source or values that the app cannot render without.",
    }

    const DEPENDENCY_CYCLE = "dependency-cycle": Error, Check, Any {
        finds: "Apps that wait for each other.",
        why: "None of them ever starts.",
        example: "`web` depends on `db`, and `db` on `web`.",
        fix: "Remove one `dependsOn`.",
    }

    const PROJECT_DENIES = "project-denies": Error, Check, Any {
        finds: "A source, destination or kind that the app's AppProject forbids.",
        why: "Argo CD does not sync the app.",
        example: "A ClusterRole in a project with no `clusterResourceWhitelist`.",
        fix: "Change the app, or widen the project.",
    }

    const NOT_JUDGED = "not-judged": Note, Check, Any {
        finds: "A finding that an app which could not be rendered may settle.",
        why: "That app may create what seems to be missing.",
        example: "A missing CRD, while its operator's chart is out of reach.",
        fix: "Make that app render.",
    }

    const NEEDED_TOO_EARLY = "needed-too-early": Warning, Check, Any {
        finds: "An object whose CRD, Namespace or Secret can [only come after it](plan.md#order-on-a-new-cluster).",
        why: "On a new cluster, the two wait for each other for ever.",
        example: "One Kustomization holds a HelmRelease, and an object of a kind that its chart defines.",
        fix: "Move the object to a later wave, or to an app that depends on this one.",
    }

    const EXCLUDED_KIND = "excluded-kind": Warning, Check, Any {
        finds: "An object of a kind that Argo CD is told to exclude.",
        why: "It is never applied.",
        example: "An Endpoints object, which the stock `argocd-cm` lists under `resource.exclusions`.",
        fix: "Take the kind off that list, or remove the object.",
    }

    const RELEASE_TOO_LARGE = "release-too-large": Error, Check, Any {
        finds: "A HelmRelease whose chart and objects do not fit in a Secret of 1 MiB.",
        why: "helm cannot store the release, so each install and upgrade fails.",
        example: "A backup that lies in the chart's folder.",
        fix: "Name what the chart does not need in `.helmignore`.",
        other_levels: "A warning within a tenth of the limit, since the size is an estimate.",
    }
}
