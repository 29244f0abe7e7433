apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  a: b
---
replicas: 2
