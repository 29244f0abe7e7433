apiVersion: example.com/v1
kind: Thing
metadata:
  annotations:
    a: b
    c: d
  labels:
    a: b
  name: a
spec:
  again:
    e: 1
  as-yq-writes-it:
    colour: red
    size: 2
  base:
    colour: red
    size: 1
  in-a-list:
  - colour: red
    more: 3
    size: 1
  in-quotes:
    colour: red
    size: 1
  patched:
    e: 1
  verbatim:
    colour: red
    size: 1
