apiVersion: v1
kind: ConfigMap
metadata:
  name: empty
  labels: {}
  annotations: {}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: absent
  labels:
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: copied
  labels: {kustomize.toolkit.fluxcd.io/name: old, kustomize.toolkit.fluxcd.io/namespace: old, team: shop}
