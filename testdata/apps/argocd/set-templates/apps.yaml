apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: plain
  namespace: argocd
spec:
  generators:
  - list:
      elements:
      - id: a
        values:
          k: v
  template:
    metadata:
      name: plain-{{id}}
      annotations:
        spaced: '{{ id }}'
        nested: '{{values.k}}'
        unknown: '{{none}}'
        '{{id}}': key
        go: '{{ .id }}'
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
  name: plain-number
  namespace: argocd
spec:
  generators:
  - list:
      elements:
      - id: 1
  template:
    metadata:
      name: n{{id}}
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
  name: functions
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: Feature/A_b.c
        count: 3
        map:
          k:
          - 1
          - 2
  template:
    metadata:
      name: functions
      annotations:
        normal: '{{ normalize .id }}'
        slug: '{{ slugify .id }}'
        short: '{{ slugify 10 .id }}'
        hard: '{{ slugify 5 false .id }}'
        tidied: '{{ slugify 6 false "a__b_.c" }}'
        yaml: '{{ toYaml .map }}'
        from: '{{ (fromYaml "a: b").a }}'
        array: '{{ index (fromYamlArray "[x, z]") 1 }}'
        sprig: '{{ .id | lower | replace "/" "-" | trunc 9 }}'
        count: '{{ .count }} {{ kindOf .count }}'
        missing: '{{ .none }}'
        dig: '{{ dig "map" "none" "d" . }}'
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
  name: strict
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
  template:
    metadata:
      name: s{{ .none }}
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
  goTemplateOptions:
  - missingkey=error
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: zero
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
  template:
    metadata:
      name: zero
      annotations:
        a: '{{ .none }}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
  goTemplateOptions:
  - missingkey=zero
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: env
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
  template:
    metadata:
      name: e{{ env "HOME" }}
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
  name: kept
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
  template:
    metadata:
      name: kept
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
  syncPolicy:
    preserveResourcesOnDeletion: true
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: nothing
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements: []
  template:
    metadata:
      name: nothing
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
  name: no-parameters
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - {}
  template:
    metadata:
      name: no-parameters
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
  name: shape
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
  template:
    metadata:
      name: shape
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        path: web
        targetRevision: ''
        directory:
          recurse: true
      syncPolicy:
        automated:
          prune: false
          selfHeal: true
        syncOptions: []
        retry:
          limit: 0
          backoff:
            factor: 2
      revisionHistoryLimit: 0
      ignoreDifferences:
      - kind: Deployment
        group: ''
        jsonPointers:
        - /spec/replicas
      info:
      - name: '{{ .id }}'
        value: ''
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: values
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
  template:
    metadata:
      name: values
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        path: echo
        helm:
          skipCrds: false
          valuesObject:
            '{{ .id }}': '{{ .id }}'
            kept: null
            count: 1
            list: []
            map: {}
            text: ''
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: own-template
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
      template:
        metadata:
          labels:
            own: '{{ .id }}'
        spec:
          project: ''
          destination:
            namespace: own
  - list:
      elements:
      - id: b
  template:
    metadata:
      name: own-{{ .id }}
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
  name: patched
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
        auto: true
      - id: b
        auto: false
  template:
    metadata:
      name: patched-{{ .id }}
      annotations:
        gone: x
        kept: x
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
  templatePatch: |
    metadata: {annotations: {gone: null}, finalizers: [example.com/own]}
    spec:
      project: other
      {{- if .auto }}
      syncPolicy: {automated: {prune: true}}
      {{- end }}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: from-yaml
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
      elementsYaml: '[{id: b}]'
  template:
    metadata:
      name: from-yaml-{{ .id }}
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
  name: selected
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
        env: prod
      - id: b
        env: dev
      - id: c
      - id: d
        env: prod
        old: 'yes'
    selector:
      matchExpressions:
      - key: env
        operator: NotIn
        values:
        - dev
      - key: old
        operator: DoesNotExist
  template:
    metadata:
      name: selected-{{ .id }}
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
  name: selected-nested
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - id: a
        is:
          live: true
      - id: b
        is:
          live: false
    selector:
      matchLabels:
        is.live: 'true'
  template:
    metadata:
      name: nested-{{ .id }}
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      source:
        repoURL: https://git.example/acme/gitops.git
        targetRevision: HEAD
        path: web
