apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: forms
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: forms
  postBuild:
    substitute:
      a: hello
      up: UP
      empty: ''
      path: x/y/z
      count: '3'
      flag: 'true'
      lines: |-
        one
        two
      map: '{k: v}'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: types
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: types
  postBuild:
    substitute:
      a: hello
      up: UP
      empty: ''
      path: x/y/z
      count: '3'
      flag: 'true'
      lines: |-
        one
        two
      map: '{k: v}'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: opted-out
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: out
  postBuild:
    substitute:
      a: hello
      up: UP
      empty: ''
      path: x/y/z
      count: '3'
      flag: 'true'
      lines: |-
        one
        two
      map: '{k: v}'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: no-variables
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: forms
  postBuild: {}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: bad-name
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: forms
  postBuild:
    substitute:
      a-b: c
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: bad-form
  namespace: flux-system
spec:
  interval: 1m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: bad
  postBuild:
    substitute:
      a: hello
      up: UP
      empty: ''
      path: x/y/z
      count: '3'
      flag: 'true'
      lines: |-
        one
        two
      map: '{k: v}'
