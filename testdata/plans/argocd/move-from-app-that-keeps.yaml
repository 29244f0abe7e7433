about: An object survives its move from an app that does not prune.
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
      syncPolicy: {automated: {selfHeal: false}, syncOptions: [CreateNamespace=true]}
    ---
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: till, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/team/fleet.git", path: till}
      destination: {server: "https://kubernetes.default.svc", namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  shop/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  shop/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: shop}
    data: {mode: slow}
  till/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: till}
    data: {mode: slow}
after:
  shop/claim.yaml: null
  till/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
fates:
  Application/argocd/shop: untouched
  Application/argocd/till: untouched
  ConfigMap/shop/shop: untouched
  ConfigMap/shop/till: untouched
  PersistentVolumeClaim/shop/uploads: moved
