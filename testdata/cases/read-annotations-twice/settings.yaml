apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations: {owner: shop}
  annotations: {wave: "1"}
