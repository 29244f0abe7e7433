apiVersion: v1
kind: ConfigMap
metadata:
  name: label
  labels:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  a: ${a}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: annotation
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  a: ${a}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: enabled
data:
  a: ${a}
