apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: web, namespace: flux-system}
spec: {interval: 1m, prune: true, path: ./web, sourceRef: {kind: GitRepository, name: flux-system}}
