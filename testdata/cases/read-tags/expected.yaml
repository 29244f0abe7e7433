apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: "12"
  v02: "true"
  v03: ""
  v04: "2024-01-02"
  v05: 12
  v06: 16
  v07: 1
  v08: 1.5
  v09: true
  v10: null
  v11: "2024-01-02T00:00:00Z"
  v12: hi
  v13: �
  v14: "12"
  v15: name
  v16:
    a: 1
  v17:
  - a
  - 1
  v18: 12
  v19: "12"
  v20:
    a: ""
    b: ""
  v21:
  - a: 1
  v22:
    a: 1
