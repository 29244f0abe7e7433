about: An object that becomes an install hook leaves the release, and is deleted.
basis: helm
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
  web/templates/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  web/Chart.yaml:
    1.0.0: 1.1.0
  web/templates/claim.yaml:
    '{name: uploads}': '{name: uploads, annotations: {helm.sh/hook: pre-install}}'
fates:
  ConfigMap/shop/settings: untouched
  HelmRelease/shop/web: untouched
  Namespace//shop: untouched
  PersistentVolumeClaim/shop/uploads: deleted
