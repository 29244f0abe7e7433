about: A refusal holds back the later waves, and not its own.
basis: recorded
before:
  krender.toml: |
    [[cluster]]
    name = "hub"
    argocd = "root.yaml"
    repo-urls = ["https://git.example.com/team/fleet.git"]
  root.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: shop, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/team/fleet.git", path: shop}
      destination: {server: "https://kubernetes.default.svc", namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  shop/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: early, annotations: {argocd.argoproj.io/sync-wave: "-1"}}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: same}
    data: {mode: slow}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: late, annotations: {argocd.argoproj.io/sync-wave: "1"}}
    data: {mode: slow}
  shop/web.yaml: |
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
  shop/settings.yaml:
    slow: fast
  shop/web.yaml:
    'app: web': 'app: site'
fates:
  Application/argocd/shop: untouched
  ConfigMap/shop/early: updated
  ConfigMap/shop/late: not-applied
  ConfigMap/shop/same: updated
  Deployment/shop/web: refused
