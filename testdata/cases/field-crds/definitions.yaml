example.Thing:
  Schema:
    properties:
      apiVersion: {}
      kind: {}
      metadata: {}
      spec: {$ref: example.ThingSpec}
example.ThingSpec:
  Schema:
    properties:
      secret: {x-kubernetes-object-ref-api-version: v1, x-kubernetes-object-ref-kind: Secret}
