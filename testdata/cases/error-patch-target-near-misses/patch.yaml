apiVersion: apps/v1beta1
kind: Deployment
metadata:
  name: web
  namespace: other
