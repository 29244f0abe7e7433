apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: 8
  b: 8
  c:
    x: 1
  d:
    x: 1
  e:
  - x: 1
  - 8
  f:
  - x: 1
  - 8
  g: again
  h: again
  i: 1
  j: i
  keyed:
    again: 1
