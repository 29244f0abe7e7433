about: '`Replace=true` sends a bound claim without its volume, which the server refuses.'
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
    metadata: {name: settings}
    data: {mode: slow}
  shop/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads, annotations: {argocd.argoproj.io/sync-options: Replace=true}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  shop/settings.yaml:
    slow: fast
fates:
  Application/argocd/shop: untouched
  ConfigMap/shop/settings: updated
  PersistentVolumeClaim/shop/uploads: refused
