apiVersion: v1
kind: X
metadata:
  name: a
spec:
  a:
    x: 1
  b:
    x: 1
