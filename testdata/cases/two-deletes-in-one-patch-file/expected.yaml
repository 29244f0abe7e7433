apiVersion: v1
data:
  level: info
kind: ConfigMap
metadata:
  name: live
