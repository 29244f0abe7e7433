about: Under `disableTakeOwnership` a release fails on an object that another app has made.
basis: derived
source: 'helm-controller 1.5.5, internal/action/upgrade.go: newUpgrade'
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
      upgrade: {disableTakeOwnership: true}
    ---
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: till, namespace: flux-system}
    spec:
      interval: 10m
      path: ./till
      prune: false
      sourceRef: {kind: GitRepository, name: flux-system}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 1.0.0
  web/templates/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {mode: slow}
  till/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads, namespace: shop}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  till/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: till, namespace: shop}
    data: {mode: slow}
after:
  web/Chart.yaml:
    1.0.0: 1.1.0
  till/claim.yaml: null
  web/templates/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
fates:
  PersistentVolumeClaim/shop/uploads: refused
