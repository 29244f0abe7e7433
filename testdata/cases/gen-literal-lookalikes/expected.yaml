apiVersion: v1
data:
  a: "true"
  b: "yes"
  c: "010"
  d: "1e3"
  e: "null"
  f: "~"
  g: "2024-01-02"
  h: "1:30"
  i: '{}'
  j: ".inf"
  "on": x
kind: ConfigMap
metadata:
  name: l-7gmm8m978t
