apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    a: x
    b: x
  name: lower-t-two
