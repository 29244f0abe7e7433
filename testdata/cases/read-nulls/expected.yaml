apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: null
  b: null
  c: null
  d: null
  e: null
  f: nULL
  g: "null"
  h: null
  i: null
  j: None
  k: null
  l: null
  list:
  - null
  - null
  - null
