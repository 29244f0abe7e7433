//! What a reviewer may want to know of a change that the cluster takes.

family! {
    title: "Cautions",
    introduction: "`diff` shows these with [the plan](plan.md#cautions). They fail nothing.",

    const PODS_RESTART = "pods-restart": Note, Comparison, Any {
        finds: "A change to the pod template of a workload that rolls it out.",
        why: "Its pods are stopped and started.",
        example: "A new image, or a generated ConfigMap with a new hash.",
        fix: "Merge it at a good time.",
    }

    const SCALED_TO_ZERO = "scaled-to-zero": Note, Comparison, Any {
        finds: "A workload whose `replicas` become 0.",
        why: "It stops serving.",
        example: "A patch for staging that lands in the base.",
        fix: "Make sure that it is meant.",
    }

    const WIDER_ACCESS = "wider-access": Note, Comparison, Any {
        finds: "A role that allows more, or a binding with a new subject.",
        why: "Somebody can do more in the cluster.",
        example: "A rule gains the verb `delete`.",
        fix: "Make sure that it is needed.",
    }

    const NEW_PRIVILEGE = "new-privilege": Note, Comparison, Any {
        finds: "A pod that gains a privilege, a capability, the user 0, or a part of its node.",
        why: "It can do more to its node.",
        example: "A chart's new version sets `hostNetwork: true`.",
        fix: "Make sure that it is needed.",
    }

    const BECOMES_PUBLIC = "becomes-public": Note, Comparison, Any {
        finds: "A new load balancer, node port, external address, or host of an Ingress or a route.",
        why: "The service can be reached from outside the cluster.",
        example: "A Service goes from `ClusterIP` to `LoadBalancer`.",
        fix: "Make sure that it is meant.",
    }

    const MAJOR_VERSION = "major-version": Note, Comparison, Any {
        finds: "A chart or an image that goes to another major version.",
        why: "Its upgrade may need steps of its own.",
        example: "`postgres:16` becomes `postgres:17`.",
        fix: "Read its release notes.",
    }

    const STALE_CHART = "stale-chart": Note, Comparison, Any {
        finds: "An edit of a chart in git that keeps its version, under `reconcileStrategy: ChartVersion`.",
        why: "Flux goes on using the chart that it has packed.",
        example: "A template is edited, and `Chart.yaml` is not.",
        fix: "Raise the version, or set `reconcileStrategy: Revision`.",
    }

    const SUSPENDED_APP = "suspended-app": Note, Comparison, Any {
        finds: "A change to the objects of an app that is suspended, or that waits for one which cannot go on.",
        why: "It takes effect later, with no plan to show it.",
        example: "A new image under a Kustomization with `suspend: true`.",
        fix: "Resume the app in the same change.",
    }

    const AWAITS_PRUNING = "awaits-pruning": Note, Comparison, Any {
        finds: "A claim or a Namespace that leaves an app which is synced by hand.",
        why: "The next sync with pruning deletes it.",
        example: "A claim is renamed in an Application without `automated`.",
        fix: "Make sure that its data may go.",
    }
}
