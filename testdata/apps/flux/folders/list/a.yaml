apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a
  data:
    a: b
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: b
  data:
    a: b
