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
  annotations:
    bool: "true"
    float: "1.10"
    int: "8080"
    octal: "010"
    str: "8080"
    word: text
  name: t
spec:
  bool: true
  float: 1.1
  int: 8080
  map:
    k: 1
  octal: 8
  str: 8080
  word: text
