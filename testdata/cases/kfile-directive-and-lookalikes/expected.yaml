apiVersion: example.com/v1
kind: Thing
metadata:
  labels:
    a: "1"
    b: "yes"
    c: "2024-01-02"
    d: "null"
    e: "0o17"
    f: ""
  name: t
  namespace: "123"
