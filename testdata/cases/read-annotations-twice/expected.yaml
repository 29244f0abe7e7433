apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    owner: shop
    wave: "1"
  name: settings
