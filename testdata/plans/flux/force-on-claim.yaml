about: Under the `force` annotation, a claim whose update is refused is replaced.
basis: derived
source: 'fluxcd/pkg, ssa/manager_apply.go: shouldForceApply'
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
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: web, namespace: flux-system}
    spec:
      interval: 10m
      path: ./web
      prune: true
      sourceRef: {kind: GitRepository, name: flux-system}
  web/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/force: enabled}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  web/claim.yaml:
    ReadWriteOnce: ReadWriteMany
fates:
  PersistentVolumeClaim/shop/uploads: replaced
