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
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: "8080"
  b: "8080"
  c: 8080
  d: "true"
  e: "1.10"
  f: "010"
  g: 8
  h: 8080
  i:
    k: 1
  j: ""
