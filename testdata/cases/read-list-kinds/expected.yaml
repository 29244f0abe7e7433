apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    d: "2024-01-02"
    f: "1.10"
    h: "0x10"
  name: lone
spec:
  empty: ""
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: plain
---
apiVersion: example.com/v1
kind: AllowList
metadata:
  name: no-items
spec: {}
---
apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    d: "2024-01-02T00:00:00Z"
    f: "1.1"
    h: "16"
  name: listed
spec:
  empty: null
---
apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    d: "2024-01-02T00:00:00Z"
    f: "1.1"
    h: "16"
  name: typed
spec:
  empty: null
