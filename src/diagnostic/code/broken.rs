//! Objects that can be applied, and then do not work or never settle.

family! {
    title: "Accepted by the server, but broken",

    const MISSING_REFERENCE = "missing-reference": Warning, Check, Any {
        finds: "A name that leads to no object, key, port or listener.",
        why: "The pod does not start, or the traffic goes nowhere.",
        example: "`configMapRef: {name: setings}` beside the ConfigMap `settings`.",
        fix: "Correct the name, or add the object.",
    }

    const UNUSABLE_VALUE = "unusable-value": Error, Check, Any {
        finds: "A string that the schema takes and its controller cannot use: a duration, a URL, a range or an option.",
        why: "The controller fails on the object, or passes over the setting in silence.",
        example: "A Certificate's `duration: 90d`, or the sync option `CreateNamespaces=true`.",
        fix: "Correct the value.",
        other_levels: "A warning for an unknown word that is no near miss, since a newer controller may know it.",
    }

    const INVALID_IMAGE = "invalid-image": Error, Check, Any {
        finds: "A container's image that is no reference.",
        why: "The server takes the object, and its pods stay in `InvalidImageName`.",
        example: "`image: web:`, where a chart's tag is unset.",
        fix: "Correct the name or the tag.",
        other_levels: "A warning in a root, whose images a pipeline may yet set.",
    }

    const UNRENDERED_TEMPLATE = "unrendered-template": Error, Check, Any {
        finds: "A variable or a template's braces in a name, a host or an image that an app applies.",
        why: "The server refuses the object, or the name leads nowhere.",
        example: "`host: shop.${DOMAIN}`, in a Kustomization without `postBuild`.",
        fix: "Define the variable, or correct the parameter.",
    }

    const SELECTS_NOTHING = "selects-nothing": Warning, Check, Any {
        finds: "A Service, disruption budget or monitor whose selector matches no pod template.",
        why: "It serves, protects or scrapes nothing.",
        example: "A Service selects `app: wbe`, and the pods have `app: web`.",
        fix: "Correct the labels.",
    }

    const DUPLICATE_ENV = "duplicate-env": Warning, Check, Any {
        finds: "An `env` name that is given twice in one container.",
        why: "The later entry hides the earlier one, and server-side apply refuses both.",
        example: "A JSON patch appends `LOG_LEVEL` to a container that has it.",
        fix: "Keep one.",
        other_levels: "An error where the app applies server-side.",
    }

    const AMBIGUOUS_PORT = "ambiguous-port": Warning, Check, ClientSideApply {
        finds: "One port for both TCP and UDP.",
        why: "Client-side apply merges ports by number alone, and mixes the two up.",
        example: "Port 53, twice, in a DNS Service.",
        fix: "Apply it server-side.",
        other_levels: "Not reported where the app does not apply client-side.",
    }

    const APPLY_WIPES_FIELD = "apply-wipes-field": Warning, Check, Any {
        finds: "An empty field that a controller fills.",
        why: "Each apply wipes what the controller wrote.",
        example: "`caBundle: \"\"` in a webhook.",
        fix: "Remove it, or pass `--normalize`.",
    }

    const APPLY_ALWAYS_WRITES = "apply-always-writes": Warning, Check, Kubectl {
        finds: "A value that makes each apply write the object.",
        why: "Its generation rises, and its watchers wake, for no change.",
        example: "A NetworkPolicy's `ingress: []`.",
        fix: "Remove it, unless it is there to clear the live object's.",
        other_levels: "Not reported for an app of a cluster.",
    }

    const LIVE_OBJECT_FIELD = "live-object-field": Warning, Check, Any {
        finds: "A field that only the server writes.",
        why: "The server may refuse the object as stale.",
        example: "`resourceVersion`, `uid` or `managedFields`, pasted from `kubectl get`.",
        fix: "Remove it.",
    }

    const ALWAYS_CONFIGURED = "always-configured": Note, Check, Kubectl {
        finds: "A spelling that the server changes.",
        why: "Every `kubectl apply` reports the object as `configured`.",
        example: "`cpu: 0.5`, which the server returns as `500m`.",
        fix: "Pass `--normalize`, and remove the empty values that it keeps. See [Applying](applying.md).",
        other_levels: "Not reported for an app of a cluster.",
    }

    const CONFIG_NOT_SAVED = "config-not-saved": Warning, Build, Any {
        finds: "Under `--save-config`, an object too large for the annotation.",
        why: "The object is printed without it.",
        example: "A CRD of more than 256 KiB.",
        fix: "Apply it server-side.",
    }
}
