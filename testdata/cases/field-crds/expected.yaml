apiVersion: v1
data:
  a: Yg==
kind: Secret
metadata:
  name: token-k695gkmbtk
type: Opaque
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: thing
spec:
  secret:
    name: token-k695gkmbtk
