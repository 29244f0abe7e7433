resources: [thing.yaml]
labels:
  - pairs: &shared {a: b}
commonAnnotations:
  !!merge <<: *shared
  c: d
patches:
  - patch: |
      apiVersion: example.com/v1
      kind: Thing
      metadata: {name: a}
      spec:
        patched: &p {e: 1}
        again:
          !!merge <<: *p
