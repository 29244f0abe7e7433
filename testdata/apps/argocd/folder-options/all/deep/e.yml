apiVersion: v1
kind: ConfigMap
metadata:
  name: e
data:
  a: b
