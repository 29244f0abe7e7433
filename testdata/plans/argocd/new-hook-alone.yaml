about: A new hook alone starts no sync.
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
after:
  shop/job.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}}
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: "registry.example.com/task:1.0"}]}
fates:
  Application/argocd/shop: untouched
  ConfigMap/shop/settings: untouched
  Job/shop/migrate: not-applied
