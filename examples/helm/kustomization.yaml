# krender build --enable-helm examples/helm
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: apps

helmCharts:
  - name: ledger
    releaseName: books
    valuesInline:
      replicas: 3
    # helm cannot ask a cluster what it serves, so the chart falls back to beta
    # APIs that Kubernetes 1.25 removed. To get the current ones, add
    #   apiVersions: [batch/v1/CronJob, policy/v1/PodDisruptionBudget]
