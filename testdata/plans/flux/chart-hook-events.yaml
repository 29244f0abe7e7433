about: A new hook runs on an upgrade only if it names one, and its delete policy may remove it again.
basis: helm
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
after:
  web/Chart.yaml:
    1.0.0: 1.1.0
  web/templates/hooks.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: on-install, annotations: {helm.sh/hook: pre-install}}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: on-upgrade, annotations: {helm.sh/hook: post-upgrade}}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: probe, annotations: {helm.sh/hook: test}}
    data: {mode: slow}
fates:
  ConfigMap/shop/on-install: not-applied
  ConfigMap/shop/on-upgrade: created
  ConfigMap/shop/probe: any
  ConfigMap/shop/settings: untouched
  HelmRelease/shop/web: untouched
  Namespace//shop: untouched
