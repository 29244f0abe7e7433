apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
secretGenerator:
- {name: tls, type: kubernetes.io/tls, literals: [tls.crt=a, tls.key=b]}
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: {template: {spec: {volumes: [{name: tls, secret: {secretName: tls}}]}}}
