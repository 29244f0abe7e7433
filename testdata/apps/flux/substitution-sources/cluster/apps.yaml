apiVersion: v1
kind: ConfigMap
metadata:
  name: plain
  namespace: flux-system
data:
  a: of-map
  b: of-map
  c: of-map
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: far
  namespace: elsewhere
data:
  a: b
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: order
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  postBuild:
    substitute:
      c: inline
    substituteFrom:
    - kind: ConfigMap
      name: plain
    - kind: ConfigMap
      name: second
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: second
  namespace: flux-system
data:
  b: of-second
  c: of-second
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: optional
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  postBuild:
    substituteFrom:
    - kind: Secret
      name: none
      optional: true
    - kind: ConfigMap
      name: plain
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: only-optional
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  postBuild:
    substituteFrom:
    - kind: Secret
      name: none
      optional: true
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: other-namespace
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: web
  postBuild:
    substituteFrom:
    - kind: ConfigMap
      name: far
