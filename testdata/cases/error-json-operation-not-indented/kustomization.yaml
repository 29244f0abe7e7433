configMapGenerator: [{name: a}]
patches:
- target: {name: a}
  patch: |
    - op: add
      path: /a
    value: 1
