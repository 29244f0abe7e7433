apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: a b
  v02: a b
  v03: |-
    a
    b
  v04: 'a     b'
  v05: 'a     b'
  v06: |-
    a     b
    c
  v07: "\t\L"
