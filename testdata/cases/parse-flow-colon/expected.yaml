apiVersion: v1
kind: X
metadata:
  name: a
spec:
  a:
    j: 1
    'k:': ""
