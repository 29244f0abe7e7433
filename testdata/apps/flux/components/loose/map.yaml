apiVersion: v1
kind: ConfigMap
metadata:
  name: loose
data:
  a: b
