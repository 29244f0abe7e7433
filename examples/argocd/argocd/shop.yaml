apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - {region: north, tag: "2.4"}
          - {region: south, tag: "2.4"}
  template:
    metadata:
      name: "shop-{{ .region }}"
    spec:
      project: default
      destination:
        name: "{{ .region }}"
        namespace: shop
      source:
        repoURL: https://git.example.com/shop/gitops.git
        targetRevision: HEAD
        path: apps/shop
        kustomize:
          images: ["registry.example.com/web:{{ .tag }}"]
      syncPolicy:
        automated: {prune: true}
        syncOptions: [CreateNamespace=true]
