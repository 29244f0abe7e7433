apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: passed-over, namespace: flux-system}
spec:
  interval: 1m
  prune: true
  path: ./passed-over
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild:
    substitute: {ONE: same, OTHER: same, EMPTY: ""}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: twice, namespace: flux-system}
spec:
  interval: 1m
  prune: true
  path: ./twice
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild:
    substitute: {ONE: same, OTHER: same, EMPTY: ""}
