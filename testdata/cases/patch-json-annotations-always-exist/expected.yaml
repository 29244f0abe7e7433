apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    k: v
    num: "5"
  name: t
spec:
  a: 1
  seen:
    internal.config.kubernetes.io/previousKinds: Thing
    internal.config.kubernetes.io/previousNames: t
    internal.config.kubernetes.io/previousNamespaces: default
    k: v
    num: 5
