apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  name: all-one-4h2mbtbbt6
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  name: all-one-two-4h2mbtbbt6
