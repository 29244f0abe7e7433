apiVersion: v1
immutable: true
kind: ConfigMap
metadata:
  annotations:
    note: "1"
  labels:
    a: local
    b: global
  name: local
---
apiVersion: v1
immutable: true
kind: ConfigMap
metadata:
  annotations:
    note: "1"
  labels:
    a: global
    b: global
  name: plain
