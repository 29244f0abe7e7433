apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: café
  v02: 日本語
  v03: Привет
  v04: ✓ ❤️
  v05: "\U0001F600"
  v06: "\U00020BB7"
  v07: a b
  v08: a​b
  v09: 
  v10: �
  v11: "é\t"
  v12: <a> & b
