apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    c: |
      one
        indented
      two
    d: |+
      one

  name: t
spec:
  c: |
    one

      indented
    two
  d: |+
    one


