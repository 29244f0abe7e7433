about: A hook that is no longer rendered stays.
basis: recorded
quiet: true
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
    metadata: {name: settings}
    data: {mode: slow}
  shop/hook.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: seed, annotations: {argocd.argoproj.io/hook: PreSync}}
    data: {mode: slow}
after:
  shop/settings.yaml:
    slow: fast
  shop/hook.yaml: null
fates:
  Application/argocd/shop: untouched
  ConfigMap/shop/seed: orphaned
  ConfigMap/shop/settings: updated
