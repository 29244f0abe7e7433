apiVersion: example.com/v1
kind: Other
metadata:
  annotations:
    d: "2024-01-02"
    f: "1.10"
    h: "0x10"
    m: "1000000"
  name: control
spec:
  v01: 9007199254740993
  v02: 9223372036854775807
  v03: 18446744073709551615
  v04: 1000000
  v05: "yes"
---
apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    d: "2024-01-02T00:00:00Z"
    f: "1.1"
    h: "16"
    m: "1e+06"
  name: patched
spec:
  v01: 9007199254740992
  v02: 9223372036854776000
  v03: 1.8446744073709552e+19
  v04: 1000000
  v05: "yes"
x: 1
