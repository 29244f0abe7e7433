apiVersion: v1
kind: X
metadata:
  name: a
spec:
  a:
    j: 2
    k: 1
