//! What a change does, which only two revisions show.

family! {
    title: "In `diff`",
    introduction: "These hazards stand before the hunks.",

    const DESTRUCTIVE_REMOVAL = "destructive-removal": Warning, Comparison, Any {
        finds: "The removal of a Namespace, a CustomResourceDefinition or a PersistentVolumeClaim, or of an app that \
            takes its objects with it.",
        why: "Pruning it deletes data.",
        example: "A claim that is renamed.",
        fix: "Make sure that its data may go.",
    }

    const IMMUTABLE_FIELD = "immutable-field": Warning, Comparison, Any {
        finds: "A change to a field that cannot be [updated](validation.md#updates).",
        why: "Applying it fails until the object is deleted.",
        example: "A workload's selector, a Job's template, a binding's `roleRef`, or the data of an `immutable` \
            ConfigMap.",
        fix: "Undo the change, rename the object, or delete it first.",
    }

    const REFUSED_UPDATE = "refused-update": Warning, Comparison, Any {
        finds: "A change that the server refuses as an [update](validation.md#updates), though it would create the \
            new object.",
        why: "Applying it fails while the old object exists.",
        example: "A claim that shrinks, a CRD that drops the version that it stored, or a broken `oldSelf` rule.",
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
