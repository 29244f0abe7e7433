about: A removed set takes its apps along, and they their objects.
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
  team/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: ledger}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  apps/set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: teams, namespace: argocd}
    spec:
      generators: [{list: {elements: [{name: north}, {name: south}]}}]
      syncPolicy: {}
      template:
        metadata: {name: "{{name}}"}
        spec:
          project: default
          revisionHistoryLimit: 3
          source: {repoURL: "https://git.example.com/team/fleet.git", path: team}
          destination: {server: "https://kubernetes.default.svc", namespace: "{{name}}"}
          syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  apps/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {mode: slow}
after:
  apps/set.yaml: null
fates:
  Application/argocd/apps: untouched
  Application/argocd/north: deleted
  Application/argocd/south: deleted
  ApplicationSet/argocd/teams: deleted
  ConfigMap/argocd/settings: untouched
  PersistentVolumeClaim/north/ledger: deleted
  PersistentVolumeClaim/south/ledger: deleted
