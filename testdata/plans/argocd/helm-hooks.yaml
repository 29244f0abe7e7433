about: helm's hooks count as Argo CD's own, and a test is never applied.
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
  shop/job.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: "registry.example.com/task:1.0"}]}
after:
  shop/settings.yaml:
    slow: fast
  shop/job.yaml:
    :1.0: :1.1
  shop/test.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: probe, annotations: {helm.sh/hook: test}}
    data: {mode: slow}
fates:
  Application/argocd/shop: untouched
  ConfigMap/shop/probe: not-applied
  ConfigMap/shop/settings: updated
  Job/shop/migrate: hook
