apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: empty, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: empty}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: copied, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: copied}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: null-annotation, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: null-annotation}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: number-annotation, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: number-annotation}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: null-label, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: null-label}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: crd, namespace: argocd}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/acme/gitops.git', path: crd}
