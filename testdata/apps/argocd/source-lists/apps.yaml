apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: joined
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  sources:
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: one
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: two
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ref-with-path
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  sources:
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - $all/values.yaml
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: one
    ref: all
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: unknown-ref
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  sources:
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - $none/values.yaml
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    ref: all
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ref-glob
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  sources:
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - $all/val*.yaml
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    ref: all
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: branch
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: main
    path: one
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: no-branch
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: none
    path: one
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: both
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  sources:
  - repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: one
  source:
    repoURL: https://git.example/acme/gitops.git
    path: two
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: overridden
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: over
    helm:
      releaseName: own
      parameters:
      - name: own
        value: a
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: by-name
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: over
