about: A pruned CRD takes its objects along, in another app too.
basis: derived
source: 'kustomize-controller 1.8.5, internal/controller/kustomization_controller.go: prune'
before:
  krender.toml: |
    [[cluster]]
    name = "prod"
    flux = "cluster"
  cluster/apps.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop}
    ---
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: crds, namespace: flux-system}
    spec:
      interval: 10m
      path: ./crds
      prune: true
      sourceRef: {kind: GitRepository, name: flux-system}
    ---
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: web, namespace: flux-system}
    spec:
      interval: 10m
      path: ./web
      prune: true
      sourceRef: {kind: GitRepository, name: flux-system}
      dependsOn: [{name: crds}]
  crds/crd.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: crates.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Crate, plural: crates}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: string}}}}}
  crds/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: shop}
    data: {mode: slow}
  web/crate.yaml: |
    apiVersion: example.com/v1
    kind: Crate
    metadata: {name: small, namespace: shop}
after:
  crds/crd.yaml: null
fates:
  Crate/shop/small: deleted
  CustomResourceDefinition//crates.example.com: deleted
