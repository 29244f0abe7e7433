apiVersion: v1
data:
  json: '{"k":"text","z":1}'
  pretty: |-
    {
      "k": "text",
      "z": 1
    }
  yaml: |-
    z: 1 # note
    k: text
    l:
    - a
kind: ConfigMap
metadata:
  name: t
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: src
spec:
  bool: true
  float: 1.1
  int: 8080
  map:
    k: 1
  octal: 8
  str: "8080"
  word: text
