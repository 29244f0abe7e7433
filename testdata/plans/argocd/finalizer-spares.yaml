about: A finalizer spares a CRD, `Delete=false` and helm's keep policy, and not `Prune=false`.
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
    metadata: {name: apps, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/team/fleet.git", path: apps}
      destination: {server: "https://kubernetes.default.svc", namespace: argocd}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  apps/shop.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: shop, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/team/fleet.git", path: shop}
      destination: {server: "https://kubernetes.default.svc", namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  apps/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {mode: slow}
  shop/crd.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: crates.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Crate, plural: crates}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: string}}}}}
  shop/claims.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: delete-false, annotations: {argocd.argoproj.io/sync-options: Delete=false}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: prune-false, annotations: {argocd.argoproj.io/sync-options: Prune=false}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  apps/shop.yaml: null
fates:
  Application/argocd/apps: untouched
  Application/argocd/shop: deleted
  ConfigMap/argocd/settings: untouched
  CustomResourceDefinition//crates.example.com: orphaned
  PersistentVolumeClaim/shop/delete-false: orphaned
  PersistentVolumeClaim/shop/kept: orphaned
  PersistentVolumeClaim/shop/prune-false: deleted
