apiVersion: v1
data:
  empty: ""
  f: "1.10"
  k: v
  none: ""
  o: "010"
  t: "true"
kind: ConfigMap
metadata:
  name: c
