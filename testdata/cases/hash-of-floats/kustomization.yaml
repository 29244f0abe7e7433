configMapGenerator:
- name: numbers
  literals: [text=a]
patches:
- patch: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: numbers
    data:
      negative-zero: -0.0
      whole: 2.0
      large: 1.5e+30
      integer: 9007199254740993
      nested: {list: [-0.0, 18446744073709551615, 1000000, -0], deeper: {small: 1.0e-7}}
