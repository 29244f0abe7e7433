apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: named
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      releaseName: other
      namespace: far
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-order
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - b.yaml
      - a.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-from-top
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - /values/shared.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-above
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - ../values/shared.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-outside
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - ../../shared.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-missing
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - none.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-allowed
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - none.yaml
      - a.yaml
      ignoreMissingValueFiles: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-glob
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - '[ab].yaml'
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-deep-glob
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - /values/**/*.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-glob-missing
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - none-*.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: a
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valueFiles:
      - $ARGOCD_APP_NAME.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: both-inline
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      values: |-
        from: text
        text: 1
      valuesObject:
        from: object
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: 'null'
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valuesObject:
        kept: null
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: bad-inline
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      values: 'a: ['
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: parameters
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      valuesObject:
        from: object
      parameters:
      - name: from
        value: a,b
      - name: count
        value: '3'
      - name: text
        value: '3'
        forceString: true
      - name: list
        value: '{a,b}'
      - name: a\.b.c[1]
        value: 'true'
      - name: kept.a
        value: 'null'
      - name: blank
      - name: env
        value: $ARGOCD_APP_SOURCE_TARGET_REVISION $$x
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: file-parameter
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: echo
    helm:
      fileParameters:
      - name: from
        path: a.yaml
      parameters:
      - name: from
        value: parameter
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: whole
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: whole
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: no-crds
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: whole
    helm:
      skipCrds: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: no-tests
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: whole
    helm:
      skipTests: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: schema
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: whole
    helm:
      valuesObject:
        from: 1
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: no-schema
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: whole
    helm:
      valuesObject:
        from: 1
      skipSchemaValidation: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: capabilities
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: asks
    helm:
      kubeVersion: 1.29.3
      apiVersions:
      - example.com/v1
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: dependency
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: parent
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: vendored
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: vendor
