about: A quantity in another spelling, and a default that is written out, change nothing.
basis: server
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
    metadata: {name: uploads, namespace: shop}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  web/claim.yaml:
    2Gi: 2048Mi
    'spec: {': 'spec: {volumeMode: Filesystem, '
fates:
  Kustomization/flux-system/web: untouched
  Namespace//shop: untouched
  PersistentVolumeClaim/shop/uploads: not-applied
