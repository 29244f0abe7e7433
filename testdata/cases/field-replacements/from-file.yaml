source: {kind: Service, fieldPath: "spec.ports.[name=http].port"}
targets:
- select: {kind: Deployment}
  fieldPaths: ["spec.template.spec.containers.*.image"]
  options: {delimiter: ":", index: 1}
