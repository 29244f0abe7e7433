apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: "yes"
  v02: "off"
  v03: 8
  v04: 8
  v05: "1:30"
  v06: 1000
  v07: 1
  v08: "2024-01-02T00:00:00Z"
  v09: 9007199254740993
  v10: "yes"
  v11: "12"
