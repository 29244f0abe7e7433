apiVersion: example.com/v1
kind: Thing
metadata:
  name: thing
spec:
  commented:
  - b
  - a
  merged:
  - id: b
    value: new
  - id: a
  replaced:
  - id: b
