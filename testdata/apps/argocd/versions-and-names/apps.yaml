apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
data:
  kustomize.buildOptions: --enable-helm
  kustomize.path.v5: kustomize
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: vendor-version, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {kubeVersion: v1.30.2-gke.1}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: plus-version, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {kubeVersion: 1.30+}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: no-version, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {kubeVersion: latest}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: kustomize-vendor-version, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web, kustomize: {kubeVersion: v1.30.2-eks-1}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: helm-3, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {version: v3, kubeVersion: 1.30.0}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: helm-2, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {version: v2, kubeVersion: 1.30.0}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: known-kustomize, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web, kustomize: {version: v5, kubeVersion: 1.30.0}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: unknown-kustomize, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web, kustomize: {version: v4, kubeVersion: 1.30.0}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: nameless-parameter, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {kubeVersion: 1.30.0, parameters: [{name: '', value: x}, {name: b, value: c}]}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: scheme, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {valueFiles: ['secrets://values.yaml'], ignoreMissingValueFiles: true}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: component-pattern, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web, kustomize: {kubeVersion: 1.30.0, components: [parts/b, 'parts/*']}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: component-pattern-unmatched, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: web, kustomize: {kubeVersion: 1.30.0, components: ['none/*']}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: one-ref, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  sources:
  - {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {valueFiles: [$my_values-1/quiet.yaml]}}
  - {repoURL: 'https://git.example/acme/gitops.git', ref: my_values-1}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ref-twice, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  sources:
  - {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {valueFiles: [$values/quiet.yaml]}}
  - {repoURL: 'https://git.example/acme/gitops.git', ref: values}
  - {repoURL: 'https://git.example/acme/gitops.git', ref: values}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ref-with-dot, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  sources:
  - {repoURL: 'https://git.example/acme/gitops.git', path: web/charts/asks, helm: {valueFiles: [$my.values/quiet.yaml]}}
  - {repoURL: 'https://git.example/acme/gitops.git', ref: my.values}
