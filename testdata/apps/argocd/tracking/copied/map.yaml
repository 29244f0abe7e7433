apiVersion: v1
kind: ConfigMap
metadata:
  name: copied
  annotations: {argocd.argoproj.io/tracking-id: 'old:/ConfigMap:shop/copied', team: shop}
