apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    inf: ".inf"
    v01: "1"
    v02: "1.10"
    v03: "0x10"
    v04: "010"
    v05: "true"
    v06: "True"
    v07: "yes"
    v08: "null"
    v09: "~"
    v10: ""
    v11: "2024-01-02"
    v12: "1e3"
    v13: ""
    v14: ""
  labels:
    v01: 1
    v02: 1.1
    v03: 16
    v04: 8
    v05: true
    v06: true
    v07: "yes"
    v08: null
    v09: null
    v10: null
    v11: "2024-01-02T00:00:00Z"
    v12: 1000
    v13:
      a: 1
    v14:
    - a
  name: t
