apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, listKind: WidgetList, plural: widgets, singular: widget, shortNames: [wd], categories: [shop]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.least, statusReplicasPath: .status.count}}
      additionalPrinterColumns: [{name: Mode, type: string, jsonPath: .spec.mode}]
      selectableFields: [{jsonPath: .spec.mode}]
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: "!self.metadata.name.contains('.')"}]
          properties:
            status: {type: object, properties: {count: {type: integer}}}
            spec:
              type: object
              required: [least]
              x-kubernetes-validations:
                - {rule: self.least <= self.most, message: least is above most, fieldPath: .least}
                - {rule: "self.mode != 'fast' || has(self.cache__dash__size)"}
                - {rule: self.mode == oldSelf.mode}
                - {rule: "self.?timeout.orValue(duration('1s')) <= duration('1h')"}
              properties:
                mode: {type: string, enum: [fast, safe], default: safe}
                least: {type: integer, format: int32, minimum: 0}
                most: {type: integer, default: 10, maximum: 100, exclusiveMaximum: true, multipleOf: 2}
                ratio: {type: number, minimum: 0.5, x-kubernetes-validations: [{rule: self < 10.0}]}
                code: {type: string, pattern: '^[a-z]+\d*$', minLength: 2, maxLength: 8}
                note: {type: string, nullable: true}
                timeout: {type: string, format: duration}
                since: {type: string, format: date-time}
                id: {type: string, format: uuid}
                host: {type: string, format: hostname}
                home: {type: string, format: uri}
                key: {type: string, format: byte}
                address: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}
                range: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: "isCIDR(self) && cidr(self).prefixLength() >= 8"}]}
                link: {type: string, maxLength: 300, x-kubernetes-validations: [{rule: "isURL(self) && url(self).getScheme() == 'https'"}]}
                cache-size:
                  type: string
                  maxLength: 20
                  x-kubernetes-validations: [{rule: "quantity(self).isLessThan(quantity('2Gi'))"}]
                size:
                  x-kubernetes-int-or-string: true
                  anyOf: [{type: integer}, {type: string}]
                  x-kubernetes-validations: [{rule: "type(self) == int ? self > 0 : self.endsWith('%')"}]
                source:
                  type: object
                  oneOf: [{required: [git]}, {required: [image]}]
                  properties: {git: {type: string}, image: {type: string, not: {enum: [latest]}}}
                tags: {type: array, x-kubernetes-list-type: set, minItems: 1, maxItems: 3, items: {type: string}}
                weights: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                object: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                ports:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, a.name == b.name))"}]
                  items:
                    type: object
                    required: [port]
                    properties:
                      port: {type: integer}
                      protocol: {type: string, default: TCP}
                      name: {type: string, maxLength: 20}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: full}
spec:
  mode: fast
  least: 2
  ratio: 1
  code: ab1
  timeout: 30s
  since: "2024-01-31T12:00:00Z"
  id: 123e4567-e89b-42d3-a456-426614174000
  host: shop.example.com
  home: https://example.com/
  key: AAEC
  address: 192.0.2.1
  range: 10.0.0.0/8
  link: https://example.com/a
  cache-size: 1Gi
  size: 10%
  source: {git: main}
  tags: [a, b]
  weights: {a: 1}
  free: {a: {b: c}}
  object: {apiVersion: v1, kind: Pod, metadata: {name: a}}
  ports: [{port: 80, name: http}, {port: 80, protocol: UDP, name: quic}]
