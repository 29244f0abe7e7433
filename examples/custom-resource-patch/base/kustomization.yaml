resources:
  - crd.yaml
  - pipeline.yaml
