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
  a: p:text
  b: text:p:q
  c: p:q:text
  d: 8080.5
