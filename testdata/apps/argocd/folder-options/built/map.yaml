apiVersion: v1
kind: ConfigMap
metadata:
  name: map
data:
  a: b
