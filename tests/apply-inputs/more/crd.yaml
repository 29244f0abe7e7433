apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, required: [phase], properties: {phase: {type: string}}}
            spec:
              type: object
              required: [mode]
              properties:
                mode: {type: string, enum: [fast, safe], default: safe}
                size: {x-kubernetes-int-or-string: true}
                ratio: {type: number}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                object: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: object}}}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties:
                      port: {type: integer}
                      protocol: {type: string, default: TCP}
                      name: {type: string}
                routes:
                  type: array
                  items:
                    type: object
                    properties:
                      host: {type: string}
                      note: {type: string, nullable: true}
                      retry: {type: object, default: {}, properties: {attempts: {type: integer, default: 3}}}
                zones:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      parts:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {type: string}
                            size: {type: integer}
                            tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
