apiVersion: example.com/v1
b: 2
kind: Thing
metadata:
  name: new
spec:
  a: 1
