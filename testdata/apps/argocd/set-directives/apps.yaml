apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: replace, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
  templatePatch: |
    metadata: {labels: {$patch: replace, tier: web}}
    spec: {syncPolicy: {$patch: replace, automated: {selfHeal: true}}}
  template:
    metadata: {name: replace, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: delete, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
  templatePatch: |
    metadata: {labels: {$patch: delete}}
    spec: {syncPolicy: {automated: {$patch: delete}}}
  template:
    metadata: {name: delete, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: absent, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
  templatePatch: |
    metadata: {annotations: {$patch: replace, a: b}}
    spec: {source: {directory: {$patch: delete}}}
  template:
    metadata: {name: absent, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: unknown-directive, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
  templatePatch: |
    metadata: {labels: {$patch: drop}}
  template:
    metadata: {name: unknown-directive, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: json, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
  templatePatch: |
    {"metadata": {"labels": {"a": "b"}}}
  template:
    metadata: {name: json, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: braces, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
  templatePatch: |
    {metadata: {labels: {a: b}}}
  template:
    metadata: {name: braces, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: misspelt, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - lists: {elements: [{env: dev}]}
  template:
    metadata: {name: misspelt, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: selector-key, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{env: dev}]}
    selector: {matchExpressions: [{key: 'a b', operator: DoesNotExist}]}
  template:
    metadata: {name: selector-key, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: selector-key-no-elements, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - list: {elements: []}
    selector: {matchLabels: {'path[0]': a}}
  template:
    metadata: {name: selector-key-no-elements, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: cluster-selector-key, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - clusters: {selector: {matchLabels: {'a b': c}}}
  template:
    metadata: {name: cluster-selector-key, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: absolute, namespace: argocd}
spec:
  goTemplate: true
  generators:
  - git: {repoURL: 'https://git.example/acme/gitops.git', revision: HEAD, files: [{path: /envs/*.yaml}]}
  template:
    metadata: {name: absolute, labels: {team: shop}}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
      source: {repoURL: 'https://git.example/acme/gitops.git', path: web}
