apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: null
  b: 2
  c: null
