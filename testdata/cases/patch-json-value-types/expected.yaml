apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  "80": key
  none: null
  "true": key
  v01: true
  v02: false
  v03: 8
  v04: 8
  v05: "1:30"
  v06: 1000
  v07: 1
  v08: "2024-01-02"
  v09: 9007199254740992
  v10: "yes"
  v11: "12"
