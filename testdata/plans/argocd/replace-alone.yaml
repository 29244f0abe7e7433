about: '`Replace=true` alone is an update, which the server can refuse.'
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
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true, Replace=true]}
  shop/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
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
  ConfigMap/shop/settings: updated
  Deployment/shop/web: refused
