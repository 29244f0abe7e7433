apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  '#a': 9
  '*': 10
  "~": 6
  "1": 4
  "1.5": 5
  'a: b': 7
  a:b: 8
  kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk: 12
  ? lllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllll
  : 13
  ? mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm
  : a: 1
    b:
    - x
  "null": 3
  "true": 2
  ? |-
    two
    lines
  : 11
  word word word word word word word word word word word word word word word word word word word word end: 14
  "y": 1
