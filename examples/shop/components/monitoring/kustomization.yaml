apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: Deployment
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/ports/-
        value:
          name: metrics
          containerPort: 9090
  - target:
      kind: Service
    patch: |
      - op: add
        path: /metadata/annotations/prometheus.io~1port
        value: "9090"
