apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: "a \nb"
  v02: "a\nb "
  v03: "a\n \nb"
  v04: "a\n\tb"
  v05: "a\r\nb\r\n"
  v06: "a\n\U0001F600\n"
  v07: |
    a
    é
