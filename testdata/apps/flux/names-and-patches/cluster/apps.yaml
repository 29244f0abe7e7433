apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: affixes
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  namePrefix: a-
  nameSuffix: -z
  targetNamespace: shop
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: patches
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  namePrefix: a-
  patches:
  - target:
      kind: Deployment
      name: web
    patch: '[{"op": "add", "path": "/spec/replicas", "value": 3}]'
  - target:
      kind: Namespace
    patch: '{apiVersion: v1, kind: Namespace, metadata: {name: any}, $patch: delete}'
  - patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {c: d}}'
  - target:
      labelSelector: none=such
    patch: '[{"op": "remove", "path": "/spec"}]'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: bad-patch
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  patches:
  - target:
      kind: Deployment
    patch: '[{"op": "remove", "path": "/none"}]'
