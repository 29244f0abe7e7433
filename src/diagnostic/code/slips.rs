//! Where kustomize's output loses or garbles what is written.

family! {
    title: "Slips",
    introduction: "`build` [refuses these](differences.md#slips-that-build-refuses) and prints nothing. They are \
        warnings where a command shows what kustomize or a controller makes of the input: `build --flux`, `build \
        --argocd`, `diff`, `verify`, `explain` and `images`.",

    const LOST_LIST_ITEM = "lost-list-item": Error, Build, Any {
        finds: "A strategic merge that drops an item of the resource.",
        why: "The item is missing from the output.",
        example: "A patch has `containers: [{image: new}]` with no `name`, and the list ends up empty.",
        fix: "Give every item its key.",
    }

    const IGNORED_PATCH_ITEM = "ignored-patch-item": Error, Build, Any {
        finds: "An item of a patch, or a replacement inside a string, that has no effect.",
        why: "The output keeps the old value.",
        example: "The base has `{port: 80, protocol: TCP}` and the patch `{port: 80, targetPort: 8080}`.",
        fix: "Write the same keys on both sides, here `protocol`.",
    }

    const LEAKED_DIRECTIVE = "leaked-directive": Error, Build, Any {
        finds: "A patch directive that is printed as a field.",
        why: "The directive does nothing, and the server does not know the field.",
        example: "`$retainKeys` in a patch.",
        fix: "Set fields to `null`, or use a JSON patch.",
    }

    const NULL_BECAME_TEXT = "null-became-text": Error, Build, Any {
        finds: "A null label or annotation that becomes text.",
        why: "The key was meant to go, and stays.",
        example: "`labels: {old: null}` in a patch with a `target` gives `old: \"null\"`.",
        fix: "Drop the `target`, or use a JSON patch.",
    }

    const TEXT_CHANGED_TYPE = "text-changed-type": Error, Build, Any {
        finds: "A replacement that puts another type where a string belongs.",
        why: "The server refuses the value, or the app gets another one.",
        example: "A replacement creates an env `value` from `\"16\"`, and it becomes the number 16.",
        fix: "Put a quoted placeholder in the resource.",
    }

    const SUFFIX_APPLIED_TWICE = "suffix-applied-twice": Error, Build, Any {
        finds: "A `tagSuffix` that is appended twice.",
        why: "The output names another image.",
        example: "`tagSuffix: -fips` gives `1.4-fips-fips`.",
        fix: "Use `newTag`.",
    }

    const OPENAPI_LEAK = "openapi-leak": Error, Build, Any {
        finds: "One base's `openapi` that changes the merges of another.",
        why: "The first schema that kustomize meets holds for the rest of the build.",
        example: "A later sibling's patch replaces `containers`, which it would merge by itself.",
        fix: "List the base with `openapi` last.",
    }

    const API_VERSIONS_LEAK = "api-versions-leak": Error, Build, Any {
        finds: "Under `--helm-api-versions`, one chart's `apiVersions` that reach another chart.",
        why: "The other chart renders for APIs that it was not given.",
        example: "The first chart lists `monitoring.coreos.com/v1`, and the second gains a ServiceMonitor.",
        fix: "Give all charts the same list, or none.",
    }

    const LINKED_LABEL = "linked-label": Error, Build, Any {
        finds: "A change to a label that changes a selector too.",
        why: "A workload's selector cannot be updated, and a Service's would pick other pods.",
        example: "A base adds `app` with `includeSelectors`, and an overlay changes only the label.",
        fix: "Use another key.",
    }

    const ENV_LINE_ENDS = "env-line-ends": Error, Build, Any {
        finds: "An env file with bare CR line ends.",
        why: "kustomize reads its lines as one long value.",
        example: "`A=1`, a CR and `B=2` give only the key `A`.",
        fix: "Save the file with LF or CRLF.",
    }

    const IGNORED_CONTENT = "ignored-content": Error, Build, Any {
        finds: "Text that kustomize never reads.",
        why: "What it says has no effect.",
        example: "A second document in a kustomization, or lines left of a document's first.",
        fix: "Remove or indent the lines.",
    }
}
