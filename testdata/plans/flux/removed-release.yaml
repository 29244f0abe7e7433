about: A removed release is uninstalled, but for what it keeps.
basis: derived
source: 'helm-controller 1.5.5, internal/controller/helmrelease_controller.go: reconcileDelete'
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
  web/templates/claims.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  cluster/apps.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop}
fates:
  HelmRelease/shop/web: deleted
  PersistentVolumeClaim/shop/kept: orphaned
  PersistentVolumeClaim/shop/uploads: deleted
