resources: [app.yaml]
patches:
- target: {kind: Deployment}
  patch: |
    - op: add
      path: /spec/replicas
      value: 2
    - op: replace
      path: /spec/template/spec/contianers/0/image
      value: nginx:2
