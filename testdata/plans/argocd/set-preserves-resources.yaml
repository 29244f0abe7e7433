about: Under `preserveResourcesOnDeletion` the objects of a deleted app stay.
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
    kind: ApplicationSet
    metadata: {name: teams, namespace: argocd}
    spec:
      generators: [{list: {elements: [{name: north}, {name: south}]}}]
      syncPolicy: {preserveResourcesOnDeletion: true}
      template:
        metadata: {name: "{{name}}"}
        spec:
          project: default
          revisionHistoryLimit: 3
          source: {repoURL: "https://git.example.com/team/fleet.git", path: team}
          destination: {server: "https://kubernetes.default.svc", namespace: "{{name}}"}
          syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  team/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: ledger}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
after:
  root.yaml:
    ', {name: south}': ''
fates:
  Application/argocd/north: untouched
  Application/argocd/south: deleted
  ApplicationSet/argocd/teams: updated
  PersistentVolumeClaim/north/ledger: untouched
  PersistentVolumeClaim/south/ledger: orphaned
