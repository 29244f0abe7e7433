//! Objects that cannot be created, and APIs that a release does not serve.

family! {
    title: "What the API server refuses",
    introduction: "[Validation](validation.md) says what is checked. An error here is a warning if its schema comes \
        only from an editor's comment, or if a [feature gate](validation.md#feature-gates-and-newer-releases) may \
        allow the value.",

    const UNKNOWN_FIELD = "unknown-field": Error, Check, Any {
        finds: "A field that the kind does not have.",
        why: "The server refuses the object, or drops the field.",
        example: "`imagePullPolcy`.",
        fix: "Correct its name or its indentation.",
        other_levels: "A warning if a Kubernetes newer than krender's tables may have it.",
    }

    const WRONG_TYPE = "wrong-type": Error, Check, Any {
        finds: "A value of another type than its field's.",
        why: "The server cannot read the object.",
        example: "An environment variable's `value: 1`.",
        fix: "Usually it needs quotes.",
    }

    const MISSING_FIELD = "missing-field": Error, Check, Any {
        finds: "A required field that is not set.",
        why: "The server refuses the object.",
        example: "A container with no `image`.",
        fix: "Add it.",
        other_levels: "A warning where the object may be laid over a live one: under `Validate=false` or `ssa: Merge`, or in \
                       a namespace of OpenShift. Also for a custom resource of a root that no cluster's app reads.",
    }

    const INVALID_NAME = "invalid-name": Error, Check, Any {
        finds: "A name that breaks its kind's rule.",
        why: "The server refuses the object.",
        example: "A Service called `a.b`.",
        fix: "Rename it.",
    }

    const INVALID_VALUE = "invalid-value": Error, Check, Any {
        finds: "A value that breaks a rule of its kind or of its CRD.",
        why: "The server refuses the object.",
        example: "`imagePullPolicy: always`, or a mount with no volume.",
        fix: "Do as the message says.",
        other_levels: "A warning for an enum's value that a release after krender's tables may have.",
    }

    const REMOVED_API = "removed-api": Error, Check, Any {
        finds: "An API that Kubernetes has dropped.",
        why: "The server does not serve it.",
        example: "A `batch/v1beta1` CronJob.",
        fix: "Use the API that the hint names.",
        other_levels: "Without `kube-version`, a recent removal is only a warning.",
    }

    const UNKNOWN_API = "unknown-api": Error, Check, Any {
        finds: "A kind that its group, its CRD or the release does not serve.",
        why: "The server has nowhere to put the object.",
        example: "An `apps/v1` Service.",
        fix: "Correct `apiVersion` or `kind`.",
        other_levels: "A warning if a Kubernetes newer than krender's tables may have it.",
    }

    const DEPRECATED_API = "deprecated-api": Warning, Build, Any {
        finds: "Under `--kube-version`, an API that a later release drops.",
        why: "The object will be refused after an upgrade.",
        example: "A `batch/v1beta1` CronJob under 1.24.",
        fix: "Use the API that the hint names.",
    }

    const DISABLED_API = "disabled-api": Warning, Build, Any {
        finds: "Under `--kube-version`, an API that is off by default.",
        why: "Only a cluster that has switched it on serves it.",
        example: "A built-in kind in `v1alpha1`.",
        fix: "Enable it in the cluster, or use another.",
    }

    const NEWER_KUBE_VERSION = "newer-kube-version": Note, Build, Any {
        finds: "A `--kube-version` past krender's tables.",
        why: "The APIs of the newest known release are used.",
        example: "`--kube-version 1.99`.",
        fix: "Update krender.",
    }

    const TOO_BIG_TO_APPLY = "too-big-to-apply": Warning, Check, ClientSideApply {
        finds: "An object too large for kubectl's last-applied annotation.",
        why: "Client-side apply fails, since annotations are limited to 256 KiB.",
        example: "A large CRD, or a ConfigMap of dashboards.",
        fix: "Apply it server-side.",
        other_levels: "An error under Argo CD's client-side apply. Not reported where the app applies in another \
            way.",
    }

    const UNUSUAL_NODE_PORT = "unusual-node-port": Note, Check, Any {
        finds: "A node port outside the default range.",
        why: "The server refuses it unless the cluster has widened the range.",
        example: "`nodePort: 8080`.",
        fix: "Nothing, if the cluster's range has it.",
    }

    const NOT_VALIDATED = "not-validated": Note, Check, Any {
        finds: "Custom resources whose schema is not known.",
        why: "Their fields were not checked.",
        example: "A Certificate, where cert-manager is installed from elsewhere.",
        fix: "Pass `--crds`, or run `krender crds pull`.",
    }

    const UNEVALUATED_RULE = "unevaluated-rule": Note, Check, Any {
        finds: "A rule of a CRD that krender cannot evaluate.",
        why: "The server may still refuse the object.",
        example: "A CEL rule that reads a `${var}` placeholder.",
        fix: "Nothing: the server judges it.",
    }

    const UNUSABLE_SCHEMA = "unusable-schema": Note, Check, Any {
        finds: "A `yaml-language-server` comment whose schema cannot be read.",
        why: "The object was not checked against it.",
        example: "`$schema=../schemas/gone.json`.",
        fix: "Correct the path or the URL.",
    }
}
