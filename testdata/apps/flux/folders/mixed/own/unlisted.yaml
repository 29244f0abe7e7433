apiVersion: v1
kind: ConfigMap
metadata:
  name: f
data:
  a: b
