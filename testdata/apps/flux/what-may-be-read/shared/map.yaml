apiVersion: v1
kind: ConfigMap
metadata:
  name: shared
data:
  a: b
