about: An object with the keep policy survives its move to another release.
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
    ---
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: till, namespace: shop}
    spec:
      interval: 10m
      chart: {spec: {chart: ./till, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 1.0.0
  web/templates/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {mode: slow}
  web/templates/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads, annotations: {helm.sh/resource-policy: keep}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  till/Chart.yaml: |
    apiVersion: v2
    name: till
    version: 1.0.0
  till/templates/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: till}
    data: {mode: slow}
after:
  web/Chart.yaml:
    1.0.0: 1.1.0
  till/Chart.yaml:
    1.0.0: 1.1.0
  web/templates/claim.yaml: null
  till/templates/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads, annotations: {helm.sh/resource-policy: keep}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
fates:
  ConfigMap/shop/till: untouched
  ConfigMap/shop/web: untouched
  HelmRelease/shop/till: untouched
  HelmRelease/shop/web: untouched
  Namespace//shop: untouched
  PersistentVolumeClaim/shop/uploads: moved
