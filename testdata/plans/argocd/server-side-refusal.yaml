about: Under `ServerSideApply=true` a claim still cannot shrink.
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
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true, ServerSideApply=true]}
  shop/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  shop/claim.yaml:
    2Gi: 1Gi
fates:
  Application/argocd/shop: untouched
  PersistentVolumeClaim/shop/uploads: refused
