about: '`ssa: IfNotPresent` only creates. `ssa: Ignore` and `reconcile: disabled` apply nothing.'
basis: derived
source: 'kustomize-controller 1.8.5, internal/controller/kustomization_controller.go: apply'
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
  web/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: once, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: ignored, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: disabled, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: merged, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}
    data: {mode: slow}
after:
  web/settings.yaml:
    slow: fast
  web/new.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: new, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}
    data: {mode: slow}
fates:
  ConfigMap/shop/disabled: not-applied
  ConfigMap/shop/ignored: not-applied
  ConfigMap/shop/merged: updated
  ConfigMap/shop/new: created
  ConfigMap/shop/once: not-applied
