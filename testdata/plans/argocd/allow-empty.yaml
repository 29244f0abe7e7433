about: With `allowEmpty`, an app that renders nothing is pruned.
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
      syncPolicy: {automated: {prune: true, allowEmpty: true}, syncOptions: [CreateNamespace=true]}
  shop/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  shop/README.md: |
    The shop.
after:
  shop/claim.yaml: null
fates:
  Application/argocd/shop: untouched
  PersistentVolumeClaim/shop/uploads: deleted
