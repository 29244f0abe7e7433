apiVersion: example.com/v1
kind: Thing
metadata:
  name: a
spec: café
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: b
spec: 日本
