about: A hook that leaves the chart stays in the cluster.
basis: helm
quiet: true
before:
  krender.toml: |
    [[cluster]]
    name = "prod"
    flux = "cluster"
  cluster/apps.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop}
    ---
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: web, namespace: shop}
    spec:
      interval: 10m
      chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 1.0.0
  web/templates/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {mode: slow}
  web/templates/hook.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: seed, annotations: {helm.sh/hook: pre-install}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  web/Chart.yaml:
    1.0.0: 1.1.0
  web/templates/hook.yaml: null
fates:
  ConfigMap/shop/settings: untouched
  HelmRelease/shop/web: untouched
  Namespace//shop: untouched
  PersistentVolumeClaim/shop/seed: orphaned
