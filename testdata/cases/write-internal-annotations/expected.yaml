apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    internal.config.kubernetes.io/other: x
    keep: x
  name: a
---
apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    config.kubernetes.io/local-config: "false"
  name: c
