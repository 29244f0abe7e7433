apiVersion: v1
kind: ConfigMap
metadata:
  name: bad
data:
  a: ${a
