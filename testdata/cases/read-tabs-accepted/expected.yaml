apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: x
  b: x
  c: "x\ty"
  d:
  - p
  - q
  e: x y
  f: "x\n\ty\n"
  g: x
