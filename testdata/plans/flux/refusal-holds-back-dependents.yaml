about: An app that depends on one with a refusal applies nothing.
basis: derived
source: 'kustomize-controller 1.8.5, internal/controller/kustomization_controller.go: checkDependencies'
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
    ---
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: till, namespace: flux-system}
    spec:
      interval: 10m
      path: ./till
      prune: true
      sourceRef: {kind: GitRepository, name: flux-system}
      dependsOn: [{name: web}]
  web/web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "registry.example.com/web:1.0"}]}
  till/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: till, namespace: shop}
    data: {mode: slow}
after:
  web/web.yaml:
    'app: web': 'app: site'
  till/settings.yaml:
    slow: fast
fates:
  ConfigMap/shop/till: not-applied
  Deployment/shop/web: refused
