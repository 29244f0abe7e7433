apiVersion: v1
data:
  k: v
kind: ConfigMap
metadata:
  name: p-c
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: p-t
