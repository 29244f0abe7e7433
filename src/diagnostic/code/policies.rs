//! What a cluster's own admission rules have against an object.

family! {
    title: "Refused by the cluster's own rules",
    introduction: "These come from the [admission rules](admission.md) that a cluster or a root renders, and from \
        those of `--policies`. Each is about an object, or about the pods, Jobs or claims that it makes.",

    const POD_SECURITY = "pod-security": Error, Check, Any {
        finds: "A pod that breaks the Pod Security level of its namespace.",
        why: "Its workload is applied, and its pods never start.",
        example: "A DaemonSet with a `hostPath` volume, in a namespace that enforces `baseline`.",
        fix: "Change the pod, or the namespace's label.",
        other_levels: "A warning under the `warn` label, or if it is \
            [in doubt](admission.md#errors-warnings-and-notes). A note under `audit`.",
    }

    const POLICY_VIOLATION = "policy-violation": Error, Check, Any {
        finds: "An object that a ValidatingAdmissionPolicy, a Kyverno policy or a Gatekeeper constraint denies.",
        why: "The apply fails on it, or its pods never start.",
        example: "An image from another registry than the policy allows.",
        fix: "Do as the policy's message says, or add an exception to the policy.",
        other_levels: "A warning if the policy only warns, or if it is \
            [in doubt](admission.md#errors-warnings-and-notes). \
            A note if the policy only audits.",
    }

    const LIMIT_RANGE = "limit-range": Error, Check, Any {
        finds: "A pod or a claim outside the bounds of a LimitRange, once it has that range's defaults.",
        why: "The server refuses it.",
        example: "A container that requests 1Gi and gets a default limit of 512Mi.",
        fix: "Change the request or the limit, or the range.",
        other_levels: "A warning if it is [in doubt](admission.md#errors-warnings-and-notes).",
    }

    const RESOURCE_QUOTA = "resource-quota": Error, Check, Any {
        finds: "An object that alone exceeds a ResourceQuota, or a container without a request or limit that it \
            demands.",
        why: "The server refuses it.",
        example: "A container with no `resources`, in a namespace with a quota on `requests.cpu`.",
        fix: "Set or lower the amount, add a LimitRange with defaults, or raise the quota.",
        other_levels: "A warning where only the total of what is rendered is too large, or if it is \
            [in doubt](admission.md#errors-warnings-and-notes).",
    }

    const NOT_EVALUATED = "not-evaluated": Note, Check, Any {
        finds: "A policy that governs an object, and that [cannot be run offline](admission.md#what-is-not-evaluated).",
        why: "The cluster may refuse what `check` lets through.",
        example: "A Gatekeeper template that has only Rego, or an expression that reads `request.userInfo`.",
        fix: "Write the policy in CEL, or give what it lacks with `--policies`.",
        other_levels: "A warning for an expression that runs out of steps, and for a policy of `--policies` \
            that has no binding.",
    }

    const REFUSED_LATER = "refused-later": Error, Comparison, Any {
        finds: "What the cluster's rules newly refuse, though the change itself is applied. `check` has the same under \
            its own code.",
        why: "It fails on the object's next apply, or when its pods next start, with no change to blame.",
        example: "A namespace goes from `baseline` to `restricted`, and a Deployment in it runs as root.",
        fix: "Mend the objects in the same change, or have the rule warn first.",
        other_levels: "A warning if it is [in doubt](admission.md#errors-warnings-and-notes).",
    }
}
