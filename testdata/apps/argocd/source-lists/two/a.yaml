apiVersion: v1
kind: ConfigMap
metadata:
  name: b
data:
  a: b
