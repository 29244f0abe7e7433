about: A refusal holds back the deletions and the later hooks, and not the other updates.
basis: helm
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
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 1.0.0
  web/templates/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {mode: slow}
  web/templates/old.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: old}
    data: {mode: slow}
  web/templates/web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "registry.example.com/web:1.0"}]}
after:
  web/Chart.yaml:
    1.0.0: 1.1.0
  web/templates/settings.yaml:
    slow: fast
  web/templates/old.yaml: null
  web/templates/web.yaml:
    'app: web': 'app: site'
  web/templates/hook.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: after, annotations: {helm.sh/hook: post-upgrade}}
    data: {mode: slow}
fates:
  ConfigMap/shop/after: not-applied
  ConfigMap/shop/old: orphaned
  ConfigMap/shop/settings: updated
  Deployment/shop/web: refused
  HelmRelease/shop/web: untouched
  Namespace//shop: untouched
