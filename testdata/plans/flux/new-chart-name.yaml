about: A chart with a new name is uninstalled and installed again.
basis: derived
source: 'helm-controller 1.5.5, internal/action/verify.go: ReleaseTargetChanged'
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
  web/templates/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  web/Chart.yaml:
    'name: web': 'name: site'
fates:
  PersistentVolumeClaim/shop/uploads: replaced
