apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: top
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: all
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: recurse
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: all
    directory:
      recurse: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: include
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: all
    directory:
      recurse: true
      include: '*.yml'
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: braces
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: all
    directory:
      recurse: true
      include: '{a.yaml,deep/*}'
      exclude: deep/er/*
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: exclude
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: all
    directory:
      exclude: '[ab].*'
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: forced
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: built
    directory:
      include: map.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: two-tools
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: built
    directory:
      recurse: true
    kustomize:
      namePrefix: a-
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: none
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: none
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: mixed
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: mixed
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: broken
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: broken
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: two-json
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: two-json
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: no-name
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: no-name
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: empty
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: empty
