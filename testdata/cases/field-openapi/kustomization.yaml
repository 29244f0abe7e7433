resources: [thing.yaml]
openapi: {path: schema.yaml}
patches:
- patch: |
    apiVersion: example.com/v1
    kind: Thing
    metadata: {name: thing}
    spec:
      merged: [{id: b, value: new}]
      replaced: [{id: b}]
      commented: # {"type": "array", "x-kubernetes-patch-strategy": "merge"}
      - b
