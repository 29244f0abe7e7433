apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  "": 23
  -x: 7
  .x: 8
  /x: 10
  _x: 6
  ~x: 9
  €: 14
  0x: 11
  A: 4
  B: 2
  Z: 5
  a: 3
  a b: 22
  a-b: 16
  a.b: 17
  a/b: 18
  a_b: 15
  a0: 21
  aB: 19
  ab: 20
  b: 1
  é: 12
  日: 13
