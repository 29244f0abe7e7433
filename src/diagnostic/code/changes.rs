//! What a change does, which only two revisions show.

family! {
    title: "In `diff`",
    introduction: "These hazards stand before the hunks. The errors also [fail](plan.md#the-gate) `check --since` and \
        `check --staged`.",

    const DESTRUCTIVE_REMOVAL = "destructive-removal": Error, Comparison, Any {
        finds: "A Namespace, a CustomResourceDefinition or a PersistentVolumeClaim that is deleted or replaced.",
        why: "Its data goes with it.",
        example: "A claim that is renamed, or a release that gets a new name.",
        fix: "Keep it, or accept the loss with the comment that the error shows.",
        other_levels: "A warning for a hook, for a root that is removed, and for an app that takes along objects of \
            other kinds, or ones that are not known.",
    }

    const IMMUTABLE_FIELD = "immutable-field": Error, Comparison, Any {
        finds: "A change to a field that cannot be [updated](validation.md#updates).",
        why: "Applying it fails until the object is deleted.",
        example: "A workload's selector, a Job's template, a binding's `roleRef`, or the data of an `immutable` \
            ConfigMap.",
        fix: "Undo the change, rename the object, or delete it first.",
    }

    const REFUSED_UPDATE = "refused-update": Error, Comparison, Any {
        finds: "A change that the server refuses as an [update](validation.md#updates), though it would create the \
            new object.",
        why: "Applying it fails while the old object exists.",
        example: "A claim that shrinks, a CRD that drops the version that it stored, or a broken `oldSelf` rule.",
        fix: "Do as the message says.",
    }

    const REFUSED_OBJECT = "refused-object": Error, Comparison, Any {
        finds: "An object of the change that the server would not create. `check` has the same under its own code.",
        why: "The apply fails on it, and holds back what comes after.",
        example: "A new Deployment without a selector.",
        fix: "Do as the message says.",
    }

    const BROKEN_REFERENCE = "broken-reference": Warning, Comparison, Any {
        finds: "A reference or a selector that the change leaves with nothing to find.",
        why: "What worked before stops working.",
        example: "A ConfigMap is renamed, and a Deployment still mounts the old name.",
        fix: "Change both ends together.",
    }

    const BROKEN_ROOT = "broken-root": Warning, Comparison, Any {
        finds: "A root that fails, and that built before or is new.",
        why: "It cannot be deployed.",
        example: "`resources` lists a file that the change deletes.",
        fix: "Fix the error.",
    }

    const NOT_COMPARED = "not-compared": Warning, Comparison, Any {
        finds: "A root that failed at the other revision.",
        why: "There is nothing to compare its output with.",
        example: "A change that repairs a broken overlay.",
        fix: "Read its whole output.",
    }

    const NEW_ACCEPTANCE = "new-acceptance": Note, Comparison, Any {
        finds: "An ignore, a comment or a fact about a cluster that the change adds.",
        why: "It counts at once, so the change excuses itself.",
        example: "A new `# krender: allow` above the line that the change breaks.",
        fix: "Have a reviewer read it.",
    }

    const DEFERRED_SETTING = "deferred-setting": Note, Comparison, Any {
        finds: "An edit of `krender.toml` that narrows the review.",
        why: "It counts only after the merge, so that a change cannot switch off its own gate.",
        example: "A new entry in `exclude`.",
        fix: "Nothing.",
    }
}
