apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: "2"
  b: "2"
  c: "true"
  d: "true"
  e: "1.10"
  f: "3"
  g: "yes"
  h: 4
  i: "2024-01-02"
