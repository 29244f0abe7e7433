//! What goes astray between a kustomization and a helm chart.

family! {
    title: "Charts",

    const NEEDS_HELM = "needs-helm": Note, Build, BuiltinEngine {
        finds: "A chart that the builtin engine handed to helm.",
        why: "The build needs the `helm` program.",
        example: "A template that uses something which the engine does not support.",
        fix: "Nothing, unless helm has to go.",
    }

    const UNUSED_VALUE = "unused-value": Warning, Check, BuiltinEngine {
        finds: "With the builtin engine, a value that the chart neither declares nor reads.",
        why: "The chart renders with its default.",
        example: "`replicaCont: 3`.",
        fix: "Correct the key, or remove it.",
    }

    const LOST_NULL_VALUE = "lost-null-value": Error, Check, Any {
        finds: "A `null` in `valuesInline`, which kustomize drops before helm sees it.",
        why: "The default that it was meant to remove stays.",
        example: "`valuesInline: {resources: {limits: null}}`.",
        fix: "Move it to one of the `additionalValuesFiles`.",
    }

    const CHART_WITHOUT_NAMESPACE = "chart-without-namespace": Warning, Check, Any {
        finds: "A chart's object that lacks the namespace that its entry names.",
        why: "It is applied to whichever namespace is current.",
        example: "An entry has `namespace: shop`, and a template does not write `metadata.namespace`.",
        fix: "Set `metadata.namespace` with a patch.",
    }
}
