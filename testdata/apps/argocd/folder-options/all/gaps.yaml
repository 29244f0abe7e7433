---
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gaps
data:
  a: b
---
# Nothing.
