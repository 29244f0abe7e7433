apiVersion: example.com/v1
kind: Thing
metadata:
  creationTimestamp: null
  labels: {}
  name: a
spec:
  l: []
  m: {}
  nested:
  - []
  - {}
  - - - a
      - b
    - - c
  - k: []
status: {}
---
apiVersion: example.com/v1
kind: Thing
metadata:
  labels: null
  name: b
  namespace: ""
spec: null
