apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a:
    x: 1
    z: 2
  b:
    x: 9
    z: 2
  c: null
  l:
  - q
  - q
  - r
  - p
  new: v
