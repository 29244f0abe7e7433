apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: affixes
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      namePrefix: a-
      nameSuffix: -z
      namespace: other
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: images
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      images:
      - nginx:2
      - redis=valkey@sha256:abababababababababababababababababababababababababababababababab
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: image-name
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      images:
      - nginx=other
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: image-star
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      images:
      - nginx=*:3
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: image-variable
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      images:
      - nginx:$ARGOCD_APP_NAME
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: replicas
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      replicas:
      - name: web
        count: 4
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: replicas-text
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      replicas:
      - name: web
        count: '5'
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: replicas-unknown
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      replicas:
      - name: none
        count: 1
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: labels
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonLabels:
        in: ${ARGOCD_APP_NAMESPACE}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: label-taken
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonLabels:
        team: other
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: label-forced
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonLabels:
        team: other
      forceCommonLabels: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: label-no-selector
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonLabels:
        a: b
      labelWithoutSelector: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: label-templates
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonLabels:
        a: b
      labelWithoutSelector: true
      labelIncludeTemplates: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: label-templates-alone
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonLabels:
        a: b
      labelIncludeTemplates: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: annotations
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonAnnotations:
        a: $ARGOCD_APP_NAME
        url: https://example.com/a,b
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: annotations-expanded
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonAnnotations:
        a: $ARGOCD_APP_PROJECT_NAME $ARGOCD_APP_SOURCE_PATH $$ $NONE.
      commonAnnotationsEnvsubst: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: annotation-taken
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonAnnotations:
        note: other
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: annotation-forced
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      commonAnnotations:
        note: other
      forceCommonAnnotations: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: patches
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      patches:
      - target:
          kind: Deployment
        patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'
      - path: patch.yaml
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: components
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      components:
      - ../label
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: component-missing
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      components:
      - ../none
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: component-allowed
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: web
    kustomize:
      components:
      - ../none
      - ../label
      ignoreMissingComponents: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: outside
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: outside
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: no-file
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example/acme/gitops.git
    targetRevision: HEAD
    path: label/..
    kustomize:
      namePrefix: a-
