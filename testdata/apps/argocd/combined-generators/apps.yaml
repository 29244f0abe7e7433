apiVersion: v1
kind: Secret
metadata:
  name: north
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: prod
  annotations:
    zone: north
stringData:
  name: North_1
  server: https://north.example
  config: '{}'
---
apiVersion: v1
kind: Secret
metadata:
  name: south
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: dev
  annotations:
    zone: south
stringData:
  name: south
  server: https://south.example
  config: '{}'
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: clusters
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - clusters:
      values:
        at: '{{ .server }}'
  template:
    metadata:
      name: clusters-{{ .nameNormalized }}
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
  name: plain-clusters
  namespace: argocd
spec:
  generators:
  - clusters:
      selector:
        matchExpressions:
        - key: env
          operator: In
          values:
          - prod
      values:
        zone: '{{metadata.annotations.zone}}'
  template:
    metadata:
      name: plain-{{nameNormalized}}
      annotations:
        all: '{{values.zone}} {{project}} {{server}}'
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
  name: flat
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - clusters:
      flatList: true
      selector:
        matchLabels:
          argocd.argoproj.io/secret-type: cluster
  template:
    metadata:
      name: flat
      annotations:
        all: '{{ $names := list }}{{ range .clusters }}{{ $names = append $names .name }}{{ end }}{{ sortAlpha $names }}'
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
  name: uses-first
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - env: prod
          - env: dev
      - clusters:
          selector:
            matchLabels:
              env: '{{ .env }}'
  template:
    metadata:
      name: uses-{{ .env }}-{{ .nameNormalized }}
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
  name: uses-file
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - git:
          repoURL: https://git.example/acme/gitops.git
          revision: HEAD
          files:
          - path: list.yaml
      - list:
          elements: []
          elementsYaml: '{{ .items | toJson }}'
  template:
    metadata:
      name: file-{{ .id }}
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
  name: second-values
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - env: prod
      - git:
          repoURL: https://git.example/acme/gitops.git
          revision: HEAD
          directories:
          - path: web
          values:
            own: '{{ .path.basename }}'
  template:
    metadata:
      name: second-values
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
  name: plain-second-values
  namespace: argocd
spec:
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - env: prod
      - git:
          repoURL: https://git.example/acme/gitops.git
          revision: HEAD
          directories:
          - path: web
          values:
            both: '{{none}} {{path.basename}}'
  template:
    metadata:
      name: plain-second
      annotations:
        both: '{{values.both}}'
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
  name: overlap
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - id: first
            map:
              a: 1
            blank: ''
      - list:
          elements:
          - id: second
            map:
              b: 2
            blank: x
  template:
    metadata:
      name: overlap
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
  name: plain-overlap
  namespace: argocd
spec:
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - id: first
      - list:
          elements:
          - id: second
  template:
    metadata:
      name: o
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
  name: three
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - a: a
      - list:
          elements:
          - b: b
      - list:
          elements:
          - c: c
  template:
    metadata:
      name: three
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
  name: nested
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list:
          elements:
          - a: a
      - matrix:
          generators:
          - list:
              elements:
              - b: b
              - b: x
            selector:
              matchLabels:
                b: b
          - list:
              elements:
              - c: c
  template:
    metadata:
      name: nested-{{ .a }}{{ .b }}{{ .c }}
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
  name: merged
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - merge:
      mergeKeys:
      - id
      generators:
      - list:
          elements:
          - id: a
            map:
              x: 1
            v: base
          - id: b
            v: base
      - list:
          elements:
          - id: a
            map:
              z: 2
            v: ''
          - id: c
            v: dropped
      - list:
          elements:
          - id: b
            v: last
  template:
    metadata:
      name: merged-{{ .id }}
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
  name: plain-merged
  namespace: argocd
spec:
  generators:
  - merge:
      mergeKeys:
      - server
      generators:
      - clusters:
          values:
            size: small
      - list:
          elements:
          - server: https://north.example
            values.size: large
  template:
    metadata:
      name: sized-{{nameNormalized}}-{{values.size}}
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
  name: merge-twice
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - merge:
      mergeKeys:
      - id
      generators:
      - list:
          elements:
          - id: a
          - id: a
      - list:
          elements: []
  template:
    metadata:
      name: twice
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
