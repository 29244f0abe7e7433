apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: folders
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      directories:
      - path: teams/*/*
      - path: teams/old/*
        exclude: true
      - path: teams/old/kept
      values:
        base: '{{ .path.basename }}'
  template:
    metadata:
      name: folders-{{ .path.basenameNormalized }}
      annotations:
        all: '{{ toJson . }}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: top
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      directories:
      - path: '*'
  template:
    metadata:
      name: top-{{ .path.basename }}
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: prefixed
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      pathParamPrefix: at
      directories:
      - path: teams/[n]e?
  template:
    metadata:
      name: prefixed
      annotations:
        all: '{{ toJson . }}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: plain-folders
  namespace: argocd
spec:
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      pathParamPrefix: at
      directories:
      - path: teams/new
      values:
        v: '{{at.path[0]}}'
  template:
    metadata:
      name: plain-folders
      annotations:
        all: '{{at.path}} {{at.path[1]}} {{at.path.basename}} {{values.v}} {{path}}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: files
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: envs/**/*.yaml
      - path: envs/top.json
  template:
    metadata:
      name: files-{{ .path.filenameNormalized }}-{{ .id }}
      annotations:
        all: '{{ toJson . }}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: star
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: envs/*.json
  template:
    metadata:
      name: star-{{ .id }}
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: files-excluded
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: envs/*/*.yaml
      - path: envs/a/*.yaml
        exclude: true
  template:
    metadata:
      name: excluded-{{ .id }}
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: empty-file
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: odd/empty.yaml
  template:
    metadata:
      name: empty
      annotations:
        all: '{{ toJson . }}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: bad-file
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: odd/text.yaml
  template:
    metadata:
      name: bad
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: no-match
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: none.yaml
  template:
    metadata:
      name: none
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: plain-files
  namespace: argocd
spec:
  generators:
  - git:
      repoURL: https://git.example/acme/gitops.git
      revision: HEAD
      files:
      - path: envs/a/One_a.yaml
  template:
    metadata:
      name: plain-files
      annotations:
        all: '{{id}} {{deep.count}} {{deep.list.1}} {{deep.on}} {{deep.big}} {{path}} {{path[0]}} {{path.filename}} {{path.filenameNormalized}}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
