//! Patches, replacements and transformers that do less or more than was meant.

family! {
    title: "Steps that miss their aim",

    const REPLACED_LIST = "replaced-list": Warning, Build, Any {
        finds: "A strategic patch that replaces a whole list of a custom resource.",
        why: "kustomize knows no merge key for the list, so the other items are dropped.",
        example: "A patch that changes one of a route's `rules`.",
        fix: "Pass `--merge-crd-lists`, or use a JSON patch.",
    }

    const UNMATCHED_PATCH = "unmatched-patch": Warning, Check, Any {
        finds: "A patch whose target selects nothing.",
        why: "kustomize skips it without a word.",
        example: "`target: {kind: CronJob, version: v1beta1}` where the CronJob is `batch/v1`.",
        fix: "Correct the target. The near misses are listed.",
        other_levels: "A note in a component, which may serve parents that lack the resource.",
    }

    const UNMATCHED_IMAGE = "unmatched-image": Warning, Check, Any {
        finds: "An entry of `images` that no container uses.",
        why: "The image stays as it was.",
        example: "`images: [{name: ngnix}]`.",
        fix: "Correct the name.",
        other_levels: "A note in a component, which may serve parents that lack the image.",
    }

    const UNMATCHED_REPLACEMENT = "unmatched-replacement": Warning, Check, Any {
        finds: "A replacement whose target selects nothing.",
        why: "The value is not copied.",
        example: "`select: {name: wbe}`.",
        fix: "Correct `select`.",
        other_levels: "A note in a component, which may serve parents that lack the resource.",
    }

    const UNUSED_VAR = "unused-var": Note, Check, Any {
        finds: "A var that no field expands.",
        why: "It may be left over, though an overlay may use it.",
        example: "`vars` defines `HOST`, and nothing says `$(HOST)`.",
        fix: "Remove it.",
    }

    const DANGLING_REFERENCE = "dangling-reference": Warning, Check, Any {
        finds: "A name that kustomize does not follow to its renamed object.",
        why: "The output names an object that does not exist.",
        example: "A Deployment in `shop` names `settings`, which is generated with no namespace, and so misses its \
            hash.",
        fix: "Give both the same namespace.",
    }

    const REORDERED_INIT_CONTAINERS = "reordered-init-containers": Warning, Check, Any {
        finds: "A patch that changes the order of init containers.",
        why: "They run in the order of the list.",
        example: "A patch names only the second init container, which moves to the front.",
        fix: "List the first by name too.",
    }

    const REORDERED_ENV = "reordered-env": Warning, Check, Any {
        finds: "A patch that puts a variable before one that it reads.",
        why: "Kubernetes expands `$(NAME)` only from the entries above.",
        example: "A patch adds `URL: $(HOST)/path`, which lands before `HOST`.",
        fix: "List `HOST` by name above it.",
    }

    const CLUSTER_SCOPED_NAMESPACE = "cluster-scoped-namespace": Warning, Check, Any {
        finds: "A namespace on a custom resource that has none.",
        why: "kustomize does not read the scope from the CRD.",
        example: "`namespace:` stamps a ClusterIssuer, whose CRD says `scope: Cluster`.",
        fix: "Include the resource outside that kustomization.",
    }
}
