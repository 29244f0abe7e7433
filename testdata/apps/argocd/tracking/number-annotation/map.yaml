apiVersion: v1
kind: ConfigMap
metadata:
  name: map
  annotations: {argocd.argoproj.io/sync-wave: 1}
