apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: |
    x
  b: x
  c: |+
    x

  d: |2
      x
    y
  e: ' x'
  f: ' x'
  g: |2

    x
  h: ""
  i: |2+

  j: |
    # text
  k: last
